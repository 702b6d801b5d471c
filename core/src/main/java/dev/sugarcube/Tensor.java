package dev.sugarcube;

import java.lang.foreign.MemorySegment;

/**
 * A device array seen through a {@link Layout}. It owns nothing: several tensors may share an array, and each is usable
 * until that array is closed. Safe for use by any thread.
 *
 * <p>Transfers are ordered and fail like {@linkplain DeviceArray those of the array}. They take dense layouts and
 * padded rows: the last axis has stride 1, and its runs are evenly spaced in row-major order and do not overlap.
 *
 * @param <A> the type of the array
 */
public final class Tensor<A extends DeviceArray> {
    private final A array;
    private final Layout layout;

    private Tensor(A array, Layout layout) {
        this.array = array;
        this.layout = layout;
    }

    /**
     * A view of the array.
     *
     * @throws IllegalArgumentException if the array is shorter than {@link Layout#requiredLength()}
     */
    public static <A extends DeviceArray> Tensor<A> of(A array, Layout layout) {
        if (array.length() < layout.requiredLength()) {
            throw new IllegalArgumentException("A tensor of " + layout + " needs an array of " + layout.requiredLength()
                    + " elements, not " + array.length());
        }
        return new Tensor<>(array, layout);
    }

    /** The whole array, which {@link Layout#indexOf} indexes. */
    public A array() {
        return array;
    }

    public Layout layout() {
        return layout;
    }

    /**
     * Overwrites the elements with those of a dense row-major segment. The rest of the array is left alone.
     *
     * @throws IllegalArgumentException if the segment is not of the elements' size, or the strides are not accepted
     */
    public void copyFrom(MemorySegment source) {
        Rows rows = rowsFor(source);
        DeviceArray covered = covered();
        if (rows.areDense()) {
            covered.copyFrom(source);
            return;
        }
        try (DeviceArray dense = temporary()) {
            dense.copyFrom(source);
            rows.scatter(dense, covered);
        }
    }

    /**
     * Reads the elements into a dense row-major segment.
     *
     * @throws IllegalArgumentException if the segment is not of the elements' size, or the strides are not accepted
     */
    public void copyTo(MemorySegment target) {
        Rows rows = rowsFor(target);
        DeviceArray covered = covered();
        if (rows.areDense()) {
            covered.copyTo(target);
            return;
        }
        try (DeviceArray dense = temporary()) {
            rows.gather(covered, dense);
            dense.copyTo(target);
        }
    }

    @Override
    public String toString() {
        return "Tensor of " + layout + " in " + array;
    }

    private Rows rowsFor(MemorySegment host) {
        long bytes = (long) layout.elementCount() * array.view.element().bytes();
        if (host.byteSize() != bytes) {
            throw new IllegalArgumentException("The tensor has " + layout.elementCount() + " elements, or " + bytes
                    + " bytes, and the segment has " + host.byteSize() + " bytes: pass the elements without padding");
        }
        return Rows.of(layout);
    }

    private DeviceArray covered() {
        return array.slice(layout.offset(), layout.requiredLength() - layout.offset());
    }

    private DeviceArray temporary() {
        Device device = array.device;
        int length = layout.elementCount();
        return switch ((DeviceArray) array) {
            case ByteArray _ -> device.uninitializedBytes(length);
            case ShortArray _ -> device.uninitializedShorts(length);
            case IntArray _ -> device.uninitializedInts(length);
            case LongArray _ -> device.uninitializedLongs(length);
            case FloatArray _ -> device.uninitializedFloats(length);
            case DoubleArray _ -> device.uninitializedDoubles(length);
        };
    }
}
