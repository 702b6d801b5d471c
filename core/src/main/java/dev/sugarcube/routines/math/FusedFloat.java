package dev.sugarcube.routines.math;

/**
 * Correctly rounded division and square root in a few instructions, on a GPU whose {@link Math#fma} is truly fused.
 * They take only operands of ordinary size, for which no step overflows or becomes subnormal.
 *
 * <p>The short root is exact only if the GPU's estimates happen to be good enough for a few operands, all of which are
 * among the hard cases here. NVIDIA's are.
 */
public final class FusedFloat {
    /** The bits of the least ordinary magnitude, 2^-62. */
    public static final int ORDINARY_FROM = (FloatBits.BIAS - 62) << 23;

    /** The bits of the least magnitude that is too large for a division, 2^62. A root takes any finite one. */
    public static final int ORDINARY_TO = (FloatBits.BIAS + 62) << 23;

    public static final int HARD_CASES = 512;

    private FusedFloat() {}

    public static float divide(float a, float b) {
        // As good as Hardware.divide promises. Asked to round to even, NVIDIA makes that a whole division, with
        // branches.
        float estimate = Math.copySign(Hardware.inverseSqrt(b * b), b);
        // Newton's step always falls short. That matters only for divisors just below a power of two, whose
        // reciprocals lie just above a midpoint and must round up for the last step to be exact; hence the nudge.
        float reciprocal = Math.fma(estimate, Math.fma(Hardware.negate(b), estimate, 1) + 0x1p-41f, estimate);
        float quotient = a * reciprocal;
        return Math.fma(Math.fma(Hardware.negate(b), quotient, a), reciprocal, quotient);
    }

    public static float sqrt(float a) {
        float inverse = Hardware.inverseSqrt(a);
        float root = a * inverse;
        float halfInverse = 0.5f * inverse;
        float error = Math.fma(Hardware.negate(root), halfInverse, 0.5f);
        return root(a, Math.fma(root, error, root), Math.fma(halfInverse, error, halfInverse));
    }

    public static float sqrtShort(float a) {
        float inverse = Hardware.inverseSqrt(a);
        return root(a, a * inverse, 0.5f * inverse);
    }

    private static float root(float a, float root, float halfInverse) {
        return Math.fma(Math.fma(Hardware.negate(root), root, a), halfInverse, root);
    }

    /** The floats that are less than 1,024 from the square of a 25-bit midpoint, and some others. */
    public static float hardRadicand(int index) {
        long miss = 8L * (index / 2 - HARD_CASES / 4) + 1;
        long midpoint = 1;
        for (int bit = 3; bit < 25; bit++) {
            midpoint |= ((midpoint * midpoint - miss) & (1L << bit)) >> 1;
        }
        midpoint = index % 2 == 0 ? (1 << 24) + midpoint : (1 << 25) - midpoint;
        return (float) (midpoint * midpoint);
    }
}
