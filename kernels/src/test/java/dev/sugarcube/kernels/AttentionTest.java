package dev.sugarcube.kernels;

import static dev.sugarcube.kernels.Sample.Format.BFLOAT16;
import static dev.sugarcube.kernels.Sample.Format.FLOAT;
import static dev.sugarcube.kernels.Sample.Format.HALF;
import static dev.sugarcube.kernels.Sample.Order.ALIGNED_COLUMNS;
import static dev.sugarcube.kernels.Sample.Order.ALIGNED_ROWS;
import static dev.sugarcube.kernels.Sample.Order.COLUMNS;
import static dev.sugarcube.kernels.Sample.Order.ROWS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Graph;
import dev.sugarcube.IntParam;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.Sample.Format;
import dev.sugarcube.kernels.Sample.Order;
import dev.sugarcube.kernels.attention.AttentionArguments;
import dev.sugarcube.kernels.attention.AttentionPlan;
import dev.sugarcube.kernels.attention.DecodePlan;
import dev.sugarcube.kernels.attention.TensorCoreAttention;
import dev.sugarcube.kernels.attention.TiledAttention;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.testing.AlsoOn;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.CpuAsGpu;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

@SoftwareGpus({})
@AlsoOn(CpuAsGpu.ID)
class AttentionTest {
    private static final int GPU_ROUNDS = Integer.getInteger("sugarcube.test.products", Breadth.isThorough() ? 8 : 2);

    private static final int KEYS = 75;

    private static final TensorCoreAttention OVERLAPPING = new TensorCoreAttention(64, 16, 1, 128, true);

    private final Random random = new Random(Long.getLong("sugarcube.test.seed", 1));

    /** Two batches of heads, usually four, which share two of keys and values. */
    private record Case(Sample queries, Sample keys, Sample values, Sample out) {
        int size() {
            return queries.tensor.layout().size(3);
        }

        double usualScale() {
            return 1 / Math.sqrt(Math.max(size(), 1));
        }

        void assertAttends(int length, boolean isCausal, double scale) {
            assertAttends(length, isCausal, scale, 2e-6 * (1 + Math.abs(scale) * size()));
        }

        /** The error is relative to the largest finite value that a query sees in a column, or to one. */
        void assertAttends(int length, boolean isCausal, double scale, double error) {
            out.readBack();
            // Tensor cores take the weights in the values' type.
            double tolerance = error + values.type.roundoff;
            int sharing = queries.tensor.layout().size(1) / 2;
            Sample.forEachPosition(new int[] {2, 2 * sharing}, head -> {
                double[][] q = queries.matrix(head);
                double[][] k = keys.matrix(head[0], head[1] / sharing);
                double[][] v = values.matrix(head[0], head[1] / sharing);
                for (int row = 0; row < q.length; row++) {
                    double[] weights = weights(q[row], k, isCausal ? length - (q.length - 1 - row) : length, scale);
                    for (int column = 0; column < out.tensor.layout().size(3); column++) {
                        double sum = 0;
                        double largest = 1;
                        for (int key = 0; key < weights.length; key++) {
                            sum += weights[key] * v[key][column];
                            largest = Math.max(largest, Double.isFinite(v[key][column]) ? Math.abs(v[key][column]) : 0);
                        }
                        out.assertNear(sum, tolerance * largest, head[0], head[1], row, column);
                    }
                }
            });
        }

        private static double[] weights(double[] query, double[][] keys, int visible, double scale) {
            double[] scores = new double[Math.max(visible, 0)];
            for (int key = 0; key < scores.length; key++) {
                for (int i = 0; i < query.length; i++) {
                    scores[key] += query[i] * keys[key][i];
                }
                scores[key] *= scale;
            }
            double highest = Arrays.stream(scores).max().orElse(0);
            double total = Arrays.stream(scores)
                    .map(score -> Math.exp(score - highest))
                    .sum();
            return Arrays.stream(scores)
                    .map(score -> Math.exp(score - highest) / total)
                    .toArray();
        }
    }

    private Case newCase(Device gpu, Format type, Order order, int queries, int keys, int size, int valueSize) {
        return newCase(gpu, type, order, 4, queries, keys, size, valueSize);
    }

    private Case newCase(
            Device gpu, Format type, Order order, int heads, int queries, int keys, int size, int valueSize) {
        return new Case(
                new Sample(gpu, random, type, order, 2, heads, queries, size),
                new Sample(gpu, random, type, order, 2, 2, keys, size),
                new Sample(gpu, random, type, order, 2, 2, keys, valueSize),
                new Sample(gpu, random, type, order, 2, heads, queries, valueSize));
    }

