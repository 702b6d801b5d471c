package dev.sugarcube.compiler.ir.abi;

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

    /** Bytes of an array of any primitive type, to read. Those of booleans are a copy. */
    public static MemorySegment read(Object array, long offset, long bytes) {
        if (!(array instanceof boolean[] booleans)) {
            return segmentOf(array).asSlice(offset, bytes);
        }
        byte[] copy = new byte[(int) bytes];
        for (int i = 0; i < copy.length; i++) {
            copy[i] = (byte) (booleans[(int) offset + i] ? 1 : 0);
        }
        return MemorySegment.ofArray(copy);
    }

    /** Copies a segment into an array of any primitive type, at an offset in bytes. */
    public static void write(MemorySegment values, Object array, long offset) {
        if (array instanceof boolean[] booleans) {
            for (int i = 0; i < values.byteSize(); i++) {
                booleans[(int) offset + i] = values.get(ValueLayout.JAVA_BYTE, i) != 0;
            }
        } else {
            MemorySegment.copy(values, 0, segmentOf(array), offset, values.byteSize());
        }
    }

    /** Sets each word of a segment. */
    public static void fill(MemorySegment segment, int word) {
        segment.fill((byte) 0);
        for (long offset = 0; word != 0 && offset < segment.byteSize(); offset += Integer.BYTES) {
            segment.set(ValueLayout.JAVA_INT_UNALIGNED, offset, word);
        }
    }
}
