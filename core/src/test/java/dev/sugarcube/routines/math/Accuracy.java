package dev.sugarcube.routines.math;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;

/** Compares float results with double references. */
final class Accuracy {
    private Accuracy() {}

    /** Asserts an error bound. The sign, and a result that is NaN, infinite or exactly zero, must match outright. */
    static void assertWithin(double ulps, float actual, double expected, String name, float... operands) {
        float rounded = (float) expected;
        if (!Float.isFinite(rounded) || expected == 0 || Math.copySign(actual, rounded) != actual) {
            Floats.assertSame(actual, rounded, name, operands);
            return;
        }
        double ulp = Math.scalb(1.0, Math.max(Math.getExponent(expected), Float.MIN_EXPONENT) - 23);
        double error = Math.abs(actual - expected) / ulp;
        if (error > ulps) {
            assertThat(error)
                    .as("ulps between %s%s = %s and %s", name, Arrays.toString(operands), actual, expected)
                    .isLessThanOrEqualTo(ulps);
        }
    }

    /** Sums a series whose terms all have one sign, so that nothing cancels. */
    static double erf(double x) {
        if (Math.abs(x) > 6) {
            return Math.signum(x);
        }
        double term = x;
        double sum = x;
        for (int n = 1; Math.abs(term) > 1e-17 * Math.abs(sum); n++) {
            term *= 2 * x * x / (2 * n + 1);
            sum += term;
        }
        return 2 / Math.sqrt(Math.PI) * Math.exp(-x * x) * sum;
    }
}
