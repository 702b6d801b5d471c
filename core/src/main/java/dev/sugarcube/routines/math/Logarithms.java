package dev.sugarcube.routines.math;

import static dev.sugarcube.routines.math.FloatBits.FRACTION;
import static dev.sugarcube.routines.math.FloatBits.INFINITY;
import static dev.sugarcube.routines.math.FloatBits.MIN_NORMAL;
import static dev.sugarcube.routines.math.FloatBits.bits;
import static dev.sugarcube.routines.math.FloatBits.fromBits;
import static dev.sugarcube.routines.math.FloatBits.inRange;
import static dev.sugarcube.routines.math.FloatBits.isPositiveFinite;
import static dev.sugarcube.routines.math.FloatBits.magnitude;
import static dev.sugarcube.routines.math.FloatBits.normalize;
import static dev.sugarcube.routines.math.FloatBits.powerOfTwo;
import static dev.sugarcube.routines.math.FloatBits.scaleNormal;
import static java.lang.Math.fma;

/** Logarithms. Each splits its argument as {@code 2^e (1 + f)}, with {@code 1 + f} between sqrt(1/2) and sqrt(2). */
public final class Logarithms {
    private static final int SQRT_HALF = 0x3f35_04f3;
    private static final float LOG10_E = 0x1.bcb7b2p-2f;
    private static final float LOG10_E_LOW = -0x1.5b235ep-27f;
    private static final float LOG10_2 = 0x1.344136p-2f;
    private static final float LOG10_2_LOW = -0x1.ec10cp-27f;

    private Logarithms() {}

    public static float log(float x) {
        int normal = bits(x);
        if (!inRange(normal, MIN_NORMAL, INFINITY)) {
            if (!isPositiveFinite(normal)) {
                return logOfSpecial(x);
            }
            normal = normalize(normal);
        }
        return naturalLog((float) exponent(normal), mantissa(normal) - 1);
    }

    public static float log10(float x) {
        if (!isPositiveFinite(bits(x))) {
            return logOfSpecial(x);
        }
        int normal = normalize(bits(x));
        float e = (float) exponent(normal);
        float f = mantissa(normal) - 1;
        float low = fma(curvature(f) * f * f, LOG10_E, fma(f, LOG10_E_LOW, e * LOG10_2_LOW));
        return fma(e, LOG10_2, fma(f, LOG10_E, low));
    }

    public static float log1p(float x) {
        float sum = 1 + x;
        if (!isPositiveFinite(bits(sum))) {
            return logOfSpecial(sum);
        }
        // The sum has lost low bits of x, so it supplies only the exponent.
        int e = exponent(bits(sum));
        float f = scaleNormal(x, -e) + (powerOfTwo(-Math.min(e, 64)) - 1);
        return magnitude(x) < Exponentials.TINY ? x : naturalLog((float) e, f);
    }

    /** Returns e, given the normalized bits of the argument. */
    static int exponent(int normal) {
        return (normal - SQRT_HALF) >> 23;
    }

    /** Returns {@code 1 + f}, given the normalized bits of the argument. */
    static float mantissa(int normal) {
        return fromBits(((normal - SQRT_HALF) & FRACTION) + SQRT_HALF);
    }

    private static float naturalLog(float e, float f) {
        return fma(e, Exponentials.LN2, fma(curvature(f) * f, f, f));
    }

    /** Returns {@code (log(1 + f) - f) / f^2}. */
    private static float curvature(float f) {
        float p = fma(-0x1.38138cp-4f, f, 0x1.087404p-3f);
        p = fma(p, f, -0x1.0f515ap-3f);
        p = fma(p, f, 0x1.226c78p-3f);
        p = fma(p, f, -0x1.5423f4p-3f);
        p = fma(p, f, 0x1.99a41ep-3f);
        p = fma(p, f, -0x1.000438p-2f);
        p = fma(p, f, 0x1.55555p-2f);
        return fma(p, f, -0x1.fffff8p-2f);
    }

    private static float logOfSpecial(float x) {
        if (magnitude(x) == 0) {
            return Float.NEGATIVE_INFINITY;
        }
        return bits(x) == INFINITY ? x : Float.NaN;
    }
}
