package dev.sugarcube.kernels.product;

import dev.sugarcube.Comptime;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Unrolling;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.SumType;

/**
 * A product in which each item sums a few neighbours by itself, straight from the arrays. It suits tiny matrices, and thin
 * ones with short sums.
 *
 * @param width how many columns an item takes, which are no more than there are
 */
record DirectProduct<T extends Number>(
        Product<T> product, @Comptime int width, int across) implements Kernel1D {
    private static final int MAX_WIDTH = 4;
    private static final int BUSY_ITEMS = 1 << 18;

    static <T extends Number> void run(Launcher on, Product<T> product) {
        // An item shares its index arithmetic and its loads of one factor among its columns, if enough items remain.
        boolean isWide =
                product.tiles(1, 1) >= BUSY_ITEMS && Unrolling.suits(on.device().info());
        int width = isWide ? Math.min(product.columns(), MAX_WIDTH) : 1;
        int across = Math.ceilDiv(product.columns(), width);
        on.forEach(product.batches() * product.rows() * across, new DirectProduct<>(product, width, across));
    }

    /** Into how many parts to split the sums, if they are too few for a GPU. */
    static int partsFor(Product<?> product) {
        return (int) Math.min(product.depth() / (2 * Parts.GRAIN), BUSY_ITEMS / product.tiles(1, 1));
    }

    @Override
    public void run(int index) {
        int batch = index / across / product.rows();
        int row = index / across % product.rows();
        int left = index % across * width;
        SumType<T> type = product.type();
        Matrix a = product.a();
        Matrix b = product.b();
        int aStart = product.aStart(batch) + row * a.rowStride();
        int bStart = product.bStart(batch);
        int depth = product.depth(batch);
        Cells<T> sums = type.local(width);
        Cells<T> terms = type.local(width);
        for (int k = 0; k < depth; k++) {
            T factor = type.load(a.array(), aStart + k * a.columnStride());
            for (@Unroll int j = 0; j < width; j++) {
                terms.set(j, type.load(b.array(), bStart + column(left, j) * b.columnStride() + k * b.rowStride()));
            }
            sums.addScaled(factor, terms);
        }
        for (@Unroll int j = 0; j < width; j++) {
            if (j < product.columns() - left) {
                product.store(sums.get(j), batch, row, column(left, j));
            }
        }
    }

    /** Columns past the last repeat it. */
    private int column(int left, int j) {
        return Math.min(left, product.columns() - 1 - j) + j;
    }
}
