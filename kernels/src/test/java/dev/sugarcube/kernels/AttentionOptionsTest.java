package dev.sugarcube.kernels;

import static dev.sugarcube.kernels.Sample.Format.BFLOAT16;
import static dev.sugarcube.kernels.Sample.Format.FLOAT;
import static dev.sugarcube.kernels.Sample.Format.HALF;
import static dev.sugarcube.kernels.Sample.Order.ALIGNED_ROWS;
import static dev.sugarcube.kernels.Sample.Order.ROWS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Atomics;
import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Graph;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.AttentionTrial.Shape;
import dev.sugarcube.kernels.Sample.Format;
import dev.sugarcube.kernels.attention.TensorCoreAttention;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.MaskReliance;
import dev.sugarcube.kernels.attention.heads.TileMap;
import dev.sugarcube.kernels.attention.heads.Walk;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.testing.AlsoOn;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.CpuAsGpu;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;

@SoftwareGpus({})
@AlsoOn(CpuAsGpu.ID)
class AttentionOptionsTest {
    private final Random random = new Random(Long.getLong("sugarcube.test.seed", 1));

    private AttentionTrial trial(Device gpu, Format type, int queries, int keys, int pageSize) {
        return new AttentionTrial(gpu, random, new Shape(type, ALIGNED_ROWS, 2, queries, keys, 24, 40), pageSize);
    }

    private AttentionTrial withEverything(Device gpu, Format type, int queries, int keys, int pageSize) {
        return trial(gpu, type, queries, keys, pageSize)
                .window(keys - 70)
                .randomMask(queries > 4)
                .capped()
                .randomLengths();
    }

    @OnEveryDevice
    void allOptionsCombineAndLengthsAndPagesChangeBetweenReplays(Device gpu) {
        for (int queries : new int[] {2, 70}) {
            int keys = queries > 4 ? 224 : 672;
            AttentionTrial trial = gpu.info().isGpu()
                    ? withEverything(gpu, HALF, queries, keys, 16)
                    : withEverything(gpu, FLOAT, queries, keys, 7);
            try (Graph step = gpu.capture(trial::run)) {
                for (int length : new int[] {trial.shape.keys(), 65, 1, 0}) {
                    trial.setLengths(length, random.nextInt(trial.shape.keys() + 1));
                    trial.shufflePages();
                    step.replay();
                    trial.assertAttends();
                }
                trial.setLengths(99, 180);
                trial.spoilUnseen();
                step.replay();
                trial.assertAttends();
            }
        }
    }

    /** Tiles run without matrix units too. */
    @OnEveryDevice
    void theMatrixUnitsTakeAllOptions(Device gpu) {
        assumeTrue(Breadth.isThorough() && !gpu.info().runsInJvm());
        TensorCoreAttention kernel = TensorCoreAttention.SIZES.getLast();
        AttentionTrial many = withEverything(gpu, BFLOAT16, 70, 224, 32);
        for (int round = 0; round < 2; round++) {
            kernel.run(gpu, many.arguments().forward(many.out.tensor, many.logSumExp.tensor));
            many.assertAttends();
            many.spoilUnseen();
        }
        AttentionTrial cached = trial(gpu, HALF, 70, 100, 0).causal().randomLengths();
        cached.setLengths(0, 41);
        for (int round = 0; round < 2; round++) {
            kernel.run(gpu, cached.arguments().forward(cached.out.tensor, cached.logSumExp.tensor));
            cached.assertAttends();
            cached.spoilUnseen();
        }
        AttentionTrial few = withEverything(gpu, HALF, 3, 320, 32);
        kernel.runInParts(gpu, few.arguments().forward(few.out.tensor, few.logSumExp.tensor), 3);
        few.assertAttends();
    }

    @OnEveryDevice
    void badLengthsAndPagesAreFaultsThatNameThem(Device gpu) {
        AttentionTrial trial = withEverything(gpu, FLOAT, 2, 700, 7);
        trial.setLengths(700, 15);
        // No query sees these.
        trial.spoilEntry(0, 8, -1);
        trial.spoilEntry(1, 3, -1);
        trial.run();
        trial.assertAttends();
        for (int page : new int[] {-1, 200}) {
            trial.spoilEntry(1, 2, page);
            assertFaults(trial, "entry 2 of the pages of sequence 1 is " + page + ", but the pool has 200 pages");
        }
        for (int length : new int[] {-1, 701}) {
            trial.setLengths(700, length);
            assertFaults(trial, "the length of sequence 1 is " + length + ", but the cache holds from 0 to 700");
        }
    }

    private static void assertFaults(AttentionTrial trial, String message) {
        assertThatThrownBy(() -> {
                    trial.run();
                    trial.out.readBack();
                })
                .isInstanceOf(KernelFaultException.class)
                .hasMessageContaining(message);
    }

    @OnEveryDevice
    void lambdasAreCalledOnlyForWhatIsVisibleAndKeepTheirChecks(Device gpu) {
        assumeTrue(Breadth.isFull(gpu));
        for (int queries : new int[] {2, 70}) {
            float[] byDistance = new float[9];
            byDistance[3] = Float.NEGATIVE_INFINITY;
            byDistance[5] = 1;
            for (int window : new int[] {9, 10}) {
                AttentionTrial trial = trial(gpu, HALF, queries, 600, 0)
                        .window(window)
                        .bias((_, _, query, key) -> byDistance[query - key]);
                if (window == 9) {
                    trial.run();
                    trial.assertAttends();
                } else {
                    assertFaults(trial, "Index 9 out of bounds for length 9");
                }
            }
        }
    }

