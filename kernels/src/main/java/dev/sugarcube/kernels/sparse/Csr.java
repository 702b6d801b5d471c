package dev.sugarcube.kernels.sparse;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.kernels.sort.Bisection;

/** A matrix in compressed rows whose arrays have fitting lengths. Their contents may be anything. */
public record Csr(int rows, int columns, IntArray rowStarts, IntArray columnIndices, DeviceArray values) {
    int capacity() {
        return columnIndices.length();
    }

    /** How many entries are in use, which is never more than there is room for. */
    int entries() {
        return Math.max(0, Math.min(rowStarts.get(rows), capacity()));
    }

    /** Where a row ends. The row after the last has no entries. */
    int endOrLast(int row) {
        return rowStarts.get(Math.min(row + 1, rows));
    }

    /** Whether a row may lie between these starts. */
    boolean fits(int row, int start, int end) {
        return start >= 0 && start <= end && end <= capacity() && (row > 0 || start == 0);
    }

    boolean hasColumn(int column) {
        return Integer.compareUnsigned(column, columns) < 0;
    }

    /** The row of an entry, if all rows fit. */
    int rowOf(int entry) {
        return Bisection.first(rows, row -> rowStarts.get(row + 1) > entry);
    }
}
