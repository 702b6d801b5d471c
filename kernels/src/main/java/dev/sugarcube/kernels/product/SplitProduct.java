package dev.sugarcube.kernels.product;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.types.RealType;
import java.util.function.BiConsumer;

/** Split-K, which keeps a GPU busy with a few long sums: their parts become a batch of products, and one more launch adds the results. */
final class SplitProduct {
    /** Parts start at multiples of this, which keeps them as aligned as the whole. */
    private static final int GRAIN = 64;
    /** Fewer do not pay for the further launches. */
    private static final int MIN_PARTS = 4;

    private SplitProduct() {}

    /** Each part must have at least {@link #GRAIN} terms. */
    static <T extends Number> void run(
            Launcher on, Product<T> whole, int wantedParts, BiConsumer<Launcher, Product<T>> kernel) {
        if (wantedParts < MIN_PARTS || whole.outerCount() > 1) {
            kernel.accept(on, whole);
            return;
        }
        int length = whole.depth() / wantedParts / GRAIN * GRAIN;
        int fullParts = whole.depth() / length;
        int rest = whole.depth() % length;
        int parts = fullParts + Integer.signum(rest);
        int elements = whole.batches() * whole.rows() * whole.columns();
        try (Scratch scratch = new Scratch(on)) {
            DeviceArray partial = scratch.array(whole.type(), (long) parts * elements);
            kernel.accept(on, parts(whole, partial, 0, fullParts, 0, length));
            if (rest > 0) {
                kernel.accept(on, parts(whole, partial, fullParts, 1, fullParts * length, rest));
            }
            on.forEach(elements, index -> {
                RealType<T> type = whole.type();
                T sum = type.zero();
                for (int part = 0; part < parts; part++) {
                    sum = type.plus(sum, type.load(partial, part * elements + index));
                }
                int line = index / whole.columns();
                whole.store(sum, line / whole.rows(), line % whole.rows(), index % whole.columns());
            });
        }
    }

    /** The products for some parts of one length, which begin at a term of the whole. */
    private static <T extends Number> Product<T> parts(
            Product<T> whole, DeviceArray partial, int first, int count, int term, int length) {
        int each = whole.rows() * whole.columns();
        int all = whole.batches() * each;
        return new Product<>(
                whole.type(),
                parts(whole.a(), term, length),
                parts(whole.b().transposed(), term, length).transposed(),
                new Matrix(partial, first * all, all, each, whole.rows(), whole.columns(), whole.columns(), 1),
                count,
                whole.innerCount(),
                new Finish.Unchanged<>(),
                whole.allowsTf32());
    }

    private static Matrix parts(Matrix matrix, int column, int length) {
        int stride = matrix.columnStride();
        int outerStride = column == 0 ? length * stride : 0;
        return new Matrix(
                matrix.array(),
                matrix.offset() + column * stride,
                outerStride,
                matrix.innerStride(),
                matrix.rows(),
                matrix.rowStride(),
                length,
                stride);
    }
}
