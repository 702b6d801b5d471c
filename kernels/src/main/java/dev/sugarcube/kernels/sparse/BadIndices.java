package dev.sugarcube.kernels.sparse;

import dev.sugarcube.Atomics;
import dev.sugarcube.IntArray;

/**
 * The first row and the first entry of a matrix that do not fit. A product notes them and goes on within bounds, and its
 * last launch throws. So the hot loops have no checks, and the same row is named each time.
 */
record BadIndices(Csr matrix, IntArray firsts) {
    static final int LENGTH = 2;

    private static final int ROW = 0;
    private static final int ENTRY = 1;
    private static final int NONE = Integer.MAX_VALUE;

    void clear() {
        firsts.set(ROW, NONE);
        firsts.set(ENTRY, NONE);
    }

    void checkRow(int row, int start, int end) {
        if (!matrix.fits(row, start, end)) {
            Atomics.min(firsts, ROW, row);
        }
    }

    void noteEntry(int entry) {
        Atomics.min(firsts, ENTRY, entry);
    }

    void throwIfAny() {
        int row = firsts.get(ROW);
        int entry = firsts.get(ENTRY);
        if (row != NONE) {
            throw new IndexOutOfBoundsException("Sparse.multiply: row " + row + " runs from entry "
                    + matrix.rowStarts().get(row) + " to " + matrix.rowStarts().get(row + 1)
                    + ", but rowStarts must rise from 0 to at most " + matrix.capacity());
        }
        if (entry != NONE) {
            throw new IndexOutOfBoundsException("Sparse.multiply: row " + matrix.rowOf(entry) + " has the column index "
                    + matrix.columnIndices().get(entry) + ", but the matrix has " + matrix.columns()
                    + " columns, counted from 0");
        }
    }
}
