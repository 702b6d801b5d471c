package dev.sugarcube.routines.math;

/** Quotients and conversions of longs from sums, shifts and comparisons, for GPUs that have only ints. */
public final class ExactLong {
    private static final int FRACTION_BITS = 23;

    private ExactLong() {}

    public static long divide(long dividend, long divisor) {
        long quotient = divideUnsigned(Math.abs(dividend), Math.abs(divisor));
        return (dividend ^ divisor) < 0 ? -quotient : quotient;
    }

    public static long remainderUnsigned(long dividend, long divisor) {
        return dividend - divideUnsigned(dividend, divisor) * divisor;
    }

    /** Long division, with one iteration for each bit that the quotient can have. */
    public static long divideUnsigned(long dividend, long divisor) {
        if ((dividend | divisor) >>> Integer.SIZE == 0) {
            return Integer.toUnsignedLong(Integer.divideUnsigned((int) dividend, (int) divisor));
        }
        long rest = dividend;
        long quotient = 0;
        for (int bit = Long.numberOfLeadingZeros(divisor) - Long.numberOfLeadingZeros(dividend); bit >= 0; bit--) {
            long part = divisor << bit;
            boolean fits = Long.compareUnsigned(rest, part) >= 0;
            rest = fits ? rest - part : rest;
            quotient = quotient + quotient + (fits ? 1 : 0);
        }
        return quotient;
    }

    /** The bits of {@code (float) value}. */
    public static long toFloatBits(long value) {
        long magnitude = Math.abs(value);
        int zeros = Long.numberOfLeadingZeros(magnitude);
        long normal = magnitude << zeros;
        int kept = (int) (normal >>> (Long.SIZE - 1 - FRACTION_BITS));
        long dropped = normal << (FRACTION_BITS + 1);
        // The last kept bit breaks a tie. The leading bit, and a carry out of the fraction, add to the exponent.
        int up = Long.compareUnsigned(dropped | (kept & 1), Long.MIN_VALUE) > 0 ? 1 : 0;
        int bits = ((FloatBits.BIAS + Long.SIZE - 2 - zeros) << FRACTION_BITS) + kept + up;
        return value == 0 ? 0 : bits | ((int) (value >> Integer.SIZE) & FloatBits.SIGN);
    }

    /** The whole part of the float with these bits, if a long holds it. */
    public static long ofFloatBits(long floatBits) {
        int bits = (int) floatBits;
        int exponent = ((bits & ~FloatBits.SIGN) >> FRACTION_BITS) - FloatBits.BIAS;
        long normal = (floatBits << (Long.SIZE - 1 - FRACTION_BITS)) | Long.MIN_VALUE;
        long magnitude = exponent < 0 ? 0 : normal >>> (Long.SIZE - 1 - exponent);
        return bits < 0 ? -magnitude : magnitude;
    }
}
