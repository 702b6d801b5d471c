package dev.sugarcube.kernels.sparse;

import dev.sugarcube.Comptime;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.RealType;

/**
 * A GPU's product with a dense matrix. Each item of a team walks through one chunk, for a few columns. Neighbours take
 * neighbouring columns, so the team reads whole rows of the dense matrix.
 */
record ColumnWalks(int steps, int teamSize, @Comptime int perItem) implements SparseProduct.Plan {
    private static final int MIN_STEPS = 32;

    /** These bound the temporary memory, and the parts of a long row that one subgroup joins. */
    private static final int MAX_PARTS = 1 << 23;

    private static final int MAX_CHUNKS = 1 << 17;

    /** From so many columns on, a team still reads whole cache lines if each item takes several. */
    private static final int MANY_COLUMNS = 32;

    private static final int SEVERAL = 4;

    static ColumnWalks plan(Csr a, Dense b) {
        int perItem = b.columns() >= MANY_COLUMNS ? SEVERAL : 1;
        long steps = Math.ceilDiv(MergePath.lengthOf(a), Math.clamp(MAX_PARTS / b.columns(), 1, MAX_CHUNKS));
        return new ColumnWalks(
                Math.clamp(steps, MIN_STEPS, Integer.MAX_VALUE), Math.ceilDiv(b.columns(), perItem), perItem);
    }

    @Override
    public <T extends Number> void sumChunks(Launcher on, SparseProduct<T> product) {
        on.forEach(product.path().chunks() * teamSize, i -> walk(product, i / teamSize, i % teamSize));
    }

    /** One loop over the steps keeps the teams of a subgroup together, whatever their rows' lengths. */
    private <T extends Number> void walk(SparseProduct<T> product, int number, int member) {
        RealType<T> type = product.type();
        int columns = product.b().columns();
        MergePath.Chunk chunk = product.path().chunk(number);
        Cells<T> sums = type.local(perItem);
        int row = chunk.firstRow();
        int end = product.endOf(chunk, row);
        int entry = chunk.firstEntry();
        while (true) {
            if (entry < end) {
                product.add(entry++, sums, slot -> Math.min(member + slot * teamSize, columns - 1));
            } else {
                for (@Unroll int slot = 0; slot < perItem; slot++) {
                    if (member + slot * teamSize < columns) {
                        product.store(number, chunk, row, member + slot * teamSize, sums.get(slot));
                    }
                    sums.set(slot, type.zero());
                }
                if (row == chunk.endRow()) {
                    return;
                }
                end = product.endOf(chunk, ++row);
            }
        }
    }
}