    private static void check(Device gpu, Case given, boolean isCausal) {
        if (isCausal) {
            Attention.causal(gpu, given.queries.tensor, given.keys.tensor, given.values.tensor, given.out.tensor);
        } else {
            Attention.apply(gpu, given.queries.tensor, given.keys.tensor, given.values.tensor, given.out.tensor);
        }
        given.assertAttends(given.keys.tensor.layout().size(2), isCausal, given.usualScale());
    }

    @OnEveryDevice
    void anySize(Device gpu) {
        for (int round = 0; round < 4; round++) {
            int queries = random.nextInt(5, 70);
            int keys = random.nextInt(2, 100);
            check(gpu, newCase(gpu, FLOAT, ROWS, queries, keys, random.nextInt(2, 40), random.nextInt(2, 33)), false);
        }
        check(gpu, newCase(gpu, FLOAT, ROWS, 7, 1, 1, 3), false);
        check(gpu, newCase(gpu, FLOAT, ROWS, 7, 5, 0, 3), false);
        check(gpu, newCase(gpu, FLOAT, ROWS, 7, 0, 2, 3), false);
        check(gpu, newCase(gpu, FLOAT, ROWS, 0, 5, 2, 3), false);
        check(gpu, newCase(gpu, FLOAT, ROWS, 7, 5, 2, 0), false);
        check(gpu, newCase(gpu, FLOAT, ROWS, 2, 5, 307, 3), false);
    }

    @OnEveryDevice
    void causalQueriesAreTheLastPositions(Device gpu) {
        for (int[] lengths : new int[][] {{67, 67}, {13, 101}, {71, 29}}) {
            check(gpu, newCase(gpu, HALF, ALIGNED_ROWS, lengths[0], lengths[1], 24, 72), true);
        }
    }

    @OnEveryDevice
    void anyNumberOfHeadsMayShareTheirKeys(Device gpu) {
        for (int sharing : new int[] {3, 7}) {
            check(gpu, newCase(gpu, FLOAT, ALIGNED_ROWS, 2 * sharing, 2, 530, 24, 40), true);
        }
        check(gpu, newCase(gpu, FLOAT, ALIGNED_ROWS, 2, 1, 500, 24, 40), false);
    }

    /** Only a GPU takes its largest groups, whose many subgroups' records are merged in slices. */
    @OnEveryDevice
    void oneGroupTakesAllKeysOfAQuery(Device gpu) {
        assumeTrue(gpu.info().isGpu());
        check(gpu, newCase(gpu, HALF, ALIGNED_ROWS, 2, 1, 500, 128, 128), false);
    }

    /** A CPU's tiles take the queries of all the heads that share keys, and fewer of them the more features there are. */
    @OnEveryDevice
    void manyQueriesTakeSeveralTiles(Device gpu) {
        assumeTrue(gpu.info().runsInJvm());
        check(gpu, newCase(gpu, FLOAT, ROWS, 141, 150, 6, 5), true);
        check(gpu, newCase(gpu, FLOAT, ROWS, 37, 40, 130, 9), true);
    }

    @OnEveryDevice
    void scoresFarFromZeroNeitherOverflowNorVanish(Device gpu) {
        for (int queries : new int[] {1, 9}) {
            for (float scale : new float[] {200, -200, 0}) {
                Case given = newCase(gpu, FLOAT, ROWS, queries, 75, 13, 7);
                Attention.apply(
                        gpu, given.queries.tensor, given.keys.tensor, given.values.tensor, given.out.tensor, scale);
                given.assertAttends(75, false, scale);
            }
        }
    }

    /** A kernel, with a number of queries and a type that it takes. */
    private record Path(Format type, int queries, BiConsumer<Launcher, Heads> kernel) {}

