package dev.sugarcube.spark;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/** Copies of rows, byte for byte, which wait for their batch to be computed. */
final class RowQueue {
    /** The row that the queue last {@linkplain #advance advanced} to. It is valid until another is added. */
    final UnsafeRow head;

    private final HostBuffer buffer = new HostBuffer();

    /** Each row is a word that holds its size, and then its own words. */
    private long[] words = buffer.base(0);

    private int added;
    private int removed;

    RowQueue(int fields) {
        head = new UnsafeRow(fields);
    }

    void add(UnsafeRow row) {
        int length = Math.ceilDiv(row.getSizeInBytes(), Long.BYTES);
        int start = added + 1;
        added = Math.addExact(start, length);
        if (added > words.length) {
            words = buffer.base((long) added * Long.BYTES);
        }
        long[] to = words;
        to[start - 1] = row.getSizeInBytes();
        // Spark pads rows to whole words. Most have few, so a loop is done before copyMemory has checked its arguments.
        Object base = row.getBaseObject();
        long from = row.getBaseOffset();
        for (int i = 0; i < length; i++) {
            to[start + i] = Platform.getLong(base, from + (long) i * Long.BYTES);
        }
    }

    /** Removes the oldest row, and points {@link #head} at it. */
    void advance() {
        int size = (int) words[removed++];
        head.pointTo(words, HostBuffer.START + (long) removed * Long.BYTES, size);
        removed += Math.ceilDiv(size, Long.BYTES);
        if (removed == added) {
            added = 0;
            removed = 0;
        }
    }

    long bytes() {
        return (long) (added - removed) * Long.BYTES;
    }
}
