package dev.sugarcube.routines.math;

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

    /** Returns Java's {@code a / b}, if both magnitudes lie in [2^-120, 2^120]. A dividend of zero gives either zero. */
    public static double divide(double a, double b) {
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

    /** Returns {@code -a} if that is normal. As an operand of another instruction it costs nothing. */
    public static float negate(float a) {
        return -a;
    }

    /** Returns the lesser of two numbers, and either zero for two of them. */
    public static float min(float a, float b) {
        return Math.min(a, b);
    }

    /** Returns the greater of two numbers, and either zero for two of them. */
    public static float max(float a, float b) {
        return Math.max(a, b);
    }

    /** Returns the square root as well as {@link #divide} and {@link #inverseSqrt} can. */
    public static float sqrt(float a) {
        return (float) Math.sqrt(a);
    }

    /** Returns Java's square root, if {@code a} lies in [2^-120, 2^120]. */
    public static double sqrt(double a) {
        return Math.sqrt(a);
    }

    /** Returns {@code 2^a} within {@code 3 + 2|a|} ulp. */
    public static float exp2(float a) {
        return (float) Math.pow(2, a);
    }

    /** Returns the base 2 logarithm within 3 ulp, or for {@code a} in [1/2, 2] within 2^-21. */
    public static float log2(float a) {
        return (float) (Math.log(a) / Math.log(2));
    }

    /** Returns the sine within 2^-11, if {@code a} lies in [-pi, pi]. */
    public static float sin(float a) {
        return (float) Math.sin(a);
    }

    /** Returns the cosine within 2^-11, if {@code a} lies in [-pi, pi]. */
    public static float cos(float a) {
        return (float) Math.cos(a);
    }
}
