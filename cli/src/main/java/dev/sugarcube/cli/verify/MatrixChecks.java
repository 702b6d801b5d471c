package dev.sugarcube.cli.verify;

import static dev.sugarcube.DeviceFeature.SHORT_ARRAYS;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.Attention;
import dev.sugarcube.kernels.Matrices;
import dev.sugarcube.kernels.Norm;
import dev.sugarcube.kernels.Softmax;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** The ready kernels that round, against their formulas in doubles. The device's end frees the arrays. */
final class MatrixChecks extends Area {
    private static final int FEATURES = 64;
    private static final int KEYS = 150;

    MatrixChecks(Device device) {
        super(device, LibraryChecks.NAME);
        add("Softmax", this::softmax);
        add("Norm", this::norm);
        add("Matrices, floats", () -> product(130, device::floats));
        add("Matrices, halves", () -> product(130, device::halves), SHORT_ARRAYS);
        add("Matrices, one row", () -> product(1, device::floats));
        add("Attention, floats", () -> attention(KEYS, device::floats));
        add("Attention, halves", () -> attention(KEYS, device::halves), SHORT_ARRAYS);
        add("Attention, one query", () -> attention(1, device::floats));
    }

    private void softmax() {
        Layout layout = Layout.of(33, 1000);
        float[] values = randomFloats(33 * 1000);
        FloatArray out = device.floats(values.length);
        Softmax.along(device, Tensor.of(device.floats(values), layout), Tensor.of(out, layout), 1);
        assertRows(out, 1000, 1e-8, row -> softmax(doubles(1000, k -> values[row * 1000 + k])));
    }

    private void norm() {
        Layout layout = Layout.of(33, 1000);
        float[] values = randomFloats(33 * 1000);
        FloatArray out = device.floats(values.length);
        Norm.layer(device, Tensor.of(device.floats(values), layout), null, null, Tensor.of(out, layout), 1e-5);
        assertRows(out, 1000, 1e-5, row -> {
            double mean = sum(1000, k -> values[row * 1000 + k]) / 1000;
            double variance = sum(1000, k -> Math.pow(values[row * 1000 + k] - mean, 2)) / 1000;
            return doubles(1000, k -> (values[row * 1000 + k] - mean) / Math.sqrt(variance + 1e-5));
        });
    }

    private void product(int rows, Function<float[], DeviceArray> upload) {
        int depth = 200;
        int columns = 136;
        float[] left = randomFloats(rows * depth);
        float[] right = randomFloats(depth * columns);
        FloatArray out = device.floats((long) rows * columns);
        Matrices.multiply(
                device,
                Tensor.of(upload.apply(left), Layout.of(rows, depth)),
                Tensor.of(upload.apply(right), Layout.of(depth, columns)),
                Tensor.of(out, Layout.of(rows, columns)));
        assertRows(
                out,
                columns,
                1e-3,
                row -> doubles(
                        columns,
                        column -> sum(depth, k -> (double) left[row * depth + k] * right[k * columns + column])));
    }

    private void attention(int count, Function<float[], DeviceArray> upload) {
        float[] queries = Arrays.copyOf(randomFloats(count * FEATURES + 1), count * FEATURES);
        float[] keys = Arrays.copyOf(randomFloats(KEYS * FEATURES + 2), KEYS * FEATURES);
        float[] values = randomFloats(KEYS * FEATURES);
        FloatArray out = device.floats(queries.length);
        Attention.causal(
                device,
                Tensor.of(upload.apply(queries), Layout.of(count, FEATURES)),
                Tensor.of(upload.apply(keys), Layout.of(KEYS, FEATURES)),
                Tensor.of(upload.apply(values), Layout.of(KEYS, FEATURES)),
                Tensor.of(out, Layout.of(count, FEATURES)));
        // Matrix units round the weights to halves.
        assertRows(out, FEATURES, 2e-3, query -> {
            double[] weights = softmax(doubles(
                    KEYS - count + query + 1,
                    key -> sum(FEATURES, k -> (double) queries[query * FEATURES + k] * keys[key * FEATURES + k])
                            / Math.sqrt(FEATURES)));
            return doubles(FEATURES, k -> sum(weights.length, key -> weights[key] * values[key * FEATURES + k]));
        });
    }

    private static double[] softmax(double[] scores) {
        double total = sum(scores.length, k -> Math.exp(scores[k]));
        return doubles(scores.length, k -> Math.exp(scores[k]) / total);
    }

    private static double[] doubles(int count, IntToDoubleFunction element) {
        return IntStream.range(0, count).mapToDouble(element).toArray();
    }

    private static double sum(int count, IntToDoubleFunction term) {
        return IntStream.range(0, count).mapToDouble(term).sum();
    }

    private static void assertRows(FloatArray out, int columns, double tolerance, IntFunction<double[]> rows) {
        float[] actual = out.toArray();
        for (int row = 0; row < actual.length / columns; row++) {
            double[] expected = rows.apply(row);
            for (int column = 0; column < columns; column++) {
                float found = actual[row * columns + column];
                if (Float.isNaN(found) || Math.abs(found - expected[column]) > tolerance) {
                    throw new AssertionError("Row %d, column %d is %s, but Java gives %s"
                            .formatted(row, column, found, expected[column]));
                }
            }
        }
    }
}
