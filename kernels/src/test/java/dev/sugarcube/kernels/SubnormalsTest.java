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

    /** A transform of four points only adds and subtracts. */
    @OnEveryDevice
    void aFourierTransformKeepsThem(Device gpu) {
        float tiny = 3 * Float.MIN_VALUE;
        try (FloatArray points = gpu.floats(new float[] {0, 0, tiny, 0, 0, 0, 0, 0})) {
            Tensor<FloatArray> line = Tensor.of(points, Layout.of(4, 2));

            Fft.forward(gpu, line, line);

            assertThat(points.toArray())
                    .containsExactly(new float[] {tiny, 0, 0, -tiny, -tiny, 0, 0, tiny}, within(0f));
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

    /** Each row has one position that matters, so the items that take it differ from the rest of their team. */
    @OnEveryDevice
    void oneTinyValueAmongOrdinaryOnesIsKept(Device gpu) {
        int length = 1000;
        float tiny = 0x1p-140f;
        // A mean of zero and a variance of a quarter make every step exact.
        float[] values = new float[2 * length];
        for (int i = 0; i < length / 4; i++) {
            values[i + 2] = i % 2 == 0 ? 1 : -1;
            values[length + i + 2] = values[i + 2];
        }
        values[length + 997] = tiny;
        values[length + 998] = -tiny;
        float[] weights = new float[length];
        Arrays.fill(weights, 1);
        weights[7] = tiny;
        float[] biases = new float[length];
        biases[601] = tiny;
        float[] expected = new float[2 * length];
        for (int i = 0; i < expected.length; i++) {
            expected[i] = 2 * values[i] * weights[i % length] + biases[i % length];
        }
        try (FloatArray array = gpu.floats(values);
                FloatArray weight = gpu.floats(weights);
                FloatArray bias = gpu.floats(biases)) {
            Tensor<FloatArray> lines = Tensor.of(array, Layout.of(2, length));

            Norm.layer(gpu, lines, weight, bias, lines, 0);

            assertThat(array.toArray()).containsExactly(expected, within(Float.MIN_VALUE));
        }
    }

    @OnEveryDevice
    void softmaxKeepsOneTinyWeightOfALongLine(Device gpu) {
        float[] scores = new float[1028];
        scores[5] = -85;
        Arrays.fill(scores, 1025, 1028, Float.NEGATIVE_INFINITY);
        float[] expected = new float[scores.length];
        for (int i = 0; i < scores.length; i++) {
            expected[i] = (float) (Math.exp(scores[i]) / 1024);
        }
        try (FloatArray array = gpu.floats(scores)) {
            Tensor<FloatArray> line = Tensor.of(array, Layout.of(1, scores.length));

            Softmax.along(gpu, line, line, 1);

            assertThat(array.toArray()).containsExactly(expected, within(2 * Float.MIN_VALUE));
        }
    }
}
