package dev.sugarcube.kernels;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.FloatMath;
import dev.sugarcube.IntArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.Sample.Format;
import dev.sugarcube.kernels.Sample.Order;
import dev.sugarcube.kernels.attention.AttentionArguments;
import dev.sugarcube.kernels.attention.backward.Gradients;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.testing.Breadth;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/** Random attention with options, and what the formula gives for it in doubles. It has two sequences and two heads of keys. */
final class AttentionTrial {
    record Shape(Format type, Order order, int sharing, int queries, int keys, int size, int valueSize) {}

    private static final int BATCHES = 2;
    private static final int SHARED = 2;
    private static final float CAP = 1.5f;

    final Shape shape;
    final Sample queries;
    final Sample keys;
    final Sample values;
    final Sample out;
    final Sample logSumExp;
    AttentionOptions options = Attention.options();

    private final Device gpu;
    private final Random random;
    private final int[] lengths;
    private final int[] table;
    private final int pageSize;
    private final IntArray deviceLengths;
    private final IntArray deviceTable;
    private final List<String> names = new ArrayList<>();
    private double scale;
    private boolean isCausal;
    private int window = Integer.MAX_VALUE;
    private AttentionOptions.Mask mask = (_, _, _, _) -> true;
    private AttentionOptions.Bias bias = (_, _, _, _) -> 0;
    private DoubleUnaryOperator cap = score -> score;
    private DoubleUnaryOperator slope = _ -> 1;

    /** @param pageSize zero for no pages, and else a divisor of the keys */
    AttentionTrial(Device gpu, Random random, Shape shape, int pageSize) {
        this.gpu = gpu;
        this.random = random;
        this.shape = shape;
        this.pageSize = pageSize;
        int entries = pageSize == 0 ? 1 : shape.keys / pageSize;
        int outer = BATCHES * entries;
        int rows = pageSize == 0 ? shape.keys : pageSize;
        queries = sample(BATCHES, heads(), shape.queries, shape.size);
        keys = sample(outer, SHARED, rows, shape.size);
        values = sample(outer, SHARED, rows, shape.valueSize);
        out = sample(BATCHES, heads(), shape.queries, shape.valueSize);
        logSumExp = new Sample(gpu, random, Format.FLOAT, shape.order, BATCHES, heads(), shape.queries);
        scale = 1 / Math.sqrt(Math.max(shape.size, 1));
        lengths = new int[] {shape.keys, shape.keys};
        table = IntStream.range(0, outer).toArray();
        deviceLengths = gpu.ints(lengths);
        deviceTable = gpu.ints(table);
        if (pageSize > 0) {
            add("pages of " + pageSize, options.pages(Tensor.of(deviceTable, Layout.of(BATCHES, entries))));
            shufflePages();
        }
    }

    Sample sample(int... sizes) {
        return new Sample(gpu, random, shape.type, shape.order, sizes);
    }

    private int heads() {
        return SHARED * shape.sharing;
    }

    private AttentionTrial add(String name, AttentionOptions more) {
        names.add(name);
        options = more;
        return this;
    }

    AttentionTrial scale(float factor) {
        scale = factor;
        return add("scale " + factor, options.scale(factor));
    }

    AttentionTrial causal() {
        isCausal = true;
        return add("causal", options.causal());
    }

    AttentionTrial window(int positions) {
        isCausal = true;
        window = positions;
        return add("window " + positions, options.window(positions));
    }

    AttentionTrial mask(AttentionOptions.Mask given) {
        mask = given;
        return add("mask", options.mask(given));
    }

    /** Runs of keys are hidden, which differ by batch, and by head if so wanted. Some queries see nothing. */
    AttentionTrial randomMask(boolean byHead) {
        int run = random.nextInt(20, 150);
        int blind = random.nextInt(3, 50);
        return byHead
                ? mask((batch, head, query, key) -> (key / run + batch + head) % 3 != 0 && query % 64 != blind)
                : mask((batch, _, query, key) -> (key / run + batch) % 3 != 0 && query % 64 != blind);
    }

    AttentionTrial bias(AttentionOptions.Bias given) {
        bias = given;
        return add("bias", options.bias(given));
    }

