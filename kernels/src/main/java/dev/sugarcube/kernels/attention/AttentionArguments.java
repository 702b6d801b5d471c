package dev.sugarcube.kernels.attention;

import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.attention.heads.Cache;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.MaskReliance;
import dev.sugarcube.kernels.attention.heads.Pages;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.FloatType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks the arguments of attention. */
public record AttentionArguments(
        Launcher on, Arguments arguments, Tensor<?> queries, Tensor<?> keys, Tensor<?> values, Request request) {
    private static final int FEATURE = 0;
    private static final int POSITION = 1;
    private static final int HEAD = 2;
    private static final int BATCH = 3;

    /** A parameter of the call. */
    record Named(String name, Tensor<?> tensor) {}

    public Heads forward(Tensor<?> out, @Nullable Tensor<?> logSumExp) {
        requireShapes(out, logSumExp);
        List<Named> outputs = logSumExp == null
                ? List.of(new Named("out", out))
                : List.of(new Named("out", out), new Named("logSumExp", logSumExp));
        return heads(out, logSumExp, List.of(), outputs);
    }

    /** @param others the inputs besides the queries, the keys and the values */
    private Heads heads(Tensor<?> out, @Nullable Tensor<?> logSumExp, List<Named> others, List<Named> outputs) {
        List<Named> all = new ArrayList<>(outputs);
        all.addAll(List.of(new Named("queries", queries), new Named("keys", keys), new Named("values", values)));
        all.addAll(others);
        for (int i = 0; i < outputs.size(); i++) {
            Named output = outputs.get(i);
            arguments.requireWritable(output.name, output.tensor);
            for (int later = i + 1; later < all.size(); later++) {
                arguments.requireApart(output.name, output.tensor, all.get(later).name, all.get(later).tensor);
            }
        }
        int heads = size(queries, HEAD);
        return new AttentionLambdas(on, arguments, outputs)
                .check(new Heads(
                        matrix(queries, all, outputs.size()),
                        matrix(keys, all, outputs.size()),
                        matrix(values, all, outputs.size()),
                        matrix(out, all, outputs.size()),
                        logSumExp == null ? null : asColumn(matrix(logSumExp, all, outputs.size())),
                        size(queries, BATCH),
                        heads,
                        heads == 0 ? 1 : heads / size(keys, HEAD),
                        scale(),
                        request.rules(),
                        MaskReliance.NONE,
                        cache()));
    }

    /** It gets a slice of its own if it shares an array with another tensor, and one of the two is among the first, the outputs. */
    private static Matrix matrix(Tensor<?> tensor, List<Named> all, int outputs) {
        boolean isOutput = false;
        for (int i = 0; i < all.size(); i++) {
            Tensor<?> other = all.get(i).tensor;
            if (other == tensor) {
                isOutput |= i < outputs;
            } else if (tensor.array().overlaps(other.array()) && (i < outputs || isOutput)) {
                return Matrix.of(Arguments.apart(tensor, other));
            }
        }
        return Matrix.of(tensor);
    }

    private static Matrix asColumn(Matrix byHeads) {
        return new Matrix(
                byHeads.array(),
                byHeads.offset(),
                byHeads.innerStride(),
                byHeads.rowStride(),
                byHeads.columns(),
                byHeads.columnStride(),
                1,
                0);
    }

    private float scale() {
        Float given = request.scale();
        if (given != null && !Float.isFinite(given)) {
            throw arguments.refusal("the scale is " + given, "pass a finite number");
        }
        return given != null ? given : (float) (1 / Math.sqrt(Math.max(size(queries, FEATURE), 1)));
    }

    private Cache cache() {
        int batches = size(queries, BATCH);
        IntArray lengths = request.lengths();
        if (lengths != null) {
            arguments.requireLength("lengths", lengths, batches, "the batch has " + batches + " sequences");
        }
        Tensor<IntArray> table = request.pages();
        if (table == null) {
            return new Cache(size(keys, POSITION), request.length(), lengths, null, false);
        }
        Matrix entries = Matrix.of(table);
        if (table.layout().rank() != 2 || entries.rows() != batches) {
            throw arguments.refusal(
                    "the table of pages has shape " + Arguments.describe(table) + ", but the batch has " + batches
                            + " sequences",
                    "give it the axes [batch, entry]");
        }
        int pageSize = size(keys, POSITION);
        long capacity = (long) entries.columns() * pageSize;
        if (capacity > Integer.MAX_VALUE) {
            throw arguments.refusal(
                    "the table has room for " + capacity + " positions in a sequence, which is more than an int counts",
                    "pass a slice of its columns");
        }
        Pages pages = new Pages(
                table.array(),
                entries.offset(),
                entries.rowStride(),
                entries.columns(),
                entries.columnStride(),
                Divisor.of(Math.max(pageSize, 1)),
                size(keys, BATCH));
        return new Cache((int) capacity, request.length(), lengths, pages, false);
    }

    private void requireShapes(Tensor<?> out, @Nullable Tensor<?> logSumExp) {
        requireForm("queries", queries);
        requireForm("keys", keys);
        requireForm("values", values);
        requireForm("out", out);
        if (request.pages() == null) {
            requireEqual(BATCH, "batch", "queries", queries, "keys", keys);
        } else if (keys.layout().rank() != Matrix.MAX_RANK) {
            throw arguments.refusal(
                    "keys has shape " + Arguments.describe(keys) + ", but the options have pages",
                    "give keys and values the axes [page, head, position, feature], and the others four axes too");
        }
        requireEqual(FEATURE, "features", "queries", queries, "keys", keys);
        requireEqual(BATCH, request.pages() == null ? "batch" : "pages", "values", values, "keys", keys);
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
        if (logSumExp != null) {
            int[] shape = Arguments.shape(queries);
            arguments.requireShape(
                    "logSumExp",
                    logSumExp,
                    Arrays.copyOf(shape, shape.length - 1),
                    () -> "queries has shape " + Arguments.describe(queries) + ", and each query has one");
        }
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
