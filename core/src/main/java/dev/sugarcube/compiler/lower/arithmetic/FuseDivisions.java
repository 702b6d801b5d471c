package dev.sugarcube.compiler.lower.arithmetic;

import dev.sugarcube.compiler.frontend.Routines;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.build.DeadCode;
import dev.sugarcube.compiler.ir.build.Rewriter;
import dev.sugarcube.compiler.lower.calls.OutlineMethods;
import dev.sugarcube.routines.math.ExactFloat;
import dev.sugarcube.routines.math.FusedFloat;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Computes float divisions and square roots by the fast path of {@link FusedFloat}, and again with integers if an
 * operand is outside that path's range. The test and its branch cost as much as the arithmetic, so adjacent operations
 * share one branch. A kernel with hundreds of them shares that code through functions.
 */
public final class FuseDivisions extends Rewriter {
    /** One unusual operand repeats all the operations that share its branch. */
    private static final int MAX_SHARING = 4;

    private static final int MAX_REPEATED_STATEMENTS = 32;

    /** About how many statements both paths of one operation take. */
    private static final int SIZE = 200;

    /** With more operations than this, methods count with that size, so that short ones become functions too. */
    private static final int MAX_WITHOUT_OUTLINING = 200;

    /** With more than this, each becomes a call unless that has left few. Such calls may be jumps, which are slow. */
    private static final int MAX_INLINED = 500;

    private final Arithmetic arithmetic;

    private FuseDivisions(Arithmetic arithmetic) {
        this.arithmetic = arithmetic;
    }

    public static Kernel apply(Kernel kernel, Arithmetic arithmetic) {
        long count = count(kernel);
        if (count == 0) {
            return kernel;
        }
        Kernel input = kernel;
        // The code of tiles is tuned as it is unrolled.
        if (count > MAX_WITHOUT_OUTLINING && !kernel.hasTileSteps()) {
            input = OutlineMethods.before(DeadCode.remove(kernel), stmt -> concerns(stmt) ? SIZE : 0);
            if (count > MAX_INLINED && count(input) > MAX_WITHOUT_OUTLINING) {
                input = new Calls().rewrite(input);
            }
        }
        return new FuseDivisions(arithmetic).rewrite(input);
    }

    private static long count(Kernel kernel) {
        return kernel.bodies().stream()
                .flatMap(body -> Regions.all(body, Let.class).stream())
                .filter(FuseDivisions::concerns)
                .count();
    }

    /** Moves all divisions into one function, and all roots into another. */
    private static final class Calls extends Rewriter {
        private final Map<String, Subroutine> functions = new HashMap<>();

        @Override
        protected Value expr(Expr expr) {
            return concerns(expr)
                    ? ir.call(functions.computeIfAbsent(nameOf(expr), _ -> functionLike(expr)), expr.operands())
                            .getFirst()
                    : ir.emit(expr);
        }

        private static Subroutine functionLike(Expr expr) {
            List<Temp> parameters = new ArrayList<>();
            Expr general = expr.map(operand -> {
                parameters.add(new Temp(operand.type()));
                return parameters.getLast();
            });
            Builder own = new Builder();
            List<Value> results = new ArrayList<>();
            List<Stmt> body = own.region(() -> results.add(own.emit(general)));
            return new Subroutine(nameOf(expr), parameters, body, results);
        }
    }

    private static String nameOf(Expr expr) {
        return expr instanceof Binary ? "divide" : "sqrt";
    }

    private static boolean concerns(Stmt stmt) {
        return stmt instanceof Let let && concerns(let.expr());
    }

    static boolean concerns(Expr expr) {
        return expr.type() == Type.F32
                && ((expr instanceof Binary binary && binary.op() == BinaryOp.DIVIDE)
                        || (expr instanceof Call call && call.function() == MathFunction.SQRT));
    }

    @Override
    public void append(List<Stmt> stmts) {
        for (int i = 0; i < stmts.size() && ir.isReachable(); ) {
            List<Let> run = runAt(stmts, i);
            if (run.isEmpty()) {
                stmt(stmts.get(i));
            } else {
                speculate(run);
            }
            i += Math.max(1, run.size());
        }
    }