    /** A bias by distance, and then a soft cap. */
    AttentionTrial capped() {
        bias((batch, head, query, key) -> (key - query) * 0.003f * (head + 1) + batch);
        cap = score -> CAP * Math.tanh(score / CAP);
        slope = score -> 1 - Math.pow(Math.tanh(score / CAP), 2);
        return add(
                "cap", options.score((score, _, _, _, _) -> CAP * FloatMath.tanh(score / CAP), (score, _, _, _, _) -> {
                    float tanh = FloatMath.tanh(score / CAP);
                    return 1 - tanh * tanh;
                }));
    }

    AttentionTrial randomLengths() {
        setLengths(random.nextInt(shape.keys + 1), random.nextInt(shape.keys / 2, shape.keys + 1));
        return add("lengths", options.lengths(deviceLengths));
    }

    void setLengths(int first, int second) {
        lengths[0] = first;
        lengths[1] = second;
        deviceLengths.copyFrom(lengths);
    }

    void shufflePages() {
        List<Integer> order =
                new ArrayList<>(IntStream.range(0, table.length).boxed().toList());
        Collections.shuffle(order, random);
        Arrays.setAll(table, order::get);
        deviceTable.copyFrom(table);
    }

    /** Changes the device's table alone. */
    void spoilEntry(int batch, int entry, int page) {
        deviceTable.set(batch * (table.length / BATCHES) + entry, page);
    }

    /** Each random trial has kernels of its own, so only a real GPU gets any unless they are asked for. */
    static int rounds(Device gpu) {
        assumeTrue(gpu.info().isGpu() || System.getProperty("sugarcube.test.products") != null);
        return Integer.getInteger("sugarcube.test.products", Breadth.isThorough() ? 4 : 1);
    }

    /** Draws the shape and each option. */
    static AttentionTrial any(Device gpu, Random random, int pageSize) {
        Format type = List.of(Format.FLOAT, Format.HALF, Format.BFLOAT16).get(random.nextInt(3));
        Order order = random.nextInt(4) > 0
                ? Order.ALIGNED_ROWS
                : List.of(Order.values()).get(random.nextInt(4));
        int queries = random.nextInt(1, List.of(5, 40, 300).get(random.nextInt(3)));
        int unit = Math.max(pageSize, 1);
        int keys = Math.ceilDiv(random.nextInt(1, queries < 40 ? 2000 : 600), unit) * unit;
        int size = random.nextBoolean() ? 32 << random.nextInt(4) : random.nextInt(1, 150);
        int valueSize = random.nextInt(4) > 0 ? size : random.nextInt(1, 150);
        Shape shape = new Shape(type, order, random.nextInt(1, 4), queries, keys, size, valueSize);
        AttentionTrial trial = new AttentionTrial(gpu, random, shape, pageSize).anyOptions();
        return random.nextInt(4) == 0 ? trial.spoilUnseen() : trial;
    }

    private AttentionTrial anyOptions() {
        switch (random.nextInt(3)) {
            case 0 -> causal();
            case 1 -> window(random.nextInt(1, shape.keys + 9));
            default -> {}
        }
        if (random.nextBoolean()) {
            randomMask(random.nextBoolean());
        }
        if (random.nextBoolean()) {
            capped();
        }
        return random.nextBoolean() ? randomLengths() : this;
    }

    private int[] placeOf(int batch, int head, int key, int feature) {
        return pageSize == 0
                ? new int[] {batch, head, key, feature}
                : new int[] {table[batch * (table.length / BATCHES) + key / pageSize], head, key % pageSize, feature};
    }

    private double[][] gather(Sample cache, int batch, int head) {
        int size = cache.tensor.layout().size(3);
        double[][] rows = new double[shape.keys][size];
        for (int key = 0; key < rows.length; key++) {
            for (int feature = 0; feature < size; feature++) {
                rows[key][feature] = cache.at(placeOf(batch, head, key, feature));
            }
        }
        return rows;
    }

    private int position(int batch, int query) {
        return isCausal ? lengths[batch] - shape.queries + query : query;
    }

    private boolean sees(int batch, int head, int query, int key) {
        int position = position(batch, query);
        return key < lengths[batch]
                && (!isCausal || (key <= position && position - key < window))
                && mask.sees(batch, head, position, key);
    }

