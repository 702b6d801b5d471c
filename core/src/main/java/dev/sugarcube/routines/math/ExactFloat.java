package dev.sugarcube.routines.math;

import static dev.sugarcube.routines.math.FloatBits.BIAS;
import static dev.sugarcube.routines.math.FloatBits.INFINITY;
import static dev.sugarcube.routines.math.FloatBits.ROUNDER;
import static dev.sugarcube.routines.math.FloatBits.SIGN;
import static dev.sugarcube.routines.math.FloatBits.bits;
import static dev.sugarcube.routines.math.FloatBits.carry;
import static dev.sugarcube.routines.math.FloatBits.fromBits;
import static dev.sugarcube.routines.math.FloatBits.inRange;
import static dev.sugarcube.routines.math.FloatBits.isPositiveFinite;
import static dev.sugarcube.routines.math.FloatBits.magnitude;
import static dev.sugarcube.routines.math.FloatBits.multiplyHigh;
import static dev.sugarcube.routines.math.FloatBits.normalize;
import static dev.sugarcube.routines.math.FloatBits.round;
import static dev.sugarcube.routines.math.FloatBits.roundedInteger;
import static dev.sugarcube.routines.math.FloatBits.significand;
import static dev.sugarcube.routines.math.FloatBits.sticky;

/**
 * Java's float division, square root, remainder and fused multiply-add, bit for bit, on GPUs whose own instructions are
 * approximate or missing. A NaN result may be any NaN.
 */
public final class ExactFloat {
    private ExactFloat() {}

    /** Returns {@code a / b} without a fused multiply-add. */
    public static float divide(float a, float b) {
        int sign = (bits(a) ^ bits(b)) & SIGN;
        int magnitudeA = magnitude(a);
        int magnitudeB = magnitude(b);
        if (!isPositiveFinite(magnitudeA) || !isPositiveFinite(magnitudeB)) {
            if (magnitudeA == magnitudeB || Math.max(magnitudeA, magnitudeB) > INFINITY) {
                return Float.NaN;
            }
            return fromBits(magnitudeA > magnitudeB ? sign | INFINITY : sign);
        }
        int normalA = normalize(magnitudeA);
        int normalB = normalize(magnitudeB);
        int divisor = significand(normalB);
        int doubling = significand(normalA) < divisor ? 1 : 0;
        int dividend = significand(normalA) << doubling;

        // The quotient has 25 bits. The products wrap, but their difference is small enough to survive.
        float reciprocal = Hardware.divide(1, (float) divisor);
        int quotient = (int) ((float) dividend * reciprocal * 0x1p24f);
        quotient += roundedInteger((float) ((dividend << 24) - quotient * divisor) * reciprocal + ROUNDER);
        int rest = (dividend << 24) - quotient * divisor;
        quotient += rest >> 31;
        return round(sign, (normalA >> 23) - (normalB >> 23) + BIAS - doubling, (quotient << 6) | sticky(rest));
    }

    /** Returns {@code (float) Math.sqrt(a)} without a fused multiply-add. */
    public static float sqrt(float a) {
        if (!isPositiveFinite(bits(a))) {
            return magnitude(a) == 0 || bits(a) == INFINITY ? a : Float.NaN;
        }
        int normal = normalize(bits(a));
        int twiceExponent = (normal >> 23) + BIAS;
        int square = significand(normal) << (1 + (twiceExponent & 1));

        // The root has 25 bits. The squares wrap, but their difference is small enough to survive.
        float inverse = Hardware.inverseSqrt((float) square);
        int root = (int) ((float) square * inverse * 0x1p12f);
        root += roundedInteger((float) ((square << 24) - root * root) * inverse * 0x1p-13f + ROUNDER);
        root += ((square << 24) - root * root) >> 31;
        // A square root is never a tie, never subnormal and never overflows.
        return fromBits((((twiceExponent >> 1) - 1) << 23) + ((root + 1) >> 1));
    }

    /** Returns {@code a % b}, in at most 40 rounds of integer division. */
    public static float remainder(float a, float b) {
        if (magnitude(a) >= INFINITY || !inRange(magnitude(b), 1, INFINITY + 1)) {
            return Float.NaN;
        }
        if (magnitude(a) < magnitude(b)) {
            return a;
        }
        int normalA = normalize(magnitude(a));
        int normalB = normalize(magnitude(b));
        int rest = significand(normalA);
        int distance = (normalA >> 23) - (normalB >> 23);
        do {
            rest = (rest << Math.min(distance, 7)) % significand(normalB);
            distance -= 7;
        } while (distance > 0);
        int sign = bits(a) & SIGN;
        int shift = Integer.numberOfLeadingZeros(rest) - 1;
        return rest == 0 ? fromBits(sign) : round(sign, (normalB >> 23) + 7 - shift, rest << shift);
    }

