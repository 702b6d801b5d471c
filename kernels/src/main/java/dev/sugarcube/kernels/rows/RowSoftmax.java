package dev.sugarcube.kernels.rows;

import dev.sugarcube.Comptime;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Flushing;
import dev.sugarcube.kernels.common.LeastExponent;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;

/** Softmax of each line, with the maximum subtracted so that no exponential overflows. */
public final class RowSoftmax {
    private RowSoftmax() {}

    public static <T extends Number> void along(Launcher on, RealType<T> type, Tensor<?> in, Tensor<?> out, int axis) {
        if (on.device().info().runsInJvm()) {
            CpuSoftmax.along(on, in, out, axis);
            return;
        }
        RowKernel.map(
                on.overwriting(out),
                type,
                Arguments.apart(in, out),
                Arguments.apart(out, in),
                axis,
                2,
                new Steps<>(type, Flushing.savesGuards(on, type)));
    }

    /** @param screens whether a line in registers is scaled without guards, unless a member finds a tiny weight */
    private record Steps<T extends Number>(
            RealType<T> type, @Comptime boolean screens) implements RowKernel.Function<T> {
        @Override
        public void apply(RowKernel.Team<T> team) {
            Row<T> scores = team.read();
            T max = screens
                    ? type.cast(maxByBits(scores))
                    : scores.reduce(new Monoid<>(type, type.cast(Float.NEGATIVE_INFINITY), type::max));
            Row.Mapper<T, T> weigh = (score, _) -> type.exp(Flushing.minus(type, score, max));
            Row<T> weights = scores.map(weigh);
            T scale = type.dividedBy(type.cast(1), weights.reduce(Flushing.sum(type)));
            Row.Mapper<T, T> divide = (weight, _) -> type.times(weight, scale);
            if (!screens || !team.member().isOneTile()) {
                team.write(weights.map(divide));
                return;
            }
            LeastExponent least = new LeastExponent();
            Row<T> quick = weights.map((weight, _) -> Flushing.times(type, least.note(weight), scale));
            if (least.get() + type.exponent(scale) >= Float.MIN_EXPONENT) {
                team.write(quick);
            } else {
                team.write(team.streamSingly().map(weigh).map(divide));
            }
        }

        /** Where floats need guards, ints compare far faster. This may miss a NaN, which reaches the sum all the same. */
        private float maxByBits(Row<T> scores) {
            Row<Integer> keys = scores.map((score, _) -> mirror(Float.floatToRawIntBits(score.floatValue())));
            return Float.intBitsToFloat(
                    mirror(keys.reduce(new Monoid<>(ElementType.ints(), Integer.MIN_VALUE, Math::max))));
        }

        /** Reverses the order of negative floats' bits, which is its own inverse. */
        private static int mirror(int bits) {
            return bits ^ (bits >> (Integer.SIZE - 1) >>> 1);
        }
    }
}
