package dev.sugarcube.spark;

import static org.apache.spark.sql.catalyst.expressions.UnsafeArrayData.calculateHeaderPortionInBytes;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.bitset.BitSetMethods;

/** A column with an array in each row. */
final class ArrayValues extends Values {
    private int[] offsets = new int[1];

    ArrayValues(BatchColumn column) {
        super(column);
    }

    /** Notes the length of a row's array, unless an element is null. Returns whether it did. */
    boolean measure(int row, UnsafeRow source) {
        UnsafeArrayData array = source.getArray(field);
        if (hasNull(array)) {
            return false;
        }
        setLength(row, array.numElements());
        return true;
    }

    /** An array starts with a word for its length, and then has a bit for each element that says whether it is null. */
    private static boolean hasNull(UnsafeArrayData array) {
        int words = Math.ceilDiv(array.numElements(), Long.SIZE);
        return BitSetMethods.anySet(array.getBaseObject(), array.getBaseOffset() + Long.BYTES, words);
    }

    /** Rows come in their order, and each batch starts again at 0. */
    void setLength(int row, int length) {
        if (row + 1 == offsets.length) {
            offsets = Arrays.copyOf(offsets, 2 * offsets.length);
        }
        offsets[row + 1] = Math.addExact(offsets[row], length);
    }

    @Override
    void gather(HostRows rows) {
        long[] base = buffer.base(bytesOf(offsets[rows.selected()]));
        for (int row = 0; row < rows.selected(); row++) {
            long to = HostBuffer.START + bytesOf(offsets[row]);
            Platform.copyMemory(rows.words(), elementsIn(rows, row), base, to, bytesOf(lengthOf(row)));
        }
    }

    @Override
    void scatter(HostRows rows) {
        long[] base = buffer.base(bytesOf(offsets[rows.selected()]));
        for (int row = 0; row < rows.selected(); row++) {
            long from = HostBuffer.START + bytesOf(offsets[row]);
            Platform.copyMemory(base, from, rows.words(), elementsIn(rows, row), bytesOf(lengthOf(row)));
        }
    }

    private long elementsIn(HostRows rows, int row) {
        int start = rows.selectedStarts()[row];
        long offsetInRow = rows.words()[start + rows.wordOf(field)] >>> Integer.SIZE;
        return HostBuffer.offsetOf(start) + offsetInRow + calculateHeaderPortionInBytes(lengthOf(row));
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
