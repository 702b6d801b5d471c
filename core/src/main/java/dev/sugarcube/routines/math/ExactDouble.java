package dev.sugarcube.routines.math;

import static dev.sugarcube.routines.math.DoubleBits.BIAS;
import static dev.sugarcube.routines.math.DoubleBits.INFINITY;
import static dev.sugarcube.routines.math.DoubleBits.SIGN;
import static dev.sugarcube.routines.math.DoubleBits.bits;
import static dev.sugarcube.routines.math.DoubleBits.carry;
import static dev.sugarcube.routines.math.DoubleBits.exponent;
import static dev.sugarcube.routines.math.DoubleBits.fromBits;
import static dev.sugarcube.routines.math.DoubleBits.isPositiveFinite;
import static dev.sugarcube.routines.math.DoubleBits.magnitude;
import static dev.sugarcube.routines.math.DoubleBits.multiplyHigh;
import static dev.sugarcube.routines.math.DoubleBits.normalize;
import static dev.sugarcube.routines.math.DoubleBits.round;
import static dev.sugarcube.routines.math.DoubleBits.significand;
import static dev.sugarcube.routines.math.DoubleBits.sticky;

/**
 * Java's double division, square root, remainder, rounding and fused multiply-add, bit for bit, on GPUs whose own
 * instructions are approximate or missing. Floating point only supplies estimates; integers decide every result. A NaN
 * result may be any NaN.
 */
public final class ExactDouble {
    private ExactDouble() {}

    /** Returns {@code a / b}. */
    public static double divide(double a, double b) {
        long sign = (bits(a) ^ bits(b)) & SIGN;
        long magnitudeA = magnitude(a);
        long magnitudeB = magnitude(b);
        if (!isPositiveFinite(magnitudeA) || !isPositiveFinite(magnitudeB)) {
            if (magnitudeA == magnitudeB || Math.max(magnitudeA, magnitudeB) > INFINITY) {
                return Double.NaN;
            }
            return fromBits(magnitudeA > magnitudeB ? sign | INFINITY : sign);
        }
        long normalA = normalize(magnitudeA);
        long normalB = normalize(magnitudeB);
        long divisor = significand(normalB);
        int doubling = significand(normalA) < divisor ? 1 : 0;
        long dividend = significand(normalA) << doubling;

        double reciprocal = Hardware.divide(1, (float) (double) divisor);
        double error = 1 - (double) divisor * reciprocal;
        reciprocal += reciprocal * (error + error * error);

        // The quotient has 54 bits. The products wrap, but their difference is small enough to survive.
        long quotient = (long) ((double) dividend * reciprocal * 0x1p53);
        quotient += (long) Math.rint((double) ((dividend << 53) - quotient * divisor) * reciprocal);
        long rest = (dividend << 53) - quotient * divisor;
        quotient += rest >> 63;
        return round(sign, exponent(normalA) - exponent(normalB) + BIAS - doubling, (quotient << 9) | sticky(rest));
    }

    /** Returns {@code Math.sqrt(a)}. */
    public static double sqrt(double a) {
        if (!isPositiveFinite(bits(a))) {
            return magnitude(a) == 0 || bits(a) == INFINITY ? a : Double.NaN;
        }
        long normal = normalize(bits(a));
        int twiceExponent = exponent(normal) + BIAS;
        long square = significand(normal) << (twiceExponent & 1);

        double inverse = Hardware.inverseSqrt((float) (double) square);
        double error = 1 - (double) square * inverse * inverse;
        inverse += inverse * error * (0.5 + 0.375 * error);

        // The root has 54 bits. The squares wrap, but their difference is small enough to survive.
        long root = (long) ((double) square * inverse * 0x1p27);
        root += (long) Math.rint((double) ((square << 54) - root * root) * inverse * 0x1p-28);
        root += ((square << 54) - root * root) >> 63;
        // A square root is never a tie, never subnormal and never overflows.
        return fromBits((((twiceExponent >> 1) - 1L) << 52) + ((root + 1) >> 1));
    }

