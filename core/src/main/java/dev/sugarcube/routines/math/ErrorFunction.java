package dev.sugarcube.routines.math;

import static dev.sugarcube.routines.math.FloatBits.ROUNDER;
import static dev.sugarcube.routines.math.FloatBits.bits;
import static dev.sugarcube.routines.math.FloatBits.scaleNormal;
import static java.lang.Math.fma;

/** The error function, with so few instructions that a GELU kernel is limited by memory. */
public final class ErrorFunction {
    private ErrorFunction() {}

    public static float erf(float x) {
        return Math.abs(x) >= 1 ? Math.copySign(1 - complement(Math.abs(x)), x) : erfOfSmall(x);
    }

    private static float erfOfSmall(float x) {
        float z = x * x;
        float p = fma(0x1.4771fcp-14f, z, -0x1.a3515ep-11f);
        p = fma(p, z, 0x1.53f224p-8f);
        p = fma(p, z, -0x1.b7f71ap-6f);
        p = fma(p, z, 0x1.ce2ce6p-4f);
        p = fma(p, z, -0x1.81273ep-2f);
        p = fma(p, z, 0x1.06eba8p-3f);
        return Gradual.fma(p, x, x);
    }

    /** Returns {@code 1 - erf(a)} from a fit of its logarithm. Beyond 4 it is too small to change the result. */
    private static float complement(float a) {
        float t = Hardware.min(a, 4) - 1;
        float p = fma(-0x1.b5d6ccp-10f, t, 0x1.abd0eep-7f);
        p = fma(p, t, -0x1.e52c12p-5f);
        p = fma(p, t, -0x1.376ccp0f);
        p = fma(p, t, -0x1.e752d2p1f);
        p = fma(p, t, -0x1.558eaep1f);
        return roughExp2(p);
    }

    /** Returns 2^x to about 22 bits, which is enough for a complement below 0.16. */
    private static float roughExp2(float x) {
        float rounded = x + ROUNDER;
        float r = x - (rounded - ROUNDER);
        float p = fma(0x1.5bda4p-10f, r, 0x1.3ce8acp-7f);
        p = fma(p, r, 0x1.c6b6d8p-5f);
        p = fma(p, r, 0x1.ebf9c2p-3f);
        p = fma(p, r, 0x1.62e42ap-1f);
        return scaleNormal(fma(p, r, 1), bits(rounded));
    }
}
