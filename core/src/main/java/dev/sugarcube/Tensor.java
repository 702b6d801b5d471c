package dev.sugarcube;

import java.lang.foreign.MemorySegment;

/**
 * A device array seen through a {@link Layout}. It owns nothing: several tensors may share an array, and each is usable
 * until that array is closed. Safe for use by any thread.
 *
 * <p>A kernel may capture a tensor, read its layout, take views of it and reach its elements, all at no cost beyond the
 * arithmetic of the index. A new shape does not recompile the kernel, but a new rank does.
 *
 * {@snippet :
 * Tensor<FloatArray> in = Tensor.of(gpu.floats(values), Layout.of(rows, columns)).transposed(0, 1);
 * gpu.forEach(rows, columns, (x, y) -> out.at(y, x).setFloat(2 * in.at(y, x).getFloat()));
 * }
 *
 * <p>Transfers are ordered and fail like {@linkplain DeviceArray those of the array}. They accept dense layouts and
 * padded rows: the last axis must have stride 1, and the rows must be evenly spaced in row-major order without
 * overlapping.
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
                    + " elements, not " + array.length()
                    + ".\nFix: allocate the array with the layout's requiredLength().");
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
     * The view with the first axis fixed at an index, and so of one rank less: a row of a matrix, or an element of a
     * row. An index that is out of bounds throws {@link IndexOutOfBoundsException}, or in a kernel is a fault.
     */
    public Tensor<A> at(int i) {
        return new Tensor<>(array, layout.at(0, i));
    }

    /** Like {@link #at(int)}, for the first two axes. */
    public Tensor<A> at(int i, int j) {
        return new Tensor<>(array, layout.at(0, i).at(1, j));
    }

    /** Like {@link #at(int)}, for the first three axes. */
    public Tensor<A> at(int i, int j, int k) {
        return new Tensor<>(array, layout.at(0, i).at(1, j).at(2, k));
    }

    /** Like {@link #at(int)}, for the first four axes. Chain calls to fix more. */
    public Tensor<A> at(int i, int j, int k, int l) {
        return new Tensor<>(array, layout.at(0, i).at(1, j).at(2, k).at(3, l));
    }

    /** The view of {@link Layout#transposed}. */
    public Tensor<A> transposed(int firstAxis, int secondAxis) {
        return new Tensor<>(array, layout.transposed(firstAxis, secondAxis));
    }

    /** The view of {@link Layout#slice}. */
    public Tensor<A> slice(int axis, int from, int length) {
        return new Tensor<>(array, layout.slice(axis, from, length));
    }

    /**
     * The element of a tensor of rank zero, in a {@link FloatArray}, a {@link HalfArray} or a {@link BFloat16Array}. On
     * the host, each get or set is a separate transfer, and slow.
     *
     * @throws IllegalStateException if the rank is not zero, or the array is of another type
     */
    public float getFloat() {
        if (array instanceof HalfArray halves) {
            return halves.get(index());
        }
        return array instanceof BFloat16Array rough ? rough.get(index()) : floats().get(index());
    }

    /** Sets the element that {@link #getFloat} reads, rounded to the array's type. */
    public void setFloat(float value) {
        if (array instanceof HalfArray halves) {
            halves.set(index(), value);
        } else if (array instanceof BFloat16Array rough) {
            rough.set(index(), value);
        } else {
            floats().set(index(), value);
        }
    }

    /** Like {@link #getFloat}, in an {@link IntArray}, a {@link ShortArray} or a {@link ByteArray}. */
    public int getInt() {
        if (array instanceof ByteArray bytes) {
            return bytes.get(index());
        }
        return array instanceof ShortArray shorts ? shorts.get(index()) : ints().get(index());
    }

    /** Sets the element that {@link #getInt} reads, narrowed as by a cast. */
    public void setInt(int value) {
        if (array instanceof ByteArray bytes) {
            bytes.set(index(), (byte) value);
        } else if (array instanceof ShortArray shorts) {
            shorts.set(index(), (short) value);
        } else {
            ints().set(index(), value);
        }
    }

    /** Like {@link #getFloat}, in a {@link LongArray}. */
    public long getLong() {
        return longs().get(index());
    }

    /** Sets the element that {@link #getLong} reads. */
    public void setLong(long value) {
        longs().set(index(), value);
    }

    /** Like {@link #getFloat}, in a {@link DoubleArray}. */
    public double getDouble() {
        return doubles().get(index());
    }

    /** Sets the element that {@link #getDouble} reads. */
    public void setDouble(double value) {
        doubles().set(index(), value);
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

    private int index() {
        if (layout.rank() > 0) {
            throw new IllegalStateException(
                    "A tensor of rank " + layout.rank() + " is not one element: fix every axis with at(...) first");
        }
        return layout.offset();
    }

    private FloatArray floats() {
        if (array instanceof FloatArray floats) {
            return floats;
        }
        throw new IllegalStateException("The tensor's elements are not floats: use the get or set for its array");
    }

    private IntArray ints() {
        if (array instanceof IntArray ints) {
            return ints;
        }
        throw new IllegalStateException("The tensor's elements are not ints: use the get or set for its array");
    }

    private LongArray longs() {
        if (array instanceof LongArray longs) {
            return longs;
        }
        throw new IllegalStateException("The tensor's elements are not longs: use the get or set for its array");
    }

    private DoubleArray doubles() {
        if (array instanceof DoubleArray doubles) {
            return doubles;
        }
        throw new IllegalStateException("The tensor's elements are not doubles: use the get or set for its array");
    }

    private Rows rowsFor(MemorySegment host) {
        long bytes = (long) layout.elementCount() * array.view.element().bytes();
        if (host.byteSize() != bytes) {
            throw new IllegalArgumentException("The tensor has " + layout.elementCount() + " elements, or " + bytes
                    + " bytes, and the segment has " + host.byteSize() + " bytes: pass the elements without padding");
        }
        return Rows.of(layout);
    }

    DeviceArray covered() {
        return layout.elementCount() == 0
                ? array.slice(0, 0)
                : array.slice(layout.offset(), layout.requiredLength() - layout.offset());
    }

    private DeviceArray temporary() {
        Device device = array.device;
        int length = layout.elementCount();
        return switch ((DeviceArray) array) {
            case ByteArray _ -> device.uninitializedBytes(length);
            case ShortArray _ -> device.uninitializedShorts(length);
            case HalfArray _ -> device.uninitializedHalves(length);
            case BFloat16Array _ -> device.uninitializedBFloat16s(length);
            case IntArray _ -> device.uninitializedInts(length);
            case LongArray _ -> device.uninitializedLongs(length);
            case FloatArray _ -> device.uninitializedFloats(length);
            case DoubleArray _ -> device.uninitializedDoubles(length);
        };
    }
}
