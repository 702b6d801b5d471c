package dev.sugarcube.routines.math;

import static dev.sugarcube.routines.math.DoubleBits.BIAS;
import static dev.sugarcube.routines.math.DoubleBits.highWord;
import static dev.sugarcube.routines.math.DoubleBits.isBetween;
import static dev.sugarcube.routines.math.DoubleBits.timesPowerOfTwo;
import static dev.sugarcube.routines.math.DoubleExponentials.LN2_HEAD;
import static dev.sugarcube.routines.math.DoubleExponentials.LN2_TAIL;
import static dev.sugarcube.routines.math.DoubleTrigonometry.horner;
import static dev.sugarcube.routines.math.Hardware.divide;
import static dev.sugarcube.routines.math.Hardware.multiplyAdd;

/** Logarithms of doubles, in the manner of {@link DoubleTrigonometry}. */
public final class DoubleLogarithms {
    /** The fraction's part in a high word. */
    private static final int FRACTION = 0xf_ffff;

    /** A series in the square of {@code (x - 1) / (x + 1)}. */
    private static final double C1 = 0x1.5555555555593p-1;

    private static final double C2 = 0x1.999999997fa04p-2;
    private static final double C3 = 0x1.2492494229359p-2;
    private static final double C4 = 0x1.c71c51d8e78afp-3;
    private static final double C5 = 0x1.7466496cb03dep-3;
    private static final double C6 = 0x1.39a09d078c69fp-3;
    private static final double C7 = 0x1.2f112df3e5244p-3;

    private DoubleLogarithms() {}

    public static double log(double x) {
        return isUsual(x) ? usualLog(x) : StrictMath.log(x);
    }

    public static double log10(double x) {
        if (!isUsual(x)) {
            return StrictMath.log10(x);
        }
        int exponent = (highWord(x) >> 20) - BIAS;
        int towardsZero = exponent < 0 ? exponent + 1 : exponent;
        double rest = usualLog(timesPowerOfTwo(x, -towardsZero));
        return multiplyAdd(
                towardsZero, 0x1.34413509f6p-2, towardsZero * 0x1.9fef311f12b36p-42 + 0x1.bcb7b1526e50ep-2 * rest);
    }

    /** Whether a number is positive, normal, and not next to a power of two, where the series is shorter. */
    private static boolean isUsual(double x) {
        return isBetween(highWord(x), Double.MIN_NORMAL, Double.POSITIVE_INFINITY)
                && ((highWord(x) + 2) & FRACTION) > 2;
    }

    private static double usualLog(double x) {
        int exponent = ((highWord(x) + 0x9_5f64) >> 20) - BIAS;
        double excess = timesPowerOfTwo(x, -exponent) - 1;
        double ratio = divide(excess, 2 + excess);
        double square = ratio * ratio;
        double fourth = square * square;
        double series = square * (C1 + fourth * (C3 + fourth * (C5 + fourth * C7)))
                + fourth * (C2 + fourth * (C4 + fourth * C6));
        // Far from one, the series' second term is taken out of it.
        int fraction = highWord(x) & FRACTION;
        boolean isFar = ((fraction - 0x6_147a) | (0x6_b851 - fraction)) > 0;
        double second = 0.5 * excess * excess;
        double higher = ratio * ((isFar ? second : DoubleBits.negatedIf(true, excess)) + series);
        return assemble(exponent, excess, (isFar ? second : 0) - (higher + exponent * LN2_TAIL));
    }

    public static double log1p(double x) {
        int word = highWord(x);
        double sum = 1 + x;
        boolean isSmall = word < 0 ? word <= 0xbfd2_bec3 : word < 0x3fda_827a;
        boolean isUsual = isSmall
                ? (word & Integer.MAX_VALUE) >= highWord(0x1p-29)
                : isBetween(highWord(sum), 0x1p-53, 0x1p53) && ((highWord(sum) + 3) & FRACTION) > 3;
        if (!isUsual) {
            return StrictMath.log1p(x);
        }
        int exponent = isSmall ? 0 : ((highWord(sum) + 0x9_5f62) >> 20) - BIAS;
        double scaled = timesPowerOfTwo(sum, -exponent) - 1;
        double excess = isSmall ? x : scaled;
        boolean isLarge = highWord(sum) >= highWord(2);
        double lost = divide((isLarge ? 1 : x) - (sum - (isLarge ? x : 1)), sum);
        double ratio = divide(excess, 2 + excess);
        double square = ratio * ratio;
        double series = square * (C1 + square * (C2 + square * horner(square, C3, C4, C5, C6, C7)));
        double second = 0.5 * excess * excess;
        double tail = exponent * LN2_TAIL + (exponent == 0 ? 0 : lost);
        return assemble(exponent, excess, second - (ratio * (second + series) + tail));
    }

    private static double assemble(int exponent, double excess, double shortfall) {
        return multiplyAdd(exponent, LN2_HEAD, excess - shortfall);
    }
}
