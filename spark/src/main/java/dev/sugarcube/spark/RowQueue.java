package dev.sugarcube.spark;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/** The bytes of the rows that wait for their batch's results. They are copies, since Spark reuses its row objects. */
final class RowQueue {
    /** Each row follows its size, which takes a whole word to keep the row aligned. */
    private final HostBuffer buffer = new HostBuffer();

    private final UnsafeRow head;
    private long added;
    private long removed;

    RowQueue(int fields) {
        head = new UnsafeRow(fields);
    }

    void add(UnsafeRow row) {
        long offset = HostBuffer.START + added;
        added += (long) Long.BYTES + row.getSizeInBytes();
        Object base = buffer.base(added);
        Platform.putLong(base, offset, row.getSizeInBytes());
        row.writeToMemory(base, offset + Long.BYTES);
    }

    /** The oldest row, which is valid until the next one is removed or added. */
    UnsafeRow remove() {
        Object base = buffer.base(added);
        long offset = HostBuffer.START + removed;
        long size = Platform.getLong(base, offset);
        head.pointTo(base, offset + Long.BYTES, (int) size);
        removed += Long.BYTES + size;
        if (removed == added) {
            added = 0;
            removed = 0;
        }
        return head;
    }

    long bytes() {
        return added - removed;
    }
}
