package dev.sugarcube.compiler.emit.ptx;

import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.TileOp;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Overlaps products with work on their elements, as FlashAttention-3 does. Batches of {@code wgmma} complete in order. So where one
 * that adds to a running sum is followed by one that starts afresh, whose result is wanted sooner, they change places: the sum is
 * then computed while the items work on that result. Warpgroups also take turns at such a pair, so that one's products run during
 * another's arithmetic.
 */
final class OrderBatches {
    /** Of {@link TileOp#MULTIPLY_IN_WARPGROUP}'s operands. */
    private static final int ADDS = 5;

    /** The steps of a batch, which lies between two places of a region with only computations among them. */
    private record Batch(int begin, int end, List<TileStep> steps) {
        TileStep first() {
            return steps.get(1);
        }

        boolean adds() {
            return first().known(ADDS) != 0;
        }
    }

    private OrderBatches() {}

    static Kernel apply(Kernel kernel) {
        return kernel.hasTileSteps() ? kernel.withBody(region(kernel.body())) : kernel;
    }

    private static List<Stmt> region(List<Stmt> region) {
        List<Stmt> result = new ArrayList<>();
        region.forEach(stmt -> result.add(Regions.map(stmt, OrderBatches::region)));
        List<Batch> batches = batchesIn(result);
        for (int i = batches.size() - 1; i > 0; i--) {
            Batch sum = batches.get(i - 1);
            Batch fresh = batches.get(i);
            if (sum.adds() && !fresh.adds() && mayPass(sum, result.subList(sum.end() + 1, fresh.end() + 1))) {
                List<Stmt> both = result.subList(sum.begin(), fresh.end() + 1);
                both.removeIf(stmt -> sum.steps().stream().anyMatch(step -> step == stmt));
                both.removeIf(stmt -> fresh.steps().stream().anyMatch(step -> step == stmt));
                both.add(mark(TileOp.TAKE_TURN, sum));
                both.addAll(fresh.steps());
                both.addAll(sum.steps());
                both.add(mark(TileOp.PASS_TURN, sum));
                i--;
            }
        }
        return result;
    }

    private static List<Batch> batchesIn(List<Stmt> region) {
        List<Batch> batches = new ArrayList<>();
        List<TileStep> steps = new ArrayList<>();
        int begin = -1;
        for (int i = 0; i < region.size(); i++) {
            if (region.get(i) instanceof TileStep step) {
                if (step.op() == TileOp.BEGIN_BATCH) {
                    begin = i;
                    steps.clear();
                }
                steps.add(step);
                if (step.op() == TileOp.END_BATCH && begin >= 0) {
                    batches.add(new Batch(begin, i, List.copyOf(steps)));
                    begin = -1;
                }
            }
        }
        return batches;
    }

    /** Whether the code leaves a batch's arrays alone, and does little but get the next batch's tiles and start it. */
    private static boolean mayPass(Batch batch, List<Stmt> code) {
        Set<Memory> used = new HashSet<>(batch.first().memories());
        return Regions.exits(code).isEmpty()
                && !Regions.any(code, stmt -> switch (stmt) {
                    case TileStep step
                    when step.op() == TileOp.MULTIPLY_IN_WARPGROUP ->
                        used.contains(step.memories().getFirst());
                    case TileStep step ->
                        step.op() != TileOp.ADDRESS_OF
                                && step.memories().stream().anyMatch(used::contains);
                    case Stmt.Loop _, Stmt.Barrier _, Stmt.Invoke _ -> true;
                    default -> {
                        Access access = Access.of(stmt);
                        yield access != null && access.memory() instanceof LocalArray array && array.isOfTile();
                    }
                });
    }

    private static TileStep mark(TileOp op, Batch batch) {
        return new TileStep(op, List.of(), List.of(), List.of(), batch.first().site());
    }
}
