package dev.sugarcube.compiler.lower.arithmetic;

import dev.sugarcube.compiler.analysis.CountedLoop;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.DeadCode;
import dev.sugarcube.compiler.ir.build.Rewriter;
import dev.sugarcube.compiler.ir.build.Underflow;
import dev.sugarcube.compiler.lower.calls.OutlineMethods;
import dev.sugarcube.compiler.lower.memory.ScalarizeArrays;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Gives Java's results on a GPU that takes subnormals for zeros. Each {@link Stretch} of sums and products runs as it is, with
 * one {@link Screening}. If that raises the alarm, the stretch is computed again by exact routines.
 */
public final class GuardSubnormals extends Rewriter {
    private static final int MAX_SHORT_LOOP = 100;

    /** About how many statements a copy of the exact routines takes. */
    private static final int CORRECTION_SIZE = 250;

    /** With more copies than this, methods count with theirs, so that short ones become functions too. */
    private static final int MAX_CORRECTIONS = 200;

    private final Arithmetic arithmetic;
    private final Grains grains;

    private GuardSubnormals(Arithmetic arithmetic, List<List<Stmt>> bodies) {
        this.arithmetic = arithmetic;
        this.grains = new Grains(bodies);
    }

    public static Kernel apply(Kernel kernel, Arithmetic arithmetic) {
        if (!kernel.has(stmt -> flushes(stmt, arithmetic))) {
            return kernel;
        }
        Kernel input = prepared(kernel, arithmetic);
        GuardSubnormals pass = new GuardSubnormals(arithmetic, input.bodies());
        int corrections = input.bodies().stream().mapToInt(pass::corrections).sum();
        if (corrections > MAX_CORRECTIONS) {
            input = prepared(outlined(kernel, arithmetic, corrections), arithmetic);
            pass = new GuardSubnormals(arithmetic, input.bodies());
        }
        return DeadCode.remove(pass.rewrite(input));
    }

    private static Kernel prepared(Kernel kernel, Arithmetic arithmetic) {
        return keepsResultsInArrays(kernel, arithmetic) ? ScalarizeArrays.apply(kernel) : kernel;
    }

    private static Kernel outlined(Kernel kernel, Arithmetic arithmetic, long corrections) {
        long operations = kernel.bodies().stream()
                .flatMap(body -> Regions.all(body, Let.class).stream())
                .filter(let -> flushes(let, arithmetic))
                .count();
        int average = (int) (corrections * CORRECTION_SIZE / operations);
        return OutlineMethods.before(kernel, stmt -> flushes(stmt, arithmetic) ? average : 0);
    }

    /** How many copies of the exact routines the region would get. */
    private int corrections(List<Stmt> region) {
        int count = 0;
        for (int i = 0, stretchEnd = 0; i < region.size(); i++) {
            if (!(region.get(i) instanceof Let let)) {
                count += region.get(i).regions().stream()
                        .mapToInt(this::corrections)
                        .sum();
            } else if (i >= stretchEnd && isRisky(let)) {
                stretchEnd = i
                        + Stretch.startOf(region.subList(i, region.size()), this::isRisky)
                                .stmts()
                                .size();
                count++;
            } else if (isDivisionOrRoot(let.expr()) && flushes(let, arithmetic) && !staysNormal(let)) {
                count++;
            }
        }
        return count;
    }

    /** Each such store would end a stretch. */
    private static boolean keepsResultsInArrays(Kernel kernel, Arithmetic arithmetic) {
        Set<Value> results = new HashSet<>();
        return kernel.has(stmt -> {
            if (stmt instanceof Let let && isMultiplyAdd(let.expr()) && flushes(let, arithmetic)) {
                results.add(let.result());
            }
            return stmt instanceof Store(LocalArray array, Constant _, var value, var _)
                    && array.isPrivate()
                    && results.contains(value);
        });
    }

