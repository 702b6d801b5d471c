package dev.sugarcube.routines.math;

import static dev.sugarcube.routines.math.FloatBits.INFINITY;
import static dev.sugarcube.routines.math.FloatBits.ROUNDER;
import static dev.sugarcube.routines.math.FloatBits.bits;
import static dev.sugarcube.routines.math.FloatBits.carry;
import static dev.sugarcube.routines.math.FloatBits.inRange;
import static dev.sugarcube.routines.math.FloatBits.multiplyHigh;
import static dev.sugarcube.routines.math.FloatBits.orSubnormal;
import static dev.sugarcube.routines.math.FloatBits.significand;
import static dev.sugarcube.routines.math.FloatBits.withSignFlipped;
import static java.lang.Math.fma;

/** Sine, cosine and tangent. Each splits its argument into whole quarter turns and an angle of at most 0.79. */
public final class Trigonometry {
    static final float HALF_PI = 0x1.921fb6p0f;
    static final float HALF_PI_LOW = -0x1.777a5cp-25f;

    private static final float HALF_PI_LOWEST = -0x1.ee59dap-50f;
    private static final float TWO_OVER_PI = 0x1.45f306p-1f;

    /** Below this, three floats hold enough of pi. */
    private static final float HUGE = 0x1p17f;

    // The reduction has three results and kernel code here has no tuples, so it is told which function to finish with.
    private static final int SINE = 0;
    private static final int COSINE = 1;
    private static final int TANGENT = 2;

    private Trigonometry() {}

    public static float sin(float x) {
        return orSubnormal(withSignFlipped(evaluate(SINE, Math.abs(x)), bits(x)), x);
    }

    public static float cos(float x) {
        return evaluate(COSINE, Math.abs(x));
    }

    public static float tan(float x) {
        return orSubnormal(withSignFlipped(evaluate(TANGENT, Math.abs(x)), bits(x)), x);
    }

    private static float evaluate(int function, float a) {
        int quarters;
        float angle;
        float angleLow;
        if (inRange(bits(a), bits(HUGE), INFINITY)) {
            // Payne and Hanek: bits of 2 / pi before the window only add whole turns, and those after it are too small.
            int offset = (bits(a) >> 23) - 120;
            int first = 0;
            int second = 0;
            int third = 0;
            int previous = 0;
            for (int i = 0; i < (offset >> 5) + 3; i++) {
                int word = wordOfTwoOverPi(i);
                first = second;
                second = third;
                third = (previous << (offset & 31)) | (word >>> 1 >>> (31 - (offset & 31)));
                previous = word;
            }
            // Two words of a * 2 / pi modulo 4, in fixed point with 62 bits of fraction.
            int significand = significand(bits(a));
            int low = significand * second + multiplyHigh(significand, third);
            int high = significand * first + multiplyHigh(significand, second) + carry(low, significand * second);
            quarters = (high + (1 << 29)) >>> 30;

            // The signed fraction is cut into pieces that floats hold exactly.
            float top = (float) (high << 2 >> 10) * 0x1p-22f;
            float middle = (float) (((high & 0xff) << 12) | (low >>> 20)) * 0x1p-42f;
            float fraction = top + middle;
            float fractionLow = fma((float) (low & 0xf_ffff), 0x1p-62f, top - fraction + middle);
            float rest = fma(fraction, HALF_PI_LOW, fractionLow * HALF_PI);
            angle = fma(fraction, HALF_PI, rest);
            angleLow = fma(fraction, HALF_PI, -angle) + rest;
        } else {
            // Cody and Waite. An infinite argument turns into NaN here.
            float rounded = fma(a, TWO_OVER_PI, ROUNDER);
            float k = rounded - ROUNDER;
            float exact = fma(k, -HALF_PI, a);
            quarters = bits(rounded);
            angle = fma(k, -HALF_PI_LOWEST, fma(k, -HALF_PI_LOW, exact));

            float product = k * HALF_PI_LOW;
            float difference = exact - product;
            float lost = (exact - difference - product) - fma(k, HALF_PI_LOW, -product);
            angleLow = fma(k, -HALF_PI_LOWEST, difference - angle + lost);
        }
        if (function == TANGENT) {
            return tangent(quarters, angle, angleLow);
        }
        return sine(function == COSINE ? quarters + 1 : quarters, angle);
    }

    private static int wordOfTwoOverPi(int index) {
        return switch (index) {
            case 0 -> 0xa2f9_836e;
            case 1 -> 0x4e44_1529;
            case 2 -> 0xfc27_57d1;
            case 3 -> 0xf534_ddc0;
            case 4 -> 0xdb62_9599;
            case 5 -> 0x3c43_9041;
            default -> 0xfe51_63ab;
        };
    }

    private static float sine(int quarters, float angle) {
        float z = angle * angle;
        float sine = fma(fma(fma(-0x1.994c24p-13f, z, 0x1.11076ap-7f), z, -0x1.555546p-3f) * z, angle, angle);
        float cosine = fma(fma(fma(fma(0x1.99e0eep-16f, z, -0x1.6c0c1ap-10f), z, 0x1.55554ap-5f), z, -0.5f), z, 1);
        return withSignFlipped((quarters & 1) == 0 ? sine : cosine, quarters << 30);
    }

    /** The tangent magnifies the angle's rounding error, so it alone needs the low part. */
    private static float tangent(int quarters, float angle, float angleLow) {
        float z = angle * angle;
        float p = fma(0x1.24753ap-8f, z, -0x1.627aecp-14f);
        p = fma(p, z, 0x1.6788f6p-7f);
        p = fma(p, z, 0x1.5bd592p-6f);
        p = fma(p, z, 0x1.baf0bap-5f);
        p = fma(p, z, 0x1.110d1ap-3f);
        p = fma(p, z, 0x1.555562p-2f);
        float tangent = fma(p * z, angle, angle);
        float tangentLow = fma(angleLow, fma(tangent, tangent, 1), fma(p * z, angle, angle - tangent));
        if ((quarters & 1) == 0) {
            return tangent + tangentLow;
        }
        float inverse = -1 / tangent;
        return fma(fma(inverse, tangentLow, fma(inverse, tangent, 1)), inverse, inverse);
    }
}