    /** Tiles run without matrix units too. */
    private static List<Path> paths(Device gpu) {
        List<Path> paths = new ArrayList<>();
        // Each type has kernels of its own for each path, and bfloat16s take all paths.
        boolean isBrief = gpu.info().isGpu() && !Breadth.isThorough();
        for (Format type : isBrief ? List.of(BFLOAT16) : Trials.some(gpu, FLOAT, BFLOAT16, HALF)) {
            if (gpu.info().runsInJvm()) {
                paths.add(new Path(type, 4, AttentionPlan::run));
                paths.add(new Path(type, 37, AttentionPlan::run));
                continue;
            }
            paths.add(new Path(type, 4, (on, heads) -> DecodePlan.run(on, heads, 1)));
            paths.add(new Path(type, 4, (on, heads) -> DecodePlan.run(on, heads, 3)));
            // With so many lines, one subgroup merges each.
            paths.add(new Path(type, 9, (on, heads) -> DecodePlan.run(on, heads, 3)));

            paths.add(new Path(type, 37, TiledAttention::run));

            if (type != FLOAT) {
                paths.add(new Path(
                        type,
                        37,
                        (on, heads) -> TensorCoreAttention.forHeads(gpu.info(), heads)
                                .orElse(TensorCoreAttention.SIZES.getLast())
                                .run(on, heads)));
                paths.add(new Path(type, 4, (on, heads) -> inParts(on, heads, 3)));
            }
            if (type != FLOAT && Breadth.isFull(gpu)) {
                paths.add(new Path(type, 37, (on, heads) -> OVERLAPPING.run(on, heads, 3)));
            }
        }
        return paths;
    }

    private static void inParts(Launcher on, Heads heads, int parts) {
        TensorCoreAttention.SIZES.getLast().runInParts(on, heads, parts);
    }

    /** Runs causal attention with each kernel on a random case that has been changed. */
    private void checkOnEachPath(Device gpu, float scale, Consumer<Case> change) {
        for (Path path : paths(gpu)) {
            Case given = newCase(gpu, path.type, ALIGNED_ROWS, path.queries, KEYS, 24, 40);
            change.accept(given);
            runCausal(gpu, path, given, scale);
            given.assertAttends(KEYS, true, scale, 1e-5);
        }
    }

    private static void runCausal(Device gpu, Path path, Case given, float scale) {
        path.kernel.accept(gpu, headsOf(gpu, given, scale, null));
    }

    private static Heads headsOf(Device gpu, Case given, float scale, @Nullable IntParam length) {
        AttentionOptions options = Attention.options().causal().scale(scale);
        return new AttentionArguments(
                        gpu,
                        new Arguments("test"),
                        given.queries.tensor,
                        given.keys.tensor,
                        given.values.tensor,
                        (length == null ? options : options.length(length)).request)
                .forward(given.out.tensor, null);
    }

    private double notFinite() {
        return List.of(Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY)
                .get(random.nextInt(3));
    }

    private static double largest(Sample sample) {
        return sample.type == HALF ? 65_504 : sample.type == BFLOAT16 ? 0x1.fep127 : Float.MAX_VALUE;
    }

    @OnEveryDevice
    void causalHeadsThatTakeTurnsAreAllComputed(Device gpu) {
        // Two full sets of interleaved heads and a part of one. Equal scores make each output a mean of positions.
        Layout layout = Layout.of(19, KEYS, 1);
        float[] positions = new float[layout.elementCount()];
        for (int i = 0; i < positions.length; i++) {
            positions[i] = i;
        }
        try (FloatArray zeros = gpu.floats(positions.length);
                FloatArray values = gpu.floats(positions);
                FloatArray out = gpu.floats(positions.length)) {
            Tensor<FloatArray> flat = Tensor.of(zeros, layout);
            Attention.causal(gpu, flat, flat, Tensor.of(values, layout), Tensor.of(out, layout));
            float[] means = out.toArray();
            for (int i = 0; i < means.length; i++) {
                assertThat(means[i]).isCloseTo(i - i % KEYS / 2f, within(0.01f));
            }
        }
    }

    @OnEveryDevice
    void persistentGroupsOverlapTheirStepsAndRepairTheirTiles(Device gpu) {
        assumeTrue(!gpu.info().runsInJvm());
        boolean isLarge = gpu.info().isGpu() && gpu.info().maxSharedBytes() >= 200 << 10;
        int size = isLarge ? 128 : 24;
        int length = isLarge ? 270 : KEYS;
        Case given = newCase(gpu, HALF, ALIGNED_ROWS, length + 5, length, size, size);
        given.values.update((at, value) -> at[1] == 1 && at[2] == length - 9 && at[3] == 2 ? Double.NaN : value);
        (isLarge ? TensorCoreAttention.SIZES.getFirst() : OVERLAPPING).run(gpu, headsOf(gpu, given, 0.2f, null), 3);
        given.assertAttends(length, true, 0.2f);
    }

