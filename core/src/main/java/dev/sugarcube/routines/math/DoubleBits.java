package dev.sugarcube.routines.math;

/** Takes doubles apart and puts them together with integer operations, as {@link FloatBits} does for floats. */
final class DoubleBits {
    static final long SIGN = 0x8000_0000_0000_0000L;
    static final long INFINITY = 0x7ff0_0000_0000_0000L;
    static final long MIN_NORMAL = 1L << 52;
    static final int BIAS = 1023;

    private DoubleBits() {}

    static long bits(double x) {
        return Double.doubleToRawLongBits(x);
    }

    static double fromBits(long bits) {
        return Double.longBitsToDouble(bits);
    }

    /** The sign, the exponent and the first 20 bits of the fraction. */
    static int highWord(double x) {
        return (int) (bits(x) >> 32);
    }

    static int magnitudeWord(double x) {
        return highWord(x) & Integer.MAX_VALUE;
    }

    /** Whether a high word is that of a number from the first up to the second, which have only upper halves. */
    static boolean isBetween(int word, double from, double to) {
        return Integer.compareUnsigned(word - highWord(from), highWord(to) - highWord(from)) < 0;
    }

    static double ofHighWord(int word) {
        return fromBits((long) word << 32);
    }

    static double upperHalf(double x) {
        return fromBits(bits(x) & -1L << 32);
    }

    /** Negates the value if the model's sign bit is set. */
    static double withSignOf(double model, double value) {
        return fromBits(bits(value) ^ (bits(model) & SIGN));
    }

    static double negatedIf(boolean test, double value) {
        return fromBits(bits(value) ^ (test ? SIGN : 0));
    }

    /** A small whole number as an int, without a cast's tests and its slow conversion. */
    static int wholeToInt(double whole) {
        return (int) bits(whole + 0x1.8p52);
    }

    /** Both the number and the result must be normal. */
    static double timesPowerOfTwo(double x, int exponent) {
        return fromBits(bits(x) + ((long) exponent << 52));
    }

    /** Returns the bits of {@code |x|}, which order as the values do, with NaN above infinity. */
    static long magnitude(double x) {
        return bits(x) & ~SIGN;
    }

    /** Tests for the bits of a positive finite number. */
    static boolean isPositiveFinite(long bits) {
        return bits > 0 && bits < INFINITY;
    }

    /** Gives a nonzero magnitude an implicit leading bit, which makes a subnormal's exponent zero or negative. */
    static long normalize(long magnitude) {
        int shift = Math.max(Long.numberOfLeadingZeros(magnitude) - 11, 0);
        return (magnitude << shift) - ((long) shift << 52);
    }

    /** Returns the biased exponent of normalized bits. */
    static int exponent(long normalized) {
        return (int) (normalized >> 52);
    }

    /** Returns the significand of normalized bits, in [2^52, 2^53). */
    static long significand(long normalized) {
        return (normalized & (MIN_NORMAL - 1)) | MIN_NORMAL;
    }

    /**
     * Returns the double nearest to {@code significand * 2^(exponent - BIAS - 62)}, ties to even.
     *
     * @param significand has its leading one at bit 62, and a low bit set if any nonzero bits were dropped
     */
    static double round(long sign, int exponent, long significand) {
        if (exponent >= 2047) {
            return fromBits(sign | INFINITY);
        }
        long aligned = shiftRightSticky(significand, Math.max(1 - exponent, 0));
        long rounded = (aligned + 0x1ff + ((aligned >> 10) & 1)) >>> 10;
        // The leading one, and any carry out of the rounding, add themselves to the exponent.
        return fromBits(sign | (((long) Math.max(exponent - 1, 0) << 52) + rounded));
    }

    /** Shifts a non-negative value right by any distance, and sets the lowest bit if a one was lost. */
    private static long shiftRightSticky(long value, int distance) {
        int limited = Math.min(distance, 63);
        long kept = value >>> limited;
        return kept | sticky(value - (kept << limited));
    }

    /** Returns 1 if any of the dropped bits is set, which is all that rounding needs to know of them. */
    static long sticky(long dropped) {
        return dropped != 0 ? 1 : 0;
    }

    /** Returns the carry out of an unsigned addition, given its sum and either addend. */
    static long carry(long sum, long addend) {
        return (sum ^ SIGN) < (addend ^ SIGN) ? 1 : 0;
    }

    /** Returns the upper word of the product of two factors in [0, 2^63). */
    static long multiplyHigh(long a, long b) {
        long lowA = a & 0xffff_ffffL;
        long lowB = b & 0xffff_ffffL;
        long middle = (a >>> 32) * lowB + (b >>> 32) * lowA + ((lowA * lowB) >>> 32);
        return (a >>> 32) * (b >>> 32) + (middle >>> 32);
    }
}
