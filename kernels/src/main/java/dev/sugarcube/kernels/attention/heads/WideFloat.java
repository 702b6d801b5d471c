package dev.sugarcube.kernels.attention.heads;

import dev.sugarcube.FloatMath;
import dev.sugarcube.Subgroup;
import dev.sugarcube.kernels.types.ElementType;

/**
 * A number with a float's precision and an int's range of exponents, for devices with or without doubles. It is taken
 * apart by its bits, so fast math finds nothing in it to fuse or to flush.
 *
 * @param fraction from 1 up to 2 in magnitude, or else a zero, an infinity or a NaN
 */
public record WideFloat(float fraction, int exponent) {
    /** Below this, {@code Math.exp} gives zero. */
    public static final float LEAST_LOGARITHM = -745.1332f;

    private static final int ZERO_EXPONENT = -(1 << 20);
    private static final int FRACTION_BITS = Float.PRECISION - 1;
    private static final int EXPONENT_MASK = 0x7F80_0000;
    private static final float LN_2 = 0.6931472f;

    public static WideFloat of(float value) {
        return of(value, 0);
    }

    /** The value times a power of two. */
    public static WideFloat of(float value, int power) {
        int magnitude = magnitudeBits(value);
        boolean isSubnormal = magnitude < 1 << FRACTION_BITS;
        int normal = isSubnormal ? Float.floatToRawIntBits((float) magnitude) : magnitude;
        int exponent =
                (normal >> FRACTION_BITS) - Float.MAX_EXPONENT + (isSubnormal ? Float.MIN_EXPONENT - FRACTION_BITS : 0);
        int sign = Float.floatToRawIntBits(value) & Integer.MIN_VALUE;
        float fraction = Float.intBitsToFloat(sign | (normal & ~EXPONENT_MASK) | Float.floatToRawIntBits(1));
        boolean isSpecial = magnitude == 0 || magnitude >= EXPONENT_MASK;
        return new WideFloat(
                isSpecial ? value : fraction, magnitude == 0 ? ZERO_EXPONENT : isSpecial ? 0 : exponent + power);
    }

    /** Lower than any score of finite numbers. */
    public static WideFloat unreached() {
        return of(-1, 1000);
    }

    /** For a power that is not positive. It vanishes where a double does. */
    public static WideFloat exp(float power) {
        if (power < LEAST_LOGARITHM) {
            return of(0);
        }
        int twos = (int) (power * (1 / LN_2));
        return of(FloatMath.exp(power - twos * LN_2), twos);
    }

    /** Bits that are ordered as magnitudes are, with NaNs last. */
    public static int magnitudeBits(float value) {
        return Float.floatToRawIntBits(value) & Integer.MAX_VALUE;
    }

    /** It tests the bits, since a driver may assume that all floats are finite. */
    public static boolean isFinite(float value) {
        return magnitudeBits(value) < EXPONENT_MASK;
    }

    public boolean isFinite() {
        return magnitudeBits(fraction) < magnitudeBits(2);
    }

    public boolean isNaN() {
        return magnitudeBits(fraction) > EXPONENT_MASK;
    }

    public WideFloat plus(WideFloat other) {
        int common = Math.max(exponent, other.exponent);
        return of(alignedTo(common) + other.alignedTo(common), common);
    }

    public WideFloat minus(WideFloat other) {
        return plus(new WideFloat(-other.fraction, other.exponent));
    }

    /** What lies further down would be rounded away too. */
    private float alignedTo(int common) {
        return fraction * powerOfTwo(Math.max(exponent - common, -2 * Float.PRECISION));
    }

    public WideFloat times(WideFloat other) {
        return of(fraction * other.fraction, exponent + other.exponent);
    }

    public WideFloat max(WideFloat other) {
        return minus(other).fraction < 0 ? other : this;
    }

    public WideFloat shuffle(Subgroup subgroup, int lane) {
        return new WideFloat(subgroup.shuffle(fraction, lane), subgroup.shuffle(exponent, lane));
    }

    /** The highest of all lanes' numbers. */
    public WideFloat highestOf(Subgroup subgroup) {
        WideFloat highest = this;
        for (int distance = 1; distance < subgroup.size(); distance *= 2) {
            highest = highest.max(highest.shuffle(subgroup, subgroup.lane() ^ distance));
        }
        // A NaN is in no order, so lanes could disagree.
        return highest.shuffle(subgroup, 0);
    }

    /** The nearest float, which may be an infinity. */
    public float rounded() {
        int bits = Float.floatToRawIntBits(toFloat());
        return Float.intBitsToFloat(exponent > Float.MAX_EXPONENT ? bits + 1 : bits);
    }

    /** The nearest float that is as finite as this. */
    public float toFloat() {
        if (exponent > Float.MAX_EXPONENT) {
            return fraction < 0 ? -Float.MAX_VALUE : Float.MAX_VALUE;
        }
        int normal = Math.max(exponent, Float.MIN_EXPONENT);
        return fraction * powerOfTwo(normal) * powerOfTwo(exponent - normal);
    }

    private static float powerOfTwo(int exponent) {
        return ElementType.floats().powerOfTwo(exponent);
    }
}