    @OnEveryDevice
    void whatAQueryDoesNotSeeHasNoEffect(Device gpu) {
        for (Path path : paths(gpu)) {
            Case given = newCase(gpu, path.type, ALIGNED_ROWS, path.queries, KEYS, 24, 40);
            runCausal(gpu, path, given, 0.2f);
            given.out.readBack();
            double[][] before = given.out.matrix(1, 3);
            given.values.update((at, value) -> at[2] >= KEYS - 2 ? notFinite() : value);
            given.keys.update((at, key) -> at[2] == KEYS - 1 ? notFinite() : key);
            runCausal(gpu, path, given, 0.2f);
            given.assertAttends(KEYS, true, 0.2f);
            if (path.type == FLOAT) {
                assertThat(Arrays.copyOf(given.out.matrix(1, 3), path.queries - 2))
                        .isDeepEqualTo(Arrays.copyOf(before, path.queries - 2));
            }
        }
    }

    @OnEveryDevice
    void visibleNaNsAndInfinitiesGiveWhatDoublesGive(Device gpu) {
        checkOnEachPath(gpu, 0.2f, given -> {
            given.queries.update((_, query) -> random.nextInt(200) == 0 ? notFinite() : query);
            given.keys.update((_, key) -> random.nextInt(2000) == 0 ? notFinite() : key);
            given.values.update((_, value) -> random.nextInt(100) == 0 ? notFinite() : value);
        });
        // Scores of negative infinity: the first few in one batch, and all in the other.
        checkOnEachPath(gpu, 0.2f, given -> {
            given.queries.update((_, query) -> Math.abs(query) + 0.1);
            given.keys.update((at, key) -> at[3] == 0 && (at[0] == 1 || at[2] < 40) ? Double.NEGATIVE_INFINITY : key);
        });
        // Each key outweighs the one before by e^24, so an infinity fades to a NaN after 31 more.
        checkOnEachPath(gpu, 1, given -> {
            given.queries.update((_, _) -> 1);
            given.keys.update((at, _) -> at[2]);
            given.values.update((at, value) -> at[2] == at[3] + 10 ? Double.POSITIVE_INFINITY : value);
        });
    }

    @OnEveryDevice
    void finiteNumbersDoNotOverflow(Device gpu) {
        checkOnEachPath(
                gpu,
                0.2f,
                given -> given.values.update(
                        (at, value) -> largest(given.values) * (at[3] == 0 ? 1 : at[3] == 1 ? -0.88 : value)));
        if (!Breadth.isFull(gpu)) {
            return;
        }
        // Scores far beyond a float's range, of both signs and in ties.
        for (float scale : new float[] {1, 0x1p-60f}) {
            checkOnEachPath(gpu, scale, given -> {
                double unit = Math.scalb(1.0, Math.getExponent(largest(given.keys)) - 1);
                given.queries.update((at, _) -> at[2] % 2 == 0 ? unit : -unit);
                given.keys.update((at, _) -> unit * (1 + at[2] % 3));
            });
        }
        // Products that overflow downwards and then cancel, in every other key.
        checkOnEachPath(gpu, 0.2f, given -> {
            double huge = given.keys.type == HALF ? 1 : 0x1p100;
            given.queries.update((at, query) -> at[3] == 0 || at[3] == 16 ? huge : at[3] < 16 ? 0 : query);
            given.keys.update((at, key) -> at[3] > 16 ? key : at[2] % 2 * huge * (at[3] == 0 ? -1 : 1));
        });
    }

    @OnEveryDevice
    void aCacheGrowsBetweenReplaysAndWhatLiesBeyondItsLengthIsIgnored(Device gpu) {
        checkCache(gpu, newCase(gpu, HALF, ALIGNED_ROWS, 1, 1031, 48, 40));
        checkCache(gpu, newCase(gpu, BFLOAT16, COLUMNS, 3, 131, 5, 11));
        checkCache(gpu, newCase(gpu, FLOAT, ALIGNED_COLUMNS, 8, 136, 8, 8));
    }

    @OnEveryDevice
    void theMatrixUnitsTakeTheWholeTilesOfACache(Device gpu) {
        for (int queries : new int[] {1, 7}) {
            Case given = newCase(gpu, HALF, ALIGNED_ROWS, queries, 203, 24, 40);
            checkCache(gpu, given, length -> inParts(gpu, headsOf(gpu, given, (float) given.usualScale(), length), 5));
        }
    }

