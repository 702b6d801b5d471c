package dev.sugarcube.kernels.attention;

import dev.sugarcube.FloatMath;

/**
 * The softmax of attention under fast math, which does without infinities. A score that is out of range becomes the
 * highest of its query, whose outputs are then NaNs for {@link FallbackAttention} to replace.
 */
final class Scores {
    /** The highest score before any key is visible. It is out of range, and stays finite when {@code exp} scales it. */
    static final float LOWEST = -1e38f;

    /** The magnitude from which a score is out of range. */
    static final float LIMIT = 0x1p98f;

    /** Where a tile's scores are masked, this gets a weight of zero even against {@link #LEAST}. */
    static final float HIDDEN = -4 * LIMIT;

    static final float LEAST = -2 * LIMIT;

    private Scores() {}

    /** A score that is far too low may have overflowed on its way, so it must not pass for a weight of zero. */
    static float bounded(float score) {
        return score > -LIMIT ? score : LIMIT;
    }

    /** A NaN needs no care here, since it reaches the result through its weight. */
    static float higher(float sofar, float score) {
        return score > sofar ? score : sofar;
    }

    static float weight(float score, float highest, boolean isVisible) {
        float weight = FloatMath.exp(score - highest);
        return isVisible ? weight : 0;
    }

    /** The factor that makes weights with this total add up to one, or a NaN if the highest score is out of range. */
    static float shareOf(float total, float highest) {
        return nanUnless(isInRange(highest), 1 / total);
    }

    /** It tests the bits, since a driver may assume that no float is a NaN. */
    static boolean isInRange(float value) {
        return WideFloat.magnitudeBits(value) < WideFloat.magnitudeBits(LIMIT);
    }

    /** It sets the bits, for the same reason. */
    static float nanUnless(boolean isSound, float value) {
        return Float.intBitsToFloat(
                Float.floatToRawIntBits(value) | (isSound ? 0 : Float.floatToRawIntBits(Float.NaN)));
    }
}
