package dev.sugarcube.spark;

import java.lang.foreign.MemorySegment;

/**
 * One column of a batch on the host, with the rows' elements end to end. Numbers move as bits, whatever their type.
 */
abstract sealed class Values permits ScalarValues, ArrayValues {
    final BatchColumn column;
    final int field;

    /** The bytes of an element. */
    final int width;

    final HostBuffer buffer = new HostBuffer();

    Values(BatchColumn column) {
        this.column = column;
        field = column.field();
        width = column.element().type().defaultSize();
    }

    static Values of(BatchColumn column) {
        return column.isArray() ? new ArrayValues(column) : new ScalarValues(column);
    }

    /** Copies the column in from the selected rows. */
    abstract void gather(HostRows rows);

    /** Copies the column out to the selected rows. */
    abstract void scatter(HostRows rows);

    /** The number of elements before a row. */
    abstract int startOf(int row);

    final int lengthOf(int row) {
        return startOf(row + 1) - startOf(row);
    }

    /** The elements of the first rows. */
    final MemorySegment elements(int rows) {
        return buffer.segment(bytesOf(startOf(rows)));
    }

    final long bytesOf(int elements) {
        return (long) elements * width;
    }
}
