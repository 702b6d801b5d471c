package dev.sugarcube.runtime.pool;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Ways to round a request up, so that pages of their own can be reused. */
final class SizeClasses {
    static final long MIB = 1 << 20;
    static final long LARGEST = 256 * MIB;

    private static final long SMALLEST = 32 * 1024;
    private static final int COUNT = 24;

    private static final long[] GEOMETRIC = IntStream.range(0, COUNT)
            .mapToLong(i ->
                    Block.align(Math.round(SMALLEST * StrictMath.pow((double) LARGEST / SMALLEST, i / (COUNT - 1.0)))))
            .toArray();

    private SizeClasses() {}

    static long exact(long bytes) {
        return bytes;
    }

    /** Four classes to each doubling. */
    static long fine(long bytes) {
        long step = Math.max(Long.highestOneBit(bytes) / 4, Block.ALIGNMENT);
        return Math.ceilDiv(bytes, step) * step;
    }

    /** The classes of the exclusive layout, for up to {@link #LARGEST} bytes. */
    static long coarse(long bytes) {
        int found = Arrays.binarySearch(GEOMETRIC, bytes);
        return GEOMETRIC[found < 0 ? -found - 1 : found];
    }
}
