package dev.sugarcube.spark;

import java.lang.foreign.MemorySegment;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;

/**
 * One column of a batch on the host, with the rows' elements end to end. Numbers move as bits, whatever their type. Rows
 * are put in in their order, and each batch starts again at 0.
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

    /** Copies a row's value in from Spark's row, unless it is or has a null. Returns whether it did. */
    abstract boolean read(int row, UnsafeRow source);

    /** Puts a row's value in a field. */
    abstract void write(int row, UnsafeRowWriter target, int targetField);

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
