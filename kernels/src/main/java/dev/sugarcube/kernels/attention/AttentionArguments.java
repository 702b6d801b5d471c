package dev.sugarcube.kernels.attention;

import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.attention.Parameters.Named;
import dev.sugarcube.kernels.attention.backward.Gradients;
import dev.sugarcube.kernels.attention.heads.Cache;
import dev.sugarcube.kernels.attention.heads.HeadCounts;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.MaskReliance;
import dev.sugarcube.kernels.attention.heads.Pages;
import dev.sugarcube.kernels.attention.heads.ScoreChange;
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

    public Heads forward(Tensor<?> out, @Nullable Tensor<?> logSumExp) {
        requireShapes(out, logSumExp);
        List<Named> outputs = logSumExp == null
                ? List.of(new Named("out", out))
                : List.of(new Named("out", out), new Named("logSumExp", logSumExp));
        return heads(out, logSumExp, new Parameters(outputs, inputs(List.of())));
    }

    public Gradients backward(
            Tensor<?> out,
            Tensor<?> logSumExp,
            Tensor<?> ofOut,
            Tensor<?> ofQueries,
            Tensor<?> ofKeys,
            Tensor<?> ofValues) {
        if (request.pages() != null) {
            throw arguments.refusal(
                    "the options have pages, which several sequences may share",
                    "pass keys and values with a batch axis");
        }
        ScoreChange change = request.rules().score();
        if (change != null && !change.isDifferentiable()) {
            throw arguments.refusal(
                    "a function of the score has no derivative", "pass both, as in score(function, derivative)");
        }
        requireShapes(out, logSumExp);
        Named given = gradient("out", out, ofOut);
        Parameters all = new Parameters(
                List.of(
                        gradient("queries", queries, ofQueries),
                        gradient("keys", keys, ofKeys),
                        gradient("values", values, ofValues)),
                inputs(List.of(new Named("out", out), new Named("logSumExp", logSumExp), given)));
        return new Gradients(
                heads(out, logSumExp, all),
                all.matrix(ofOut),
                all.matrix(ofQueries),
                all.matrix(ofKeys),
                all.matrix(ofValues));
    }

    private Named gradient(String name, Tensor<?> model, Tensor<?> gradient) {
        arguments.requireShape(
                name + "Gradient",
                gradient,
                Arguments.shape(model),
                () -> name + " has shape " + Arguments.describe(model));
        requireForm(name + "Gradient", gradient);
        return new Named(name + "Gradient", gradient);
    }

    private List<Named> inputs(List<Named> others) {
        List<Named> inputs = new ArrayList<>(
                List.of(new Named("queries", queries), new Named("keys", keys), new Named("values", values)));
        inputs.addAll(others);
        if (request.lengths() instanceof Cache.OfEach(IntArray lengths)) {
            inputs.add(new Named("lengths", Arguments.line(lengths)));
        }
        if (request.pages() != null) {
            inputs.add(new Named("the table of pages", request.pages()));
        }
        return inputs;
    }

    private Heads heads(Tensor<?> out, @Nullable Tensor<?> logSumExp, Parameters all) {
        all.requireApart(arguments);
        return new AttentionLambdas(on, arguments, all.outputs())
                .check(new Heads(
                        all.matrix(queries),
                        all.matrix(keys),
                        all.matrix(values),
                        all.matrix(out),
                        logSumExp == null ? null : asColumn(all.matrix(logSumExp)),
                        HeadCounts.of(size(queries, BATCH), size(queries, HEAD), size(keys, HEAD)),
                        scale(),
                        on.hasFastMath() ? request.rules() : request.rules().exact(),
                        MaskReliance.NONE,
                        cache(all)));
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

    private Cache cache(Parameters all) {
        int batches = size(queries, BATCH);
        if (request.lengths() instanceof Cache.OfEach(IntArray lengths)) {
            arguments.requireLength("lengths", lengths, batches, "the batch has " + batches + " sequences");
        }
        Tensor<IntArray> table = request.pages();
        if (table == null) {
            return Cache.of(size(keys, POSITION), request.lengths(), null, on.isCapturing());
        }
        Matrix entries = all.matrix(table);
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
                (IntArray) entries.array(),
                entries.offset(),
                entries.rowStride(),
                entries.columns(),
                entries.columnStride(),
                Divisor.of(Math.max(pageSize, 1)),
                size(keys, BATCH));
        return Cache.of((int) capacity, request.lengths(), pages, on.isCapturing());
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
                    "use floats, halves, bfloat16s or fp8");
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
