package dev.sugarcube.kernels.attention.heads;

import dev.sugarcube.FloatMath;

/**
 * The softmax of attention under fast math, which does without infinities. A score that is out of range becomes the
 * highest of its query, whose outputs are then NaNs for the fallback to replace.
 */
public final class Scores {
    /** The highest score before any key is visible. It is out of range, and stays finite when {@code exp} scales it. */
    public static final float LOWEST = -1e38f;

    /** The magnitude from which a score is out of range. */
    public static final float LIMIT = 0x1p98f;

    /** Where a tile's scores are masked, this gets a weight of zero even against {@link #LEAST}. */
    public static final float HIDDEN = -4 * LIMIT;

    public static final float LEAST = -2 * LIMIT;

    /** What {@link #lifted} leaves of a lower score. It is out of range, but has a weight if no score is higher. */
    private static final float FAINT = -1.5f * LIMIT;

    private Scores() {}

    /** Makes a finite number of the negative infinity that a user's function may give, and keeps a NaN. */
    public static float lifted(float score) {
        return score < FAINT ? FAINT : score;
    }

    /** A reduction that is out of range if any of its terms is. */
    public static float magnitudes(float one, float other) {
        return Math.abs(one) + Math.abs(other);
    }

    /** A score that is far too low may have overflowed on its way, so it must not pass for a weight of zero. */
    public static float bounded(float score) {
        return score > -LIMIT ? score : LIMIT;
    }

    /** A NaN needs no care here, since it reaches the result through its weight. */
    public static float higher(float sofar, float score) {
        return score > sofar ? score : sofar;
    }

    public static float weight(float score, float highest, boolean isVisible) {
        float weight = FloatMath.exp(score - highest);
        return isVisible ? weight : 0;
    }

    /** The factor that makes weights with this total add up to one, or a NaN if the highest score is out of range. */
    public static float shareOf(float total, float highest) {
        return nanUnless(isInRange(highest), 1 / total);
    }

    /** A total of zero is that of a query which sees no key. */
    public static float logSumExp(float total, float highest) {
        int bits = Float.floatToRawIntBits(highest + FloatMath.log(total));
        return Float.intBitsToFloat(
                WideFloat.magnitudeBits(total) == 0 ? Float.floatToRawIntBits(Float.NEGATIVE_INFINITY) : bits);
    }

    /** It tests the bits, since a driver may assume that no float is a NaN. */
    public static boolean isInRange(float value) {
        return WideFloat.magnitudeBits(value) < WideFloat.magnitudeBits(LIMIT);
    }

    /** It sets the bits, for the same reason. */
    public static float nanUnless(boolean isSound, float value) {
        return Float.intBitsToFloat(
                Float.floatToRawIntBits(value) | (isSound ? 0 : Float.floatToRawIntBits(Float.NaN)));
    }
}
