package dev.sugarcube.routines.math;

/** Takes floats apart and puts them together with integer operations, which no GPU flushes to zero. */
final class FloatBits {
    static final int SIGN = 0x8000_0000;
    static final int INFINITY = 0x7f80_0000;
    static final int ONE = 0x3f80_0000;
    static final int MIN_NORMAL = 0x0080_0000;
    static final int FRACTION = 0x007f_ffff;
    static final int BIAS = 127;

    /**
     * Adding this to a float of magnitude below 2^22 rounds it to an integer and leaves that integer in the low bits of
     * the sum. GPUs add several times faster than they round or convert.
     */
    static final float ROUNDER = 0x1.8p23f;

    private FloatBits() {}

    static int bits(float x) {
        return Float.floatToRawIntBits(x);
    }

    static float fromBits(int bits) {
        return Float.intBitsToFloat(bits);
    }

    /** Returns the bits of {@code |x|}, which order as the values do, with NaN above infinity. */
    static int magnitude(float x) {
        return bits(x) & ~SIGN;
    }

    /** Negates {@code x} if the top bit of {@code flip} is set. */
    static float withSignFlipped(float x, int flip) {
        return fromBits(bits(x) ^ (flip & SIGN));
    }

    /** Tests {@code from <= bits < to} with one comparison. */
    static boolean inRange(int bits, int from, int to) {
        return bits + (SIGN - from) < SIGN + (to - from);
    }

    /** Tests for the bits of a positive finite number. */
    static boolean isPositiveFinite(int bits) {
        return inRange(bits, 1, INFINITY);
    }

    /** Takes what a function with a slope of one at zero has made of {@code x}, which a GPU may have flushed. */
    static float orSubnormal(float result, float x) {
        return (bits(x) & INFINITY) == 0 ? x : result;
    }

    /** Returns the integer that adding {@link #ROUNDER} left in {@code sum}. */
    static int roundedInteger(float sum) {
        return bits(sum) - bits(ROUNDER);
    }

    /**
     * Gives a nonzero magnitude an implicit leading bit. The biased exponent, {@code result >> 23}, of a subnormal
     * becomes zero or negative; other magnitudes are unchanged.
     */
    static int normalize(int magnitude) {
        int shift = Math.max(Integer.numberOfLeadingZeros(magnitude) - 8, 0);
        return (magnitude << shift) - (shift << 23);
    }

    /** Returns the significand of normalized bits, in [2^23, 2^24). */
    static int significand(int normalized) {
        return (normalized & FRACTION) | MIN_NORMAL;
    }

    /** Returns 2^n for n in [-126, 127]. */
    static float powerOfTwo(int n) {
        return fromBits((n + BIAS) << 23);
    }

    /** Returns {@code x * 2^n} where both that and {@code x} are normal. Only the low nine bits of n count. */
    static float scaleNormal(float x, int n) {
        return fromBits(bits(x) + (n << 23));
    }

    /** Returns {@code x * 2^n} for a positive normal {@code x}, with overflow and gradual underflow. */
    static float scale(float x, int n) {
        return round(0, (bits(x) >> 23) + n, significand(bits(x)) << 7);
    }

    /**
     * Returns the float nearest to {@code significand * 2^(exponent - BIAS - 30)}, ties to even.
     *
     * @param significand has its leading one at bit 30, and a low bit set if any nonzero bits were dropped
     */
    static float round(int sign, int exponent, int significand) {
        if (exponent >= 255) {
            return fromBits(sign | INFINITY);
        }
        int aligned = shiftRightSticky(significand, Math.max(1 - exponent, 0));
        int rounded = (aligned + 0x3f + ((aligned >> 7) & 1)) >>> 7;
        // The leading one, and any carry out of the rounding, add themselves to the exponent.
        return fromBits(sign | ((Math.max(exponent - 1, 0) << 23) + rounded));
    }

    /** Shifts a non-negative value right by any distance, and sets the lowest bit if a one was lost. */
    private static int shiftRightSticky(int value, int distance) {
        int limited = Math.min(distance, 31);
        int kept = value >>> limited;
        return kept | sticky(value - (kept << limited));
    }

    /** Returns 1 if any of the dropped bits is set, which is all that rounding needs to know of them. */
    static int sticky(int dropped) {
        return dropped != 0 ? 1 : 0;
    }

    /** Returns the carry out of an unsigned addition, given its sum and either addend. */
    static int carry(int sum, int addend) {
        return Integer.compareUnsigned(sum, addend) < 0 ? 1 : 0;
    }

    /** Returns the upper word of the product of two unsigned words. */
    static int multiplyHigh(int a, int b) {
        int middle = (a & 0xffff) * (b >>> 16) + (((a & 0xffff) * (b & 0xffff)) >>> 16);
        return (a >>> 16) * (b >>> 16) + (middle >>> 16) + (((a >>> 16) * (b & 0xffff) + (middle & 0xffff)) >>> 16);
    }
}
