package dev.sugarcube.kernels.attention.heads;

import dev.sugarcube.Comptime;
import dev.sugarcube.FloatMath;
import org.jspecify.annotations.Nullable;

/**
 * Which keys of its sequence a query sees, and what becomes of their scores.
 *
 * @param isCausal whether the last query sees all keys, and each earlier query one fewer
 * @param window how many of those keys it sees at most, which are the last, if {@code hasWindow}
 * @param derivative of the score's function, if that is known
 */
public record Rules(
        @Comptime boolean isCausal,
        @Comptime boolean hasWindow,
        int window,
        @Nullable Mask mask,
        @Nullable Score score,
        @Nullable Score derivative) {
    public static final Rules NONE = new Rules(false, false, Integer.MAX_VALUE, null, null, null);

    public interface Mask {
        boolean sees(int batch, int head, int query, int key);
    }

    public interface Score {
        float apply(float score, int batch, int head, int query, int key);
    }

    /** The derivative of a function that adds a term. */
    public record One() implements Score {
        @Override
        public float apply(float score, int batch, int head, int query, int key) {
            return 1;
        }
    }

    public Rules causal() {
        return new Rules(true, hasWindow, window, mask, score, derivative);
    }

    public Rules within(int positions) {
        return new Rules(true, true, Math.min(window, positions), mask, score, derivative);
    }

    public Rules and(Mask next) {
        Mask first = mask;
        Mask both = first == null ? next : (b, h, q, k) -> first.sees(b, h, q, k) && next.sees(b, h, q, k);
        return new Rules(isCausal, hasWindow, window, both, score, derivative);
    }

    public Rules andThen(Score next, @Nullable Score nextSlope) {
        Score first = score;
        Score slope = derivative;
        if (first == null) {
            return new Rules(isCausal, hasWindow, window, mask, next, nextSlope);
        }
        Score both = (s, b, h, q, k) -> next.apply(first.apply(s, b, h, q, k), b, h, q, k);
        Score chained = slope == null || nextSlope == null
                ? null
                : slope instanceof One && nextSlope instanceof One
                        ? slope
                        : (s, b, h, q, k) ->
                                slope.apply(s, b, h, q, k) * nextSlope.apply(first.apply(s, b, h, q, k), b, h, q, k);
        return new Rules(isCausal, hasWindow, window, mask, both, chained);
    }

    /** The same, with lambdas that the kernels' fast math leaves alone. */
    public Rules exact() {
        Mask given = mask;
        Mask exact = given == null ? null : (b, h, q, k) -> FloatMath.exactly(() -> given.sees(b, h, q, k));
        return new Rules(isCausal, hasWindow, window, exact, exact(score), exact(derivative));
    }

    private static @Nullable Score exact(@Nullable Score given) {
        return given == null || given instanceof One
                ? given
                : (s, b, h, q, k) -> FloatMath.exactly(() -> given.apply(s, b, h, q, k));
    }

    public boolean hasMask() {
        return mask != null;
    }

    public boolean changesScores() {
        return score != null;
    }

    /** Whether the score's function may have another derivative than one. */
    public boolean hasSlopes() {
        return changesScores() && !(derivative instanceof One);
    }

    public boolean hasLambdas() {
        return hasMask() || changesScores();
    }
}
