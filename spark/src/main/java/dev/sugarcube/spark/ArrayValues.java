package dev.sugarcube.spark;

import static org.apache.spark.sql.catalyst.expressions.UnsafeArrayData.calculateHeaderPortionInBytes;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeArrayWriter;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.bitset.BitSetMethods;

/** A column with an array in each row. */
final class ArrayValues extends Values {
    private int[] offsets = new int[1];

    ArrayValues(BatchColumn column) {
        super(column);
    }

    @Override
    boolean read(int row, UnsafeRow source) {
        UnsafeArrayData array = source.getArray(field);
        if (array == null || hasNull(array)) {
            return false;
        }
        int length = array.numElements();
        setLength(row, length);
        Platform.copyMemory(
                array.getBaseObject(),
                array.getBaseOffset() + calculateHeaderPortionInBytes(length),
                buffer.base(bytesOf(offsets[row + 1])),
                HostBuffer.START + bytesOf(offsets[row]),
                bytesOf(length));
        return true;
    }

    /** An array starts with a word for its length, and then has a bit for each element that says whether it is null. */
    private static boolean hasNull(UnsafeArrayData array) {
        int words = Math.ceilDiv(array.numElements(), Long.SIZE);
        return BitSetMethods.anySet(array.getBaseObject(), array.getBaseOffset() + Long.BYTES, words);
    }

    void setLength(int row, int length) {
        if (row + 1 == offsets.length) {
            offsets = Arrays.copyOf(offsets, 2 * offsets.length);
        }
        offsets[row + 1] = Math.addExact(offsets[row], length);
    }

    @Override
    void write(int row, UnsafeRowWriter target, int targetField) {
        int length = lengthOf(row);
        int start = target.cursor();
        new UnsafeArrayWriter(target, width).initialize(length);
        Platform.copyMemory(
                buffer.base(bytesOf(offsets[row + 1])),
                HostBuffer.START + bytesOf(offsets[row]),
                target.getBuffer(),
                (long) start + calculateHeaderPortionInBytes(length),
                bytesOf(length));
        target.setOffsetAndSizeFromPreviousCursor(targetField, start);
    }

    @Override
    int startOf(int row) {
        return offsets[row];
    }

    /** Where each of the first rows starts, and then where the last one ends. */
    int[] offsets(int rows) {
        return Arrays.copyOf(offsets, rows + 1);
    }
}
