package dev.sugarcube.routines.math;

import static dev.sugarcube.routines.math.DoubleBits.highWord;
import static dev.sugarcube.routines.math.DoubleBits.isBetween;
import static dev.sugarcube.routines.math.DoubleBits.magnitudeWord;
import static dev.sugarcube.routines.math.DoubleBits.ofHighWord;
import static dev.sugarcube.routines.math.DoubleBits.upperHalf;
import static dev.sugarcube.routines.math.DoubleBits.withSignOf;
import static dev.sugarcube.routines.math.DoubleTrigonometry.horner;
import static dev.sugarcube.routines.math.Hardware.divide;
import static dev.sugarcube.routines.math.Hardware.multiplyAdd;

/** Exponentials, powers and hyperbolic functions of doubles, in the manner of {@link DoubleTrigonometry}. */
public final class DoubleExponentials {
    /** The head's products with exponents are exact. */
    static final double LN2_HEAD = 0x1.62e42feep-1;

    static final double LN2_TAIL = 0x1.a39ef35793c76p-33;

    private static final double TINY = 0x1p-27;

    /** From here on, a hyperbolic function's lesser exponential is lost in the rounding. */
    private static final double LARGE = 22;

    /** Up to this high word, an argument is not reduced. */
    private static final int HALF_LN2_WORD = 0x3fd6_2e42;

    /** An argument less so many times the logarithm of two is the rough part less the rest. */
    private record Reduced(int exponent, double rough, double rest) {
        static Reduced of(double x) {
            double nearest = Math.floor(0x1.71547652b82fep0 * Math.abs(x) + 0.5);
            double count = withSignOf(x, magnitudeWord(x) <= HALF_LN2_WORD ? 0 : nearest);
            return new Reduced(DoubleBits.wholeToInt(count), multiplyAdd(count, -LN2_HEAD, x), count * LN2_TAIL);
        }
    }

    private DoubleExponentials() {}

    public static double exp(double x) {
        return isBetween(magnitudeWord(x), TINY, 700) ? moderateExp(x) : StrictMath.exp(x);
    }

    private static double moderateExp(double x) {
        Reduced reduced = Reduced.of(x);
        double excess = expExcess(reduced.rough - reduced.rest);
        return DoubleBits.timesPowerOfTwo(1 - ((reduced.rest - excess) - reduced.rough), reduced.exponent);
    }

    /** By how much the exponential of a reduced argument exceeds {@code 1 + x}. */
    private static double expExcess(double x) {
        double square = x * x;
        double series = x
                - square
                        * horner(
                                square,
                                0x1.555555555553ep-3,
                                -0x1.6c16c16bebd93p-9,
                                0x1.1566aaf25de2cp-14,
                                -0x1.bbd41c5d26bf1p-20,
                                0x1.6376972bea4d0p-25);
        return divide(x * series, 2 - series);
    }

    public static double expm1(double x) {
        return isBetween(magnitudeWord(x), TINY, 38) ? moderateExpm1(x) : StrictMath.expm1(x);
    }

    public static double tanh(double x) {
        if (!isBetween(magnitudeWord(x), 0x1p-55, LARGE)) {
            return Math.abs(x) >= LARGE ? withSignOf(x, 1) : x;
        }
        boolean isLarge = magnitudeWord(x) >= highWord(1);
        double power = moderateExpm1(Math.abs(x) * (isLarge ? 2 : -2));
        double quotient = divide(isLarge ? 2 : power, power + 2);
        return withSignOf(x, (isLarge ? 1 : 0) - quotient);
    }

    public static double sinh(double x) {
        if (!isBetween(magnitudeWord(x), TINY, LARGE)) {
            return StrictMath.sinh(x);
        }
        boolean isLarge = magnitudeWord(x) >= highWord(1);
        double power = moderateExpm1(DoubleBits.fromBits(DoubleBits.magnitude(x)));
        double negatedSquare = power * DoubleBits.negatedIf(true, power);
        double quotient = divide(isLarge ? power : negatedSquare, power + 1);
        return withSignOf(x, 0.5 * multiplyAdd(isLarge ? 1 : 2, power, quotient));
    }

    public static double cosh(double x) {
        if (magnitudeWord(x) <= HALF_LN2_WORD || magnitudeWord(x) >= highWord(80)) {
            return StrictMath.cosh(x);
        }
        double power = moderateExp(DoubleBits.fromBits(DoubleBits.magnitude(x)));
        return multiplyAdd(0.5, power, divide(0.5, power));
    }

