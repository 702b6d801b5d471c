package dev.sugarcube.kernels.product;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.Kernel2D;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Lines;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.reduce.ReduceKernel;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.SumType;
import java.util.function.BiConsumer;

/** Split-K, which keeps a GPU busy with a few long sums: their parts become a batch of products, and a reduction adds the results. */
public final class SplitProduct {
    /** More parts than this are too many for one item to add. */
    private static final int FEW_PARTS = 48;

    private SplitProduct() {}

    /** It may take fewer parts than are wanted. */
    static <T extends Number> void run(
            Launcher on, Product<T> whole, int wantedParts, BiConsumer<Launcher, Product<T>> kernel) {
        run(on, whole, Parts.of(whole.depth(), wantedParts), kernel);
    }

    public static <T extends Number> void run(
            Launcher on, Product<T> whole, Parts parts, BiConsumer<Launcher, Product<T>> kernel) {
        if (parts.count() == 1) {
            kernel.accept(on, whole);
            return;
        }
        SumType<T> type = whole.type();
        int elements = whole.batches() * whole.rows() * whole.columns();
        try (Scratch scratch = new Scratch(on)) {
            DeviceArray partial = scratch.array(type, (long) parts.count() * elements);
            // No user's code runs in this launch, and a shorter last part is beyond the compiler's proofs.
            kernel.accept(on.unchecked(), whole.inParts(parts, partial));
            if (parts.count() <= FEW_PARTS && whole.out().hasRunsOf(Tiling.RUN)) {
                int burst = parts.count() <= 4 ? 4 : 8;
                on.forEach(
                        whole.columns() / Tiling.RUN,
                        whole.batches() * whole.rows(),
                        new RunSums<>(whole, partial, parts.count(), elements, burst));
                return;
            }
            ReduceKernel.reduce(
                    on,
                    Monoid.sum(type),
                    Lines.of(Layout.of(parts.count(), elements), 0),
                    (index, _) -> type.load(partial, index),
                    (index, sum) -> {
                        int line = index / whole.columns();
                        whole.store(sum, line / whole.rows(), line % whole.rows(), index % whole.columns());
                    });
        }
    }

    /** Adds the parts of a run of the output, of which it loads a burst at once. */
    private record RunSums<T extends Number>(
            Product<T> whole,
            DeviceArray partial,
            int parts,
            int elements,
            @Comptime int burst) implements Kernel2D {
        @Override
        public void run(int run, int line) {
            SumType<T> type = whole.type();
            int left = run * Tiling.RUN;
            Cells<T> sums = type.local(Tiling.RUN);
            Block<T> terms = new Block<>(type, burst, Tiling.RUN);
            for (int first = 0; first < parts; first += burst) {
                for (@Unroll int i = 0; i < burst; i++) {
                    int start = Math.min(first + i, parts - 1) * elements + line * whole.columns() + left;
                    for (@Unroll int lane = 0; lane < Tiling.RUN; lane++) {
                        terms.row(i).set(lane, type.load(partial, start + lane));
                    }
                }
                for (@Unroll int i = 0; i < burst; i++) {
                    for (@Unroll int lane = 0; lane < Tiling.RUN; lane++) {
                        T sum = sums.get(lane);
                        sums.set(
                                lane,
                                type.select(
                                        first + i < parts,
                                        type.plus(sum, terms.row(i).get(lane)),
                                        sum));
                    }
                }
            }

            whole.storeRun(sums, 0, line / whole.rows(), line % whole.rows(), left, true);
        }
    }
}
