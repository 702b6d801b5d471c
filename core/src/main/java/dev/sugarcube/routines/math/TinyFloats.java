package dev.sugarcube.routines.math;

import static dev.sugarcube.routines.math.FloatBits.INFINITY;
import static dev.sugarcube.routines.math.FloatBits.MIN_NORMAL;
import static dev.sugarcube.routines.math.FloatBits.SIGN;
import static dev.sugarcube.routines.math.FloatBits.bits;
import static dev.sugarcube.routines.math.FloatBits.fromBits;
import static dev.sugarcube.routines.math.FloatBits.magnitude;
import static dev.sugarcube.routines.math.FloatBits.significand;

/**
 * Java's sums and products on a GPU that flushes subnormals. Tiny operands are scaled up by 2^32 through their bits, and the
 * result is scaled down again. A kernel has many copies of these, so they are short and have no branch.
 */
public final class TinyFloats {
    private static final int SCALE = 32 << 23;

    /** The scaled least normal number. The floats from there to its double are spaced as scaled subnormals are. */
    private static final int EDGE = MIN_NORMAL + SCALE;

    private static final float HALF_STEP = 0x1p-118f;

    private TinyFloats() {}

    /** Returns {@code a + b}. A sum that is subnormal needs no rounding. */
    public static float add(float a, float b) {
        float sum = scaledUp(bits(a)) + scaledUp(bits(b));
        int subnormal = bits(sum + edge(bits(sum))) - EDGE;
        int normal = bits(sum) - SCALE;
        float tiny = fromBits(magnitude(sum) < EDGE ? subnormal : normal);
        float plain = a + b;
        boolean isTiny = ((bits(a) | bits(b)) & ~SIGN) < SCALE;
        float unlessZero = isTiny ? tiny : plain;
        return magnitude(sum) == 0 ? plain : unlessZero;
    }

    /** Returns {@code a * b}. */
    public static float multiply(float a, float b) {
        int smaller = Math.min(magnitude(a), magnitude(b));
        int larger = Math.max(magnitude(a), magnitude(b));
        int factor = bits(scaledUp(smaller));
        float product = fromBits(factor) * fromBits(larger);

        // A subnormal is rounded twice, and the first rounding may have made a tie. Its error survives the wrapping of
        // ints.
        float rounded = product + fromBits(EDGE);
        int kept = significand(bits(product));
        int error = significand(factor) * significand(larger) - (kept << (kept < significand(factor) ? 24 : 23));
        int side = Math.max(-1, Math.min(error, 1));
        boolean isFalseTie = bits(product - (rounded - fromBits(EDGE))) == bits((float) side * HALF_STEP);
        int subnormal = bits(rounded) - EDGE + (isFalseTie ? side : 0);

        int normal = bits(product) - (larger < INFINITY ? SCALE : 0);
        int tiny = (magnitude(product) < EDGE ? subnormal : normal) | ((bits(a) ^ bits(b)) & SIGN);
        int plain = bits(a * b);
        return fromBits(smaller < bits(0x1p-62f) ? tiny : plain);
    }

    private static float scaledUp(int bits) {
        float subnormal = fromBits(bits | EDGE) - edge(bits);
        float normal = fromBits(bits + SCALE);
        return (bits & INFINITY) == 0 ? subnormal : normal;
    }

    private static float edge(int signed) {
        return fromBits((signed & SIGN) | EDGE);
    }
}
