package dev.sugarcube.spark;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeArrayWriter;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.unsafe.Platform;

/** One column of a batch on the host, with the rows' elements end to end. Numbers move as bits, whatever their type. */
final class Values {
    final BatchColumn column;

    private final boolean isArray;
    private final int width;
    private final HostBuffer elements = new HostBuffer();
    private int rows;

    /** For arrays: where each row starts, and then where the last one ends. */
    private int[] offsets = new int[1];

    Values(BatchColumn column) {
        this.column = column;
        isArray = column.isArray();
        width = column.element().type().defaultSize();
    }

    void clear() {
        elements.clear();
        rows = 0;
    }

    /** Appends the column's value in a row, which must have no null there. */
    void read(UnsafeRow row) {
        int field = column.field();
        if (isArray) {
            UnsafeArrayData array = row.getArray(field);
            int length = array.numElements();
            long from = array.getBaseOffset() + UnsafeArrayData.calculateHeaderPortionInBytes(length);
            long to = extend(length);
            Platform.copyMemory(array.getBaseObject(), from, elements.base(), to, (long) length * width);
            return;
        }
        long to = extend(1);
        switch (width) {
            case Byte.BYTES -> Platform.putByte(elements.base(), to, row.getByte(field));
            case Short.BYTES -> Platform.putShort(elements.base(), to, row.getShort(field));
            case Integer.BYTES -> Platform.putInt(elements.base(), to, row.getInt(field));
            default -> Platform.putLong(elements.base(), to, row.getLong(field));
        }
    }

    /** Appends room for the value that is to be computed for a row. */
    void reserve(UnsafeRow row) {
        extend(isArray ? column.shape().lengthIn(row) : 1);
    }

    private long extend(int length) {
        if (isArray) {
            if (rows + 1 == offsets.length) {
                offsets = Arrays.copyOf(offsets, 2 * offsets.length);
            }
            offsets[rows + 1] = Math.addExact(offsets[rows], length);
        }
        rows++;
        return elements.extend((long) length * width);
    }

    /** Puts one row's value in a field. */
    void write(int row, UnsafeRowWriter writer, int field) {
        long from = HostBuffer.START + (long) startOf(row) * width;
        if (isArray) {
            int length = lengthOf(row);
            int start = writer.cursor();
            new UnsafeArrayWriter(writer, width).initialize(length);
            long to = (long) start + UnsafeArrayData.calculateHeaderPortionInBytes(length);
            Platform.copyMemory(elements.base(), from, writer.getBuffer(), to, (long) length * width);
            writer.setOffsetAndSizeFromPreviousCursor(field, start);
            return;
        }
        switch (width) {
            case Byte.BYTES -> writer.write(field, Platform.getByte(elements.base(), from));
            case Short.BYTES -> writer.write(field, Platform.getShort(elements.base(), from));
            case Integer.BYTES -> writer.write(field, Platform.getInt(elements.base(), from));
            default -> writer.write(field, Platform.getLong(elements.base(), from));
        }
    }

    MemorySegment elements() {
        return elements.segment();
    }

    int[] offsets() {
        return Arrays.copyOf(offsets, rows + 1);
    }

    int length() {
        return startOf(rows);
    }

    int lengthOf(int row) {
        return startOf(row + 1) - startOf(row);
    }

    private int startOf(int row) {
        return isArray ? offsets[row] : row;
    }
}
