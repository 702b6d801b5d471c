package dev.sugarcube.routines.math;

import static dev.sugarcube.routines.math.DoubleBits.highWord;
import static dev.sugarcube.routines.math.DoubleBits.isBetween;
import static dev.sugarcube.routines.math.DoubleBits.magnitudeWord;
import static dev.sugarcube.routines.math.DoubleBits.upperHalf;
import static dev.sugarcube.routines.math.DoubleBits.withSignOf;
import static dev.sugarcube.routines.math.Hardware.divide;
import static dev.sugarcube.routines.math.Hardware.multiplyAdd;

/**
 * Trigonometry of doubles, with the constants and roundings of fdlibm, by which {@link StrictMath} is defined. A subgroup pays
 * for every branch that any of its items takes, so the usual arguments all take one path. The others go to {@code StrictMath}.
 * Only exact products are passed to {@code multiplyAdd}, and high words are compared because that is cheaper than comparing doubles.
 */
public final class DoubleTrigonometry {
    private static final double HALF_PI = Math.PI / 2;
    private static final double QUARTER_PI = Math.PI / 4;

    /** What pi exceeds its double by. */
    private static final double PI_REST = 0x1.1a62633145c07p-53;

    private static final double TINY = 0x1p-27;

    /** A magnitude less so many quarter turns, as a sum of two doubles. The turns are negative if this way does not reach it. */
    private record Reduced(int turns, double head, double tail) {}

    private DoubleTrigonometry() {}

    public static double sin(double x) {
        Reduced angle = reduce(x);
        return angle.turns < 0 ? StrictMath.sin(x) : withSignOf(x, sine(angle, angle.turns));
    }

    public static double cos(double x) {
        Reduced angle = reduce(x);
        return angle.turns < 0 ? StrictMath.cos(x) : sine(angle, angle.turns + 1);
    }

    private static Reduced reduce(double x) {
        double magnitude = Math.abs(x);
        int word = magnitudeWord(x);
        double nearest = Math.floor(magnitude * 0x1.45f306dc9c883p-1 + 0.5);
        double count = word <= highWord(QUARTER_PI) ? 0 : nearest;
        int turns = DoubleBits.wholeToInt(count);
        double rough = multiplyAdd(count, -0x1.921fb544p0, magnitude);
        double rest = count * 0x1.0b4611a626331p-34;
        double head = rough - rest;
        // Arithmetic might flush a subnormal.
        boolean isNear = isBetween(word, Double.MIN_NORMAL, 0x1.921fcp20);
        if (!isNear || lostBits(word, head) > 16) {
            double next = count * 0x1.0b4611a6p-34;
            double finer = rough - next;
            rest = count * 0x1.3198a2e037073p-69 - ((rough - finer) - next);
            rough = finer;
            head = rough - rest;
            turns = isNear && turns >= 32 && Math.abs(head) >= TINY ? turns : -1;
        }
        return new Reduced(turns, head, (rough - head) - rest);
    }

    private static int lostBits(int word, double remainder) {
        return (word >> 20) - (highWord(remainder) >> 20 & 0x7ff);
    }

    /** The sine of the angle's remainder plus some quarter turns. Both series are summed. */
    private static double sine(Reduced angle, int turns) {
        double x = angle.head;
        double y = angle.tail;
        double square = x * x;
        double cube = square * x;
        double odd = horner(
                square,
                0x1.111111110f8a6p-7,
                -0x1.a01a019c161d5p-13,
                0x1.71de357b1fe7dp-19,
                -0x1.ae5e68a2b9cebp-26,
                0x1.5d93a5acfd57cp-33);
        double sixth = -0x1.5555555555549p-3;
        double unreduced = x + cube * (sixth + square * odd);
        double reduced = x - ((square * multiplyAdd(0.5, y, -(cube * odd)) - y) - cube * sixth);
        double sine = angle.turns == 0 ? unreduced : reduced;

        double even = square
                * (0x1.555555555554cp-5
                        + square
                                * horner(
                                        square,
                                        -0x1.6c16c16c15177p-10,
                                        0x1.a01a019cb159p-16,
                                        -0x1.27e4f809c52adp-22,
                                        0x1.1ee9ebdb4b1c4p-29,
                                        -0x1.8fae9be8838d4p-37));
        // About a quarter of x, which both terms give up so that their difference is exact.
        int word = magnitudeWord(x);
        int sharedWord = word > 0x3fe9_0000 ? highWord(0.28125) : word - (2 << 20);
        double shared = DoubleBits.ofHighWord(word < 0x3fd3_3333 ? 0 : sharedWord);
        double cosine = (1 - shared) - (multiplyAdd(0.5, square, -shared) - (square * even - x * y));

        return DoubleBits.negatedIf((turns & 2) != 0, (turns & 1) == 0 ? sine : cosine);
    }

