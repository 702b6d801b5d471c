package dev.sugarcube.spark;

import static org.apache.spark.sql.catalyst.expressions.UnsafeArrayData.calculateHeaderPortionInBytes;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/**
 * Copies of a batch's rows, byte for byte, which take its results in place. A row is words of null bits, then a word for
 * each field, and then the values of variable length. The rows that are selected, those with no null in what is read, also
 * have a numbering of their own.
 */
final class HostRows {
    private final UnsafeRow view;
    private final int nullWords;
    private final HostBuffer buffer = new HostBuffer();
    private long[] words = buffer.base(0);

    /** The word at which each row starts, and then where the last one ends. */
    private int[] starts = new int[2];

    private int[] selectedStarts = new int[starts.length];
    private int count;
    private int selected;

    HostRows(int fields) {
        view = new UnsafeRow(fields);
        nullWords = Math.ceilDiv(fields, Long.SIZE);
    }

    void clear() {
        count = 0;
        selected = 0;
    }

    void add(UnsafeRow row) {
        int start = starts[count++];
        if (count == starts.length) {
            starts = Arrays.copyOf(starts, 2 * count);
            selectedStarts = Arrays.copyOf(selectedStarts, 2 * count);
        }
        // Spark pads rows to whole words.
        int length = Math.ceilDiv(row.getSizeInBytes(), Long.BYTES);
        long[] to = extend(start, length);
        Object base = row.getBaseObject();
        long from = row.getBaseOffset();
        // Most rows have few, so a loop is done before copyMemory has checked its arguments.
        for (int i = 0; i < length; i++) {
            to[start + i] = Platform.getLong(base, from + (long) i * Long.BYTES);
        }
    }

    /** Gives a field of the last row an array of zeros, whose elements have that many bytes. */
    void appendArray(int field, int length, int width) {
        long size =
                calculateHeaderPortionInBytes(length) + Math.ceilDiv((long) length * width, Long.BYTES) * Long.BYTES;
        long offset = get(count - 1).getSizeInBytes();
        int start = starts[count];
        extend(start, Math.toIntExact(size / Long.BYTES))[start] = length;
        Arrays.fill(words, start + 1, starts[count], 0);
        get(count - 1).setLong(field, offset << Integer.SIZE | size);
    }

    private long[] extend(int start, int length) {
        int end = Math.addExact(start, length);
        starts[count] = end;
        if (end > words.length) {
            words = buffer.base((long) end * Long.BYTES);
        }
        return words;
    }

    /** Whether the last row has a null in one of the fields, which are given as words of bits. */
    boolean hasNullAmong(long[] fields) {
        int start = starts[count - 1];
        long nulls = 0;
        for (int i = 0; i < fields.length; i++) {
            nulls |= words[start + i] & fields[i];
        }
        return nulls != 0;
    }

    void setNullInLast(int field) {
        get(count - 1).setNullAt(field);
    }

    void selectLast() {
        selectedStarts[selected++] = starts[count - 1];
    }

    int count() {
        return count;
    }

    int selected() {
        return selected;
    }

    long bytes() {
        return (long) starts[count] * Long.BYTES;
    }

    /** The result is valid until the next row is added or asked for. */
    UnsafeRow get(int row) {
        int size = Math.multiplyExact(starts[row + 1] - starts[row], Long.BYTES);
        view.pointTo(words, HostBuffer.offsetOf(starts[row]), size);
        return view;
    }

    /** The base object of all rows. */
    long[] words() {
        return words;
    }

    /** The word at which each selected row starts. */
    int[] selectedStarts() {
        return selectedStarts;
    }

    /** Which of a row's words holds a field. */
    int wordOf(int field) {
        return nullWords + field;
    }
}
