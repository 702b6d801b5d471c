package dev.sugarcube.routines.math;

/** The divisions of floats that come nearest to a tie. */
public final class HardQuotients {
    private HardQuotients() {}

    /** The odd divisors just below 2^24. */
    public static float divisor(int index) {
        return (float) ((1 << 24) - 1 - 2 * index);
    }

    /** The dividend that brings the quotient nearest to a midpoint, from above. */
    public static float dividend(int index) {
        long divisor = (long) divisor(index);
        long midpoint = 1;
        for (int bit = 1; bit < 24; bit++) {
            midpoint |= (divisor * midpoint + 1) & (1L << bit);
        }
        return (float) (divisor * (midpoint | 1 << 24));
    }
}
