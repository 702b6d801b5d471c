package dev.sugarcube.kernels.rows;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Flushing;
import dev.sugarcube.kernels.common.LeastExponent;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;
import org.jspecify.annotations.Nullable;

/**
 * Divides a line, or its deviations from their mean, by the root of the mean square plus an epsilon. If that overflows
 * or underflows, it starts again with the line scaled by a power of two, which changes no rounding.
 *
 * @param screens whether a line in registers is computed without guards against flushing, unless it has tiny values
 * @param epsilonFraction from 1 up to 4, or else zero or infinite
 * @param epsilonPower the power of four by which that makes epsilon, which may be out of the type's range
 */
public record Normalizer<T extends Number>(
        RealType<T> type,
        @Comptime boolean centres,
        @Comptime boolean screens,
        T epsilon,
        T epsilonFraction,
        int epsilonPower) {
    /** A mean square is trusted if it is so many powers of two from the ends of the type's range. */
    private static final int MARGIN = 64;

    /** The exponent of a scaled line's largest element, which leaves room for both the sums and the small elements. */
    private static final int SCALED_EXPONENT = 20;

    /** A scaled epsilon of this power of four drowns the variance, so any more of it can divide the result. */
    private static final int MAX_EPSILON_POWER = 60;

    /** Normalizes along the last axis, and then applies the weight and the bias where there are any. */
    public static <T extends Number> void normalize(
            Launcher on,
            RealType<T> type,
            Tensor<?> in,
            @Nullable DeviceArray weight,
            @Nullable DeviceArray bias,
            Tensor<?> out,
            double epsilon,
            @Comptime boolean centres) {
        if (on.device().info().runsInJvm()) {
            CpuNorm.normalize(on, in, weight, bias, out, epsilon, centres);
            return;
        }
        Normalizer<T> normalizer = of(type, centres, Flushing.savesGuards(on, type), epsilon);
        RowKernel.map(
                on.overwriting(out),
                type,
                Arguments.apart(in, out),
                Arguments.apart(out, in),
                in.layout().rank() - 1,
                centres ? 2 : 1,
                team -> normalizer.apply(team, weight, bias));
    }

    private static <T extends Number> Normalizer<T> of(
            RealType<T> type, boolean centres, boolean screens, double epsilon) {
        int power = epsilon == 0 ? -Double.MAX_EXPONENT : Math.getExponent(Math.sqrt(epsilon));
        return new Normalizer<>(
                type, centres, screens, type.cast(epsilon), type.cast(Math.scalb(epsilon, -2 * power)), power);
    }

    private void apply(RowKernel.Team<T> team, @Nullable DeviceArray weight, @Nullable DeviceArray bias) {
        Row.Mapper<T, T> finish = (x, position) -> {
            T weighted = weight == null ? x : type.times(x, type.load(weight, position));
            return bias == null ? weighted : type.plus(weighted, type.load(bias, position));
        };
        if (screens && team.member().isOneTile()) {
            applyScreened(team, weight, bias, finish);
            return;
        }
        Row<T> row = team.read();
        T first = row.first();
        Row<T> deviations = deviations(row);
        T variance = meanSquare(deviations);
        T spread = type.plus(variance, epsilon);
        if (row.anyTeam(needsScaling(first, variance, spread))) {
            team.write(rescaled(team.stream()).map(finish));
        } else {
            team.write(divided(deviations, spread).map(finish));
        }
    }

    /** The same steps, with one test of each value that is loaded. A member whose outputs may have flushed repeats the last ones. */
    private void applyScreened(
            RowKernel.Team<T> team, @Nullable DeviceArray weight, @Nullable DeviceArray bias, Row.Mapper<T, T> finish) {
        LeastExponent inputs = new LeastExponent();
        Row<T> row = team.read().map((x, _) -> inputs.note(x));
        T first = row.first();
        // A tiny element could spoil the whole team's mean. As a NaN it makes them all start again.
        T origin = type.select(inputs.get() >= LeastExponent.COARSE, first, type.cast(Float.NaN));
        Row<T> offsets = centres ? row.map((x, _) -> Flushing.minus(type, x, origin)) : row;
        T mean = centres ? inputs.note(mean(offsets, Flushing.sum(type))) : type.zero();
        Row<T> deviations = centres ? offsets.map((x, _) -> Flushing.minus(type, x, mean)) : row;
        T variance = meanSquare(deviations);
        T spread = Flushing.plus(type, variance, epsilon);
        if (row.anyTeam(needsScaling(first, variance, spread))) {
            team.write(rescaled(team.streamSingly()).map(finish));
            return;
        }
        T scale = inverseRoot(spread);
        LeastExponent parameters = new LeastExponent();
        Row<T> quick = deviations.map((x, position) -> {
            T normal = Flushing.times(type, x, scale);
            T weighted = weight == null
                    ? normal
                    : Flushing.times(type, normal, parameters.note(type.load(weight, position)));
            return bias == null ? weighted : Flushing.plus(type, weighted, parameters.note(type.load(bias, position)));
        });
        // A difference is zero or at least the last place of its lesser operand.
        int leastNormal = inputs.get() - (Float.PRECISION - 1) + Math.min(type.exponent(scale), 0);
        if (Math.min(leastNormal, 0) + Math.min(parameters.get(), 0) >= LeastExponent.COARSE) {
            team.write(quick);
        } else {
            team.write(team.streamSingly()
                    .map((x, _) -> type.times(centres ? type.minus(type.minus(x, first), mean) : x, scale))
                    .map(finish));
        }
    }

    private boolean needsScaling(T first, T variance, T spread) {
        // Differences of tiny numbers may have underflowed. Rows of zeros are common, and differ exactly.
        boolean hasLostNothing = !centres || isTrusted(variance) || first.equals(type.zero());
        return !(isTrusted(spread) && hasLostNothing);
    }

    private boolean isTrusted(T meanSquare) {
        return Math.abs(type.exponent(meanSquare)) <= type.maxExponent() - MARGIN;
    }

    private Row<T> rescaled(Row<T> row) {
        int largest = row.map((x, _) -> type.exponent(x))
                .reduce(new Monoid<>(ElementType.ints(), Integer.MIN_VALUE, Math::max));
        T unit = type.powerOfTwo(Math.min(SCALED_EXPONENT - largest, MAX_EPSILON_POWER - epsilonPower));
        Row<T> deviations = deviations(row.map((x, _) -> type.times(x, unit)));
        int wanted = epsilonPower + type.exponent(unit);
        int reached = Math.min(wanted, MAX_EPSILON_POWER);
        // One that is too small for the type is lost in any variance but zero, and need only stay positive.
        T floor = type.times(epsilonFraction, type.powerOfTwo(2 * reached));
        T excess = type.powerOfTwo(reached - wanted);
        return divided(deviations, type.plus(meanSquare(deviations), floor)).map((x, _) -> type.times(x, excess));
    }

    /** The mean is measured from one of the values and never added to it, or its rounding would pass for a spread. */
    private Row<T> deviations(Row<T> row) {
        if (!centres) {
            return row;
        }
        T first = row.first();
        Row<T> offsets = row.map((x, _) -> type.minus(x, first));
        T mean = mean(offsets, Monoid.sum(type));
        return offsets.map((x, _) -> type.minus(x, mean));
    }

    private Row<T> divided(Row<T> row, T square) {
        T scale = inverseRoot(square);
        return row.map((x, _) -> type.times(x, scale));
    }

    private T inverseRoot(T square) {
        return type.dividedBy(type.cast(1), type.sqrt(square));
    }

    /** It is trusted only far above the subnormals. */
    private T meanSquare(Row<T> row) {
        return mean(row.map((x, _) -> Flushing.square(type, x)), Flushing.sum(type));
    }

    private T mean(Row<T> row, Monoid<T> sum) {
        return type.dividedBy(row.reduce(sum), type.cast(row.length()));
    }
}
