package dev.sugarcube.kernels.common;

/**
 * How close to zero an item's floats come without being zero. It takes two integer operations a value, and tells whether
 * {@link Flushing} arithmetic on them was exact.
 */
public final class LeastExponent {
    /** Floats from this exponent on are multiples of the least normal one, and so are their sums. */
    public static final int COARSE = Float.MIN_EXPONENT + Float.PRECISION - 1;

    private int least = Integer.MAX_VALUE;

    /** Takes a float into account, and returns it. */
    public <T extends Number> T note(T value) {
        // Doubling drops the sign. The sum makes zero the greatest int, and leaves the other magnitudes in their order.
        least = Math.min(least, (Float.floatToRawIntBits(value.floatValue()) << 1) + Integer.MAX_VALUE);
        return value;
    }

    /** At most the exponent of each value so far that is not zero. */
    public int get() {
        return (least >> Float.PRECISION) + 1;
    }
}