    /** Leaves the routine's callees as they are. */
    static Subroutine apply(Subroutine routine, Arithmetic arithmetic) {
        return Regions.any(routine.body(), stmt -> flushes(stmt, arithmetic))
                ? DeadCode.remove(new GuardSubnormals(arithmetic, List.of(routine.body())).subroutine(routine))
                : routine;
    }

    /** Whether this pass may change the expression on some device. */
    static boolean concerns(Expr expr) {
        return SubnormalBits.concerns(expr) || isMultiplyAdd(expr) || isDivisionOrRoot(expr);
    }

    private static boolean isMultiplyAdd(Expr expr) {
        return expr instanceof Binary(var op, var _, var _)
                ? expr.type().isFloat() && (op == BinaryOp.ADD || op == BinaryOp.SUBTRACT || op == BinaryOp.MULTIPLY)
                : expr instanceof Call call && call.function() == MathFunction.FMA;
    }

    /** Those of floats become routines on every device. */
    private static boolean isDivisionOrRoot(Expr expr) {
        return expr.type() == Type.F64
                && (expr instanceof Binary binary
                        ? binary.op() == BinaryOp.DIVIDE
                        : expr instanceof Call call && call.function() == MathFunction.SQRT);
    }

    /** Whether the device flushes in this operation, and may not. */
    private static boolean flushes(Stmt stmt, Arithmetic arithmetic) {
        if (!(stmt instanceof Let(var _, var expr, var site)) || !concerns(expr)) {
            return false;
        }
        boolean ofDoubles = expr.operands().getFirst().type() == Type.F64 && !(expr instanceof Convert);
        boolean keeps = ofDoubles
                ? arithmetic.keepsSubnormalDoubles()
                : expr instanceof Binary ? arithmetic.keepsSubnormalSums() : arithmetic.keepsSubnormalFloats();
        return !keeps && !Underflow.mayFlush(expr, site);
    }

    private boolean isRisky(Let let) {
        return isMultiplyAdd(let.expr()) && flushes(let, arithmetic) && !Screening.isNeedless(let.expr(), grains);
    }

    @Override
    public void append(List<Stmt> stmts) {
        for (int i = 0; i < stmts.size() && ir.isReachable(); ) {
            if (stmts.get(i) instanceof Let let && isRisky(let)) {
                Stretch stretch = Stretch.startOf(stmts.subList(i, stmts.size()), this::isRisky);
                speculate(stretch);
                i += stretch.stmts().size();
            } else {
                CountedLoop counted = stmts.get(i) instanceof Loop loop ? CountedLoop.of(loop) : null;
                if (counted != null && suits(counted)) {
                    speculate(counted);
                }
                stmt(stmts.get(i++));
            }
        }
    }

    @Override
    protected void stmt(Stmt stmt) {
        if (!(stmt instanceof Let let) || isMultiplyAdd(let.expr()) || !flushes(let, arithmetic) || staysNormal(let)) {
            super.stmt(stmt);
            return;
        }
        ir.at(let.site());
        Expr expr = let.expr().map(this::value);
        Value exact = isDivisionOrRoot(expr)
                ? new ExactOperations(ir).divisionOrRoot(expr)
                : new SubnormalBits(ir).exact(expr);
        bind(List.of(let.result()), List.of(exact));
    }

    private boolean staysNormal(Let let) {
        return let.operands().stream().allMatch(grains::isNormal)
                && (!let.expr().type().isFloat() || grains.isNormal(let.result()));
    }

    private boolean suits(CountedLoop counted) {
        List<Stmt> iteration = counted.iteration();
        List<Let> risky =
                Regions.all(iteration, Let.class).stream().filter(this::isRisky).toList();
        return !risky.isEmpty()
                && exitOf(counted).then().size() == 1
                && Regions.size(iteration) <= MAX_SHORT_LOOP
                && iteration.containsAll(risky)
                && !counted.decidesLoads(GuardSubnormals::isMultiplyAdd);
    }

    private static If exitOf(CountedLoop counted) {
        return (If) counted.loop().body().get(1);
    }