    /** Puts NaNs into the keys and values that no query sees. */
    AttentionTrial spoilUnseen() {
        boolean[][][] isSeen =
                new boolean[table.length][SHARED][keys.tensor.layout().size(2)];
        Sample.forEachPosition(new int[] {BATCHES, heads(), shape.queries, shape.keys}, at -> {
            int[] place = placeOf(at[0], at[1] / shape.sharing, at[3], 0);
            isSeen[place[0]][place[1]][place[2]] |= sees(at[0], at[1], at[2], at[3]);
        });
        keys.update((at, key) -> isSeen[at[0]][at[1]][at[2]] ? key : Double.NaN);
        values.update((at, value) -> isSeen[at[0]][at[1]][at[2]] ? value : Double.NaN);
        names.add("unseen NaNs");
        return this;
    }

    @SuppressWarnings("unchecked") // It was made of floats.
    Tensor<FloatArray> logarithms() {
        return (Tensor<FloatArray>) (Tensor<?>) logSumExp.tensor;
    }

    void run() {
        Attention.apply(gpu, queries.tensor, keys.tensor, values.tensor, out.tensor, logarithms(), options);
    }

    AttentionArguments arguments() {
        return new AttentionArguments(
                gpu, new Arguments("test"), queries.tensor, keys.tensor, values.tensor, options.request);
    }

    /** One query's visible keys, with their weights and the derivatives of their scores by their products. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Line(
            int[] at,
            double[][] keys,
            double[][] values,
            int[] seen,
            double[] weights,
            double[] slopes,
            double logSumExp) {
        double mean(int column) {
            return IntStream.range(0, seen.length)
                    .mapToDouble(i -> weights[i] * values[seen[i]][column])
                    .reduce(0, Double::sum);
        }
    }

    private void forEachLine(Consumer<Line> action) {
        Sample.forEachPosition(new int[] {BATCHES, heads()}, at -> {
            int batch = at[0];
            int head = at[1];
            double[][] q = queries.matrix(at);
            double[][] k = gather(keys, batch, head / shape.sharing);
            double[][] v = gather(values, batch, head / shape.sharing);
            for (int row = 0; row < shape.queries; row++) {
                int query = row;
                int[] seen = IntStream.range(0, shape.keys)
                        .filter(key -> sees(batch, head, query, key))
                        .toArray();
                double[] biased = Arrays.stream(seen)
                        .mapToDouble(key ->
                                scale * dot(q[query], k[key]) + bias.of(batch, head, position(batch, query), key))
                        .toArray();
                double highest = Arrays.stream(biased).map(cap).max().orElse(0);
                double total = Arrays.stream(biased)
                        .map(cap)
                        .map(score -> Math.exp(score - highest))
                        .sum();
                action.accept(new Line(
                        new int[] {batch, head, query},
                        k,
                        v,
                        seen,
                        Arrays.stream(biased)
                                .map(cap)
                                .map(score -> Math.exp(score - highest) / total)
                                .toArray(),
                        Arrays.stream(biased)
                                .map(score -> scale * slope.applyAsDouble(score))
                                .toArray(),
                        highest + Math.log(total)));
            }
        });
    }

    private static double dot(double[] left, double[] right) {
        double sum = 0;
        for (int i = 0; i < left.length; i++) {
            sum += left[i] * right[i];
        }
        return sum;
    }

    void assertAttends() {
        out.readBack();
        logSumExp.readBack();
        named(() -> forEachLine(line -> {
            logSumExp.assertNear(line.logSumExp, 3e-5 * (1 + Math.abs(line.logSumExp)), line.at);
            for (int column = 0; column < shape.valueSize; column++) {
                // Tensor cores take the weights in the values' type.
                out.assertNear(
                        line.mean(column), 3e-5 + shape.type.roundoff, line.at[0], line.at[1], line.at[2], column);
            }
        }));
    }

    /** The backward pass for a random gradient of the output. */
    final class Backward {
        final Sample ofOut = like(out);
        final Sample ofQueries = like(queries);
        final Sample ofKeys = like(keys);
        final Sample ofValues = like(values);