    /** Returns {@code a % b}, in at most 210 rounds of integer division. */
    public static double remainder(double a, double b) {
        if (magnitude(a) >= INFINITY || magnitude(b) == 0 || magnitude(b) > INFINITY) {
            return Double.NaN;
        }
        if (magnitude(a) < magnitude(b)) {
            return a;
        }
        long normalA = normalize(magnitude(a));
        long normalB = normalize(magnitude(b));
        long rest = significand(normalA);
        int distance = exponent(normalA) - exponent(normalB);
        do {
            rest = (rest << Math.min(distance, 10)) % significand(normalB);
            distance -= 10;
        } while (distance > 0);
        long sign = bits(a) & SIGN;
        int shift = Long.numberOfLeadingZeros(rest) - 1;
        return rest == 0 ? fromBits(sign) : round(sign, exponent(normalB) + 10 - shift, rest << shift);
    }

    /** Returns {@code Math.rint(a)}. */
    public static double rint(double a) {
        int fractionBits = BIAS + 52 - exponent(magnitude(a));
        if (fractionBits <= 0) {
            return a;
        }
        if (fractionBits > 52) {
            return fromBits((bits(a) & SIGN) | (magnitude(a) > bits(0.5) ? bits(1) : 0));
        }
        long one = 1L << fractionBits;
        long odd = (significand(bits(a)) >> fractionBits) & 1;
        // A carry out of the significand adds itself to the exponent.
        return fromBits((bits(a) + (one >> 1) - 1 + odd) & -one);
    }

    /** Returns {@code Math.fma(a, b, c)}. */
    public static double fma(double a, double b, double c) {
        long productSign = (bits(a) ^ bits(b)) & SIGN;
        if (!isPositiveFinite(magnitude(a)) || !isPositiveFinite(magnitude(b)) || magnitude(c) >= INFINITY) {
            return fmaOfSpecials(productSign, magnitude(a), magnitude(b), c);
        }
        long normalA = normalize(magnitude(a));
        long normalB = normalize(magnitude(b));
        long normalC = normalize(magnitude(c));

        // Each term is two words, and has the exponent of bit 125. The product's leading one is there or just below.
        long factorA = significand(normalA) << 10;
        long factorB = significand(normalB) << 10;
        long productHigh = multiplyHigh(factorA, factorB);
        long productLow = factorA * factorB;
        int productExponent = exponent(normalA) + exponent(normalB) - BIAS + 1;
        long addendHigh = magnitude(c) == 0 ? 0 : significand(normalC) << 9;
        int addendExponent = magnitude(c) == 0 ? productExponent : exponent(normalC);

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
    private static double fmaOfSpecials(long productSign, long magnitudeA, long magnitudeB, double c) {
        long larger = Math.max(magnitudeA, magnitudeB);
        if (larger < INFINITY) {
            return magnitude(c) == 0 ? fromBits(productSign & bits(c)) : c;
        }
        long product = productSign | INFINITY;
        boolean invalid = Math.max(larger, magnitude(c)) > INFINITY
                || Math.min(magnitudeA, magnitudeB) == 0
                || bits(c) == (product ^ SIGN);
        return invalid ? Double.NaN : fromBits(product);
    }

    /** Rounds the sum or difference of two 126-bit terms, the second of which is first shifted right by a distance. */
    private static double addWide(
            long sign,
            int exponent,
            long high,
            long low,
            long otherHigh,
            long otherLow,
            int distance,
            boolean subtract) {
        if (distance >= 64) {
            otherLow = otherHigh | sticky(otherLow);
            otherHigh = 0;
            distance = Math.min(distance - 64, 63);
        }
        // Two shifts, because Java takes a shift by 64 as a shift by 0.
        otherLow = (otherHigh << 1 << (63 - distance))
                | (otherLow >>> distance)
                | sticky(otherLow << 1 << (63 - distance));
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
            low <<= 63;
            exponent -= 63;
        }
        int shift = Long.numberOfLeadingZeros(high) - 1;
        return round(sign, exponent + 1 - shift, (high << shift) | (low >>> 1 >>> (63 - shift)) | sticky(low << shift));
    }
}