    @OnEveryDevice
    void hiddenTilesAreSkippedAndHeadsWithOneMaskShareTheirLists(Device gpu) {
        assumeTrue(!gpu.info().runsInJvm());
        AttentionTrial trial =
                trial(gpu, FLOAT, 64, 160, 0).mask((batch, _, query, key) -> key >= 64 * batch && key < query + 70);
        Heads heads = trial.arguments().forward(trial.out.tensor, null);
        assertThat(heads.reliance()).isEqualTo(new MaskReliance(true, false));
        try (Scratch scratch = new Scratch(gpu);
                IntArray visits = gpu.ints(2 * 2 * 5)) {
            TileMap map = TileMap.of(gpu, scratch, heads, TileMap.Tiles.byQueries(32, 32));
            gpu.forEach(4, i -> {
                Walk walk = map.walk(heads.sight(i / 2, 3), i % 2);
                for (int step = 0; step < walk.steps(); step++) {
                    visits.set(5 * i + step, walk.isMasked(step) ? -walk.tile(step) : 10 + walk.tile(step));
                }
            });
            assertThat(visits.toArray())
                    .containsExactly(10, 11, -2, -3, 0, 10, 11, 12, -3, -4, -2, -3, 0, 0, 0, 12, -3, -4, 0, 0);
        }
    }

    @OnEveryDevice
    void emptyAxesStillHaveALogSumExp(Device gpu) {
        assumeTrue(Breadth.isThorough());
        for (int[] sizes : new int[][] {{3, 0, 2, 3}, {3, 5, 0, 3}, {3, 5, 2, 0}, {0, 5, 2, 3}}) {
            Shape shape = new Shape(FLOAT, ROWS, 1, sizes[0], sizes[1], sizes[2], sizes[3]);
            AttentionTrial trial = new AttentionTrial(gpu, random, shape, 0);
            trial.run();
            trial.assertAttends();
        }
    }

    @OnEveryDevice
    void randomOptionsAndShapes(Device gpu) {
        for (int round = 0; round < AttentionTrial.rounds(gpu); round++) {
            AttentionTrial trial =
                    AttentionTrial.any(gpu, random, List.of(0, 0, 0, 5, 16, 128).get(random.nextInt(6)));
            trial.run();
            trial.assertAttends();
        }
    }

    @OnEveryDevice
    void allArgumentsMayShareAnArray(Device gpu) {
        assumeTrue(gpu.info().runsInJvm());
        FloatArray floats = gpu.floats(new float[] {0, 0, 3, 5, 7, 100, 0, 0, 0});
        IntArray ints = floats.asInts();
        ints.slice(6, 3).copyFrom(new int[] {2, 0, 2});
        Layout one = Layout.of(1, 1, 1, 1);
        Tensor<FloatArray> pool = Tensor.of(floats, Layout.of(4, 1, 1, 1).withOffset(2));
        AttentionOptions paged = Attention.options()
                .lengths(ints.slice(8, 1))
                .pages(Tensor.of(ints, Layout.of(1, 2).withOffset(6)));
        Attention.apply(gpu, Tensor.of(floats, one), pool, pool, Tensor.of(floats, one.withOffset(1)), paged);
        assertThat(floats.get(1)).isCloseTo(5, within(1e-5f));
    }

    @OnEveryDevice
    void optionsThatDoNotFitAreNamed(Device gpu) {
        assumeTrue(gpu.info().runsInJvm());
        Tensor<FloatArray> in = Tensor.of(gpu.floats(60), Layout.of(1, 3, 4, 5));
        Tensor<FloatArray> out = Tensor.of(gpu.floats(60), in.layout());
        Tensor<IntArray> table = Tensor.of(gpu.ints(6), Layout.of(2, 3));
        IntArray count = gpu.ints(1);
        AttentionOptions usual = Attention.options();
        Consumer<AttentionOptions> apply = options -> Attention.apply(gpu, in, in, in, out, options);
        Map.<String, Runnable>of(
                        "the window has 0 positions",
                        () -> usual.window(0),
                        "lengths has length 6, but the batch has 1 sequences",
                        () -> apply.accept(usual.lengths(table.array())),
                        "the table of pages has shape [2, 3], but the batch has 1 sequences",
                        () -> apply.accept(usual.pages(table)),
                        "keys has shape [3, 4, 5], but the options have pages",
                        () -> Attention.apply(gpu, in.at(0), in.at(0), in.at(0), out.at(0), usual.pages(table)),
                        "logSumExp has shape [3, 4, 5], but queries has shape [1, 3, 4, 5]",
                        () -> Attention.apply(gpu, in, in, in, out, out.at(0), usual),
                        "out overlaps logSumExp",
                        () -> Attention.apply(gpu, in, in, in, out, Tensor.of(out.array(), Layout.of(1, 3, 4)), usual),
                        "out overlaps lengths",
                        () -> apply.accept(usual.lengths(out.array().asInts().slice(0, 1))),
                        "out overlaps the table of pages",
                        () -> apply.accept(usual.pages(Tensor.of(out.array().asInts(), Layout.of(1, 3)))),
                        "the mask writes an array",
                        () -> apply.accept(usual.mask((_, _, _, _) -> Atomics.add(count, 0, 1) > 0)),
                        "the score's function may read out",
                        () -> apply.accept(
                                usual.bias((_, _, _, key) -> out.array().get(key))))
                .forEach((message, call) -> assertThatIllegalArgumentException()
                        .isThrownBy(call::run)
                        .withMessageContaining(message));
    }
}
