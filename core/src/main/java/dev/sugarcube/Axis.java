package dev.sugarcube;

import dev.sugarcube.compiler.frontend.AxisBounds;
import org.jspecify.annotations.Nullable;

/**
 * The first axis of a {@link Layout}, and through it the rest. Unlike an array, such a chain dissolves in a kernel: its
 * length is a part of the code, and its numbers are arguments.
 */
record Axis(int size, int stride, @Nullable Axis next) {
    static @Nullable Axis chain(int[] sizes, int[] strides) {
        Axis first = null;
        for (int axis = sizes.length - 1; axis >= 0; axis--) {
            first = new Axis(sizes[axis], strides[axis], first);
        }
        return first;
    }

    int rank() {
        return next == null ? 1 : 1 + next.rank();
    }

    int sizeOf(int axis) {
        return axis == 0 || next == null ? size : next.sizeOf(axis - 1);
    }

    int strideOf(int axis) {
        return axis == 0 || next == null ? stride : next.strideOf(axis - 1);
    }

    Axis with(int axis, int newSize, int newStride) {
        return new Axis(
                axis == 0 ? newSize : size,
                axis == 0 ? newStride : stride,
                next == null ? null : next.with(axis - 1, newSize, newStride));
    }

    int elementCount() {
        return next == null ? size : size * next.elementCount();
    }

    /** How far the last element lies from the first. */
    int reach() {
        return (size - 1) * stride + (next == null ? 0 : next.reach());
    }

    /** How far the element lies from the first whose coordinates start at the given axis. */
    int distanceTo(int[] position, int axis) {
        return AxisBounds.check(position[axis], size, axis) * stride
                + (next == null ? 0 : next.distanceTo(position, axis + 1));
    }
}
