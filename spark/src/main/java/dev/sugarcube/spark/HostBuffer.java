package dev.sugarcube.spark;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.apache.spark.unsafe.Platform;

/** Bytes on the heap that grow at their end, addressed as Spark's rows are: by a base object and an offset. */
final class HostBuffer {
    static final long START = Platform.LONG_ARRAY_OFFSET;

    private long[] words = new long[128];
    private long size;

    /** Adds bytes that may hold anything, and returns their offset. The {@link #base()} may change. */
    long extend(long bytes) {
        long offset = START + size;
        if (size + bytes > (long) words.length * Long.BYTES) {
            long needed = Math.ceilDiv(size + bytes, Long.BYTES);
            words = Arrays.copyOf(words, Math.toIntExact(Math.max(needed, words.length * 3L / 2)));
        }
        size += bytes;
        return offset;
    }

    Object base() {
        return words;
    }

    long size() {
        return size;
    }

    MemorySegment segment() {
        return MemorySegment.ofArray(words).asSlice(0, size);
    }

    /** Keeps the memory for the next batch. */
    void clear() {
        size = 0;
    }
}
