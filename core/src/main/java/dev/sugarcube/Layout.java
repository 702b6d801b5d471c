package dev.sugarcube;

import dev.sugarcube.routines.values.Axis;
import dev.sugarcube.routines.values.Reshaping;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where the elements of a {@link Tensor} lie in an array: a shape, a stride for each axis and an offset, all counted in
 * elements. The element at a position is at the offset plus the sum of each coordinate times its stride. Immutable.
 *
 * {@snippet :
 * Layout image = Layout.of(height, width).withPaddedRows(64);
 * Tensor<FloatArray> pixels = Tensor.of(gpu.floats(image.requiredLength()), image);
 * }
 *
 * <p>Every method that makes a layout throws {@link IllegalArgumentException} for a negative size or offset, or if
 * the layout would have more than 2^31 - 1 elements or need a longer array. A kernel may call every method that gives a
 * number, and {@link #transposed}, {@link #slice}, {@link #flip}, {@link #reshape} and {@link #broadcastTo}.
 */
public final class Layout {
    /** In elements, so that it meets every device's demands in bytes whatever the element. */
    private static final int PACKING_ALIGNMENT = 256;

    private final @Nullable Axis axes;
    private final int offset;

    private Layout(@Nullable Axis axes, int offset) {
        this.axes = axes;
        this.offset = offset;
    }

    private static Layout checked(int[] shape, int[] strides, int offset) {
        boolean isEmpty = least(shape) == 0;
        long count = isEmpty ? 0 : 1;
        long end = fit(offset + count, shape);
        long before = 0;
        for (int axis = 0; axis < shape.length && !isEmpty; axis++) {
            long reach = (shape[axis] - 1L) * strides[axis];
            count = fit(count * shape[axis], shape);
            end = fit(end + Math.max(reach, 0), shape);
            before = fit(before - Math.min(reach, 0), shape);
        }
        return new Layout(Axis.chain(shape, strides), offset);
    }

    /** A dense layout in which the last axis varies fastest. With no axes, it has one element. */
    public static Layout of(int... shape) {
        int[] sizes = shape.clone();
        if (least(sizes) < 0) {
            throw new IllegalArgumentException("A layout's shape cannot be negative: " + Arrays.toString(sizes));
        }
        return checked(sizes, rowMajor(sizes, 1), 0);
    }

    /**
     * Places layouts one after another, so that their tensors can share one array. Each starts at a new index, which
     * is a multiple of 256. The array needs the {@link #requiredLength()} of the last.
     */
    public static List<Layout> pack(Layout... layouts) {
        List<Layout> packed = new ArrayList<>();
        long end = 0;
        for (Layout layout : layouts) {
            packed.add(layout.withOffset(
                    fit(roundUp(end, PACKING_ALIGNMENT) + layout.offset - layout.leastIndex(), layout.shape())));
            end = packed.getLast().requiredLength();
        }
        return List.copyOf(packed);
    }

    /**
     * This shape and offset with one stride for each axis. A stride of zero repeats elements along its axis. A negative one
     * runs backwards from the offset, which must then leave room for that before the layout makes a tensor.
     */
    public Layout withStrides(int... strides) {
        if (strides.length != rank()) {
            throw new IllegalArgumentException(
                    "A layout of rank " + rank() + " takes as many strides, not " + Arrays.toString(strides));
        }
        return checked(shape(), strides.clone(), offset);
    }

    /**
     * This shape and offset in row-major order, with each run along the last axis padded to a multiple of
     * {@code multiple} elements.
     */
    public Layout withPaddedRows(int multiple) {
        if (multiple < 1) {
            throw new IllegalArgumentException("Rows are padded to a multiple of 1 or more, not " + multiple);
        }
        return checked(shape(), rowMajor(shape(), multiple), offset);
    }

    /** This shape and these strides, with the element at position zero at the given index. */
    public Layout withOffset(int offset) {
        if (offset < 0) {
            throw new IllegalArgumentException("A layout's offset cannot be negative: " + offset);
        }
        return checked(shape(), strides(), offset);
    }

    /**
     * The same elements with two axes exchanged.
     *
     * @throws IndexOutOfBoundsException if there is no such axis
     */
    public Layout transposed(int firstAxis, int secondAxis) {
        Axis swapped = axesWith(firstAxis)
                .with(firstAxis, size(secondAxis), stride(secondAxis))
                .with(secondAxis, size(firstAxis), stride(firstAxis));
        return new Layout(swapped, offset);
    }

    /**
     * The {@code length} elements that start at index {@code from} along one axis.
     *
     * @throws IndexOutOfBoundsException if there is no such axis, or the range does not lie within it
     */
    public Layout slice(int axis, int from, int length) {
        int size = size(axis);
        if (from < 0 || length < 0 || length > size - from) {
            throw new IndexOutOfBoundsException("A slice of " + length + " from index " + from
                    + " is out of bounds for size " + size + " on axis " + axis);
        }
        return new Layout(axesWith(axis).with(axis, length, stride(axis)), offset + from * stride(axis));
    }

    /**
     * The same elements in reverse order along one axis.
     *
     * @throws IndexOutOfBoundsException if there is no such axis
     */
    public Layout flip(int axis) {
        int last = elementCount() == 0 ? 0 : size(axis) - 1;
        return new Layout(axesWith(axis).with(axis, size(axis), -stride(axis)), offset + last * stride(axis));
    }

    /**
     * The same elements, in the same row-major order, under another shape. One size may be -1, for whatever is left.
     *
     * @throws IllegalArgumentException if the shape has another number of elements, or no strides give it, as when it
     *     joins axes that are transposed or padded
     */
    public Layout reshape(int... shape) {
        return new Layout(Reshaping.reshape(axes, shape), offset);
    }

    /**
     * These elements repeated to fill a shape, as in NumPy: axes are matched from the last, and one of size 1 or one that
     * is missing stretches to any size.
     *
     * @throws IllegalArgumentException if another size differs, or the shape has fewer axes
     */
    public Layout broadcastTo(int... shape) {
        return new Layout(Reshaping.broadcast(axes, shape), offset);
    }

    /** Fixes the first axis at an index. The axis's number is only for messages. */
    Layout at(int axis, int index) {
        if (axes == null) {
            throw new IllegalArgumentException("A tensor of rank " + axis + " takes no index for axis " + axis);
        }
        return new Layout(axes.next(), offset + Axis.checkIndex(index, axes.size(), axis) * axes.stride());
    }

    /** The number of axes. */
    public int rank() {
        return axes == null ? 0 : axes.rank();
    }

    /** The number of elements along an axis. */
    public int size(int axis) {
        return axesWith(axis).sizeOf(axis);
    }

    /** The distance in the array between neighbouring elements along an axis. */
    public int stride(int axis) {
        return axesWith(axis).strideOf(axis);
    }

    /** The index of the element whose coordinates are all zero. */
    public int offset() {
        return offset;
    }

    /** The product of the sizes. */
    public int elementCount() {
        return axes == null ? 1 : axes.elementCount();
    }

    /** The lowest index of any element. It is the offset unless a stride is negative. */
    public int leastIndex() {
        return axes == null || elementCount() == 0 ? offset : offset + axes.backwardReach();
    }

    /** The length of the shortest array that holds every element. The last row needs no padding. */
    public int requiredLength() {
        return elementCount() == 0 ? offset : offset + 1 + (axes == null ? 0 : axes.reach());
    }

    /**
     * The index in the array of the element at a position, which has one coordinate for each axis.
     *
     * @throws IndexOutOfBoundsException if the position is outside the shape
     */
    public int indexOf(int... position) {
        if (position.length != rank()) {
            throw new IllegalArgumentException(
                    "A layout of rank " + rank() + " takes as many coordinates, not " + position.length);
        }
        return axes == null ? offset : offset + axes.distanceTo(position, 0);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Layout layout && offset == layout.offset && Objects.equals(axes, layout.axes);
    }

    @Override
    public int hashCode() {
        return Objects.hash(offset, axes);
    }

    /** As in {@code "shape [2, 3], strides [4, 1], offset 0"}. */
    @Override
    public String toString() {
        return "shape " + Arrays.toString(shape()) + ", strides " + Arrays.toString(strides()) + ", offset " + offset;
    }

    private Axis axesWith(int axis) {
        if (axes == null || axis < 0 || axis >= axes.rank()) {
            throw new IndexOutOfBoundsException("Axis " + axis + " out of bounds for rank " + rank());
        }
        return axes;
    }

    private int[] shape() {
        int[] shape = new int[rank()];
        Arrays.setAll(shape, this::size);
        return shape;
    }

    private int[] strides() {
        int[] strides = new int[rank()];
        Arrays.setAll(strides, this::stride);
        return strides;
    }

    /** Programs make layouts for each launch, and a stream would cost more than all the rest of that. */
    private static int least(int[] values) {
        int least = Integer.MAX_VALUE;
        for (int value : values) {
            least = Math.min(least, value);
        }
        return least;
    }

    private static int[] rowMajor(int[] shape, int rowMultiple) {
        int[] strides = new int[shape.length];
        long stride = 1;
        for (int axis = shape.length - 1; axis >= 0; axis--) {
            strides[axis] = fit(stride, shape);
            stride *= axis == shape.length - 1 ? roundUp(shape[axis], rowMultiple) : shape[axis];
        }
        return strides;
    }

    private static long roundUp(long value, int multiple) {
        return Math.ceilDiv(value, multiple) * multiple;
    }

    private static int fit(long elements, int[] shape) {
        if (elements > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("A layout of shape " + Arrays.toString(shape) + " goes past "
                    + Integer.MAX_VALUE + " elements: split it into several");
        }
        return (int) elements;
    }
}