        private Sample like(Sample model) {
            return sample(Arguments.shape(model.tensor));
        }

        Backward run() {
            Attention.backward(
                    gpu,
                    queries.tensor,
                    keys.tensor,
                    values.tensor,
                    out.tensor,
                    logarithms(),
                    ofOut.tensor,
                    ofQueries.tensor,
                    ofKeys.tensor,
                    ofValues.tensor,
                    options);
            return this;
        }

        Gradients gradients() {
            return arguments()
                    .backward(
                            out.tensor,
                            logSumExp.tensor,
                            ofOut.tensor,
                            ofQueries.tensor,
                            ofKeys.tensor,
                            ofValues.tensor);
        }

        void assertDifferentiates() {
            Expected queriesSums = new Expected(ofQueries);
            Expected keysSums = new Expected(ofKeys);
            Expected valuesSums = new Expected(ofValues);
            forEachLine(line -> {
                int[] at = line.at;
                double[] change = IntStream.range(0, shape.valueSize)
                        .mapToDouble(i -> ofOut.at(at[0], at[1], at[2], i))
                        .toArray();
                double[] query = IntStream.range(0, shape.size)
                        .mapToDouble(i -> queries.at(at[0], at[1], at[2], i))
                        .toArray();
                double[] mean = IntStream.range(0, shape.valueSize)
                        .mapToDouble(line::mean)
                        .toArray();
                for (int i = 0; i < line.seen.length; i++) {
                    int key = line.seen[i];
                    double factor = line.weights[i] * line.slopes[i];
                    double ofScore = factor * (dot(change, line.values[key]) - dot(change, mean));
                    // A slope near zero has the error of one near one.
                    double bound = Math.abs(line.weights[i] * scale)
                            * norm(change)
                            * (norm(line.values[key]) + norm(mean))
                            / Math.sqrt(shape.valueSize + 1);
                    queriesSums.add(at[0], at[1], at[2], ofScore, bound, line.keys[key]);
                    keysSums.add(at[0], at[1] / shape.sharing, key, ofScore, bound, query);
                    valuesSums.add(at[0], at[1] / shape.sharing, key, line.weights[i], line.weights[i], change);
                }
            });
            named(() -> List.of(queriesSums, keysSums, valuesSums).forEach(Expected::assertMet));
        }
    }

    private static double norm(double[] vector) {
        return Math.sqrt(dot(vector, vector));
    }

    /** A gradient in doubles, and the magnitudes of its terms, to which its errors are relative. */
    private static final class Expected {
        private final Sample actual;
        private final Layout dense;
        private final double[] sums;
        private final double[] magnitudes;

        Expected(Sample actual) {
            this.actual = actual;
            dense = Layout.of(Arguments.shape(actual.tensor));
            sums = new double[dense.elementCount()];
            magnitudes = new double[sums.length];
        }

        void add(int batch, int head, int position, double factor, double bound, double[] row) {
            int start = ((batch * dense.size(1) + head) * dense.size(2) + position) * row.length;
            for (int i = 0; i < row.length; i++) {
                sums[start + i] += factor * row[i];
                magnitudes[start + i] += bound * Math.abs(row[i]);
            }
        }

        void assertMet() {
            actual.readBack();
            // Small weights are subnormal halves.
            double floor = actual.type == Format.HALF ? 2e-6 : 0;
            Sample.forEachPosition(Arguments.shape(actual.tensor), at -> {
                int index = dense.indexOf(at);
                double tolerance = (3e-5 + 2 * actual.type.roundoff) * magnitudes[index] + floor;
                if (Double.isFinite(sums[index])) {
                    actual.assertNear(sums[index], tolerance, at);
                } else if (Double.isFinite(actual.at(at))) {
                    throw new AssertionError(
                            "Expected " + sums[index] + " at " + Arrays.toString(at) + ", not " + actual.at(at));
                }
            });
        }
    }

    Backward backward() {
        return new Backward();
    }

    private void named(Runnable check) {
        try {
            check.run();
        } catch (AssertionError e) {
            throw new AssertionError(
                    shape + " with " + names + " and the lengths " + Arrays.toString(lengths) + ": " + e.getMessage(),
                    e);
        }
    }
}
