package dev.sugarcube.kernels;

import dev.sugarcube.IntArray;
import dev.sugarcube.IntParam;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.attention.Request;
import dev.sugarcube.kernels.attention.heads.Cache;
import dev.sugarcube.kernels.attention.heads.Rules;
import dev.sugarcube.kernels.attention.heads.ScoreChange;
import dev.sugarcube.kernels.common.Arguments;
import java.util.Objects;

/**
 * Which keys the queries of {@link Attention} see, and how they score them. It starts as {@link Attention#options()}. It is
 * immutable: each method gives new options, and all can be combined.
 *
 * <p>The lambdas are kernel code. They get a batch, a head of the queries, and the positions of a query and a key in their
 * sequence. A query's position is its index, unless the options are {@linkplain #causal causal}. They may be called in any
 * order and more than once, so they must not write arrays, or read the call's outputs.
 */
public final class AttentionOptions {
    /** Tells whether a query sees a key. */
    @FunctionalInterface
    public interface Mask {
        boolean sees(int batch, int head, int query, int key);
    }

    /** Gives a term to add to a score. */
    @FunctionalInterface
    public interface Bias {
        float of(int batch, int head, int query, int key);
    }

    /** A function of a score, which has been scaled. */
    @FunctionalInterface
    public interface Score {
        float apply(float score, int batch, int head, int query, int key);
    }

    static final AttentionOptions USUAL = new AttentionOptions(Request.USUAL);

    final Request request;

    private AttentionOptions(Request request) {
        this.request = request;
    }

    /**
     * Replaces the usual scale, which is one over the root of a query's size.
     *
     * @param scale a finite factor of the products of queries and keys
     */
    public AttentionOptions scale(float scale) {
        return new AttentionOptions(request.scaled(scale));
    }

    /** Takes the queries for the last positions of their sequence, and lets each see the keys up to its own. */
    public AttentionOptions causal() {
        return with(request.rules().causal());
    }

    /**
     * Like {@link #causal}, but a query sees only the latest keys.
     *
     * @param positions how many, its own included
     * @throws IllegalArgumentException unless that is at least one
     */
    public AttentionOptions window(int positions) {
        if (positions < 1) {
            throw new Arguments("AttentionOptions.window")
                    .refusal(
                            "the window has " + positions + " positions",
                            "pass one or more, since a query's own counts");
        }
        return with(request.rules().within(positions));
    }

    /** Also hides the keys that a lambda rejects. It is asked only about keys that the options so far leave visible. */
    public AttentionOptions mask(Mask mask) {
        return with(request.rules().and(mask::sees));
    }

    /** Adds a term to the score of each visible key, after any earlier function. */
    public AttentionOptions bias(Bias bias) {
        return with(request.rules().andThen(new ScoreChange.Bias(bias::of)));
    }

    /** Replaces the score of each visible key, after any earlier function. The backward pass needs a derivative too. */
    public AttentionOptions score(Score function) {
        return with(request.rules().andThen(new ScoreChange.Given(function::apply, null)));
    }

    /**
     * Like {@link #score(Score)}, for the backward pass as well.
     *
     * @param derivative that of the function by the score, with the same arguments
     */
    public AttentionOptions score(Score function, Score derivative) {
        return with(request.rules().andThen(new ScoreChange.Given(function::apply, derivative::apply)));
    }

    /**
     * Gives all sequences a length that may change between the replays of a graph, in place of any earlier one. Later positions
     * are ignored, and a length that the keys cannot have is a fault of the launch.
     */
    public AttentionOptions length(IntParam length) {
        return new AttentionOptions(request.limited(new Cache.OfAll(Objects.requireNonNull(length))));
    }

    /**
     * Like {@link #length}, with a length for each sequence, which is read as the kernels run.
     *
     * @param lengths has an element for each index of the batch
     */
    public AttentionOptions lengths(IntArray lengths) {
        return new AttentionOptions(request.limited(new Cache.OfEach(Objects.requireNonNull(lengths))));
    }

    /**
     * Takes the keys and the values for pools of pages, with the axes {@code [page, head, position, feature]}. An entry that
     * names no page is a fault of the launch, unless all its positions lie beyond the length or before every window.
     *
     * @param table has the axes {@code [batch, entry]}, and lists each sequence's pages in order. It is read as the kernels run.
     */
    public AttentionOptions pages(Tensor<IntArray> table) {
        return new AttentionOptions(request.paged(Objects.requireNonNull(table)));
    }

    private AttentionOptions with(Rules rules) {
        return new AttentionOptions(request.with(rules));
    }
}
