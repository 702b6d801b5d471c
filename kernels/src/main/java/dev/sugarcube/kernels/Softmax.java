package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;

/** Turns scores into shares that sum to one. */
public final class Softmax {
    private Softmax() {}

    /**
     * Sets each element to {@code exp(x - max)} divided by the sum of those along an axis. A score of negative infinity
     * gets zero. A line that has a NaN, positive infinity or no finite score becomes NaNs.
     *
     * @param in of floats, doubles, halves or bfloat16s. The last two are computed in float.
     * @param out of the same shape, and may be the input itself
     */
    public static <A extends DeviceArray> void along(Launcher on, Tensor<A> in, Tensor<A> out, int axis) {
        along(on, RowKernel.check(new Arguments("Softmax.along"), in, out, axis), in, out, axis);
    }

    private static <T extends Number> void along(Launcher on, RealType<T> type, Tensor<?> in, Tensor<?> out, int axis) {
        RowKernel.map(on.overwriting(out), type, Arguments.apart(in, out), Arguments.apart(out, in), axis, team -> {
            Row<T> scores = team.read();
            T max = scores.reduce(new Monoid<>(type, type.cast(Float.NEGATIVE_INFINITY), type::max));
            Row<T> weights = scores.map((score, _) -> type.exp(type.minus(score, max)));
            T scale = type.dividedBy(type.cast(1), weights.reduce(Monoid.sum(type)));
            team.write(weights.map((weight, _) -> type.times(weight, scale)));
        });
    }
}
