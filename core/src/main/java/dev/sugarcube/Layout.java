package dev.sugarcube;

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
 * <p>Whatever makes a layout throws {@link IllegalArgumentException} for a negative number, or if the layout would have
 * more than 2^31 - 1 elements or need a longer array.
 */
public final class Layout {
    /** In elements, so that it meets every device's demands in bytes whatever the element. */
    private static final int PACKING_ALIGNMENT = 256;

    private final int[] shape;
    private final int[] strides;
    private final int offset;
    private final int elementCount;
    private final int requiredLength;

    private Layout(int[] shape, int[] strides, int offset) {
        this.shape = shape;
        this.strides = strides;
        this.offset = offset;
        boolean isEmpty = Arrays.stream(shape).anyMatch(size -> size == 0);
        long count = isEmpty ? 0 : 1;
        long end = offset + count;
        for (int axis = 0; axis < shape.length && !isEmpty; axis++) {
            count = fit(count * shape[axis], shape);
            end = fit(end + (shape[axis] - 1L) * strides[axis], shape);
        }
        this.elementCount = (int) count;
        this.requiredLength = fit(end, shape);
    }

    /** A dense layout in which the last axis varies fastest. With no axes, it has one element. */
    public static Layout of(int... shape) {
        int[] sizes = requireNoneNegative("shape", shape.clone());
        return new Layout(sizes, rowMajor(sizes, 1), 0);
    }

    /**
     * Places layouts one after another, so that their tensors can share one array. Each gets a new offset, which is a
     * multiple of 256. The array needs the {@link #requiredLength()} of the last.
     */
    public static List<Layout> pack(Layout... layouts) {
        List<Layout> packed = new ArrayList<>();
        long end = 0;
        for (Layout layout : layouts) {
            packed.add(layout.withOffset(fit(roundUp(end, PACKING_ALIGNMENT), layout.shape)));
            end = packed.getLast().requiredLength;
        }
        return List.copyOf(packed);
    }

    /** This shape and offset with one stride for each axis. A stride of zero repeats elements along its axis. */
    public Layout withStrides(int... strides) {
        requireOnePerAxis("strides", strides);
        return new Layout(shape, requireNoneNegative("strides", strides.clone()), offset);
    }

    /** This shape and offset in row-major order, with each run along the last axis padded to a multiple of elements. */
    public Layout withPaddedRows(int multiple) {
        if (multiple < 1) {
            throw new IllegalArgumentException("Rows are padded to a multiple of 1 or more, not " + multiple);
        }
        return new Layout(shape, rowMajor(shape, multiple), offset);
    }

    /** This shape and these strides, with the first element at the given index. */
    public Layout withOffset(int offset) {
        if (offset < 0) {
            throw new IllegalArgumentException("A layout's offset cannot be negative: " + offset);
        }
        return new Layout(shape, strides, offset);
    }

    /** The number of axes. */
    public int rank() {
        return shape.length;
    }

    /** The number of elements along an axis. */
    public int size(int axis) {
        return shape[axis];
    }

    /** How far apart neighbours along an axis are. */
    public int stride(int axis) {
        return strides[axis];
    }

    /** The index of the first element. */
    public int offset() {
        return offset;
    }

    /** The product of the sizes. */
    public int elementCount() {
        return elementCount;
    }

    /** The length of the shortest array that holds every element. The last row needs no padding. */
    public int requiredLength() {
        return requiredLength;
    }

    /**
     * The index in the array of the element at a position, which has one coordinate for each axis.
     *
     * @throws IndexOutOfBoundsException if the position is outside the shape
     */
    public int indexOf(int... position) {
        requireOnePerAxis("coordinates", position);
        int index = offset;
        for (int axis = 0; axis < shape.length; axis++) {
            index += Objects.checkIndex(position[axis], shape[axis]) * strides[axis];
        }
        return index;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Layout layout
                && offset == layout.offset
                && Arrays.equals(shape, layout.shape)
                && Arrays.equals(strides, layout.strides);
    }

    @Override
    public int hashCode() {
        return Objects.hash(offset, Arrays.hashCode(shape), Arrays.hashCode(strides));
    }

    /** As in {@code "shape [2, 3], strides [4, 1], offset 0"}. */
    @Override
    public String toString() {
        return "shape " + Arrays.toString(shape) + ", strides " + Arrays.toString(strides) + ", offset " + offset;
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

    private static int[] requireNoneNegative(String name, int[] values) {
        if (Arrays.stream(values).anyMatch(value -> value < 0)) {
            throw new IllegalArgumentException(
                    "A layout's " + name + " cannot be negative: " + Arrays.toString(values));
        }
        return values;
    }

    private void requireOnePerAxis(String name, int[] values) {
        if (values.length != shape.length) {
            throw new IllegalArgumentException(
                    "A layout of rank " + shape.length + " takes as many " + name + ", not " + Arrays.toString(values));
        }
    }
}
