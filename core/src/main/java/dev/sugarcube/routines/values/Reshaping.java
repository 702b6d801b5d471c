package dev.sugarcube.routines.values;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Finds the axes under which the same elements have another shape. It recurses over ranks, which kernels know. */
public final class Reshaping {
    private Reshaping() {}

    /** The axes of a shape in which one size may be -1, with the elements in the same row-major order. */
    public static @Nullable Axis reshape(@Nullable Axis old, int[] shape) {
        int count = old == null ? 1 : old.elementCount();
        long known = countOf(shape, true);
        int open = 0;
        for (int size : shape) {
            open += size == -1 ? 1 : 0;
        }
        boolean fits = open == 0 ? known == count : open == 1 && known != 0 && count % (int) known == 0;
        if (!fits) {
            throw new IllegalArgumentException("The shape " + Arrays.toString(shape) + " cannot have " + count
                    + " elements.\nFix: give sizes whose product is that number; one of them may be -1, for the rest.");
        }
        return reshapeFrom(0, old, shape, open == 0 ? 0 : count / (int) known, count == 0);
    }

    private static @Nullable Axis reshapeFrom(int axis, @Nullable Axis old, int[] shape, int rest, boolean isEmpty) {
        if (axis == shape.length) {
            return null;
        }
        Axis next = reshapeFrom(axis + 1, old, shape, rest, isEmpty);
        int size = shape[axis] == -1 ? rest : shape[axis];
        if (old == null || isEmpty || size == 1) {
            return new Axis(size, next == null ? 1 : next.size() * next.stride(), next);
        }
        int step = next == null ? 1 : next.elementCount();
        if (!isEven(old, step, step * size)) {
            throw new IllegalArgumentException("No strides give the elements the shape " + Arrays.toString(shape)
                    + ", since its axis " + axis + " would step unevenly through the array."
                    + "\nFix: copy the elements to a dense tensor first.");
        }
        return new Axis(size, distanceOf(old, step), next);
    }

    /** The distance in the array to the element that is {@code step} further on in row-major order. */
    private static int distanceOf(Axis old, int step) {
        Axis next = old.next();
        if (next == null) {
            return step * old.stride();
        }
        int inner = next.elementCount();
        return step / inner * old.stride() + distanceOf(next, step % inner);
    }

    /**
     * Whether a new axis that counts from {@code step} to {@code end} elements crosses no break between old axes.
     */
    private static boolean isEven(Axis old, int step, int end) {
        Axis next = old.next();
        if (next == null) {
            return true;
        }
        int inner = next.elementCount();
        boolean breaks = old.size() > 1 && inner > 1 && old.stride() != spanOf(next);
        return !(breaks && step < inner && inner < end) && isEven(next, step, end);
    }

    /** The stride of an axis that would continue these. */
    private static long spanOf(Axis axes) {
        Axis next = axes.next();
        return axes.size() == 1 && next != null ? spanOf(next) : (long) axes.size() * axes.stride();
    }

    /** The axes of a shape to which the old ones, matched from the last, stretch where their size is 1. */
    public static @Nullable Axis broadcast(@Nullable Axis old, int[] shape) {
        int added = shape.length - (old == null ? 0 : old.rank());
        countOf(shape, false);
        if (added < 0) {
            throw new IllegalArgumentException("The shape " + Arrays.toString(shape) + " has " + -added
                    + " axes fewer than the tensor.\nFix: broadcast to a shape of the same rank or a higher one.");
        }
        return broadcastFrom(0, added, old, shape);
    }

    private static @Nullable Axis broadcastFrom(int axis, int added, @Nullable Axis old, int[] shape) {
        if (axis == shape.length) {
            return null;
        }
        int size = shape[axis];
        if (old == null || axis < added) {
            return new Axis(size, 0, broadcastFrom(axis + 1, added, old, shape));
        }
        if (old.size() != size && old.size() != 1) {
            throw new IllegalArgumentException("Axis " + (axis - added) + " has size " + old.size()
                    + ", which cannot stretch to the " + size + " of the shape " + Arrays.toString(shape)
                    + ".\nFix: keep each size that is not 1. Axes are matched from the last.");
        }
        return new Axis(size, old.size() == size ? old.stride() : 0, broadcastFrom(axis + 1, added, old.next(), shape));
    }

    /** The product of the sizes that are given, which an int holds. */
    private static long countOf(int[] shape, boolean mayBeOpen) {
        long count = 1;
        for (int size : shape) {
            if (size < (mayBeOpen ? -1 : 0)) {
                throw new IllegalArgumentException("A shape cannot be negative: " + Arrays.toString(shape));
            }
            count = Math.min(count * Math.abs(size), Integer.MAX_VALUE + 1L);
        }
        if (count > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("A layout of shape " + Arrays.toString(shape) + " goes past "
                    + Integer.MAX_VALUE + " elements: split it into several");
        }
        return count;
    }
}
