package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.Arrays;

/** Of the ready kernels, only products may flush subnormals. */
@SoftwareGpus("wgpu")
class SubnormalsTest {
    /** These sums are exact in any order. */
    @OnEveryDevice
    void longSumsKeepThem(Device gpu) {
        int length = (1 << 20) + 3;
        for (float step : new float[] {1, Float.MIN_VALUE}) {
            float[] values = new float[length];
            float[] expected = new float[length];
            float total = 0;
            for (int i = 0; i < length; i++) {
                values[i] = i % 5 * step;
                total += values[i];
                expected[i] = total;
            }
            try (FloatArray in = gpu.floats(values);
                    FloatArray out = gpu.floats(length)) {
                Scan.inclusiveSum(gpu, in, out);
                assertThat(Arrays.mismatch(out.toArray(), expected)).isEqualTo(-1);
                Reduce.sum(gpu, in, out.slice(0, 1));
                assertThat(out.slice(0, 1).toArray()).containsExactly(total);
            }
        }
    }

    @OnEveryDevice
    void softmaxUnderflowsGradually(Device gpu) {
        try (FloatArray scores = gpu.floats(new float[] {0, -95, 0, -100})) {
            Tensor<FloatArray> line = Tensor.of(scores, Layout.of(1, 4));

            Softmax.along(gpu, line, line, 1);

            assertThat(scores.toArray())
                    .containsExactly(
                            new float[] {0.5f, (float) (Math.exp(-95) / 2), 0.5f, (float) (Math.exp(-100) / 2)},
                            within(2 * Float.MIN_VALUE));
        }
    }

    @OnEveryDevice
    void aNormScalesThemUp(Device gpu) {
        try (FloatArray values = gpu.floats(new float[] {0, 0x1p-140f, 0, 0x1p-140f})) {
            Tensor<FloatArray> line = Tensor.of(values, Layout.of(1, 4));

            Norm.layer(gpu, line, null, null, line, 0x1p-40);

            assertThat(values.toArray()).containsExactly(-0x1p-121f, 0x1p-121f, -0x1p-121f, 0x1p-121f);
        }
    }
}
