package dev.sugarcube.runtime.transfer;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Finds the elements whose bits differ between two segments of one size. */
final class Differences {
    private Differences() {}

    /** Gives the action each run of such elements, in bytes. */
    static void forEachRun(MemorySegment first, MemorySegment second, int elementBytes, HostCopy.Piece action) {
        long size = first.byteSize();
        for (long end = 0; end < size; ) {
            long mismatch = MemorySegment.mismatch(first, end, size, second, end, size);
            if (mismatch < 0) {
                return;
            }
            long start = end + mismatch - mismatch % elementBytes;
            end = start + elementBytes;
            while (end < size && bitsAt(first, end, elementBytes) != bitsAt(second, end, elementBytes)) {
                end += elementBytes;
            }
            action.run(start, end - start);
        }
    }

    private static long bitsAt(MemorySegment segment, long offset, int bytes) {
        return switch (bytes) {
            case 1 -> segment.get(ValueLayout.JAVA_BYTE, offset);
            case 2 -> segment.get(ValueLayout.JAVA_SHORT_UNALIGNED, offset);
            case 4 -> segment.get(ValueLayout.JAVA_INT_UNALIGNED, offset);
            default -> segment.get(ValueLayout.JAVA_LONG_UNALIGNED, offset);
        };
    }
}
