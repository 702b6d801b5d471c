package dev.sugarcube.routines.values;

import org.jspecify.annotations.Nullable;

/**
 * The axes of a tensor's layout, as a linked list. Unlike an array, the list is replaced by scalars in a kernel: its
 * length is compiled into the code, and its sizes and strides become arguments.
 */
public record Axis(int size, int stride, @Nullable Axis next) {
    public static @Nullable Axis chain(int[] sizes, int[] strides) {
        Axis first = null;
        for (int axis = sizes.length - 1; axis >= 0; axis--) {
            first = new Axis(sizes[axis], strides[axis], first);
        }
        return first;
    }

    /** Returns the index if it is in bounds. In a kernel this is an intrinsic. */
    public static int checkIndex(int index, int size, int axis) {
        if (index < 0 || index >= size) {
            throw new IndexOutOfBoundsException(
                    "Index " + index + " out of bounds for size " + size + " on axis " + axis);
        }
        return index;
    }

    public int rank() {
        return next == null ? 1 : 1 + next.rank();
    }

    public int sizeOf(int axis) {
        return axis == 0 || next == null ? size : next.sizeOf(axis - 1);
    }

    public int strideOf(int axis) {
        return axis == 0 || next == null ? stride : next.strideOf(axis - 1);
    }

    public Axis with(int axis, int newSize, int newStride) {
        return new Axis(
                axis == 0 ? newSize : size,
                axis == 0 ? newStride : stride,
                next == null ? null : next.with(axis - 1, newSize, newStride));
    }

    public int elementCount() {
        return next == null ? size : size * next.elementCount();
    }

    /** How far the elements reach past the one at position zero. */
    public int reach() {
        return (size - 1) * Math.max(stride, 0) + (next == null ? 0 : next.reach());
    }

    /** How far they reach before it, as a negative number. */
    public int backwardReach() {
        return (size - 1) * Math.min(stride, 0) + (next == null ? 0 : next.backwardReach());
    }

    /** The offset of the element at {@code position}, counting only the coordinates from {@code axis} on. */
    public int distanceTo(int[] position, int axis) {
        return checkIndex(position[axis], size, axis) * stride
                + (next == null ? 0 : next.distanceTo(position, axis + 1));
    }
}
