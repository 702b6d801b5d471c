package dev.sugarcube.routines.math;

import static dev.sugarcube.routines.math.FloatBits.INFINITY;
import static dev.sugarcube.routines.math.FloatBits.ONE;
import static dev.sugarcube.routines.math.FloatBits.ROUNDER;
import static dev.sugarcube.routines.math.FloatBits.bits;
import static dev.sugarcube.routines.math.FloatBits.isPositiveFinite;
import static dev.sugarcube.routines.math.FloatBits.magnitude;
import static dev.sugarcube.routines.math.FloatBits.normalize;
import static dev.sugarcube.routines.math.FloatBits.roundedInteger;
import static dev.sugarcube.routines.math.FloatBits.scale;
import static dev.sugarcube.routines.math.FloatBits.scaleNormal;
import static java.lang.Math.fma;

/**
 * Powers, as {@code 2^(y log2 x)}. An exponent of up to 150 magnifies the logarithm's error, so each step carries its
 * rounding error in a second float, named {@code ...Low}. The last rounding is then the only one that counts, and a
 * result that a float can hold comes out exactly.
 */
public final class Power {
    // The first two coefficients of log2((1 + s) / (1 - s)): 2 / ln 2, and a third of that.
    private static final float LINEAR = 0x1.715476p1f;
    private static final float LINEAR_LOW = 0x1.4ae0cp-25f;
    private static final float CUBIC = 0x1.ec709ep-1f;
    private static final float CUBIC_LOW = -0x1.e2fe02p-28f;

    private static final float HALF_LN2_SQUARED = 0x1.ebfbep-3f;

    private Power() {}

    public static float pow(float x, float y) {
        // These fold away when y is a constant, and leave no other code behind.
        if (magnitude(y) == 0) {
            return 1;
        }
        if (y == 1) {
            return x;
        }
        if (y == 2) {
            return Gradual.multiply(x, x);
        }
        boolean integer = Math.rint(y) == y && magnitude(y) >= ONE;
        boolean odd = integer && Math.rint(0.5f * y) != 0.5f * y;
        float result;
        if (isPositiveFinite(magnitude(x)) && magnitude(y) < INFINITY) {
            result = bits(x) < 0 && !integer ? Float.NaN : powOfFinite(normalize(magnitude(x)), y);
        } else {
            result = limit(magnitude(x), y);
        }
        return odd ? Math.copySign(result, x) : result;
    }

    /** Handles a zero base, and any infinite or NaN operand. */
    private static float limit(int base, float y) {
        if (base == ONE || Math.max(base, magnitude(y)) > INFINITY) {
            return Float.NaN;
        }
        return (base > ONE) == (bits(y) > 0) ? Float.POSITIVE_INFINITY : 0;
    }

    private static float powOfFinite(int normalBase, float y) {
        float e = (float) Logarithms.exponent(normalBase);
        float f = Logarithms.mantissa(normalBase) - 1;
        float reciprocal = 1 / (f + 2);
        float s = f * reciprocal;
        float sLow = fma(-s, f, fma(-2, s, f)) * reciprocal;
        float z = s * s;
        float zLow = fma(s + s, sLow, fma(s, s, -z));

        // Horner's rule for e + s (LINEAR + z (CUBIC + z p)).
        float p = fma(0x1.59ee56p-2f, z, 0x1.a5bbf8p-2f);
        p = fma(p, z, 0x1.27770ep-1f);
        float inner = fma(z, p, CUBIC);
        float innerLow = fma(zLow, p, fma(z, p, CUBIC - inner) + CUBIC_LOW);
        float outer = fma(z, inner, LINEAR);
        float outerLow = fma(z, innerLow, fma(zLow, inner, fma(z, inner, LINEAR - outer) + LINEAR_LOW));
        float log = fma(s, outer, e);
        float logLow = fma(s, outerLow, fma(sLow, outer, fma(s, outer, e - log)));

        float exponent = y * log;
        return exp2(exponent, fma(y, logLow, fma(y, log, -exponent)));
    }

    private static float exp2(float x, float xLow) {
        float rounded = x + ROUNDER;
        float r = x - (rounded - ROUNDER);
        float p = fma(0x1.fd99c2p-17f, r, 0x1.441e2p-13f);
        p = fma(p, r, 0x1.5d8a2ap-10f);
        p = fma(p, r, 0x1.3b2a4ep-7f);
        p = fma(p, r, 0x1.c6b08cp-5f);
        float bend = fma(r, p, HALF_LN2_SQUARED);
        float bendLow = fma(r, p, HALF_LN2_SQUARED - bend);
        float slope = fma(r, bend, Exponentials.LN2);
        float slopeLow = fma(r, bendLow, fma(r, bend, Exponentials.LN2 - slope) + Exponentials.LN2_LOW);
        float power = fma(r, slope, 1);
        float powerLow = fma(r, slopeLow, fma(r, slope, 1 - power));
        float mantissa = power + fma(power * Exponentials.LN2, xLow, powerLow);
        if (Math.abs(x) < 125) {
            return scaleNormal(mantissa, bits(rounded));
        }
        if (Math.abs(x) < 152) {
            return scale(mantissa, roundedInteger(rounded));
        }
        return x < 0 ? 0 : Float.POSITIVE_INFINITY;
    }
}
