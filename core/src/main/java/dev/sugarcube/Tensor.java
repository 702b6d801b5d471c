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
     * @throws IllegalArgumentException if the array is shorter than {@link Layout#requiredLength()}, or a negative
     *     stride reaches before its start
     */
    public static <A extends DeviceArray> Tensor<A> of(A array, Layout layout) {
        if (array.length() < layout.requiredLength()) {
            throw new IllegalArgumentException("A tensor of " + layout + " needs an array of " + layout.requiredLength()
                    + " elements, not " + array.length()
                    + ".\nFix: allocate the array with the layout's requiredLength().");
        }
        if (layout.leastIndex() < 0 && layout.elementCount() > 0) {
            throw new IllegalArgumentException("A tensor of " + layout + " reaches back to index " + layout.leastIndex()
                    + ".\nFix: give the layout an offset of at least " + ((long) layout.offset() - layout.leastIndex())
                    + ", or reverse the axis with flip.");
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

    /** The view of {@link Layout#flip}. */
    public Tensor<A> flip(int axis) {
        return new Tensor<>(array, layout.flip(axis));
    }

    /** The view of {@link Layout#reshape}. */
    public Tensor<A> reshape(int... shape) {
        return new Tensor<>(array, layout.reshape(shape));
    }

    /** The view of {@link Layout#broadcastTo}. */
    public Tensor<A> broadcastTo(int... shape) {
        return new Tensor<>(array, layout.broadcastTo(shape));
    }

    /**
     * The element of a tensor of rank zero, converted from any type as by a cast. On the host, each get or set is a separate
     * transfer, and slow.
     *
     * @throws IllegalStateException if the rank is not zero
     */
    public float getFloat() {
        return Elements.getFloat(array, index());
    }

    /** Like {@link #getFloat()}, at a position with one coordinate for each axis. */
    public float getFloat(int... position) {
        return Elements.getFloat(array, layout.indexOf(position));
    }

    /** Sets the element that {@link #getFloat()} reads, converted to the array's type as by a cast. */
    public void setFloat(float value) {
        Elements.setFloat(array, index(), value);
    }

    /** Like {@link #setFloat(float)}, in a tensor of rank one. */
    public void setFloat(int i, float value) {
        Elements.setFloat(array, layout.indexOf(i), value);
    }

    /** Like {@link #setFloat(float)}, in a tensor of rank two. */
    public void setFloat(int i, int j, float value) {
        Elements.setFloat(array, layout.indexOf(i, j), value);
    }

    /** Like {@link #setFloat(float)}, in a tensor of rank three. */
    public void setFloat(int i, int j, int k, float value) {
        Elements.setFloat(array, layout.indexOf(i, j, k), value);
    }

    /** Like {@link #setFloat(float)}, in a tensor of rank four. */
    public void setFloat(int i, int j, int k, int l, float value) {
        Elements.setFloat(array, layout.indexOf(i, j, k, l), value);
    }

    /** Like {@link #getFloat()}, as a double. */
    public double getDouble() {
        return Elements.getDouble(array, index());
    }

    /** Like {@link #getDouble()}, at a position with one coordinate for each axis. */
    public double getDouble(int... position) {
        return Elements.getDouble(array, layout.indexOf(position));
    }

    /** Sets the element that {@link #getDouble()} reads, converted to the array's type as by a cast. */
    public void setDouble(double value) {
        Elements.setDouble(array, index(), value);
    }

    /** Like {@link #setDouble(double)}, in a tensor of rank one. */
    public void setDouble(int i, double value) {
        Elements.setDouble(array, layout.indexOf(i), value);
    }

    /** Like {@link #setDouble(double)}, in a tensor of rank two. */
    public void setDouble(int i, int j, double value) {
        Elements.setDouble(array, layout.indexOf(i, j), value);
    }

    /** Like {@link #setDouble(double)}, in a tensor of rank three. */
    public void setDouble(int i, int j, int k, double value) {
        Elements.setDouble(array, layout.indexOf(i, j, k), value);
    }

    /** Like {@link #setDouble(double)}, in a tensor of rank four. */
    public void setDouble(int i, int j, int k, int l, double value) {
        Elements.setDouble(array, layout.indexOf(i, j, k, l), value);
    }

    /** Like {@link #getFloat()}, as an int. */
    public int getInt() {
        return Elements.getInt(array, index());
    }

    /** Like {@link #getInt()}, at a position with one coordinate for each axis. */
    public int getInt(int... position) {
        return Elements.getInt(array, layout.indexOf(position));
    }

    /** Sets the element that {@link #getInt()} reads, converted to the array's type as by a cast. */
    public void setInt(int value) {
        Elements.setInt(array, index(), value);
    }

    /** Like {@link #setInt(int)}, in a tensor of rank one. */
    public void setInt(int i, int value) {
        Elements.setInt(array, layout.indexOf(i), value);
    }

    /** Like {@link #setInt(int)}, in a tensor of rank two. */
    public void setInt(int i, int j, int value) {
        Elements.setInt(array, layout.indexOf(i, j), value);
    }

    /** Like {@link #setInt(int)}, in a tensor of rank three. */
    public void setInt(int i, int j, int k, int value) {
        Elements.setInt(array, layout.indexOf(i, j, k), value);
    }

    /** Like {@link #setInt(int)}, in a tensor of rank four. */
    public void setInt(int i, int j, int k, int l, int value) {
        Elements.setInt(array, layout.indexOf(i, j, k, l), value);
    }

    /** Like {@link #getFloat()}, as a long. */
    public long getLong() {
        return Elements.getLong(array, index());
    }

    /** Like {@link #getLong()}, at a position with one coordinate for each axis. */
    public long getLong(int... position) {
        return Elements.getLong(array, layout.indexOf(position));
    }

    /** Sets the element that {@link #getLong()} reads, converted to the array's type as by a cast. */
    public void setLong(long value) {
        Elements.setLong(array, index(), value);
    }

    /** Like {@link #setLong(long)}, in a tensor of rank one. */
    public void setLong(int i, long value) {
        Elements.setLong(array, layout.indexOf(i), value);
    }

    /** Like {@link #setLong(long)}, in a tensor of rank two. */
    public void setLong(int i, int j, long value) {
        Elements.setLong(array, layout.indexOf(i, j), value);
    }

    /** Like {@link #setLong(long)}, in a tensor of rank three. */
    public void setLong(int i, int j, int k, long value) {
        Elements.setLong(array, layout.indexOf(i, j, k), value);
    }

    /** Like {@link #setLong(long)}, in a tensor of rank four. */
    public void setLong(int i, int j, int k, int l, long value) {
        Elements.setLong(array, layout.indexOf(i, j, k, l), value);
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
                : array.slice(layout.leastIndex(), layout.requiredLength() - layout.leastIndex());
    }

    private DeviceArray temporary() {
        Device device = array.device;
        int length = layout.elementCount();
        return switch ((DeviceArray) array) {
            case ByteArray _ -> device.uninitializedBytes(length);
            case ShortArray _ -> device.uninitializedShorts(length);
            case HalfArray _ -> device.uninitializedHalves(length);
            case BFloat16Array _ -> device.uninitializedBFloat16s(length);
            case Float8E4M3Array _ -> device.uninitializedFloat8E4M3s(length);
            case Float8E5M2Array _ -> device.uninitializedFloat8E5M2s(length);
            case IntArray _ -> device.uninitializedInts(length);
            case LongArray _ -> device.uninitializedLongs(length);
            case FloatArray _ -> device.uninitializedFloats(length);
            case DoubleArray _ -> device.uninitializedDoubles(length);
        };
    }
}
