package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.HalfArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelCode;
import dev.sugarcube.Layout;
import dev.sugarcube.LongArray;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tensor;
import dev.sugarcube.testing.Diagnostics;
import dev.sugarcube.testing.OnEveryDevice;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TensorKernelTest {
    private static Tensor<IntArray> counting(Device device, Layout layout) {
        return Tensor.of(device.ints(IntStream.range(0, layout.requiredLength()).toArray()), layout);
    }

    private static void multiply(Device device, Tensor<?> a, Tensor<?> b, Tensor<?> product) {
        device.forEach(product.layout().size(1), product.layout().size(0), (column, row) -> {
            Tensor<?> line = a.at(row);
            int sum = 0;
            for (int k = 0; k < line.layout().size(0); k++) {
                sum += line.at(k).getInt() * b.at(k, column).getInt();
            }
            product.at(row, column).setFloat((float) sum);
        });
    }

    @OnEveryDevice
    void oneKernelServesAnyShapeAndStrides(Device device) {
        Tensor<IntArray> big = counting(device, Layout.of(5, 6).withPaddedRows(8));
        for (int size = 2; size <= 3; size++) {
            Tensor<FloatArray> product = Tensor.of(device.floats(size * 4L), Layout.of(size, 4));

            multiply(device, big.slice(0, 1, size), big.transposed(0, 1).slice(1, 0, 4), product);

            float[] expected = new float[size * 4];
            for (int i = 0; i < expected.length * 6; i++) {
                int cell = i / 6;
                expected[cell] += (float) ((8 * (cell / 4 + 1) + i % 6) * (8 * (cell % 4) + i % 6));
            }
            assertThat(product.array().toArray()).isEqualTo(expected);
        }
    }

    @OnEveryDevice
    void viewsAreTakenInsideKernels(Device device) {
        Tensor<IntArray> cube = counting(device, Layout.of(2, 3, 4, 5));
        Tensor<HalfArray> halves = Tensor.of(device.halves(3), Layout.of(3));
        Tensor<ByteArray> bytes = Tensor.of(device.bytes(3), Layout.of(1, 3));
        int[] seen = new int[9];

        device.forEach(3, i -> {
            Tensor<IntArray> view = cube.transposed(1, 3).slice(2, i, 2);
            seen[3 * i] = view.at(1, 4, 1, i).getInt();
            seen[3 * i + 1] = view.layout().indexOf(1, 4, 1, i);
            seen[3 * i + 2] = 100 * view.layout().elementCount() + view.layout().stride(i);
            halves.at(i).setFloat(2047f + (float) i);
            bytes.at(0, i).setInt(127 + i);
        });

        assertThat(seen).containsExactly(69, 69, 6060, 94, 94, 6001, 119, 119, 6005);
        assertThat(halves.array().toArray()).containsExactly(2047, 2048, 2048);
        assertThat(bytes.at(0, 2).getInt()).isEqualTo(-127);
        assertThat(cube.transposed(1, 3).slice(2, 2, 2).at(1, 4, 1).at(2).getInt())
                .isEqualTo(119);
    }

    @OnEveryDevice
    void aBadIndexNamesItsAxisEvenInsideTheArray(Device device) {
        Tensor<IntArray> grid = counting(device, Layout.of(4, 3));
        int[] out = new int[4];

        Diagnostics.assertFault(
                () -> device.forEach(4, i -> out[i] = grid.at(0, i).getInt()),
                "Index 3 out of bounds for size 3 on axis 1 (item 3)");
        assertThat(out).containsExactly(0, 1, 2, 0);
        assertThatThrownBy(() -> grid.at(-1, 0)).hasMessage("Index -1 out of bounds for size 4 on axis 0");
    }

    @Test
    void theLaunchsSizesProveTheChecks() {
        try (Device device = Sugarcube.open("cpu")) {
            Tensor<IntArray> in = counting(device, Layout.of(4, 3));
            Tensor<IntArray> out = counting(device, Layout.of(3, 4));

            assertThat(KernelCode.of(
                                    4,
                                    3,
                                    (x, y) -> out.at(y, x).setInt(in.at(x, y).getInt()))
                            .ir())
                    .doesNotContain("fail", "if ", "array1", "i64");
        }
    }

    @OnEveryDevice
    void viewsReshapeBroadcastAndFlipInsideAKernel(Device device) {
        Tensor<IntArray> line = counting(device, Layout.of(24));
        Tensor<HalfArray> bias = Tensor.of(device.halves(new float[] {100, 200, 300}), Layout.of(3, 1));
        Tensor<FloatArray> out = Tensor.of(device.floats(24), Layout.of(2, 3, 4));
        int depth = 2;

        device.forEach(4, 3, depth, (x, y, z) -> {
            float value = line.reshape(-1, 3, 4).flip(2).getFloat(z, y, x);
            out.setInt(z, y, x, (int) value + bias.broadcastTo(2, 3, 4).getInt(z, y, x));
        });

        assertThat(out.array().slice(8, 8).toArray()).containsExactly(311, 310, 309, 308, 115, 114, 113, 112);
    }

    @Test
    void elementsConvertAsCastsDo() {
        try (Device device = Sugarcube.open("cpu")) {
            double value = -70_000.75;
            Map<DeviceArray, Double> stored = Map.of(
                    device.bytes(1),
                    (double) (byte) value,
                    device.shorts(1),
                    (double) (short) value,
                    device.ints(1),
                    -70_000.0,
                    device.longs(1),
                    -70_000.0,
                    device.halves(1),
                    Double.NEGATIVE_INFINITY,
                    device.bfloat16s(1),
                    -70_144.0,
                    device.floats(1),
                    value,
                    device.doubles(1),
                    value);
            stored.forEach((array, expected) -> {
                Tensor<?> tensor = Tensor.of(array, Layout.of(1, 1));
                tensor.setDouble(0, 0, value);
                assertThat(tensor.getDouble(0, 0)).isEqualTo(expected);
                assertThat(tensor.getFloat(0, 0)).isEqualTo(expected.floatValue());
                assertThat(tensor.getLong(0, 0)).isEqualTo(expected.longValue());
                assertThat(tensor.getInt(0, 0)).isEqualTo(expected.intValue());
                tensor.setLong(0, 0, -5);
                assertThat(tensor.getDouble(0, 0)).isEqualTo(-5);
            });
        }
    }

    @Test
    void misuseIsNamed() {
        try (Device device = Sugarcube.open("cpu")) {
            Tensor<IntArray> grid = counting(device, Layout.of(4, 3));
            Tensor<LongArray> longs = Tensor.of(device.longs(2), Layout.of(2));
            Tensor<DoubleArray> doubles = Tensor.of(device.doubles(1), Layout.of());
            longs.at(1).setLong(1L << 40);
            doubles.setDouble(0.1);

            assertThat(longs.at(1).getLong() + doubles.getDouble()).isEqualTo(0x1p40 + 0.1);
            assertThatThrownBy(() -> grid.at(0).getInt()).hasMessageContaining("rank 1 is not one element");
            assertThatThrownBy(() -> grid.at(0, 0, 0)).hasMessage("A tensor of rank 2 takes no index for axis 2");
            assertThatThrownBy(() -> grid.getFloat(0)).hasMessageContaining("rank 2 takes as many coordinates");
            assertThatThrownBy(() -> Tensor.of(grid.array(), grid.layout().withStrides(-3, 1)))
                    .hasMessageContainingAll("reaches back to index -9", "offset of at least 9");
            assertThatThrownBy(() -> grid.transposed(0, 2)).hasMessage("Axis 2 out of bounds for rank 2");
            assertThatThrownBy(() -> grid.slice(1, 2, 2))
                    .hasMessage("A slice of 2 from index 2 is out of bounds for size 3 on axis 1");
            grid.slice(0, 4, 0).slice(1, 3, 0).copyTo(MemorySegment.ofArray(new int[0]));
        }
    }

    @OnEveryDevice
    void aViewGoesRoundALoop(Device device) {
        Tensor<IntArray> grid = counting(device, Layout.of(5, 4));
        int[] out = new int[4];

        device.forEach(4, i -> {
            Tensor<IntArray> rest = grid;
            for (int k = 0; k < i; k++) {
                rest = rest.slice(0, 1, rest.layout().size(0) - 1).transposed(0, 1);
            }
            out[i] = rest.at(0, 1).getInt();
        });

        assertThat(out).containsExactly(1, 8, 6, 13);
    }
}
