package dev.sugarcube.routines.math;

import static dev.sugarcube.routines.math.FloatBits.INFINITY;
import static dev.sugarcube.routines.math.FloatBits.ONE;
import static dev.sugarcube.routines.math.FloatBits.bits;
import static dev.sugarcube.routines.math.FloatBits.fromBits;
import static dev.sugarcube.routines.math.FloatBits.magnitude;
import static dev.sugarcube.routines.math.FloatBits.orSubnormal;
import static java.lang.Math.fma;

/** The inverse trigonometric functions, each a multiple of a quarter turn plus a multiple of a small angle. */
public final class InverseTrigonometry {
    private InverseTrigonometry() {}

    public static float asin(float x) {
        float a = Math.abs(x);
        boolean steep = a > 0.5f;
        float z = steep ? fma(a, -0.5f, 0.5f) : a * a;
        float sine = steep ? (float) Math.sqrt(z) : a;
        return orSubnormal(Math.copySign(combine(steep ? 1 : 0, steep ? -2 : 1, sine, asinExcess(z)), x), x);
    }

    public static float acos(float x) {
        float a = Math.abs(x);
        boolean steep = a > 0.5f;
        float z = steep ? fma(a, -0.5f, 0.5f) : a * a;
        float sine = steep ? Math.copySign((float) Math.sqrt(z), x) : x;
        float quarters = steep ? (x < 0 ? 2 : 0) : 1;
        return combine(quarters, steep ? 2 : -1, sine, asinExcess(z));
    }

    public static float atan(float x) {
        float a = Math.abs(x);
        boolean steep = a > 1;
        float slope = steep ? 1 / a : a;
        return orSubnormal(
                Math.copySign(combine(steep ? 1 : 0, steep ? -1 : 1, slope, atanExcess(slope * slope)), x), x);
    }

    public static float atan2(float y, float x) {
        int larger = Math.max(magnitude(x), magnitude(y));
        int smaller = Math.min(magnitude(x), magnitude(y));
        // Two zeros lie on the x axis and two infinities on a diagonal.
        float slope = smaller == INFINITY ? 1 : fromBits(smaller) / fromBits(larger == 0 ? ONE : larger);
        boolean steep = magnitude(y) > magnitude(x);
        boolean left = bits(x) < 0;
        float quarters = steep ? 1 : left ? 2 : 0;
        float angle = combine(quarters, steep == left ? 1 : -1, slope, atanExcess(slope * slope));
        return larger > INFINITY ? Float.NaN : Math.copySign(steep || left ? angle : orSubnormal(angle, slope), y);
    }

    /** Returns {@code quarters * pi / 2 + factor * t * (1 + excess)}, adding the small parts last. */
    private static float combine(float quarters, float factor, float t, float excess) {
        float base = quarters * Trigonometry.HALF_PI;
        float term = factor * t;
        float sum = base + term;
        float sumLow = fma(quarters, Trigonometry.HALF_PI_LOW, base - sum + term);
        return sum + fma(term, excess, sumLow);
    }

    /** Returns {@code asin(t) / t - 1} for {@code z = t^2} up to 1/4. */
    private static float asinExcess(float z) {
        float p = fma(0x1.59cc92p-5f, z, 0x1.8bb536p-6f);
        p = fma(p, z, 0x1.748a2cp-5f);
        p = fma(p, z, 0x1.33016ap-4f);
        p = fma(p, z, 0x1.5555cap-3f);
        return p * z;
    }

    /** Returns {@code atan(t) / t - 1} for {@code z = t^2} up to 1. */
    private static float atanExcess(float z) {
        // The first coefficient is a little off the best fit, so that atan(1) is the float nearest to pi / 4.
        float p = fma(-0x1.d36756p-10f, z, 0x1.6429bcp-7f);
        p = fma(p, z, -0x1.fd80cap-6f);
        p = fma(p, z, 0x1.da2ac2p-5f);
        p = fma(p, z, -0x1.580932p-4f);
        p = fma(p, z, 0x1.c08c5p-4f);
        p = fma(p, z, -0x1.242086p-3f);
        p = fma(p, z, 0x1.9991e4p-3f);
        p = fma(p, z, -0x1.55553ep-2f);
        return p * z;
    }
}
