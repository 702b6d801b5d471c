package dev.sugarcube.driver;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Java arrays as memory. */
public final class HostArrays {
    private HostArrays() {}

    /** A view of an array of any primitive type but boolean. */
    public static MemorySegment segmentOf(Object array) {
        return switch (array) {
            case byte[] bytes -> MemorySegment.ofArray(bytes);
            case short[] shorts -> MemorySegment.ofArray(shorts);
            case char[] chars -> MemorySegment.ofArray(chars);
            case int[] ints -> MemorySegment.ofArray(ints);
            case long[] longs -> MemorySegment.ofArray(longs);
            case float[] floats -> MemorySegment.ofArray(floats);
            default -> MemorySegment.ofArray((double[]) array);
        };
    }

    /** Sets each word of a segment. */
    public static void fill(MemorySegment segment, int word) {
        segment.fill((byte) 0);
        for (long offset = 0; word != 0 && offset < segment.byteSize(); offset += Integer.BYTES) {
            segment.set(ValueLayout.JAVA_INT_UNALIGNED, offset, word);
        }
    }
}
