package dev.sugarcube.routines.math;

import static dev.sugarcube.routines.math.DoubleBits.INFINITY;
import static dev.sugarcube.routines.math.DoubleBits.MIN_NORMAL;
import static dev.sugarcube.routines.math.DoubleBits.SIGN;
import static dev.sugarcube.routines.math.DoubleBits.bits;
import static dev.sugarcube.routines.math.DoubleBits.fromBits;
import static dev.sugarcube.routines.math.DoubleBits.magnitude;
import static dev.sugarcube.routines.math.DoubleBits.significand;

/** Does for doubles what {@link TinyFloats} does for floats, with a scale of 2^64. */
public final class TinyDoubles {
    private static final long SCALE = 64L << 52;

    private static final long EDGE = MIN_NORMAL + SCALE;

    private static final double HALF_STEP = 0x1p-1011;

    private TinyDoubles() {}

    /** Returns {@code a + b}. */
    public static double add(double a, double b) {
        double sum = scaledUp(bits(a)) + scaledUp(bits(b));
        long subnormal = bits(sum + edge(bits(sum))) - EDGE;
        long normal = bits(sum) - SCALE;
        double tiny = fromBits(magnitude(sum) < EDGE ? subnormal : normal);
        double plain = a + b;
        boolean isTiny = ((bits(a) | bits(b)) & ~SIGN) < SCALE;
        double unlessZero = isTiny ? tiny : plain;
        return magnitude(sum) == 0 ? plain : unlessZero;
    }

    /** Returns {@code a * b}. */
    public static double multiply(double a, double b) {
        long smaller = Math.min(magnitude(a), magnitude(b));
        long larger = Math.max(magnitude(a), magnitude(b));
        long factor = bits(scaledUp(smaller));
        double product = fromBits(factor) * fromBits(larger);

        double rounded = product + fromBits(EDGE);
        long kept = significand(bits(product));
        long error = significand(factor) * significand(larger) - (kept << (kept < significand(factor) ? 53 : 52));
        long side = Math.max(-1, Math.min(error, 1));
        boolean isFalseTie = bits(product - (rounded - fromBits(EDGE))) == bits((double) (int) side * HALF_STEP);
        long subnormal = bits(rounded) - EDGE + (isFalseTie ? side : 0);

        long normal = bits(product) - (larger < INFINITY ? SCALE : 0);
        long tiny = (magnitude(product) < EDGE ? subnormal : normal) | ((bits(a) ^ bits(b)) & SIGN);
        long plain = bits(a * b);
        return fromBits(smaller < bits(0x1p-510) ? tiny : plain);
    }

    private static double scaledUp(long bits) {
        double subnormal = fromBits(bits | EDGE) - edge(bits);
        double normal = fromBits(bits + SCALE);
        return (bits & INFINITY) == 0 ? subnormal : normal;
    }

    private static double edge(long signed) {
        return fromBits((signed & SIGN) | EDGE);
    }
}
