package dev.sugarcube.routines.math;

import static dev.sugarcube.routines.math.DoubleBits.bits;
import static dev.sugarcube.routines.math.DoubleBits.fromBits;
import static java.lang.Math.fma;

/**
 * {@link Hardware#divide(double, double)} and {@link Hardware#sqrt(double)} by Markstein's iterations, on a GPU with a fused
 * multiply-add. Its own division is as long, and has tests and a call for extreme operands beside.
 */
public final class FusedDouble {
    private FusedDouble() {}

    public static double divide(double a, double b) {
        double estimate = Hardware.divide(1, (float) b);
        double error = fma(-b, estimate, 1);
        double near = fma(estimate, fma(error, error, error), estimate);
        double nearest = fma(near, fma(-b, near, 1), near);
        // Only the reciprocal of a significand of all ones can have been rounded the wrong way.
        boolean isAllOnes = ((int) bits(b) & (DoubleBits.highWord(b) | 0xfff0_0000)) == -1;
        double reciprocal = fromBits(bits(nearest) | (isAllOnes ? 1L : 0L));
        double quotient = a * reciprocal;
        return fma(reciprocal, fma(-b, quotient, a), quotient);
    }

    public static double sqrt(double a) {
        double estimate = Hardware.inverseSqrt((float) a);
        double error = fma(-a, estimate * estimate, 1);
        double inverse = fma(fma(error, 0.375, 0.5), estimate * error, estimate);
        double root = inverse * a;
        return fma(fma(-root, root, a), DoubleBits.timesPowerOfTwo(inverse, -1), root);
    }
}
