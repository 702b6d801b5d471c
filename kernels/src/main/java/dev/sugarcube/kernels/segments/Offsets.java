package dev.sugarcube.kernels.segments;

import dev.sugarcube.IntArray;

/**
 * Where each segment of a range starts, and where the last ends. They lie on the device, so only a kernel can check them.
 *
 * @param length of the range
 */
public record Offsets(IntArray array, int length) {
    public int segments() {
        return array.length() - 1;
    }

    /** Faults unless the segment fits. If all do, they cover the range in order. */
    void check(int segment) {
        int start = array.get(segment);
        int end = array.get(segment + 1);
        if (start < 0
                || end < start
                || end > length
                || (segment == 0 && start != 0)
                || (segment == segments() - 1 && end != length)) {
            throw new IllegalArgumentException("Segment " + segment + " of " + segments() + " runs from " + start
                    + " to " + end + ", but the offsets must start at 0, never fall, and end at " + length);
        }
    }

    /** An offset within the range, as launches run on after a fault. */
    int clamped(int segment) {
        return Math.max(0, Math.min(array.get(segment), length));
    }
}
