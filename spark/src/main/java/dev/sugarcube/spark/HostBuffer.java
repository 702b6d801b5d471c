package dev.sugarcube.spark;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.apache.spark.unsafe.Platform;

/** Bytes on the heap that grow as needed, addressed as Spark's rows are: by a base object and an offset. */
final class HostBuffer {
    /** The offset of the first byte. */
    static final long START = Platform.LONG_ARRAY_OFFSET;

    private long[] words = new long[128];

    static long offsetOf(int word) {
        return START + (long) word * Long.BYTES;
    }

    /** The base object, with room for at least that many bytes. Spark's accesses check no bounds. */
    long[] base(long bytes) {
        if (bytes > (long) words.length * Long.BYTES) {
            long needed = Math.ceilDiv(bytes, Long.BYTES);
            words = Arrays.copyOf(words, Math.toIntExact(Math.max(needed, words.length * 3L / 2)));
        }
        return words;
    }

    MemorySegment segment(long bytes) {
        return MemorySegment.ofArray(base(bytes)).asSlice(0, bytes);
    }
}