    /**
     * A driver starts the loads of later iterations early only in a loop without branches. So a short loop first runs as it is,
     * with one screening of all iterations. Control comes out here only if that has raised the alarm.
     */
    private void speculate(CountedLoop counted) {
        Loop loop = counted.loop();
        Screening entry = new Screening(ir, grains, this::value, List.of());
        Screening screening = new Screening(ir, grains, this::value, counted.iteration());
        for (int i = 0; i < loop.parameters().size(); i++) {
            Value next = counted.next().get(i);
            if (counted.iteration().stream()
                    .anyMatch(stmt -> stmt instanceof Let let && let.result() == next && isRisky(let))) {
                entry.addOperand(loop.initial().get(i));
                screening.trust(loop.parameters().get(i));
            }
        }
        List<Value> initial = values(loop.initial());
        initial.add(entry.alarm());
        Temp alarm = new Temp(Type.BOOL);
        List<Temp> parameters = new ArrayList<>(fresh(loop.parameters()));
        parameters.add(alarm);
        Label again = new Label();
        ir.block(failed -> ir.add(new Loop(again, parameters, initial, ir.region(() -> {
            stmt(loop.body().getFirst());
            If exit = exitOf(counted);
            ir.when(value(exit.test()), () -> {
                ir.when(alarm, () -> ir.leave(failed));
                append(exit.then());
            });
            screen(counted.iteration(), screening);
            List<Value> next = values(counted.next());
            next.add(ir.binary(BinaryOp.OR, alarm, screening.alarm()));
            ir.add(new Continue(again, next));
        }))));
    }

    private void screen(List<Stmt> stmts, Screening screening) {
        for (int i = 0; i < stmts.size() && ir.isReachable(); i++) {
            stmt(stmts.get(i));
            if (stmts.get(i) instanceof Let let && isRisky(let)) {
                screening.add(let);
            }
        }
    }

    private void speculate(Stretch stretch) {
        Screening screening = new Screening(ir, grains, this::value, stretch.stmts());
        screen(stretch.stmts(), screening);
        if (!ir.isReachable()) {
            return;
        }
        List<Value> quick = values(stretch.results());
        Label done = new Label();
        List<Stmt> body = ir.region(() -> {
            ir.when(screening.alarm(), () -> correct(stretch, done));
            ir.add(new Break(done, quick));
        });
        bind(stretch.results(), ir.block(done, fresh(stretch.results()), body));
        stretch.dependent().stream().filter(let -> !isRisky(let)).forEach(this::stmt);
    }

    /** The exact routines are long, so a loop with one copy of them corrects one operation in each pass. */
    private void correct(Stretch stretch, Label done) {
        List<Let> risky = stretch.risky();
        if (risky.size() == 1) {
            ir.add(new Break(done, List.of(exactly(risky, Constant.of(0)))));
            return;
        }
        Label again = new Label();
        Temp pass = new Temp(Type.I32);
        List<Temp> results = fresh(stretch.results());
        List<Temp> parameters = new ArrayList<>(results);
        parameters.add(pass);
        List<Value> zeros = parameters.stream()
                .<Value>map(parameter -> Constant.zero(parameter.type()))
                .toList();
        ir.add(new Loop(again, parameters, zeros, ir.region(() -> {
            stretch.dependent().stream().filter(let -> !isRisky(let)).forEach(this::stmt);
            Value exact = exactly(risky, pass);
            List<Value> next = new ArrayList<>();
            for (int i = 0; i < risky.size(); i++) {
                next.add(ir.select(isAt(pass, i), exact, results.get(i)));
            }
            ir.when(isAt(pass, risky.size() - 1), () -> ir.add(new Break(done, List.copyOf(next))));
            next.add(ir.plus(pass, 1));
            ir.add(new Continue(again, next));
        })));
    }

    private Value exactly(List<Let> risky, Value pass) {
        return new ExactOperations(ir)
                .oneOf(risky.stream().map(let -> let.expr().map(this::value)).toList(), pass);
    }

    private Value isAt(Value pass, int number) {
        return ir.compare(Relation.EQUAL, pass, Constant.of(number));
    }
}
