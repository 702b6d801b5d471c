package dev.sugarcube.routines.tiles.common;

/** Arithmetic on indices that are known not to be negative. */
public final class Indices {
    private Indices() {}

    public static boolean isBelow(int index, int length) {
        return Integer.compareUnsigned(index, length) < 0;
    }

    /** The quotient of a number that is not negative and a constant, which is a shift if that allows. */
    public static int divide(int number, int divisor) {
        return Integer.bitCount(divisor) == 1 ? number >>> Integer.numberOfTrailingZeros(divisor) : number / divisor;
    }

    /** The remainder that goes with {@link #divide}. */
    public static int remainder(int number, int divisor) {
        return Integer.bitCount(divisor) == 1 ? number & (divisor - 1) : number % divisor;
    }
}
