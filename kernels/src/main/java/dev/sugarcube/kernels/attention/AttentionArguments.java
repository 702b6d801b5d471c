package dev.sugarcube.kernels.attention;

import dev.sugarcube.IntParam;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.FloatType;
import org.jspecify.annotations.Nullable;

/** Checks the tensors of attention. */
public record AttentionArguments(
        Arguments arguments, Tensor<?> queries, Tensor<?> keys, Tensor<?> values, Tensor<?> out) {
    private static final int FEATURE = 0;
    private static final int POSITION = 1;
    private static final int HEAD = 2;
    private static final int BATCH = 3;

    public AttentionArguments(Arguments arguments, Tensor<?> queries, Tensor<?> keys, Tensor<?> values, Tensor<?> out) {
        this.arguments = arguments;
        this.queries = Arguments.apart(queries, out);
        this.keys = Arguments.apart(keys, out);
        this.values = Arguments.apart(values, out);
        this.out = Arguments.apart(out, queries, keys, values);
    }

    public Heads heads(float scale, boolean isCausal, @Nullable IntParam length) {
        if (!Float.isFinite(scale)) {
            throw arguments.refusal("the scale is " + scale, "pass a finite number");
        }
        requireForm("queries", queries);
        requireForm("keys", keys);
        requireForm("values", values);
        requireForm("out", out);
        requireEqual(BATCH, "batch", "queries", queries, "keys", keys);
        requireEqual(FEATURE, "features", "queries", queries, "keys", keys);
        requireEqual(BATCH, "batch", "values", values, "keys", keys);
        requireEqual(HEAD, "heads", "values", values, "keys", keys);
        requireEqual(POSITION, "positions", "values", values, "keys", keys);
        requireEqual(BATCH, "batch", "out", out, "queries", queries);
        requireEqual(HEAD, "heads", "out", out, "queries", queries);
        requireEqual(POSITION, "positions", "out", out, "queries", queries);
        requireEqual(FEATURE, "features", "out", out, "values", values);
        int heads = size(queries, HEAD);
        int shared = size(keys, HEAD);
        if (heads > 0 && (shared == 0 || heads % shared != 0)) {
            throw arguments.refusal(
                    "queries has " + heads + " heads and keys has " + shared,
                    "give each head of the keys the same number of the queries' heads");
        }
        arguments.requireWritable("out", out);
        arguments.requireApart("out", out, "queries", queries);
        arguments.requireApart("out", out, "keys", keys);
        arguments.requireApart("out", out, "values", values);
        return new Heads(
                Matrix.of(queries),
                Matrix.of(keys),
                Matrix.of(values),
                Matrix.of(out),
                size(queries, BATCH),
                heads,
                heads == 0 ? 1 : heads / shared,
                scale,
                isCausal,
                length);
    }

    private void requireForm(String name, Tensor<?> tensor) {
        int rank = tensor.layout().rank();
        if (rank < 2 || rank > Matrix.MAX_RANK || rank != queries.layout().rank()) {
            throw arguments.refusal(
                    name + " has shape " + Arguments.describe(tensor),
                    "give all four tensors the axes [batch, head, position, feature], or all the last three or two");
        }
        if (!(ElementType.of(tensor.array()) instanceof FloatType)) {
            throw arguments.refusal(
                    name + " has the type " + tensor.array().getClass().getSimpleName(),
                    "use floats, halves or bfloat16s");
        }
    }

    private void requireEqual(int axis, String what, String name, Tensor<?> tensor, String otherName, Tensor<?> other) {
        if (size(tensor, axis) != size(other, axis)) {
            throw arguments.refusal(
                    name + " has shape " + Arguments.describe(tensor) + " and " + otherName + " has shape "
                            + Arguments.describe(other) + ", which differ in their " + what,
                    "give them the same size on axis " + (tensor.layout().rank() - 1 - axis));
        }
    }

    private static int size(Tensor<?> tensor, int fromLast) {
        return Matrix.size(tensor.layout(), fromLast);
    }
}
