package dev.sugarcube.routines.math;

/** {@link Float#float16ToFloat} and {@link Float#floatToFloat16} from bits to bits, with no branch and no rounding mode. */
public final class Halves {
    private static final int HALF_INFINITY = 0x7c00;
    private static final int HALF_MIN_NORMAL = 0x0400;
    private static final int HALF_QUIET_NAN = 0x7e00;
    private static final int DROPPED_BITS = 13;

    /** The difference between the two types' exponent biases, in a float's place. */
    private static final int REBIAS = (FloatBits.BIAS - 15) << 23;

    private Halves() {}

    /** Takes the half from the low 16 bits. */
    public static int float16ToFloat(int half) {
        int magnitude = half & 0x7fff;
        int normal = (magnitude << DROPPED_BITS) + (magnitude >= HALF_INFINITY ? 2 * REBIAS : REBIAS);
        int subnormal = Float.floatToRawIntBits((float) magnitude * 0x1p-24f);
        return ((half & 0x8000) << 16) | (magnitude < HALF_MIN_NORMAL ? subnormal : normal);
    }

    public static int floatToFloat16(int bits) {
        int magnitude = bits & Integer.MAX_VALUE;
        // A subnormal half keeps fewer bits of the significand, which then includes its leading one.
        int deficit = Math.min(Math.max(((REBIAS >> 23) + 1) - (magnitude >> 23), 0), 12);
        int exact = deficit == 0 ? magnitude - REBIAS : (magnitude & 0x7f_ffff) | 0x80_0000;
        int dropped = DROPPED_BITS + deficit;
        int rounded = (exact + (1 << (dropped - 1)) - 1 + ((exact >> dropped) & 1)) >> dropped;
        int half = magnitude > FloatBits.INFINITY ? HALF_QUIET_NAN : Math.min(rounded, HALF_INFINITY);
        return ((bits >>> 16) & 0x8000) | half;
    }
}
