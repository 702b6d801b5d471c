package dev.sugarcube.kernels.sparse;

import dev.sugarcube.Comptime;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.types.Cells;

/**
 * A CPU's product. A thread takes a long chunk, row by row, and keeps the sums of a few neighbouring columns in registers.
 *
 * @param width the number of those columns
 */
record CpuChunks(int steps, @Comptime int width) implements SparseProduct.Plan {
    /** Enough work to repay a chunk's search. */
    private static final int MIN_PRODUCTS = 4096;

    /** This bounds the temporary memory. */
    private static final int MAX_PARTS = 1 << 20;

    private static final int WIDE = 8;

    static CpuChunks plan(Csr a, Dense b) {
        long steps = Math.ceilDiv(MergePath.lengthOf(a), Math.max(MAX_PARTS / b.columns(), 1));
        int least = Math.max(MIN_PRODUCTS / b.columns(), 64);
        return new CpuChunks(Math.clamp(steps, least, Integer.MAX_VALUE), b.columns() >= WIDE ? WIDE : 1);
    }

    @Override
    public <T extends Number> void sumChunks(Launcher on, SparseProduct<T> product) {
        on.forEach(product.path().chunks(), number -> {
            MergePath.Chunk chunk = product.path().chunk(number);
            int columns = product.b().columns();
            int start = chunk.firstEntry();
            for (int row = chunk.firstRow(); row <= chunk.endRow(); row++) {
                int end = Math.max(product.endOf(chunk, row), start);
                for (int left = 0; left < columns; left += width) {
                    // The last columns are summed again with some of those before them.
                    int first = Math.min(left, columns - width);
                    Cells<T> sums = product.type().local(width);
                    for (int entry = start; entry < end; entry++) {
                        product.add(entry, sums, i -> first + i);
                    }
                    for (@Unroll int i = 0; i < width; i++) {
                        product.store(number, chunk, row, first + i, sums.get(i));
                    }
                }
                start = end;
            }
        });
    }
}