    /** Returns {@code Math.fma(a, b, c)} on a GPU that has {@code double} and {@code long}. */
    public static float fmaByDouble(float a, float b, float c) {
        double product = (double) a * b;
        double sum = product + c;
        double addedPart = sum - product;
        double error = (product - (sum - addedPart)) + (c - addedPart);
        // Rounding the sum to odd keeps it off the midpoints of floats, so that rounding again does no harm.
        // The error of an infinite sum is NaN, which counts as exact.
        long inexact = Math.abs(error) > 0 ? 1 : 0;
        long sumBits = Double.doubleToRawLongBits(sum);
        long overshot = ((sumBits ^ Double.doubleToRawLongBits(error)) >>> 63) & inexact;
        return (float) Double.longBitsToDouble((sumBits - overshot) | inexact);
    }

    /** Returns {@code Math.fma(a, b, c)} with 32-bit integers alone. */
    public static float fmaByInts(float a, float b, float c) {
        int productSign = (bits(a) ^ bits(b)) & SIGN;
        if (!isPositiveFinite(magnitude(a)) || !isPositiveFinite(magnitude(b)) || magnitude(c) >= INFINITY) {
            return fmaOfSpecials(productSign, magnitude(a), magnitude(b), c);
        }
        int normalA = normalize(magnitude(a));
        int normalB = normalize(magnitude(b));
        int normalC = normalize(magnitude(c));

        // Each term is two words, and has the exponent of bit 61. The product's leading one is there or just below.
        int factorA = significand(normalA) << 7;
        int factorB = significand(normalB) << 7;
        int productHigh = multiplyHigh(factorA, factorB);
        int productLow = factorA * factorB;
        int productExponent = (normalA >> 23) + (normalB >> 23) - BIAS + 1;
        int addendHigh = magnitude(c) == 0 ? 0 : significand(normalC) << 6;
        int addendExponent = magnitude(c) == 0 ? productExponent : normalC >> 23;

        boolean productLeads = productExponent >= addendExponent;
        return addWide(
                productLeads ? productSign : bits(c) & SIGN,
                Math.max(productExponent, addendExponent),
                productLeads ? productHigh : addendHigh,
                productLeads ? productLow : 0,
                productLeads ? addendHigh : productHigh,
                productLeads ? 0 : productLow,
                Math.abs(productExponent - addendExponent),
                (productSign ^ bits(c)) < 0);
    }

    /** Handles a zero factor, and any infinite or NaN operand. */
    private static float fmaOfSpecials(int productSign, int magnitudeA, int magnitudeB, float c) {
        int larger = Math.max(magnitudeA, magnitudeB);
        if (larger < INFINITY) {
            return magnitude(c) == 0 ? fromBits(productSign & bits(c)) : c;
        }
        int product = productSign | INFINITY;
        boolean invalid = Math.max(larger, magnitude(c)) > INFINITY
                || Math.min(magnitudeA, magnitudeB) == 0
                || bits(c) == (product ^ SIGN);
        return invalid ? Float.NaN : fromBits(product);
    }

    /** Rounds the sum or difference of two 62-bit terms, the second of which is first shifted right by a distance. */
    private static float addWide(
            int sign, int exponent, int high, int low, int otherHigh, int otherLow, int distance, boolean subtract) {
        if (distance >= 32) {
            otherLow = otherHigh | sticky(otherLow);
            otherHigh = 0;
            distance = Math.min(distance - 32, 31);
        }
        // Two shifts, because Java takes a shift by 32 as a shift by 0.
        otherLow = (otherHigh << 1 << (31 - distance))
                | (otherLow >>> distance)
                | sticky(otherLow << 1 << (31 - distance));
        otherHigh >>>= distance;
        if (subtract) {
            otherHigh = -otherHigh - sticky(otherLow);
            otherLow = -otherLow;
        }
        low += otherLow;
        high += otherHigh + carry(low, otherLow);
        if (high < 0) {
            sign ^= SIGN;
            high = -high - sticky(low);
            low = -low;
        }
        if (high == 0) {
            if (low == 0) {
                return 0;
            }
            high = low >>> 1;
            low <<= 31;
            exponent -= 31;
        }
        int shift = Integer.numberOfLeadingZeros(high) - 1;
        return round(sign, exponent + 1 - shift, (high << shift) | (low >>> 1 >>> (31 - shift)) | sticky(low << shift));
    }
}
