package dev.sugarcube.kernels.fft;

import dev.sugarcube.Unroll;
import org.jspecify.annotations.Nullable;

/**
 * The powers of {@code exp(-2 pi i / period)}, which are a transform's twiddle factors. Kernels compute them, since a GPU has
 * arithmetic to spare while it waits for memory, and no table then has to outlive a call. An angle is reduced in integers, so
 * a root is as accurate for a period of a billion as for one of ten.
 *
 * @param quarters the quarter turns in one step
 * @param radians a quarter of a step's angle, in both parts
 */
record Roots(Precision precision, int period, float quarters, Point radians) {
    /** Adding this rounds a float to an integer, and leaves that in the low bits of the sum. */
    private static final float ROUNDER = 0x1.8p23f;

    /** For the host, or for a constant period. */
    static Roots of(Precision precision, int period) {
        return new Roots(precision, period, 4f / period, precision.both(Math.PI / 2 / period));
    }

    /** The exponent must be from 0 to the period. */
    Point power(int exponent) {
        int turns = Float.floatToRawIntBits(exponent * quarters + ROUNDER) & 7;
        Point angle = precision.both(4 * exponent - turns * period).scaled(radians);
        Point square = angle.scaled(angle);
        int terms = precision.isDouble() ? 9 : 6;
        Point series = term(terms - 1);
        for (@Unroll int k = terms - 2; k >= 0; k--) {
            series = series.scaledPlus(square, term(k));
        }
        int sign = 1 - (turns & 2);
        int odd = sign * (turns & 1);
        return series.scaled(precision.of(1, angle.im())).times(precision.of(sign - odd, -odd));
    }

    /** Of Taylor's series in {@code x * x}, for {@code cos(x)} and {@code -sin(x) / x}. */
    private Point term(int k) {
        double cosine = 1;
        for (@Unroll int factor = 1; factor <= k; factor++) {
            cosine *= -2 * factor * (2 * factor - 1);
        }
        return precision.of(1 / cosine, -1 / (cosine * (2 * k + 1)));
    }

    /**
     * Multiplies the value at each index by the first factor, if any, and the power {@code index * (step + lead)}. The powers are a grid
     * of products, in which errors have only a few steps to grow.
     *
     * @param lead a constant, so that calls with one step share their series
     */
    void turn(Point[] values, @Nullable Point first, int step, int lead) {
        int width = values.length <= 5 ? values.length : values.length <= 20 ? 4 : 6;
        Point[] low = powers(step, lead, width);
        Point[] high = powers(step * width, lead * width, (values.length - 1) / width + 1);
        for (@Unroll int row = 0; row < high.length; row++) {
            Point start = row == 0 ? first : first == null ? high[row] : high[row].times(first);
            for (@Unroll int column = 0; column < Math.min(width, values.length - row * width); column++) {
                Point factor = column == 0 ? start : start == null ? low[column] : low[column].times(start);
                if (factor != null) {
                    values[row * width + column] = values[row * width + column].times(factor);
                }
            }
        }
    }

    /** Leaves out the first, which is one. */
    private Point[] powers(int step, int lead, int count) {
        Point[] powers = new Point[count];
        for (@Unroll int k = 1; k < count; k++) {
            powers[k] = k > 1
                    ? powers[k / 2].times(powers[k - k / 2])
                    : lead == 0 ? power(step) : power(step).times(power(lead));
        }
        return powers;
    }
}