    public static double tan(double x) {
        Reduced angle = reduce(x);
        if (angle.turns < 0) {
            return StrictMath.tan(x);
        }
        // Near an eighth of a turn, the series runs from there.
        boolean isSteep = magnitudeWord(angle.head) >= 0x3fe5_9428;
        double mirrored = (QUARTER_PI - Math.abs(angle.head)) + (PI_REST / 4 - withSignOf(angle.head, angle.tail));
        double head = isSteep ? mirrored : angle.head;
        double tail = isSteep ? 0 : angle.tail;
        double square = head * head;
        double fourth = square * square;
        double cube = square * head;
        double first = 0x1.111111110fe7ap-3
                + fourth
                        * horner(
                                fourth,
                                0x1.664f48406d637p-6,
                                0x1.d6d22c9560328p-9,
                                0x1.344d8f2f26501p-11,
                                0x1.47e88a03792a6p-14,
                                -0x1.375cbdb605373p-16);
        double second = 0x1.ba1ba1bb341fep-5
                + fourth
                        * horner(
                                fourth,
                                0x1.226e3e96e8493p-7,
                                0x1.7dbc8fee08315p-10,
                                0x1.026f71a8d1068p-12,
                                0x1.2b80f32f0a7e9p-14,
                                0x1.b2a7074bf7ad4p-16);
        double excess = tail + square * (cube * (first + square * second) + tail) + 0x1.5555555555563p-2 * cube;
        double tangent = head + excess;

        boolean isOdd = (angle.turns & 1) != 0;
        double unit = isOdd ? -1 : 1;
        double squared = tangent * tangent;
        double shifted = tangent + unit;
        double quotient = divide(isSteep ? squared : -1, isSteep ? shifted : tangent);
        double steep = withSignOf(angle.head, multiplyAdd(-2, head - (quotient - excess), unit));
        double roughTangent = upperHalf(tangent);
        double roughQuotient = upperHalf(quotient);
        double error = multiplyAdd(roughQuotient, roughTangent, 1) + roughQuotient * (excess - (roughTangent - head));
        double inverse = roughQuotient + quotient * error;
        double flat = isOdd ? inverse : tangent;
        return withSignOf(x, isSteep ? steep : flat);
    }

    public static double atan(double x) {
        if (!isBetween(magnitudeWord(x), 0x1p-29, 0x1p66)) {
            return Math.abs(x) >= 1 ? withSignOf(x, HALF_PI) : x;
        }
        return withSignOf(x, magnitudeAtan(x));
    }

    public static double atan2(double y, double x) {
        if (!(isModerate(y) && isModerate(x) && Math.abs(exponent(y) - exponent(x)) < 60)) {
            return StrictMath.atan2(y, x);
        }
        double angle = magnitudeAtan(divide(y, x));
        double opposite = Math.PI - (angle - PI_REST);
        return withSignOf(y, highWord(x) < 0 ? opposite : angle);
    }

    private static boolean isModerate(double x) {
        return isBetween(magnitudeWord(x), 0x1p-120, 0x1p120);
    }

    private static int exponent(double x) {
        return highWord(x) >> 20 & 0x7ff;
    }

