package dev.sugarcube.kernels.sparse;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.sort.Bisection;
import dev.sugarcube.kernels.types.ElementType;

/**
 * The places of a matrix's entries, as keys that sort in row-major order.
 *
 * @param keys ints where they suffice, since those sort twice as fast as longs
 * @param columnBits the lowest bits of a key, which hold its column
 */
public record Positions(Csr matrix, DeviceArray keys, int columnBits) {
    public static Positions of(Launcher on, Scratch scratch, Csr matrix, IntArray rows, IntArray columns) {
        int count = rows.length();
        int columnBits = Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(matrix.columns() - 1, 0));
        DeviceArray keys = (long) matrix.rows() << columnBits <= 1L << 31 ? scratch.ints(count) : scratch.longs(count);
        on.forEach(count, i -> {
            int row = rows.get(i);
            int column = columns.get(i);
            if (Integer.compareUnsigned(row, matrix.rows()) >= 0 || !matrix.hasColumn(column)) {
                throw new IndexOutOfBoundsException(
                        "Sparse.fromTriples: triple " + i + " has row " + row + " and column "
                                + column + ", but the matrix is " + matrix.rows() + " x " + matrix.columns()
                                + ", counted from 0");
            }
            ElementType.store(keys, i, (long) row << columnBits | column);
        });
        return new Positions(matrix, keys, columnBits);
    }

    /** Fills the matrix, once the first {@code count} keys are distinct and sorted. Its spare room gets zeros. */
    public void compress(Launcher on, DeviceArray values, IntArray count) {
        on.forEach(matrix.rows() + 1, row -> {
            int before = Bisection.first(count.get(0), entry -> key(entry) >> columnBits >= row);
            matrix.rowStarts().set(row, before);
        });
        on.forEach(matrix.capacity(), entry -> {
            boolean isUsed = entry < count.get(0);
            matrix.columnIndices().set(entry, isUsed ? (int) (key(entry) & ((1L << columnBits) - 1)) : 0);
            ElementType<?> type = ElementType.of(values);
            type.set(matrix.values(), entry, isUsed ? type.get(values, entry) : type.zero());
        });
    }

    private long key(int entry) {
        return ElementType.longs().load(keys, entry);
    }
}