    private static void checkCache(Device gpu, Case given) {
        checkCache(
                gpu,
                given,
                length -> Attention.cached(
                        gpu, given.queries.tensor, given.keys.tensor, given.values.tensor, length, given.out.tensor));
    }

    private static void checkCache(Device gpu, Case given, Consumer<IntParam> call) {
        Tensor<DeviceArray> keys = given.keys.tensor;
        Tensor<DeviceArray> values = given.values.tensor;
        int capacity = keys.layout().size(2);
        IntParam length = new IntParam(capacity - 1);
        if (Breadth.isThorough() || gpu.info().runsInJvm()) {
            call.accept(length);
            given.assertAttends(capacity - 1, true, given.usualScale());
        }
        try (Graph step = gpu.capture(() -> call.accept(length))) {
            for (int positions : new int[] {capacity, 129, 64, 2, 1, 0}) {
                spoilFrom(gpu, keys, positions);
                spoilFrom(gpu, values, positions);
                length.set(positions);
                step.replay();
                given.assertAttends(positions, true, given.usualScale());
            }
            for (int positions : new int[] {-1, capacity + 1}) {
                length.set(positions);
                step.replay();
                assertThatThrownBy(gpu::sync)
                        .isInstanceOf(KernelFaultException.class)
                        .hasMessageContaining(
                                "the length is " + positions + ", but the cache holds from 0 to " + capacity);
            }
        }
    }

    private static void spoilFrom(Device gpu, Tensor<DeviceArray> cache, int position) {
        Layout layout = cache.layout();
        gpu.forEach(
                layout.size(3),
                4 * (layout.size(2) - position),
                (column, line) -> cache.at(line & 1, line >> 1 & 1, position + line / 4, column)
                        .setFloat(Float.NaN));
    }

    @OnEveryDevice
    void randomFormsAndShapes(Device gpu) {
        assumeTrue(gpu.info().isGpu() || System.getProperty("sugarcube.test.products") != null);
        for (int round = 0; round < GPU_ROUNDS; round++) {
            Format type = List.of(FLOAT, HALF, BFLOAT16).get(random.nextInt(3));
            Order order = random.nextBoolean()
                    ? ALIGNED_ROWS
                    : List.of(Order.values()).get(random.nextInt(4));
            int queries = random.nextBoolean() ? random.nextInt(1, 5) : random.nextInt(5, 200);
            int size = random.nextBoolean() ? 32 << random.nextInt(4) : random.nextInt(1, 150);
            int valueSize = random.nextInt(4) > 0 ? size : random.nextInt(1, 150);
            int keys = random.nextInt(1, queries < 5 ? 2000 : 300);
            check(gpu, newCase(gpu, type, order, queries, keys, size, valueSize), random.nextBoolean());
        }
    }

    @OnEveryDevice
    void argumentsThatDoNotFitAreNamed(Device gpu) {
        Tensor<FloatArray> in = Tensor.of(gpu.floats(60), Layout.of(3, 4, 5));
        Tensor<FloatArray> out = Tensor.of(gpu.floats(60), Layout.of(3, 4, 5));
        Tensor<FloatArray> twoHeads = in.slice(0, 0, 2);
        Map.<String, Runnable>of(
                        "Attention.causal: values has shape [3, 2, 5] and keys has shape [3, 4, 5], which differ in their"
                                + " positions.\nFix: give them the same size on axis 1.",
                        () -> Attention.causal(gpu, in, in, in.slice(1, 0, 2), out),
                        "out has shape [3, 4, 5] and values has shape [3, 4, 2], which differ in their features",
                        () -> Attention.apply(gpu, in, in, in.slice(2, 0, 2), out),
                        "queries has 3 heads and keys has 2",
                        () -> Attention.apply(gpu, in, twoHeads, twoHeads, out),
                        "keys has shape [4, 5]",
                        () -> Attention.apply(gpu, in, in.at(0), in, out),
                        "out overlaps values",
                        () -> Attention.apply(gpu, in, in, out, out),
                        "out has the type IntArray",
                        () -> Attention.apply(gpu, in, in, in, Tensor.of(gpu.ints(60), out.layout())),
                        "the scale is NaN",
                        () -> Attention.apply(gpu, in, in, in, out, Float.NaN))
                .forEach((message, call) -> assertThatIllegalArgumentException()
                        .isThrownBy(call::run)
                        .withMessageContaining(message));
    }
}
