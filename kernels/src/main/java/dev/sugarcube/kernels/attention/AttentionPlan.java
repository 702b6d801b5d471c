package dev.sugarcube.kernels.attention;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.product.Matrix;
import java.util.Optional;

/** Picks the kernel for attention. */
public final class AttentionPlan {
    private AttentionPlan() {}

    public static void run(Launcher on, Heads heads) {
        Matrix out = heads.out();
        if (heads.batches() == 0 || heads.heads() == 0 || out.rows() == 0 || out.columns() == 0) {
            return;
        }
        if (heads.keys().rows() == 0) {
            on.forEach(out.columns(), heads.count() * out.rows(), (column, line) -> {
                heads.store(line / out.rows(), line % out.rows(), column, 0);
                heads.requireLength();
            });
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
                    .filter(_ -> heads.length() == null)
                    .ifPresentOrElse(kernel -> kernel.run(on, heads), () -> TiledAttention.run(on, heads));
        }
    }
}
