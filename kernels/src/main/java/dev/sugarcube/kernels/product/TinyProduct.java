package dev.sugarcube.kernels.product;

import dev.sugarcube.Comptime;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.SumType;

/**
 * Products on a CPU whose rows are too short for its vectors. Each item does a whole matrix, and keeps the sums of a part
 * of a row in registers.
 *
 * @param width the columns of a part, which are no more than there are
 * @param isDense whether they are neighbours in {@code b}, which lets HotSpot check their indices together
 */
record TinyProduct<T extends Number>(
        Product<T> product, @Comptime int width, @Comptime boolean isDense) implements Kernel1D {
    private static final int MAX_WIDTH = 8;

    static <T extends Number> void run(Launcher on, Product<T> product) {
        int columns = product.columns();
        int width = columns <= MAX_WIDTH / 2 ? columns : Math.min(MAX_WIDTH, Integer.highestOneBit(columns));
        on.forEach(
                product.batches(), new TinyProduct<>(product, width, product.b().columnStride() == 1));
    }

    @Override
    public void run(int batch) {
        SumType<T> type = product.type();
        Matrix a = product.a();
        Matrix b = product.b();
        int aStart = product.aStart(batch);
        int bStart = product.bStart(batch);
        int depth = product.depth(batch);
        int step = isDense ? 1 : b.columnStride();
        // Asked for here, the division is not repeated for each element.
        var _ = product.start(product.out(), batch);
        for (int done = 0; done < product.columns(); done += width) {
            // The last part overlaps the one before it.
            int left = Math.min(done, product.columns() - width);
            for (int row = 0; row < product.rows(); row++) {
                Cells<T> sums = type.local(width);
                Cells<T> terms = type.local(width);
                for (int k = 0; k < depth; k++) {
                    int first = bStart + left * step + k * b.rowStride();
                    for (@Unroll int j = 0; j < width; j++) {
                        terms.set(j, type.load(b.array(), first + j * step));
                    }
                    sums.addScaled(type.load(a.array(), aStart + row * a.rowStride() + k * a.columnStride()), terms);
                }
                for (@Unroll int j = 0; j < width; j++) {
                    if (left + j >= done) {
                        product.store(sums.get(j), batch, row, left + j);
                    }
                }
            }
        }
    }
}
