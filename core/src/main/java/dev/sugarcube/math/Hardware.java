package dev.sugarcube.math;

/**
 * Raw GPU instructions. The compiler replaces each call; the bodies serve the host. Callers may rely only on the
 * documented bounds, which are the weakest among the targets.
 */
public final class Hardware {
    private Hardware() {}

    /** Returns {@code a / b} within 2.5 ulp, if the magnitude of {@code b} lies in [2^-126, 2^126]. */
    public static float divide(float a, float b) {
        return a / b;
    }

    /** Returns {@code 1 / sqrt(a)} within 2 ulp, if {@code a} is normal and positive. */
    public static float inverseSqrt(float a) {
        return (float) (1 / Math.sqrt(a));
    }

    /** Returns {@code a * b + c}, rounded either once or twice. */
    public static float multiplyAdd(float a, float b, float c) {
        return a * b + c;
    }

    /** Returns {@code a * b + c}, rounded either once or twice. */
    public static double multiplyAdd(double a, double b, double c) {
        return a * b + c;
    }
}
