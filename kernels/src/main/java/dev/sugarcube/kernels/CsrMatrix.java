package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.sparse.Csr;

/**
 * A sparse matrix in compressed sparse rows (CSR), as a view of three device arrays that stay yours to close.
 *
 * <p>The entries of row {@code r} lie from {@code rowStarts.get(r)} up to {@code rowStarts.get(r + 1)}. They may come in any
 * order, and those of one column add up. The arrays may have room after the last row's entries.
 *
 * @param rowStarts one more element than there are rows. The first is 0, and none is less than the one before it.
 * @param columnIndices each entry's column, counted from 0
 * @param values each entry's value, in floats, doubles, halves, bfloat16s or fp8
 */
public record CsrMatrix(int rows, int columns, IntArray rowStarts, IntArray columnIndices, DeviceArray values) {
    private static final Arguments ARGUMENTS = new Arguments("CsrMatrix");

    /**
     * Checks the sizes and the type. The indices are checked on the device, when they are used.
     *
     * @throws IllegalArgumentException if they do not fit
     */
    public CsrMatrix {
        if (rows < 0 || columns < 0 || rows == Integer.MAX_VALUE) {
            throw ARGUMENTS.refusal("the size is " + rows + " x " + columns, "pass sizes from 0 to 2^31 - 2");
        }
        ARGUMENTS.requireLength(
                "rowStarts", rowStarts, rows + 1, "there are " + rows + " rows, and the last has an end");
        ARGUMENTS.requireLength(
                "values", values, columnIndices.length(), "columnIndices has length " + columnIndices.length());
        ARGUMENTS.requireReal("values", values);
    }

    Csr arrays() {
        return new Csr(rows, columns, rowStarts, columnIndices, values);
    }
}