    /** The pure statements from a division or root to a later one, or none if another statement comes first. */
    private static List<Let> runAt(List<Stmt> stmts, int from) {
        List<Let> run = new ArrayList<>();
        int length = 0;
        for (int sharing = 0; sharing < MAX_SHARING && run.size() < MAX_REPEATED_STATEMENTS; ) {
            int next = from + run.size();
            if (next == stmts.size()
                    || !(stmts.get(next) instanceof Let let && let.expr().isPure())
                    || (run.isEmpty() && !concerns(let.expr()))) {
                break;
            }
            run.add(let);
            if (concerns(let.expr())) {
                sharing++;
                length = run.size();
            }
        }
        return run.subList(0, length);
    }

    private void speculate(List<Let> run) {
        Value ordinary = Constant.TRUE;
        List<Let> tainted = new ArrayList<>();
        List<Temp> results = new ArrayList<>();
        for (Let let : run) {
            if (concerns(let.expr())) {
                ir.at(let.site());
                Expr expr = let.expr().map(this::value);
                ordinary = ir.binary(BinaryOp.AND, ordinary, isOrdinary(ir, expr));
                bind(List.of(let.result()), List.of(assumingOrdinary(ir, expr, arithmetic)));
            } else {
                stmt(let);
            }
            if (concerns(let.expr()) || !Collections.disjoint(let.operands(), results)) {
                tainted.add(let);
                results.add(let.result());
            }
        }
        Value accepted = ordinary;
        Label done = new Label();
        List<Stmt> body = ir.region(() -> {
            ir.when(ir.not(accepted), () -> {
                List<Value> fast = values(results);
                repeat(tainted);
                ir.add(new Break(done, values(results)));
                bind(results, fast);
            });
            ir.add(new Break(done, values(results)));
        });
        bind(results, ir.block(done, fresh(results), body));
    }

    private void repeat(List<Let> lets) {
        Let first = lets.getFirst();
        if (lets.size() == 1) {
            ir.at(first.site());
            bind(
                    List.of(first.result()),
                    List.of(call(ir, ExactFloat.class, "", first.expr().map(this::value))));
        } else {
            lets.forEach(let -> append(List.of(let)));
        }
    }

    static Value assumingOrdinary(Builder ir, Expr expr, Arithmetic arithmetic) {
        return call(ir, FusedFloat.class, arithmetic.goodEstimates() && expr instanceof Call ? "Short" : "", expr);
    }

    private static Value call(Builder ir, Class<?> owner, String ending, Expr expr) {
        String name = nameOf(expr) + ending;
        return new Rewriter(ir)
                .inline(Routines.of(owner, name, Type.F32, expr.operands().size()), expr.operands());
    }

    static Value isOrdinary(Builder ir, Expr expr) {
        if (expr instanceof Binary(var _, var dividend, var divisor)) {
            return ir.binary(BinaryOp.AND, hasOrdinaryMagnitude(ir, dividend), hasOrdinaryMagnitude(ir, divisor));
        }
        Value bits = ir.bitsOf(expr.operands().getFirst());
        return within(ir, bits, FusedFloat.ORDINARY_FROM, Float.floatToRawIntBits(Float.POSITIVE_INFINITY));
    }

    /** Shifting the sign out merges with the subtraction that follows, as masking it would not. */
    private static Value hasOrdinaryMagnitude(Builder ir, Value value) {
        Value doubled = ir.binary(BinaryOp.SHIFT_LEFT, ir.bitsOf(value), 1);
        return within(ir, doubled, FusedFloat.ORDINARY_FROM << 1, FusedFloat.ORDINARY_TO << 1);
    }

    private static Value within(Builder ir, Value bits, int from, int to) {
        return ir.compare(Relation.UNSIGNED_LESS, ir.plus(bits, -from), Constant.of(to - from));
    }
}
