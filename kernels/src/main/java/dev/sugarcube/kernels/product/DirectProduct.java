package dev.sugarcube.kernels.product;

import dev.sugarcube.Comptime;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.RealType;

/**
 * A product in which each item sums a block by itself, straight from the arrays. It suits a CPU, whose caches do what
 * shared memory does on a GPU, and batches of tiny matrices.
 *
 * @param height the rows of a block
 * @param width its columns
 * @param stretch how many terms are summed before they join the total, if the sums are long
 */
record DirectProduct<T extends Number>(
        Product<T> product,
        @Comptime int height,
        @Comptime int width,
        int down,
        int across,
        @Comptime boolean isLong,
        int stretch)
        implements Kernel1D {
    /** Twelve sums and their factors fill the sixteen registers of an x86. */
    private static final int CPU_HEIGHT = 3;

    private static final int CPU_WIDTH = 4;

    /** In one long chain, the terms would drown in the total's rounding. A GPU gets long sums in parts already. */
    private static final int MIN_STRETCH = 4096;

    static <T extends Number> void run(Launcher on, Product<T> product) {
        boolean isCpu = on.device().info().runsInJvm();
        int height = isCpu && product.rows() > 1 ? CPU_HEIGHT : 1;
        int width = isCpu && product.columns() > 1 ? CPU_WIDTH : 1;
        int down = Math.ceilDiv(product.rows(), height);
        int across = Math.ceilDiv(product.columns(), width);
        int stretch = Math.max(MIN_STRETCH, (int) Math.sqrt(product.depth()));
        boolean isLong = isCpu && product.depth() > stretch;
        on.forEach(
                product.batches() * down * across,
                new DirectProduct<>(product, height, width, down, across, isLong, stretch));
    }

    @Override
    public void run(int index) {
        int batch = index / across / down;
        int top = index / across % down * height;
        int left = index % across * width;
        Block<T> sums = isLong ? sumOfStretches(batch, top, left) : sum(batch, top, left, 0, product.depth());
        for (@Unroll int i = 0; i < height; i++) {
            for (@Unroll int j = 0; j < width; j++) {
                if (i < product.rows() - top && j < product.columns() - left) {
                    product.store(sums.row(i).get(j), batch, row(top, i), column(left, j));
                }
            }
        }
    }

    private Block<T> sumOfStretches(int batch, int top, int left) {
        RealType<T> type = product.type();
        Block<T> totals = new Block<>(type, height, width);
        for (int from = 0; from < product.depth(); ) {
            int to = from + Math.min(stretch, product.depth() - from);
            Block<T> sums = sum(batch, top, left, from, to);
            for (@Unroll int i = 0; i < height; i++) {
                for (@Unroll int j = 0; j < width; j++) {
                    T total = totals.row(i).get(j);
                    totals.row(i).set(j, type.plus(total, sums.row(i).get(j)));
                }
            }
            from = to;
        }
        return totals;
    }

    private Block<T> sum(int batch, int top, int left, int from, int to) {
        RealType<T> type = product.type();
        Matrix a = product.a();
        Matrix b = product.b();
        int aStart = product.start(a, batch);
        int bStart = product.start(b, batch);
        Block<T> sums = new Block<>(type, height, width);
        Cells<T> fromA = type.local(height);
        Cells<T> fromB = type.local(width);
        for (int k = from; k < to; k++) {
            for (@Unroll int i = 0; i < height; i++) {
                fromA.set(i, type.load(a.array(), aStart + row(top, i) * a.rowStride() + k * a.columnStride()));
            }
            for (@Unroll int j = 0; j < width; j++) {
                fromB.set(j, type.load(b.array(), bStart + column(left, j) * b.columnStride() + k * b.rowStride()));
            }
            sums.addOuterProduct(fromA, fromB);
        }
        return sums;
    }

    private int row(int top, int i) {
        return Math.min(top, product.rows() - 1 - i) + i;
    }

    private int column(int left, int j) {
        return Math.min(left, product.columns() - 1 - j) + j;
    }
}
