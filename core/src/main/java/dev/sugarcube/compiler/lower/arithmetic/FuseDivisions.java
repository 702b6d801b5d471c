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
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.build.Rewriter;
import dev.sugarcube.routines.math.ExactFloat;
import dev.sugarcube.routines.math.FusedFloat;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Computes float divisions and square roots by the fast path of {@link FusedFloat}, and again with integers if an
 * operand is outside that path's range. The test and its branch cost as much as the arithmetic, so adjacent operations
 * share one branch.
 */
public final class FuseDivisions extends Rewriter {
    /** One unusual operand repeats all the operations that share its branch. */
    private static final int MAX_SHARING = 4;

    private static final int MAX_REPEATED_STATEMENTS = 32;

    private final Arithmetic arithmetic;

    private FuseDivisions(Arithmetic arithmetic) {
        this.arithmetic = arithmetic;
    }

    public static Kernel apply(Kernel kernel, Arithmetic arithmetic) {
        boolean hasAny = kernel.computes(FuseDivisions::concerns);
        return hasAny ? new FuseDivisions(arithmetic).rewrite(kernel) : kernel;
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
        String name = (expr instanceof Binary ? "divide" : "sqrt") + ending;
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
