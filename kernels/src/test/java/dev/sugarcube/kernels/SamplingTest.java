package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Graph;
import dev.sugarcube.IntArray;
import dev.sugarcube.IntParam;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.Arrays;
import java.util.Comparator;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

@SoftwareGpus({})
class SamplingTest {
    private static final long SEED = 77;

    private final SplittableRandom random = Trials.random();

    private static int draw(double[] row, int k, double p, long stream, int block) {
        int[] ranking = IntStream.range(0, row.length)
                .boxed()
                .sorted(Comparator.comparing(i -> -row[i]))
                .limit(k)
                .mapToInt(i -> i)
                .toArray();
        double[] sums = Arrays.stream(ranking)
                .mapToDouble(i -> row[i] / row[ranking[0]])
                .toArray();
        Arrays.parallelPrefix(sums, Double::sum);
        double kept = Arrays.stream(sums)
                .filter(sum -> sum >= p * sums[sums.length - 1])
                .findFirst()
                .orElseThrow();
        double target = kept * Philox.uniformDoubles(SEED, stream, block).get(0);
        return ranking[(int) Arrays.stream(sums).filter(sum -> sum <= target).count()];
    }

    @OnEveryDevice
    void aReplayDrawsAsPlainJavaDoesForEachStream(Device gpu) {
        int rows = 20;
        IntParam stream = new IntParam(0);
        for (int length : new int[] {1, 3000}) {
            // Each row has a scale of its own, from the subnormals to the greatest floats.
            double[] values = IntStream.range(0, rows * length)
                    .mapToDouble(i ->
                            Kind.FLOAT.round(Math.scalb(1 / (1 + 99 * random.nextDouble()), i / length * 14 - 139)))
                    .toArray();
            for (int k : new int[] {1, 40, Integer.MAX_VALUE}) {
                double p = k == 40 ? 1 : 0.6;
                try (DeviceArray weights = Kind.FLOAT.upload(gpu, values);
                        IntArray drawn = gpu.ints(rows);
                        Graph graph = gpu.capture(() -> Sampling.draw(
                                gpu, Tensor.of(weights, Layout.of(4, 5, length)), drawn, k, p, SEED, stream))) {
                    for (int step = -1; step < 1; step++) {
                        stream.set(step);
                        graph.replay();
                        assertThat(drawn.toArray())
                                .isEqualTo(IntStream.range(0, rows)
                                        .map(row -> draw(
                                                Arrays.copyOfRange(values, row * length, (row + 1) * length),
                                                k,
                                                p,
                                                stream.get(),
                                                row))
                                        .toArray());
                    }
                }
            }
        }
    }

    /** The share is reached exactly, and the earlier of two equal probabilities is kept. */
    @OnEveryDevice
    void drawsTheKeptPositionsInProportion(Device gpu) {
        int rows = 3000;
        try (FloatArray weights = gpu.floats(new float[] {0, 0.25f, 0.5f, 0.25f});
                IntArray drawn = gpu.ints(rows)) {
            Sampling.draw(gpu, Tensor.of(weights, Layout.of(4)).broadcastTo(rows, 4), drawn, 4, 0.75, SEED, 3);
            int[] positions = drawn.toArray();
            assertThat(positions).containsOnly(1, 2);
            assertThat(Arrays.stream(positions)
                            .filter(position -> position == 1)
                            .count())
                    .isBetween(900L, 1100L);
        }
    }

    @OnEveryDevice
    void aShareInTenthsKeepsAsManyOfTenEqualWeights(Device gpu) {
        int rows = 300;
        try (FloatArray weight = gpu.floats(new float[] {0.1f});
                IntArray drawn = gpu.ints(rows)) {
            Tensor<FloatArray> equal = Tensor.of(weight, Layout.of(1)).broadcastTo(rows, 10);
            for (int kept = 1; kept <= 10; kept++) {
                Sampling.draw(gpu, equal, drawn, 10, kept / 10.0, SEED, 0);
                assertThat(Arrays.stream(drawn.toArray()).max()).hasValue(kept - 1);
            }
        }
    }

    @OnEveryDevice
    void aRowThatIsNoDistributionIsAFault(Device gpu) {
        for (float bad : new float[] {-0.5f, Float.NaN, Float.POSITIVE_INFINITY, 0}) {
            try (FloatArray weights = gpu.floats(new float[] {1, 2, 3, bad == 0 ? 0 : 1, 0, bad});
                    IntArray drawn = gpu.ints(2)) {
                assertThatThrownBy(() -> {
                            Sampling.draw(gpu, Tensor.of(weights, Layout.of(2, 3)), drawn, 1, 1, SEED, 0);
                            gpu.sync();
                        })
                        .isInstanceOf(KernelFaultException.class)
                        .hasMessageContainingAll("row 1 has probabilities from ", String.valueOf(bad));
            }
        }
    }

    @OnEveryDevice
    void namesWhatDoesNotFit(Device gpu) {
        try (FloatArray x = gpu.floats(6);
                IntArray drawn = gpu.ints(2)) {
            Tensor<FloatArray> rows = Tensor.of(x, Layout.of(2, 3));
            Trials.assertRefused(() -> Sampling.draw(gpu, rows, drawn, 0, 1, 0, 0), "k is 0");
            Trials.assertRefused(() -> Sampling.draw(gpu, rows, drawn, 1, Double.NaN, 0, 0), "p is NaN");
            Trials.assertRefused(() -> Sampling.draw(gpu, rows.at(0), drawn, 1, 1, 0, 0), "drawn has length 2");
            Trials.assertRefused(() -> Sampling.draw(gpu, rows.slice(1, 0, 0), drawn, 1, 1, 0, 0), "nothing to draw");
        }
    }
}
