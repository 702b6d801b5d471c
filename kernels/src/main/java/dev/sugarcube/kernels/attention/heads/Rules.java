package dev.sugarcube.kernels.attention.heads;

import dev.sugarcube.Comptime;
import dev.sugarcube.FloatMath;
import org.jspecify.annotations.Nullable;

/**
 * Which keys of its sequence a query sees, and what becomes of their scores.
 *
 * @param isCausal whether the last query sees all keys, and each earlier query one fewer
 * @param window how many of those keys it sees at most, which are the last, if {@code hasWindow}
 */
public record Rules(
        @Comptime boolean isCausal,
        @Comptime boolean hasWindow,
        int window,
        @Nullable Mask mask,
        @Nullable ScoreChange score) {
    public static final Rules NONE = new Rules(false, false, Integer.MAX_VALUE, null, null);

    public interface Mask {
        boolean sees(int batch, int head, int query, int key);
    }

    public Rules causal() {
        return new Rules(true, hasWindow, window, mask, score);
    }

    public Rules within(int positions) {
        return new Rules(true, true, Math.min(window, positions), mask, score);
    }

    public Rules and(Mask next) {
        Mask first = mask;
        Mask both = first == null ? next : (b, h, q, k) -> first.sees(b, h, q, k) && next.sees(b, h, q, k);
        return new Rules(isCausal, hasWindow, window, both, score);
    }

    public Rules andThen(ScoreChange next) {
        return new Rules(isCausal, hasWindow, window, mask, score == null ? next : new ScoreChange.Chain(score, next));
    }

    /** The same, with lambdas that the kernels' fast math leaves alone. */
    public Rules exact() {
        Mask given = mask;
        Mask exact = given == null ? null : (b, h, q, k) -> FloatMath.exactly(() -> given.sees(b, h, q, k));
        return new Rules(isCausal, hasWindow, window, exact, score == null ? null : score.exact());
    }

    public boolean hasMask() {
        return mask != null;
    }

    public boolean changesScores() {
        return score != null;
    }

    /** Whether the score's function may have another derivative than one. */
    public boolean hasSlopes() {
        return score != null && !score.isAdditive();
    }

    public boolean hasLambdas() {
        return hasMask() || changesScores();
    }
}
