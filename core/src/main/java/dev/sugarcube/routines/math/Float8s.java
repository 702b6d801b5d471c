package dev.sugarcube.routines.math;

/** Converts between floats and the two formats of eight bits, E4M3 and E5M2. Rounding takes only integers. */
public final class Float8s {
    private static final int SIGN = 0x80;

    /** A NaN in both formats, and in E4M3 the only one but for its sign. */
    private static final int NAN = 0x7f;

    private static final int E5M2_INFINITY = 0x7c;
    private static final int FLOAT_INFINITY = 0x7f80_0000;
    private static final int FLOAT_FRACTION_BITS = Float.PRECISION - 1;

    private Float8s() {}

    /** With a zero in front of the exponent, the bits are a half that is 256 times too small, subnormals included. */
    public static float fromE4M3(byte bits) {
        float value = Float.float16ToFloat((short) (bits << 7 & ~0x4000)) * 256;
        return (bits & NAN) == NAN ? Float.NaN : value;
    }

    /** The format is the upper byte of a half. */
    public static float fromE5M2(byte bits) {
        return Float.float16ToFloat((short) (bits << Byte.SIZE));
    }

    public static byte toE4M3(float value) {
        int bits = Float.floatToRawIntBits(value);
        return withSign(bits, Math.min(rounded(bits & Integer.MAX_VALUE, 3, -6), NAN));
    }

    public static byte toE5M2(float value) {
        int bits = Float.floatToRawIntBits(value);
        int magnitude = bits & Integer.MAX_VALUE;
        return withSign(bits, Math.min(rounded(magnitude, 2, -14), magnitude > FLOAT_INFINITY ? NAN : E5M2_INFINITY));
    }

    private static byte withSign(int floatBits, int magnitude) {
        return (byte) ((floatBits >>> (Integer.SIZE - Byte.SIZE) & SIGN) | magnitude);
    }

    /** The bits of the nearest number, with ties to even, in a format whose exponent has no upper limit. */
    private static int rounded(int magnitude, int fractionBits, int minExponent) {
        int least = minExponent + Float.MAX_EXPONENT;
        int exponent = Math.min(magnitude >>> FLOAT_FRACTION_BITS, least);
        // What is subnormal in the format keeps its leading one, and loses a further bit for each exponent that it lies
        // lower.
        int rebased = magnitude - ((exponent - 1) << FLOAT_FRACTION_BITS);
        int dropped = Math.min(FLOAT_FRACTION_BITS - fractionBits + least - exponent, Float.PRECISION + 1);
        return (rebased + (1 << (dropped - 1)) - 1 + (rebased >>> dropped & 1)) >>> dropped;
    }
}
