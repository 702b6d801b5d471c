package dev.sugarcube.kernels.attention;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.attention.cpu.CpuAttention;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.Pages;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Matrix;
import java.util.Optional;

/** Picks the kernel for attention. */
public final class AttentionPlan {
    private AttentionPlan() {}

    public static void run(Launcher on, Heads heads) {
        if (heads.lines() == 0 || (heads.out().columns() == 0 && heads.logSumExp() == null)) {
            return;
        }
        if (heads.cache().pages() == null && heads.out().columns() > 0) {
            choose(on, heads);
            return;
        }
        try (Scratch scratch = new Scratch(on)) {
            choose(on, (heads.out().columns() > 0 ? heads : withColumn(on, scratch, heads)).checked(on, scratch));
        }
    }

    /** The kernels find a log-sum-exp along with an output, so values without features get one of zeros. */
    private static Heads withColumn(Launcher on, Scratch scratch, Heads heads) {
        FloatArray zero = scratch.floats(1);
        on.forEach(1, i -> zero.set(i, 0));
        int queries = heads.queries().rows();
        return heads.with(
                new Matrix(zero, 0, 0, 0, heads.values().rows(), 0, 1, 0),
                new Matrix(scratch.floats(heads.lines()), 0, heads.heads() * queries, queries, queries, 1, 1, 0));
    }

    private static void choose(Launcher on, Heads heads) {
        Pages pages = heads.cache().pages();
        if (heads.capacity() == 0 || (pages != null && pages.count() == 0)) {
            clear(on, heads);
            return;
        }
        DeviceInfo info = on.device().info();
        if (info.runsInJvm()) {
            CpuAttention.run(on, heads);
            return;
        }
        Optional<TensorCoreAttention> inParts = TensorCoreAttention.forParts(info, heads);
        if (inParts.isPresent()) {
            inParts.get().runInParts(on, heads, inParts.get().partsFor(info, heads));
        } else if (DecodePlan.suits(info, heads)) {
            DecodePlan.run(on, heads);
        } else {
            TensorCoreAttention.forHeads(info, heads)
                    .ifPresentOrElse(kernel -> kernel.run(on, heads), () -> TiledAttention.run(on, heads));
        }
    }

    private static void clear(Launcher on, Heads heads) {
        int queries = heads.queries().rows();
        on.forEach(heads.out().columns(), heads.lines(), (column, line) -> {
            int head = line / queries;
            // The count is zero, unless a launch that checked it has failed, whose fault must spoil the output.
            heads.store(head, line % queries, column, heads.sight(head).keyCount());
            if (column == 0) {
                heads.storeLogSumExp(head, line % queries, Float.NEGATIVE_INFINITY);
            }
            heads.requireLength(head);
        });
    }
}
