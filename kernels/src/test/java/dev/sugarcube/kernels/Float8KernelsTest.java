package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.Float8E4M3Array;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The ready kernels on fp8, where it is unlike the other types. */
@SoftwareGpus("vulkan")
class Float8KernelsTest {
    /** What would be its infinity and NaNs are numbers, but for the last. */
    @OnEveryDevice
    void e4m3IsSortedUpToItsLargestNumber(Device gpu) {
        long[] bits = LongStream.range(0, 256).map(i -> i * 37).toArray();
        try (Float8E4M3Array keys = (Float8E4M3Array) Kind.E4M3.uploadBits(gpu, bits)) {
            float[] expected = keys.toArray();
            Arrays.sort(expected);

            Sort.keys(gpu, keys, keys);

            assertThat(keys.toArray()).isEqualTo(expected);
        }
    }

    @OnEveryDevice
    void attentionReadsACacheOfFp8(Device gpu) {
        assumeTrue(gpu.info().runsInJvm() || Breadth.isFull(gpu));
        int length = 40;
        int size = 16;
        double[] query = Kind.FLOAT.random(Trials.random(), size, 1);
        double[] cache = Kind.E5M2.random(Trials.random(), length * size, 3);
        try (DeviceArray queries = Kind.FLOAT.upload(gpu, query);
                DeviceArray both = Kind.E5M2.upload(gpu, cache);
                FloatArray out = gpu.floats(size)) {
            Tensor<?> keys = Tensor.of(both, Layout.of(length, size));

            Attention.apply(
                    gpu, Tensor.of(queries, Layout.of(1, size)), keys, keys, Tensor.of(out, Layout.of(1, size)));

            double[] weights = IntStream.range(0, length)
                    .mapToDouble(key -> Math.exp(IntStream.range(0, size)
                                    .mapToDouble(i -> query[i] * cache[key * size + i])
                                    .sum()
                            / Math.sqrt(size)))
                    .toArray();
            double[] expected = IntStream.range(0, size)
                    .mapToDouble(i -> IntStream.range(0, length)
                                    .mapToDouble(key -> weights[key] * cache[key * size + i])
                                    .sum()
                            / Arrays.stream(weights).sum())
                    .toArray();
            Trials.assertClose("out", Kind.FLOAT.read(out), expected, _ -> 1e-4);
        }
    }
}
