package dev.sugarcube.kernels.convolution;

import dev.sugarcube.Layout;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Divisor;
import java.util.function.IntUnaryOperator;

/** Positions along the spatial axes, of which there is at least one, numbered in row-major order. */
record Box(PerAxis<Divisor> sizes, Divisor count) {
    static Box of(int rank, IntUnaryOperator size) {
        int count = 1;
        for (int axis = 0; axis < rank; axis++) {
            count *= size.applyAsInt(axis);
        }
        return new Box(PerAxis.of(rank, axis -> Divisor.of(size.applyAsInt(axis))), Divisor.of(count));
    }

    /** The positions of one channel of one image. */
    static Box of(Layout layout) {
        return of(layout.rank() - Images.FIRST_AXIS, axis -> layout.size(Images.FIRST_AXIS + axis));
    }

    int[] coordinates(int position) {
        int[] coordinates = new int[sizes.count()];
        int rest = position;
        for (@Unroll int axis = sizes.count() - 1; axis > 0; axis--) {
            int outer = sizes.get(axis).quotient(rest);
            coordinates[axis] = rest - outer * sizes.get(axis).value();
            rest = outer;
        }
        coordinates[0] = rest;
        return coordinates;
    }
}
