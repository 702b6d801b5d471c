package dev.sugarcube.spark;

import org.apache.spark.unsafe.Platform;

/** A column with a number in each row. */
final class ScalarValues extends Values {
    ScalarValues(BatchColumn column) {
        super(column);
    }

    @Override
    void gather(HostRows rows) {
        move(rows, true);
    }

    @Override
    void scatter(HostRows rows) {
        move(rows, false);
    }

    private void move(HostRows rows, boolean isGather) {
        // In locals, since the JIT compiler reads fields anew after each access to a part of a word.
        int count = rows.selected();
        int width = this.width;
        int word = rows.wordOf(field);
        int[] starts = rows.selectedStarts();
        long[] words = rows.words();
        long[] column = buffer.base(bytesOf(count));
        for (int row = 0; row < count; row++) {
            long inRow = HostBuffer.offsetOf(starts[row] + word);
            long inColumn = HostBuffer.START + (long) row * width;
            if (isGather) {
                copy(words, inRow, column, inColumn, width);
            } else {
                copy(column, inColumn, words, inRow, width);
            }
        }
    }

    private static void copy(long[] source, long from, long[] target, long to, int width) {
        switch (width) {
            case Byte.BYTES -> Platform.putByte(target, to, Platform.getByte(source, from));
            case Short.BYTES -> Platform.putShort(target, to, Platform.getShort(source, from));
            case Integer.BYTES -> Platform.putInt(target, to, Platform.getInt(source, from));
            default -> Platform.putLong(target, to, Platform.getLong(source, from));
        }
    }

    @Override
    int startOf(int row) {
        return row;
    }
}
