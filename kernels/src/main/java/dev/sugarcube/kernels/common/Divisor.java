package dev.sugarcube.kernels.common;

/**
 * A positive number that a kernel divides by with a product and a shift, after Granlund and Montgomery. A GPU has no instruction for
 * division, and a group that starts with several waits a microsecond for its first address. Dividends must not be negative.
 *
 * @param factor unsigned
 */
public record Divisor(int value, int factor, int shift) {
    public static Divisor of(int value) {
        int shift = 2 * Integer.SIZE - 1 - Integer.numberOfLeadingZeros(value - 1);
        return new Divisor(value, (int) ((1L << shift) / value + 1), shift);
    }

    /** The compiler knows no bounds of it. */
    public int quotient(int dividend) {
        return (int) ((Integer.toUnsignedLong(dividend) * Integer.toUnsignedLong(factor)) >>> shift);
    }

    /** The clamp changes nothing, but proves indices. */
    public int remainder(int dividend) {
        return Math.max(Math.min(dividend - quotient(dividend) * value, value - 1), 0);
    }
}
