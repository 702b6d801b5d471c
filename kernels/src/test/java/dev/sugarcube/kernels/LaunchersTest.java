package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceStream;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Graph;
import dev.sugarcube.IntArray;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.Arrays;
import java.util.Comparator;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** The ready kernels go wherever their launcher sends them. */
@SoftwareGpus("vulkan")
class LaunchersTest {
    private static final int LENGTH = 40_009;

    private final SplittableRandom random = Trials.random();

    @OnEveryDevice
    void aGraphOfAnotherStreamRepeatsThemOnNewData(Device gpu) {
        try (DeviceStream stream = gpu.newStream();
                FloatArray x = gpu.floats(LENGTH);
                FloatArray sorted = gpu.floats(LENGTH);
                FloatArray total = gpu.floats(1);
                IntArray indices = gpu.ints(LENGTH);
                IntArray bins = gpu.ints(100);
                IntArray starts = gpu.ints(LENGTH)) {
            stream.beginCapture();
            Sort.withIndices(stream, x, sorted, indices);
            Reduce.sum(stream, sorted, total);
            Histogram.ofIntegers(stream, indices, bins);
            Scan.exclusiveSum(stream, indices, starts);
            try (Graph graph = stream.endCapture()) {
                for (int replay = 0; replay < 2; replay++) {
                    float[] values = new float[LENGTH];
                    IntStream.range(0, LENGTH).forEach(i -> values[i] = random.nextInt(100));
                    x.copyFrom(values);
                    graph.replay();

                    int[] order = IntStream.range(0, LENGTH)
                            .boxed()
                            .sorted(Comparator.comparing(i -> values[i]))
                            .mapToInt(i -> i)
                            .toArray();
                    assertThat(indices.toArray()).isEqualTo(order);
                    assertThat((double) total.get(0))
                            .isEqualTo(IntStream.range(0, LENGTH)
                                    .mapToDouble(i -> values[i])
                                    .sum());
                    assertThat(bins.toArray()).containsOnly(1);
                    assertThat(starts.get(LENGTH / 2))
                            .isEqualTo(Arrays.stream(order, 0, LENGTH / 2).sum());
                }
            }
        }
    }

    @OnEveryDevice
    void aDryRunChangesNothingAndKeepsNoMemory(Device gpu) {
        try (FloatArray x = gpu.floats(new float[] {3, 1, 2});
                FloatArray sorted = gpu.floats(3);
                IntArray indices = gpu.ints(3)) {
            gpu.sync();
            long used = gpu.memory().usedBytes();
            Sort.withIndices(gpu.dryRun(), x, sorted, indices);
            gpu.sync();
            assertThat(gpu.memory().usedBytes()).isLessThanOrEqualTo(used);
            assertThat(sorted.toArray()).containsOnly(0);
        }
    }
}
