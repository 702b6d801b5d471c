package dev.sugarcube.kernels.convolution;

import dev.sugarcube.Comptime;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.convolution.Spots.Spot;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.RealType;
import java.math.BigInteger;

/** The ways to resize. Coordinates are exact fractions, since floats would pick wrong neighbours on a long axis. */
public enum Resampling {
    NEAREST,
    NEAREST_EXACT,
    LINEAR,
    LINEAR_ALIGNED;

    public void run(Launcher on, Arguments call, Tensor<?> in, Tensor<?> out) {
        ImageArguments arguments = new ImageArguments(call);
        arguments.requireImages("in", in.layout());
        if (out.layout().rank() != in.layout().rank()
                || out.layout().size(0) != in.layout().size(0)
                || out.layout().size(1) != in.layout().size(1)) {
            throw call.refusal(
                    "out has shape " + Arguments.describe(out) + ", but in has shape " + Arguments.describe(in),
                    "give them the same number of axes, of images and of channels, which are the first two axes");
        }
        RealType<?> type = arguments.requireOutput("out", out, "in", in);
        if (out.layout().elementCount() == 0) {
            return;
        }
        if (in.layout().elementCount() == 0) {
            throw call.refusal(
                    "in has shape " + Arguments.describe(in) + ", and so no element to make those of out from",
                    "give each spatial axis of in at least one element");
        }
        run(on, type, Images.of(Arguments.apart(in, out)), Arguments.apart(out, in));
    }

    private <T extends Number> void run(Launcher on, RealType<T> type, Images in, Tensor<?> out) {
        Spots spots = Spots.of(on, out, in);
        PerAxis<Scale> scales = PerAxis.of(
                in.axes().count(),
                axis -> scale(
                        in.axes().get(axis).size(), spots.out().axes().get(axis).size()));
        boolean blends = this == LINEAR || this == LINEAR_ALIGNED;
        Sweep.run(on.overwriting(out), type, spots, new Sampler<>(type, in, scales, blends));
    }

    private Scale scale(long from, long to) {
        return switch (this) {
            case NEAREST -> Scale.of(from, 0, to, to);
            case NEAREST_EXACT -> Scale.of(2 * from, from, 2 * to, to);
            case LINEAR -> Scale.of(2 * from, from - to, 2 * to, to);
            case LINEAR_ALIGNED -> Scale.of(from - 1, 0, Math.max(to - 1, 1), to);
        };
    }

    private record Source<T>(int coordinate, T fraction) {}

    /**
     * An output's coordinate {@code c} lies at {@code (factor * c + addend) / divisor} in the input, or at zero if that is less.
     *
     * @param isLong whether that needs longs, which a GPU divides slowly
     */
    private record Scale(
            long factor,
            long addend,
            long divisor,
            Divisor shortDivisor,
            @Comptime boolean isLong) {
        static Scale of(long factor, long addend, long divisor, long outputs) {
            long common = BigInteger.valueOf(factor)
                    .gcd(BigInteger.valueOf(addend))
                    .gcd(BigInteger.valueOf(divisor))
                    .longValue();
            long most = Math.max((factor * (outputs - 1) + addend) / common, divisor / common);
            boolean isLong = most > Integer.MAX_VALUE;
            return new Scale(
                    factor / common,
                    addend / common,
                    divisor / common,
                    Divisor.of(isLong ? 1 : (int) (divisor / common)),
                    isLong);
        }

        <T extends Number> Source<T> sourceOf(RealType<T> type, int coordinate) {
            if (isLong) {
                long numerator = Math.max(factor * coordinate + addend, 0);
                long whole = numerator / divisor;
                return new Source<>(
                        (int) whole, type.dividedBy(type.cast(numerator - whole * divisor), type.cast(divisor)));
            }
            int numerator = Math.max((int) factor * coordinate + (int) addend, 0);
            return new Source<>(
                    shortDivisor.quotient(numerator),
                    type.dividedBy(type.cast(shortDivisor.remainder(numerator)), type.cast(shortDivisor.value())));
        }
    }

    private record Sampler<T extends Number>(
            RealType<T> type,
            Images in,
            PerAxis<Scale> scales,
            @Comptime boolean blends) implements Sweep.Body<T> {
        @Override
        public void compute(Spot spot, Cells<T> values) {
            int[] coordinates = new int[scales.count()];
            Cells<T> fractions = type.local(scales.count());
            for (@Unroll int axis = 0; axis < scales.count(); axis++) {
                Source<T> source = scales.get(axis).sourceOf(type, spot.coordinates()[axis]);
                coordinates[axis] = source.coordinate();
                boolean isLast = source.coordinate() == in.axes().get(axis).size() - 1;
                fractions.set(axis, type.select(isLast, type.zero(), source.fraction()));
            }
            blendFrom(blends ? 0 : scales.count(), in.pixel(spot.image(), coordinates), spot, fractions, values);
        }

        /** A neighbour whose weight is zero is left out, so that its infinity makes no NaN. */
        private void blendFrom(@Comptime int axis, int pixel, Spot spot, Cells<T> fractions, Cells<T> values) {
            if (axis == scales.count()) {
                in.load(type, pixel, spot.firstChannel(), values);
                return;
            }
            T fraction = fractions.get(axis);
            T rest = type.minus(type.cast(1), fraction);
            boolean hasNext = type.isLess(type.zero(), fraction);
            Cells<T> next = type.local(values.length());
            blendFrom(axis + 1, pixel, spot, fractions, values);
            blendFrom(axis + 1, pixel + (hasNext ? 1 : 0) * in.axes().get(axis).stride(), spot, fractions, next);
            for (@Unroll int lane = 0; lane < values.length(); lane++) {
                T blend = type.plus(type.times(rest, values.get(lane)), type.times(fraction, next.get(lane)));
                values.set(lane, type.select(hasNext, blend, values.get(lane)));
            }
        }
    }
}
