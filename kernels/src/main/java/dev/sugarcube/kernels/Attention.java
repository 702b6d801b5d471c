package dev.sugarcube.kernels;

import dev.sugarcube.FloatArray;
import dev.sugarcube.IntParam;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.attention.AttentionArguments;
import dev.sugarcube.kernels.attention.AttentionPlan;
import dev.sugarcube.kernels.common.Arguments;

/**
 * Scaled dot-product attention, {@code softmax(scale * queries * transpose(keys)) * values}, without a matrix of scores in
 * memory.
 *
 * <p>All four tensors have the axes {@code [batch, head, position, feature]}, or only the last three or two of them, with
 * any strides. The keys and values may have fewer heads than the queries: then each serves as many neighbouring heads.
 * Floats, halves, bfloat16s and fp8 may be mixed, and are added as floats. The scale is one over the root of a query's size
 * unless it is given. A query that sees no key gets zeros.
 *
 * <p>What a query does not see may hold anything. NaNs and infinities that it sees give what the formula in doubles gives,
 * and no score or sum of finite numbers overflows.
 */
public final class Attention {
    private static final Arguments APPLY = new Arguments("Attention.apply");
    private static final Arguments CAUSAL = new Arguments("Attention.causal");
    private static final Arguments CACHED = new Arguments("Attention.cached");
    private static final Arguments BACKWARD = new Arguments("Attention.backward");

    private Attention() {}

    /** The options with which each query sees all keys. */
    public static AttentionOptions options() {
        return AttentionOptions.USUAL;
    }

    /** Lets each query see all keys. */
    public static void apply(Launcher on, Tensor<?> queries, Tensor<?> keys, Tensor<?> values, Tensor<?> out) {
        run(on, APPLY, queries, keys, values, out, options());
    }

    /**
     * Like {@link #apply(Launcher, Tensor, Tensor, Tensor, Tensor)}, with a scale.
     *
     * @param scale a finite factor of the scores, before the softmax
     */
    public static void apply(
            Launcher on, Tensor<?> queries, Tensor<?> keys, Tensor<?> values, Tensor<?> out, float scale) {
        run(on, APPLY, queries, keys, values, out, options().scale(scale));
    }

    /** Lets each query see the keys that the options leave it. */
    public static void apply(
            Launcher on, Tensor<?> queries, Tensor<?> keys, Tensor<?> values, Tensor<?> out, AttentionOptions options) {
        run(on, APPLY, queries, keys, values, out, options);
    }

    /**
     * Also gives the natural logarithm of each query's sum of {@code exp(score)}, which is negative infinity if it sees no key.
     *
     * @param logSumExp has the axes of the queries but the last
     */
    public static void apply(
            Launcher on,
            Tensor<?> queries,
            Tensor<?> keys,
            Tensor<?> values,
            Tensor<?> out,
            Tensor<FloatArray> logSumExp,
            AttentionOptions options) {
        AttentionPlan.run(
                on.overwriting(out, logSumExp),
                new AttentionArguments(on, APPLY, queries, keys, values, options.request).forward(out, logSumExp));
    }

    /** Takes the queries for the last positions of the keys, and lets each see those up to its own. */
    public static void causal(Launcher on, Tensor<?> queries, Tensor<?> keys, Tensor<?> values, Tensor<?> out) {
        run(on, CAUSAL, queries, keys, values, out, options().causal());
    }

    /**
     * Like {@link #causal(Launcher, Tensor, Tensor, Tensor, Tensor)}, with a scale.
     *
     * @param scale a finite factor of the scores, before the softmax
     */
    public static void causal(
            Launcher on, Tensor<?> queries, Tensor<?> keys, Tensor<?> values, Tensor<?> out, float scale) {
        run(on, CAUSAL, queries, keys, values, out, options().causal().scale(scale));
    }

    /**
     * Causal attention to the first positions of a cache, whose number may change between the replays of a graph. What
     * the later positions hold does not matter. A length that the cache cannot have is a fault of the launch.
     *
     * @param length how many of the cache's positions are filled, those of the queries included
     */
    public static void cached(
            Launcher on, Tensor<?> queries, Tensor<?> keys, Tensor<?> values, IntParam length, Tensor<?> out) {
        run(on, CACHED, queries, keys, values, out, options().causal().length(length));
    }

    /**
     * Like {@link #cached(Launcher, Tensor, Tensor, Tensor, IntParam, Tensor)}, with a scale.
     *
     * @param length how many of the cache's positions are filled, those of the queries included
     * @param scale a finite factor of the scores, before the softmax
     */
    public static void cached(
            Launcher on,
            Tensor<?> queries,
            Tensor<?> keys,
            Tensor<?> values,
            IntParam length,
            Tensor<?> out,
            float scale) {
        run(
                on,
                CACHED,
                queries,
                keys,
                values,
                out,
                options().causal().length(length).scale(scale));
    }

    /**
     * Gives the gradients of the queries, the keys and the values, from that of the output. Each has its tensor's shape, and is
     * overwritten. That of a shared head is the sum over the heads that share it.
     *
     * @param out what {@code apply} has written with the same options
     * @param logSumExp the same
     * @param options have no pages, and a derivative for each function of the score
     */
    public static void backward(
            Launcher on,
            Tensor<?> queries,
            Tensor<?> keys,
            Tensor<?> values,
            Tensor<?> out,
            Tensor<FloatArray> logSumExp,
            Tensor<?> outGradient,
            Tensor<?> queriesGradient,
            Tensor<?> keysGradient,
            Tensor<?> valuesGradient,
            AttentionOptions options) {
        new AttentionArguments(on, BACKWARD, queries, keys, values, options.request)
                .backward(out, logSumExp, outGradient, queriesGradient, keysGradient, valuesGradient)
                .run(on.overwriting(queriesGradient, keysGradient, valuesGradient));
    }

    private static void run(
            Launcher on,
            Arguments call,
            Tensor<?> queries,
            Tensor<?> keys,
            Tensor<?> values,
            Tensor<?> out,
            AttentionOptions options) {
        AttentionPlan.run(
                on.overwriting(out),
                new AttentionArguments(on, call, queries, keys, values, options.request).forward(out, null));
    }
}
