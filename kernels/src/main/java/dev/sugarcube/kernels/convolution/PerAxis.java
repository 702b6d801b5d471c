package dev.sugarcube.kernels.convolution;

import dev.sugarcube.Comptime;
import java.util.function.IntFunction;

/** A value for each spatial axis. Unlike a list's, its values reach a kernel as plain arguments. */
record PerAxis<A>(@Comptime int count, A first, A second, A third) {
    static final int MAX_COUNT = 3;

    static <A> PerAxis<A> of(int count, IntFunction<A> value) {
        A first = value.apply(0);
        return new PerAxis<>(count, first, count > 1 ? value.apply(1) : first, count > 2 ? value.apply(2) : first);
    }

    A get(int axis) {
        return axis == 0 ? first : axis == 1 ? second : third;
    }
}
