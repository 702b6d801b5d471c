package dev.sugarcube.compiler.lower.memory;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr.Start;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.StoreWide;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.build.DeadCode;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Makes one wide access of each run of {@link AdjacentAccesses}. Only the launch shows whether they are aligned, so the kernel
 * tests that, and keeps narrow code for when they are not. A small kernel tests once and has two copies of itself. That
 * would double the time to compile a large one, which has copies only of the loops and the runs concerned.
 */
public final class WidenAccesses extends Rewriter {
    private static final int MAX_COPIED_STATEMENTS = 200;

    /** A branch round a run must be rare among the statements, to cost nothing. */
    private static final int STATEMENTS_PER_BRANCH = 64;

    private final Map<Stmt, AdjacentAccesses.Run> runs;

    /** Whether the accesses are aligned. It is a constant in the code that a test has led to. */
    private Value aligned;

    private WidenAccesses(Builder ir, Map<Stmt, AdjacentAccesses.Run> runs, Value aligned) {
        super(ir);
        this.runs = runs;
        this.aligned = aligned;
    }

    /** Takes, for each memory, the numbers of lanes that the target can access at once, the largest first. */
    public static Kernel apply(Kernel kernel, Function<Memory, List<Integer>> widths) {
        AdjacentAccesses found = new AdjacentAccesses(kernel, widths);
        if (found.runs.isEmpty()) {
            return kernel;
        }
        Builder ir = new Builder();
        return DeadCode.remove(kernel.withBody(ir.region(() -> {
            List<Value> remainders = new ArrayList<>();
            found.alignments.forEach(
                    (buffer, lanes) -> remainders.add(remainder(ir, ir.emit(new Start(buffer)), lanes)));
            found.conditions.forEach(
                    condition -> remainders.add(remainder(ir, condition.scalar(), condition.factor())));
            Value any = remainders.stream().reduce(Constant.of(0), (a, b) -> ir.binary(BinaryOp.OR, a, b));
            var pass = new WidenAccesses(ir, found.runs, ir.compare(Relation.EQUAL, any, Constant.of(0)));
            int copied = MAX_COPIED_STATEMENTS + STATEMENTS_PER_BRANCH * pass.runsOutsideLoops(kernel.body());
            if (Regions.size(kernel.body()) <= copied) {
                pass.bothWays(() -> pass.append(kernel.body()));
            } else {
                pass.append(kernel.body());
            }
        })));
    }

    /** The numbers of lanes for a target whose own compiler merges the accesses to shared arrays. */
    public static Function<Memory, List<Integer>> ofBuffers(Function<Element, List<Integer>> widths) {
        return memory -> memory instanceof Buffer ? widths.apply(memory.element()) : List.of();
    }

    private static Value remainder(Builder ir, Value value, int powerOfTwo) {
        return ir.binary(BinaryOp.AND, ir.convert(Type.I32, value), powerOfTwo - 1);
    }

    private int runsOutsideLoops(List<Stmt> region) {
        int count = 0;
        for (Stmt stmt : region) {
            count += isAnchor(stmt) ? 1 : 0;
            for (List<Stmt> inner : stmt instanceof Loop ? List.<List<Stmt>>of() : stmt.regions()) {
                count += runsOutsideLoops(inner);
            }
        }
        return count;
    }

    @SuppressWarnings("ReferenceEquality") // Equal stores may stand in several places.
    private boolean isAnchor(Stmt stmt) {
        AdjacentAccesses.Run run = runs.get(stmt);
        return run != null && run.anchor() == stmt;
    }

    private void bothWays(Runnable code) {
        Value test = aligned;
        ir.branch(test, () -> assuming(true, code), () -> assuming(false, code));
        aligned = test;
    }

    private void assuming(boolean isAligned, Runnable code) {
        aligned = Constant.of(isAligned);
        code.run();
    }

    @Override
    protected void stmt(Stmt stmt) {
        AdjacentAccesses.Run run = aligned.equals(Constant.FALSE) ? null : runs.get(stmt);
        if (stmt instanceof Loop loop
                && !(aligned instanceof Constant)
                && Regions.any(loop.body(), runs::containsKey)) {
            bothWays(() -> super.stmt(loop));
        } else if (run == null) {
            super.stmt(stmt);
        } else if (isAnchor(stmt) && stmt instanceof Store) {
            bothWays(() -> store(run));
        } else if (isAnchor(stmt)) {
            List<Temp> results =
                    run.lanes().stream().map(lane -> ((Let) lane).result()).toList();
            Label done = new Label();
            List<Stmt> body = ir.region(() -> bothWays(() -> {
                load(run, results);
                ir.add(new Break(done, values(results)));
            }));
            bind(results, ir.block(done, fresh(results), body));
        }
    }

    private void store(AdjacentAccesses.Run run) {
        List<Value> stored =
                run.lanes().stream().map(lane -> value(((Store) lane).value())).toList();
        if (aligned.equals(Constant.TRUE)) {
            ir.add(new StoreWide(run.memory(), indexOf(run, 0), stored));
        } else {
            for (int lane = 0; lane < stored.size(); lane++) {
                ir.store(run.memory(), indexOf(run, lane), stored.get(lane));
            }
        }
    }

    private void load(AdjacentAccesses.Run run, List<Temp> results) {
        if (aligned.equals(Constant.TRUE)) {
            ir.add(new LoadWide(fresh(results), run.memory(), indexOf(run, 0)));
        } else {
            bind(
                    results,
                    IntStream.range(0, results.size())
                            .mapToObj(lane -> ir.load(run.memory(), indexOf(run, lane)))
                            .toList());
        }
    }

    private Value indexOf(AdjacentAccesses.Run run, int lane) {
        return ir.plus(value(run.start().base()), run.start().displacement() + lane);
    }
}
