package dev.sugarcube.routines.math;

import static dev.sugarcube.routines.math.FloatBits.BIAS;
import static dev.sugarcube.routines.math.FloatBits.INFINITY;
import static dev.sugarcube.routines.math.FloatBits.ROUNDER;
import static dev.sugarcube.routines.math.FloatBits.bits;
import static dev.sugarcube.routines.math.FloatBits.inRange;
import static dev.sugarcube.routines.math.FloatBits.magnitude;
import static dev.sugarcube.routines.math.FloatBits.powerOfTwo;
import static dev.sugarcube.routines.math.FloatBits.roundedInteger;
import static dev.sugarcube.routines.math.FloatBits.scale;
import static dev.sugarcube.routines.math.FloatBits.scaleNormal;
import static java.lang.Math.fma;

/** The exponential and hyperbolic functions. Each splits its argument as {@code k ln 2 + r}, with |r| below 0.3467. */
public final class Exponentials {
    static final float LN2 = 0x1.62e43p-1f;
    static final float LN2_LOW = -0x1.05c61p-29f;

    private static final float LOG2_E = 0x1.715476p0f;

    /** The bits of 2^-25, below which {@code x + x * x} rounds to {@code x}. */
    static final int TINY = (BIAS - 25) << 23;

    private Exponentials() {}

    public static float exp(float x) {
        float rounded = fma(x, LOG2_E, ROUNDER);
        float mantissa = expOfRest(x, rounded - ROUNDER);
        if (Math.abs(x) < 87) {
            return scaleNormal(mantissa, bits(rounded));
        }
        if (Math.abs(x) < 105) {
            return scale(mantissa, roundedInteger(rounded));
        }
        return x < 0 ? 0 : x * Float.MAX_VALUE;
    }

    /** Returns {@code exp(x - k ln 2)}. */
    private static float expOfRest(float x, float k) {
        float r = fma(k, -LN2_LOW, fma(k, -LN2, x));
        float p = fma(0x1.6a4f86p-10f, r, 0x1.123988p-7f);
        p = fma(p, r, 0x1.5558aep-5f);
        p = fma(p, r, 0x1.555492p-3f);
        p = fma(p, r, 0x1.fffffcp-2f);
        p = fma(p, r, 1);
        return fma(p, r, 1);
    }

    public static float expm1(float x) {
        float limited = x < -18 ? -18 : x > 89 ? 89 : x;
        float rounded = fma(limited, LOG2_E, ROUNDER);
        float k = rounded - ROUNDER;
        float r = fma(k, -LN2, limited);
        float low = k * -LN2_LOW;
        float p = fma(0x1.6b9c66p-10f, r, 0x1.122546p-7f);
        p = fma(p, r, 0x1.5556f2p-5f);
        p = fma(p, r, 0x1.5554b4p-3f);
        p = fma(p, r, 0x1.fffffep-2f);
        float tail = fma(p, r * r, fma(low, r, low));
        // Half the result is computed, because 2^k may overflow where the result does not.
        float halfPower = scaleNormal(0.5f, bits(rounded));
        float half = fma(halfPower, tail, fma(halfPower, r, halfPower - 0.5f));
        return inRange(magnitude(x), TINY, INFINITY + 1) ? half + half : x;
    }

    public static float sinh(float x) {
        float a = Math.abs(x) > 90 ? 90 : Math.abs(x);
        float rounded = fma(a, LOG2_E, ROUNDER);
        float k = rounded - ROUNDER;
        float r = fma(k, -LN2, a);
        // The addition formula for k ln 2 and r, divided by 2^k.
        float decay = decay(roundedInteger(rounded));
        float sinhK = fma(decay, -0.5f, 0.5f);
        float coshK = fma(decay, 0.5f, 0.5f);
        float low = k * -LN2_LOW;
        float tail = fma(coshK, sinhMinusArgument(r) + low, sinhK * fma(low, r, coshMinusOne(r)));
        float result = timesPowerOfTwo(fma(coshK, r, sinhK) + tail, roundedInteger(rounded));
        return magnitude(x) < TINY ? x : Math.copySign(result, x);
    }

    public static float cosh(float x) {
        float a = Math.abs(x) > 90 ? 90 : Math.abs(x);
        float rounded = fma(a, LOG2_E, ROUNDER);
        float k = rounded - ROUNDER;
        float r = fma(k, -LN2_LOW, fma(k, -LN2, a));
        float even = coshMinusOne(r);
        float odd = r + sinhMinusArgument(r);
        float decay = decay(roundedInteger(rounded));
        float excess = fma(decay, even - odd, even + odd) + decay;
        return timesPowerOfTwo(fma(excess, 0.5f, 0.5f), roundedInteger(rounded));
    }

    public static float tanh(float x) {
        float a = Math.abs(x);
        float result = a >= 0.75f ? tanhOfLarge(a) : tanhOfSmall(a);
        return Math.copySign(result, x);
    }

    private static float tanhOfSmall(float a) {
        float z = a * a;
        float p = fma(0x1.c99208p-10f, z, -0x1.f6c3dep-8f);
        p = fma(p, z, 0x1.5f9deap-6f);
        p = fma(p, z, -0x1.b98296p-5f);
        p = fma(p, z, 0x1.110de2p-3f);
        p = fma(p, z, -0x1.55554ap-2f);
        return Gradual.fma(p * z, a, a);
    }

    /** Returns {@code 1 - 2t / (1 + t)} for {@code t = exp(-2a)}, which is so small that a polynomial can divide. */
    private static float tanhOfLarge(float a) {
        float exponent = -2 * Hardware.min(a, 10);
        float rounded = fma(exponent, LOG2_E, ROUNDER);
        float t = scaleNormal(expOfRest(exponent, rounded - ROUNDER), bits(rounded));
        float p = fma(-0x1.f6fcp-1f, t, 0x1.bcc912p0f);
        p = fma(p, t, -0x1.f6cb5cp0f);
        p = fma(p, t, 0x1.ff57cp0f);
        p = fma(p, t, -0x1.fffa66p0f);
        p = fma(p, t, 0x1.fffffp0f);
        return fma(-t, p, 1);
    }

    private static float sinhMinusArgument(float r) {
        float z = r * r;
        return fma(0x1.1227a6p-7f, z, 0x1.5554bp-3f) * z * r;
    }

    private static float coshMinusOne(float r) {
        float z = r * r;
        return fma(fma(0x1.6d4f1p-10f, z, 0x1.5554e6p-5f), z, 0.5f) * z;
    }

    /** Returns 4^-k, or something equally negligible. */
    private static float decay(int k) {
        return powerOfTwo(-2 * Math.min(k, 30));
    }

    /** Multiplies in two steps, since 2^k itself may overflow. */
    private static float timesPowerOfTwo(float x, int k) {
        return x * powerOfTwo(k >> 1) * powerOfTwo(k - (k >> 1));
    }
}
