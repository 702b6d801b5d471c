package dev.sugarcube.kernels;

import static dev.sugarcube.kernels.Sample.Format.BFLOAT16;
import static dev.sugarcube.kernels.Sample.Format.FLOAT;
import static dev.sugarcube.kernels.Sample.Order.ALIGNED_ROWS;
import static dev.sugarcube.kernels.Sample.Order.ROWS;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Graph;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.AttentionTrial.Backward;
import dev.sugarcube.kernels.AttentionTrial.Shape;
import dev.sugarcube.kernels.Sample.Format;
import dev.sugarcube.kernels.attention.backward.TensorCoreGradients;
import dev.sugarcube.testing.AlsoOn;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.CpuAsGpu;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiConsumer;

@SoftwareGpus({})
@AlsoOn(CpuAsGpu.ID)
class AttentionGradientsTest {
    private final Random random = new Random(Long.getLong("sugarcube.test.seed", 1));

    private AttentionTrial trial(Device gpu, Format type, int queries, int keys) {
        return new AttentionTrial(gpu, random, new Shape(type, ALIGNED_ROWS, 2, queries, keys, 24, 40), 0);
    }

    private AttentionTrial withEverything(Device gpu, Format type) {
        return trial(gpu, type, 70, 150).window(100).randomMask(true).capped().randomLengths();
    }

    private static void check(AttentionTrial trial) {
        trial.run();
        trial.backward().run().assertDifferentiates();
    }

    @OnEveryDevice
    void allOptionsCombineAndUnseenKeysHaveNoEffect(Device gpu) {
        assumeTrue(Breadth.isFull(gpu) || gpu.info().runsInJvm());
        AttentionTrial trial = withEverything(gpu, gpu.info().isGpu() ? BFLOAT16 : FLOAT);
        Backward backward = trial.backward();
        try (Graph step = gpu.capture(() -> {
            trial.run();
            backward.run();
        })) {
            for (int length : new int[] {150, 0, 77}) {
                trial.setLengths(length, random.nextInt(151));
                if (length == 77) {
                    trial.spoilUnseen();
                }
                step.replay();
                backward.assertDifferentiates();
            }
            trial.values.update((_, value) -> random.nextInt(3000) == 0 ? Double.POSITIVE_INFINITY : value);
            backward.ofOut.update((_, change) -> random.nextInt(3000) == 0 ? Double.NaN : change);
            step.replay();
            backward.assertDifferentiates();
        }
        trial.setLengths(150, 151);
        assertThatThrownBy(() -> backward.run().ofKeys.readBack())
                .isInstanceOf(KernelFaultException.class)
                .hasMessageContaining("the length of sequence 1 is 151");
    }

    /** Tiles run without matrix units too. */
    @OnEveryDevice
    void theMatrixUnitsTakeAllOptions(Device gpu) {
        assumeTrue(Breadth.isThorough() && !gpu.info().runsInJvm());
        AttentionTrial trial = withEverything(gpu, BFLOAT16);
        Backward backward = trial.backward();
        for (int round = 0; round < 2; round++) {
            trial.run();
            TensorCoreGradients kernel = TensorCoreGradients.SIZES.getLast();
            boolean isTogether = round == 0;
            backward.gradients().run(gpu, sides -> {
                if (isTogether) {
                    kernel.launch(gpu, sides.queries(), null);
                    kernel.launch(gpu, sides.keys(), sides.values());
                } else {
                    sides.forEach(side -> kernel.launch(gpu, side, null));
                }
            });
            backward.assertDifferentiates();
            trial.spoilUnseen();
        }
    }

    @OnEveryDevice
    void finiteNumbersDoNotOverflow(Device gpu) {
        assumeTrue(Breadth.isFull(gpu));
        for (Format type : Breadth.isThorough() ? List.of(FLOAT, BFLOAT16) : List.of(FLOAT)) {
            // One set of layouts serves all cases, since each would have kernels of its own.
            AttentionTrial trial = trial(gpu, type, 9, 20).causal();
            Backward backward = trial.backward();
            // Tied scores beyond a float's range, and others whose log-sum-exp has lost the ties.
            for (double unit : new double[] {0x1p70, 0x1p14}) {
                trial.queries.update((at, _) -> at[2] % 2 == 0 ? unit : -unit);
                trial.keys.update((at, _) -> unit * (1 + at[2] % 3));
                trial.run();
                backward.run().assertDifferentiates();
            }
            // The gradients of the weights overflow, but the tiny queries and keys make up for that.
            trial.values.update((_, value) -> value * 0x1p100);
            trial.queries.update((_, _) -> random.nextDouble(-1, 1) * 0x1p-50);
            trial.keys.update((_, _) -> random.nextDouble(-1, 1) * 0x1p-50);
            trial.run();
            backward.ofOut.update((_, change) -> change * 0x1p50);
            backward.run().assertDifferentiates();
        }
    }

    @OnEveryDevice
    void emptyAxesGiveZeros(Device gpu) {
        assumeTrue(Breadth.isThorough());
        for (int[] sizes : new int[][] {{3, 0, 2, 3}, {3, 5, 0, 3}, {3, 5, 2, 0}, {0, 5, 2, 3}, {1, 1, 1, 1}}) {
            check(new AttentionTrial(
                    gpu, random, new Shape(FLOAT, ROWS, 1, sizes[0], sizes[1], sizes[2], sizes[3]), 0));
        }
    }

    @OnEveryDevice
    void randomOptionsAndShapes(Device gpu) {
        for (int round = 0; round < AttentionTrial.rounds(gpu); round++) {
            check(AttentionTrial.any(gpu, random, 0));
        }
    }

    @OnEveryDevice
    void argumentsThatDoNotFitAreNamed(Device gpu) {
        assumeTrue(gpu.info().runsInJvm());
        Layout layout = Layout.of(1, 3, 4, 5);
        Tensor<FloatArray> in = Tensor.of(gpu.floats(60), layout);
        Tensor<FloatArray> sums = Tensor.of(in.array(), Layout.of(1, 3, 4));
        Tensor<FloatArray> one = Tensor.of(gpu.floats(60), layout);
        Tensor<FloatArray> two = Tensor.of(gpu.floats(60), layout);
        AttentionOptions usual = Attention.options();
        BiConsumer<Tensor<?>, AttentionOptions> backward =
                (third, options) -> Attention.backward(gpu, in, in, in, in, sums, in, one, two, third, options);
        Map.<String, Runnable>of(
                        "keysGradient overlaps valuesGradient",
                        () -> backward.accept(two, usual),
                        "valuesGradient has shape [1, 3, 4], but values has shape [1, 3, 4, 5]",
                        () -> backward.accept(sums, usual),
                        "a function of the score has no derivative",
                        () -> backward.accept(
                                in, usual.score((score, _, _, _, _) -> score).bias((_, _, _, _) -> 1)),
                        "the options have pages",
                        () -> backward.accept(in, usual.pages(Tensor.of(gpu.ints(1), Layout.of(1, 1)))))
                .forEach((message, call) -> assertThatIllegalArgumentException()
                        .isThrownBy(call::run)
                        .withMessageContaining(message));
    }
}
