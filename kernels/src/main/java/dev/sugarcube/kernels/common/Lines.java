package dev.sugarcube.kernels.common;

import dev.sugarcube.Comptime;
import dev.sugarcube.Layout;

/**
 * The lines of a layout along one axis, numbered in the row-major order of its other axes.
 *
 * @param isDense whether the stride is 1, which lets a kernel make wide accesses
 */
public record Lines(
        Places starts, int length, int stride, @Comptime boolean isDense) {
    public static Lines of(Layout layout, int axis) {
        int length = layout.size(axis);
        int stride = length > 1 ? layout.stride(axis) : 1;
        return new Lines(Places.of(layout, other -> other != axis), length, stride, stride == 1);
    }

    public int count() {
        return starts.count();
    }

    public Line get(int number) {
        return new Line(starts.index(number), isDense ? 1 : stride, length);
    }

    /** Whether neighbouring items read best from neighbouring lines, each taking a line alone. */
    public boolean lieSideBySide() {
        return areInterleaved() && count() >= 32;
    }

    /** Whether a line's neighbour is nearer than its own next element. */
    public boolean areInterleaved() {
        return !isDense && Math.abs(starts.usualStep()) < Math.abs(stride) && count() > 1;
    }
}
