package dev.sugarcube.lower;

import dev.sugarcube.ir.BinaryOp;
import dev.sugarcube.ir.Builder;
import dev.sugarcube.ir.Constant;
import dev.sugarcube.ir.Element;
import dev.sugarcube.ir.Expr.Start;
import dev.sugarcube.ir.Kernel;
import dev.sugarcube.ir.Relation;
import dev.sugarcube.ir.Rewriter;
import dev.sugarcube.ir.Stmt;
import dev.sugarcube.ir.Stmt.Let;
import dev.sugarcube.ir.Stmt.LoadWide;
import dev.sugarcube.ir.Stmt.Store;
import dev.sugarcube.ir.Stmt.StoreWide;
import dev.sugarcube.ir.Temp;
import dev.sugarcube.ir.Type;
import dev.sugarcube.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Makes one wide access of each run of {@link Neighbours}. Only the launch shows whether they are aligned, so the kernel
 * tests that once, and keeps its narrow self for when they are not.
 */
public final class WidenAccesses extends Rewriter {
    private final Map<Stmt, Neighbours.Run> runs;

    private WidenAccesses(Builder ir, Map<Stmt, Neighbours.Run> runs) {
        super(ir);
        this.runs = runs;
    }

    /** Takes, for each element, the numbers of lanes that the target can access at once, the largest first. */
    public static Kernel apply(Kernel kernel, Function<Element, List<Integer>> widths) {
        Neighbours found = new Neighbours(kernel, widths);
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
            ir.branch(
                    ir.compare(Relation.EQUAL, any, Constant.of(0)),
                    () -> new WidenAccesses(ir, found.runs).append(kernel.body()),
                    () -> new Rewriter(ir).append(kernel.body()));
        })));
    }

    private static Value remainder(Builder ir, Value value, int powerOfTwo) {
        return ir.binary(BinaryOp.AND, ir.convert(Type.I32, value), powerOfTwo - 1);
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Equal stores may stand in several places.
    protected void stmt(Stmt stmt) {
        Neighbours.Run run = runs.get(stmt);
        if (run == null) {
            super.stmt(stmt);
        } else if (stmt == run.anchor()) {
            Value index = ir.plus(value(run.start().base()), run.start().displacement());
            List<Stmt> lanes = run.lanes();
            if (stmt instanceof Store) {
                List<Value> stored =
                        lanes.stream().map(lane -> ((Store) lane).value()).toList();
                ir.add(new StoreWide(run.buffer(), index, values(stored)));
            } else {
                List<Temp> results =
                        lanes.stream().map(lane -> ((Let) lane).result()).toList();
                ir.add(new LoadWide(fresh(results), run.buffer(), index));
            }
        }
    }
}
