package dev.sugarcube.routines.math;

import static java.lang.Math.fma;

/** Functions of doubles without branches. Their precision nearly always decides how a float rounds. */
public final class WideExponentials {
    /** Over sixteen times the relative distance of each from the JDK's function. */
    public static final double ERROR = 0x1p-44;

    /** Adding this rounds a double to an integer, and leaves that in the low bits of the sum, as a biased exponent. */
    private static final double ROUNDER = 0x1.8p52 + Double.MAX_EXPONENT;

    private static final double LOG2_E = 0x1.71547652b82fep0;
    private static final double LN2 = 0x1.62e42fefa39efp-1;
    private static final double LN2_LOW = 0x1.abc9e3b39803fp-56;

    private WideExponentials() {}

    /** Treats all beyond 400 as 400, where the result's square overflows or underflows. */
    public static double exp(double x) {
        double limited = Math.min(Math.max(x, -400), 400);
        double rounded = fma(limited, LOG2_E, ROUNDER);
        double power = powerOfTwo(rounded);
        return fma(power, expm1OfRest(limited, rounded - ROUNDER), power);
    }

    public static double tanh(double x) {
        double twice = 2 * Math.min(Math.max(x, -20), 20);
        double rounded = fma(twice, LOG2_E, ROUNDER);
        double power = powerOfTwo(rounded);
        // In this order, a zero keeps its sign.
        double expm1 = power * expm1OfRest(twice, rounded - ROUNDER) - (1 - power);
        return expm1 / (expm1 + 2);
    }

    private static double powerOfTwo(double rounded) {
        return Double.longBitsToDouble(Double.doubleToRawLongBits(rounded) << 52);
    }

    /** Returns {@code exp(x - k ln 2) - 1} by Taylor's series. */
    private static double expm1OfRest(double x, double k) {
        double r = fma(k, -LN2_LOW, fma(k, -LN2, x));
        double p = fma(1.0 / 479_001_600, r, 1.0 / 39_916_800);
        p = fma(p, r, 1.0 / 3_628_800);
        p = fma(p, r, 1.0 / 362_880);
        p = fma(p, r, 1.0 / 40_320);
        p = fma(p, r, 1.0 / 5040);
        p = fma(p, r, 1.0 / 720);
        p = fma(p, r, 1.0 / 120);
        p = fma(p, r, 1.0 / 24);
        p = fma(p, r, 1.0 / 6);
        p = fma(p, r, 0.5);
        return r * fma(p, r, 1);
    }
}
