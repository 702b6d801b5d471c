package dev.sugarcube.kernels.common;

/** Sizes of teams and tiles are powers of two. */
public final class PowersOfTwo {
    private PowersOfTwo() {}

    /** The least one that is no less than a number from 1 to 2^30. */
    public static int atLeast(int number) {
        return Integer.highestOneBit(2 * number - 1);
    }
}
