package dev.sugarcube.compiler.lower.arithmetic;

import dev.sugarcube.compiler.analysis.CountedLoop;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Unrolls a {@link CountedLoop} that divides or takes roots, which a driver will not do once {@link FuseDivisions} has
 * added its slow paths. A batch of iterations runs speculatively, with no slow path and one test of all operands. If
 * that fails, or too few iterations are left, the original body runs them.
 */
public final class UnrollDivisions extends Rewriter {
    private static final int BATCH_SIZE = 4;
    private static final int MAX_STATEMENTS = 100;

    private final Arithmetic arithmetic;

    /** Within a batch: whether all operands so far suit the fast path. */
    private @Nullable Variable ordinary;

    private UnrollDivisions(Arithmetic arithmetic) {
        this.arithmetic = arithmetic;
    }

    public static Kernel apply(Kernel kernel, Arithmetic arithmetic) {
        return kernel.has(stmt -> worthwhile(stmt) != null) ? new UnrollDivisions(arithmetic).rewrite(kernel) : kernel;
    }

    private static @Nullable CountedLoop worthwhile(Stmt stmt) {
        CountedLoop counted = stmt instanceof Loop loop ? CountedLoop.of(loop) : null;
        return counted != null
                        && Regions.size(counted.iteration()) <= MAX_STATEMENTS
                        && Regions.any(
                                counted.iteration(),
                                inner -> inner instanceof Let let && FuseDivisions.concerns(let.expr()))
                        && !counted.decidesLoads(FuseDivisions::concerns)
                ? counted
                : null;
    }

    @Override
    protected void stmt(Stmt stmt) {
        CountedLoop counted = worthwhile(stmt);
        if (counted == null) {
            super.stmt(stmt);
            return;
        }
        Loop loop = counted.loop();
        Label batches = new Label();
        List<Temp> parameters = fresh(loop.parameters());
        ir.add(new Loop(batches, parameters, values(loop.initial()), ir.region(() -> {
            ir.when(hasRoom(counted), () -> tryBatch(counted, batches));
            oneByOne(counted, parameters, batches);
        })));
    }

    private Value hasRoom(CountedLoop counted) {
        Value counter = value(counted.counter());
        Value end = value(counted.end());
        Constant lastStart = Constant.of((BATCH_SIZE - 1) * counted.step());
        return ir.binary(
                BinaryOp.AND,
                ir.compare(Relation.LESS, counter, end),
                ir.compare(Relation.UNSIGNED_LESS, lastStart, ir.binary(BinaryOp.SUBTRACT, end, counter)));
    }

    private void tryBatch(CountedLoop counted, Label batches) {
        ordinary = new Variable(Type.BOOL);
        ir.add(new Assign(ordinary, Constant.TRUE));
        List<Value> next = values(counted.loop().parameters());
        for (int iteration = 0; iteration < BATCH_SIZE; iteration++) {
            bind(counted.loop().parameters(), next);
            append(counted.iteration());
            next = values(counted.next());
        }
        Continue accepted = new Continue(batches, next);
        ir.when(ir.emit(new Get(ordinary)), () -> ir.add(accepted));
        ordinary = null;
    }

    /** Does a whole batch, so that the items of a subgroup stay at one iteration and unusual data wastes little. */
    private void oneByOne(CountedLoop counted, List<Temp> start, Label batches) {
        Loop loop = counted.loop();
        Label iterations = fresh(loop.label());
        Temp done = new Temp(Type.I32);
        ir.add(new Loop(
                iterations, with(fresh(loop.parameters()), done), with(start, (Value) Constant.of(0)), ir.region(() -> {
                    append(loop.body().subList(0, loop.body().size() - 1));
                    List<Value> next = values(counted.next());
                    ir.when(
                            ir.compare(Relation.EQUAL, done, Constant.of(BATCH_SIZE - 1)),
                            () -> ir.add(new Continue(batches, next)));
                    ir.add(new Continue(iterations, with(next, ir.plus(done, 1))));
                })));
    }

    private static <T> List<T> with(List<? extends T> list, T last) {
        return Stream.<T>concat(list.stream(), Stream.of(last)).toList();
    }

    @Override
    protected Value expr(Expr expr) {
        if (ordinary == null) {
            return ir.emit(expr);
        }
        if (!FuseDivisions.concerns(expr)) {
            return constantsLast(expr);
        }
        Value sofar = ir.emit(new Get(ordinary));
        ir.add(new Assign(ordinary, ir.binary(BinaryOp.AND, sofar, FuseDivisions.isOrdinary(ir, expr))));
        return FuseDivisions.assumingOrdinary(ir, expr, arithmetic);
    }

    /** Makes {@code 4 * (j + 1)} into {@code 4 * j + 4}, so that the iterations share the arithmetic of their addresses. */
    private Value constantsLast(Expr expr) {
        if (expr.type() == Type.I32
                && expr instanceof Binary(var op, var left, Constant outer)
                && left.definition() instanceof Binary(var innerOp, var base, Constant inner)
                && innerOp == BinaryOp.ADD) {
            if (op == BinaryOp.ADD) {
                return ir.binary(op, base, ir.binary(op, inner, outer));
            }
            if (op == BinaryOp.MULTIPLY) {
                return ir.binary(BinaryOp.ADD, ir.binary(op, base, outer), ir.binary(op, inner, outer));
            }
        }
        return ir.emit(expr);
    }
}