    /** For an argument from -38 to 44, whose magnitude is at least 2^-54. */
    private static double moderateExpm1(double x) {
        Reduced reduced = Reduced.of(x);
        int exponent = reduced.exponent;
        double head = reduced.rough - reduced.rest;
        double tail = (reduced.rough - head) - reduced.rest;

        double half = 0.5 * head;
        double halfSquare = head * half;
        double series = 1
                + halfSquare
                        * horner(
                                halfSquare,
                                -0x1.11111111110f4p-5,
                                0x1.a01a019fe5585p-10,
                                -0x1.4ce199eaadbb7p-14,
                                0x1.0cfca86e65239p-18,
                                -0x1.afdb76e09c32dp-23);
        double third = 3 - series * half;
        double ratio = halfSquare * divide(series - third, 6 - head * third);
        // The result for the reduced argument is its head less this.
        double shortfall = (head * (ratio - tail) - tail) - halfSquare;

        // The one is taken off before or after the scaling, whichever rounds less.
        double scale = ofHighWord((exponent + DoubleBits.BIAS) << 20);
        double unit = ofHighWord((DoubleBits.BIAS - exponent) << 20);
        if (exponent == 1 && head < -0.25) {
            return 2 * ((head + 0.5) - shortfall);
        }
        boolean isLate = Integer.compareUnsigned(exponent + 1, 57) > 0;
        boolean isFar = Integer.compareUnsigned(exponent - 20, 36) <= 0;
        double sum = (head - (shortfall + (isFar ? unit : 0))) + (1 - (isLate || isFar ? 0 : unit));
        return multiplyAdd(sum, scale, isLate ? -1 : 0);
    }

    public static double pow(double x, double y) {
        int word = highWord(x);
        double size = Math.abs(y);
        // Squares, roots and the like have exact ways of their own.
        if (word >= 1 << 20 && word < 0x7ff << 20 && size < 0x1p31 && size != 1 && y != 2 && y != 0.5) {
            Sum logarithm = log2(x);
            double rough = upperHalf(y);
            double head = rough * logarithm.head;
            double tail = (y - rough) * logarithm.head + y * logarithm.tail;
            if (Math.abs(head + tail) < 1000) {
                return exp2(head, tail);
            }
        }
        return StrictMath.pow(x, y);
    }

    /** The head has only an upper half, so its products with others like it are exact. */
    private record Sum(double head, double tail) {
        static Sum of(double larger, double smaller) {
            double head = upperHalf(larger + smaller);
            return new Sum(head, smaller - (head - larger));
        }
    }

    /** Of a positive normal number, from the nearer of 1 and 3/2 times a power of two. */
    private static Sum log2(double x) {
        int fraction = highWord(x) & 0xf_ffff;
        int exponent = (highWord(x) >> 20) - DoubleBits.BIAS + (fraction >= 0xb_b67a ? 1 : 0);
        boolean isMiddle = fraction > 0x3_988e && fraction < 0xb_b67a;
        double scaled = DoubleBits.timesPowerOfTwo(x, -exponent);
        double near = isMiddle ? 1.5 : 1;

        double difference = scaled - near;
        double inverse = divide(1, scaled + near);
        double ratio = difference * inverse;
        double ratioHead = upperHalf(ratio);
        double sumHead = ofHighWord((highWord(scaled) >> 1 | 0x2000_0000) + (isMiddle ? 0xc_0000 : 0x8_0000));
        double ratioTail = inverse * ((difference - ratioHead * sumHead) - ratioHead * (scaled - (sumHead - near)));

        double square = ratio * ratio;
        double series = 0x1.3333333333303p-1
                + square
                        * horner(
                                square,
                                0x1.b6db6db6fabffp-2,
                                0x1.55555518f264dp-2,
                                0x1.17460a91d4101p-2,
                                0x1.d864a93c9db65p-3,
                                0x1.a7e284a454eefp-3);
        double higher = square * square * series + ratioTail * (ratioHead + ratio);
        double headSquare = ratioHead * ratioHead;
        double factorHead = upperHalf(3 + headSquare + higher);
        double factorTail = higher - ((factorHead - 3) - headSquare);
        Sum product = Sum.of(ratioHead * factorHead, ratioTail * factorHead + factorTail * ratio);

        // The factor is 2 / (3 ln 2), and the terms are the logarithm of 3/2.
        double head = 0x1.ec709ep-1 * product.head;
        double tail = -0x1.e2fe0145b01f5p-28 * product.head
                + product.tail * 0x1.ec709dc3a03fdp-1
                + (isMiddle ? 0x1.cfdeb43cfd006p-27 : 0);
        double start = isMiddle ? 0x1.2b8034p-1 : 0;
        double whole = upperHalf(head + tail + start + exponent);
        return new Sum(whole, tail - (whole - exponent - start - head));
    }

    private static double exp2(double head, double tail) {
        double sum = head + tail;
        double rough = upperHalf(Math.abs(sum));
        double nearest = Math.floor(rough + 0.5);
        double count = withSignOf(sum, rough > 0.5 ? nearest : 0);
        Sum fraction = Sum.of(head - count, tail);
        double natural = fraction.head * 0x1.62e43p-1;
        double correction = fraction.tail * 0x1.62e42fefa39efp-1 + fraction.head * -0x1.05c610ca86c39p-29;
        double x = natural + correction;
        double lost = correction - (x - natural);
        double rest = expExcess(x) + (lost + x * lost);
        return DoubleBits.timesPowerOfTwo(1 + (rest + x), DoubleBits.wholeToInt(count));
    }
}
