package dev.sugarcube.spark;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/** The bytes of the rows that wait for their batch's results. They are copies, since Spark reuses its row objects. */
final class RowQueue {
    /** Each row follows its size, which takes a whole word to keep the row aligned. */
    private final HostBuffer buffer = new HostBuffer();

    private final UnsafeRow head;
    private long removed;

    RowQueue(int fields) {
        head = new UnsafeRow(fields);
    }

    void add(UnsafeRow row) {
        long offset = buffer.extend((long) Long.BYTES + row.getSizeInBytes());
        Platform.putLong(buffer.base(), offset, row.getSizeInBytes());
        row.writeToMemory(buffer.base(), offset + Long.BYTES);
    }

    /** The oldest row, which is valid until the next one is removed or added. */
    UnsafeRow remove() {
        long offset = HostBuffer.START + removed;
        long size = Platform.getLong(buffer.base(), offset);
        head.pointTo(buffer.base(), offset + Long.BYTES, (int) size);
        removed += Long.BYTES + size;
        if (removed == buffer.size()) {
            buffer.clear();
            removed = 0;
        }
        return head;
    }

    long bytes() {
        return buffer.size() - removed;
    }
}