    /** Starts from the nearest of the angles whose tangents are 0, 1/2, 1, 3/2 and infinity. */
    private static double magnitudeAtan(double signed) {
        double x = DoubleBits.fromBits(DoubleBits.magnitude(signed));
        int word = highWord(x);
        boolean isSmall = word < highWord(7 / 16.0);
        boolean isHalf = word < highWord(11 / 16.0);
        boolean isOne = word < highWord(19 / 16.0);
        boolean isHuge = word >= highWord(39 / 16.0);
        double near = isSmall ? 0 : isHalf ? 0.5 : isOne ? 1 : 1.5;
        double difference = x - near;
        double divisor = 1 + near * x;
        double rest = divide(isHuge ? -1 : difference, isHuge ? x : divisor);
        double start = isSmall
                ? 0
                : isHalf ? 0x1.dac670561bb4fp-2 : isOne ? QUARTER_PI : isHuge ? HALF_PI : 0x1.f730bd281f69bp-1;
        double startRest = isSmall
                ? 0
                : isHalf ? 0x1.a2b7f222f65e2p-56 : isOne ? PI_REST / 4 : isHuge ? PI_REST / 2 : 0x1.007887af0cbbdp-56;
        double square = rest * rest;
        double fourth = square * square;
        double first = 0x1.555555555550dp-2
                + fourth
                        * horner(
                                fourth,
                                0x1.24924920083ffp-3,
                                0x1.745cdc54c206ep-4,
                                0x1.10d66a0d03d51p-4,
                                0x1.97b4b24760debp-5,
                                0x1.0ad3ae322da11p-6);
        double second = horner(
                fourth,
                -0x1.999999998ebc4p-3,
                -0x1.c71c6fe231671p-4,
                -0x1.3b0f2af749a6dp-4,
                -0x1.dde2d52defd9ap-5,
                -0x1.2b4442c6a6c2fp-5);
        return start - ((rest * (square * first + fourth * second) - startRest) - rest);
    }

    public static double asin(double x) {
        if (!isBetween(magnitudeWord(x), TINY, 1)) {
            return StrictMath.asin(x);
        }
        Arc arc = Arc.of(x);
        double angle = arc.sine + arc.excess;
        double large = HALF_PI - multiplyAdd(2, angle, -PI_REST / 2);
        double middle = QUARTER_PI
                - (multiplyAdd(2, arc.excess, multiplyAdd(2, arc.sineRest, -PI_REST / 2))
                        - multiplyAdd(-2, upperHalf(arc.sine), QUARTER_PI));
        double outer = magnitudeWord(x) >= 0x3fef_3333 ? large : middle;
        return arc.isSmall ? angle : withSignOf(x, outer);
    }

    public static double acos(double x) {
        if (!isBetween(magnitudeWord(x), TINY, 1)) {
            return StrictMath.acos(x);
        }
        Arc arc = Arc.of(x);
        double angle = arc.sine + (arc.excess - PI_REST / 2);
        double small = HALF_PI - angle;
        double negative = 2 * small;
        double positive = 2 * (upperHalf(arc.sine) + (arc.excess + arc.sineRest));
        double outer = highWord(x) < 0 ? negative : positive;
        return arc.isSmall ? small : outer;
    }

    /**
     * The sine is a small argument itself, or else that of half the angle that its magnitude leaves to a quarter turn.
     *
     * @param sineRest what the exact sine of that half exceeds its upper half by
     * @param excess by how much the sine's angle exceeds it
     */
    private record Arc(boolean isSmall, double sine, double sineRest, double excess) {
        static Arc of(double x) {
            boolean isSmall = magnitudeWord(x) < highWord(0.5);
            double squared = x * x;
            double halved = multiplyAdd(-0.5, Math.abs(x), 0.5);
            double square = isSmall ? squared : halved;
            double above = 0x1.5555555555555p-3
                    + square
                            * horner(
                                    square,
                                    -0x1.4d61203eb6f7dp-2,
                                    0x1.9c1550e884455p-3,
                                    -0x1.48228b5688f3bp-5,
                                    0x1.9efe07501b288p-11,
                                    0x1.23de10dfdf709p-15);
            double below = horner(
                    square, 1, -0x1.33a271c8a2d4bp1, 0x1.02ae59c598ac8p1, -0x1.6066c1b8d0159p-1, 0x1.3b8c5b12e9282p-4);
            double root = Hardware.sqrt(square);
            double rough = upperHalf(root);
            double sine = isSmall ? x : root;
            return new Arc(
                    isSmall,
                    sine,
                    divide(multiplyAdd(-rough, rough, square), root + rough),
                    sine * divide(square * above, below));
        }
    }

    /** A polynomial of degree four, from its constant term up. */
    static double horner(double x, double c0, double c1, double c2, double c3, double c4) {
        return c0 + x * (c1 + x * (c2 + x * (c3 + x * c4)));
    }
}
