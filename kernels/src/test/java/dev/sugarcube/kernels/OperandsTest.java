package dev.sugarcube.kernels;

import static dev.sugarcube.kernels.Trials.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tensor;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Products of functions and of quantised weights. Each form is another kernel, so only a real GPU gets many. */
@SoftwareGpus("vulkan")
class OperandsTest {
    private static final int GPU_ROUNDS = Integer.getInteger("sugarcube.test.products", 12);
    private static final List<Quantization> TYPES = List.of(Quantization.values());

    private final SplittableRandom random = Trials.random();

    /**
     * An operand or a tensor, with its values.
     *
     * @param slack what each element may count for in the bound on the error, beside its size
     */
    private record Side(Object input, int matrices, int rows, int columns, TiledMatrix.Elements values, double slack) {
        Side transposed() {
            Object turned =
                    input instanceof Tensor<?> tensor ? tensor.transposed(1, 2) : ((Operand) input).transposed();
            return new Side(turned, matrices, columns, rows, (m, r, c) -> values.get(m, c, r), slack);
        }

        double at(int batch, int row, int column) {
            return values.get(Math.min(batch, matrices - 1), row, column);
        }
    }

    private Side tensor(Device gpu, Kind kind, Layout layout) {
        double[] values = kind.random(random, layout.requiredLength(), 1);
        return new Side(
                Tensor.of(kind.upload(gpu, values), layout),
                layout.size(0),
                layout.size(1),
                layout.size(2),
                (m, r, c) -> (float) values[layout.indexOf(m, r, c)],
                0);
    }

    private Side tensor(Device gpu, Kind kind, int matrices, int rows, int columns) {
        return tensor(gpu, kind, Layout.of(matrices, rows, columns));
    }

    /** Its array ends with the matrices, so a call outside them is a fault. */
    private Side function(Device gpu, Kind kind, int matrices, int rows, int columns) {
        double[] values = Kind.FLOAT.random(random, matrices * rows * columns, 1);
        FloatArray array = (FloatArray) Kind.FLOAT.upload(gpu, values);
        Operand operand = Operand.of(
                TiledMatrix.Format.valueOf(kind.name()),
                matrices,
                rows,
                columns,
                (m, r, c) -> array.get((m * rows + r) * columns + c));
        return new Side(
                operand,
                matrices,
                rows,
                columns,
                (m, r, c) -> (float) kind.round(values[(m * rows + r) * columns + c]),
                0);
    }

    private Side weights(Device gpu, Quantization type, int matrices, int rows, int blocks, int offset) {
        int columns = blocks * type.blockLength();
        Weights weights = Weights.random(random, type, (long) matrices * rows * columns);
        ByteArray bytes = gpu.bytes((long) offset + weights.bytes().length).slice(offset, weights.bytes().length);
        bytes.copyFrom(weights.bytes());
        return new Side(
                QuantizedMatrix.of(type, bytes, matrices, rows, columns),
                matrices,
                rows,
                columns,
                (m, r, c) -> weights.get(((long) m * rows + r) * columns + c),
                0.1);
    }

    private static void multiply(Launcher on, Object a, Object b, Tensor<?> out, Matrices.Epilogue epilogue) {
        if (a instanceof Tensor<?> left) {
            Matrices.multiply(on, left, (Operand) b, out, epilogue);
        } else if (b instanceof Tensor<?> right) {
            Matrices.multiply(on, (Operand) a, right, out, epilogue);
        } else {
            Matrices.multiply(on, (Operand) a, (Operand) b, out, epilogue);
        }
    }

    /** @param rounding of the weights, if matrix units take them */
    private void check(Device gpu, Side a, Side b, double rounding, String what) {
        int batches = a.matrices == 1 ? b.matrices : a.matrices;
        Layout layout = Layout.of(batches, a.rows, b.columns);
        FloatArray out = gpu.floats(layout.elementCount());
        multiply(
                gpu,
                a.input,
                b.input,
                Tensor.of(out, layout),
                (sum, batch, row, column) -> sum + (batch + 2 * row - column) % 4);
        double[] expected = new double[layout.elementCount()];
        double[] bounds = new double[expected.length];
        for (int i = 0; i < expected.length; i++) {
            int column = i % b.columns;
            int row = i / b.columns % a.rows;
            int batch = i / b.columns / a.rows;
            expected[i] = (batch + 2 * row - column) % 4;
            bounds[i] = 1e-6;
            for (int k = 0; k < a.columns; k++) {
                double left = a.at(batch, row, k);
                double right = b.at(batch, k, column);
                expected[i] += left * right;
                bounds[i] += (1e-6 + rounding) * (Math.abs(left) + a.slack) * (Math.abs(right) + b.slack);
            }
        }
        Trials.assertClose(what + " " + layout + " over " + a.columns, Kind.FLOAT.read(out), expected, i -> bounds[i]);
    }

    private void check(Device gpu, Side a, Side b) {
        check(gpu, a, b, 0, "");
    }

    @OnEveryDevice
    void aRowTimesEachTypeOfWeights(Device gpu) {
        for (Quantization type : TYPES) {
            // An odd number of blocks in a row makes every other row start in the middle of a word.
            Side weights = weights(gpu, type, 1, 38, type.blockLength() == 32 ? 37 : 5, 0);
            check(gpu, tensor(gpu, Kind.FLOAT, 1, 1, weights.columns), weights.transposed(), 0, type.name());
        }
    }

    @OnEveryDevice
    void aBatchOfRowsTimesAnOddNumberOfBlocksInASlice(Device gpu) {
        assumeTrue(Breadth.isFull(gpu) || gpu.info().runsInJvm());
        check(
                gpu,
                tensor(gpu, Kind.FLOAT, 3, 1, 96),
                weights(gpu, Quantization.Q4_0, 1, 7, 3, 6).transposed());
    }

    @OnEveryDevice
    void manyRowsTimesWeights(Device gpu) {
        for (Quantization type :
                Trials.some(gpu, Quantization.Q4_0, Quantization.Q4_K, Quantization.Q6_K, Quantization.Q8_0)) {
            Side weights = weights(gpu, type, 1, 56, 768 / type.blockLength(), 0);
            check(gpu, tensor(gpu, Kind.HALF, 1, 21, 768), weights.transposed(), Kind.HALF.rounding, type.name());
        }
    }

    @OnEveryDevice
    void functionsOfAnySize(Device gpu) {
        check(gpu, function(gpu, Kind.FLOAT, 2, 19, 45), tensor(gpu, Kind.HALF, 1, 45, 35));
        check(
                gpu,
                function(gpu, Kind.HALF, 1, 3, 4099),
                function(gpu, Kind.FLOAT, 2, 1, 4099).transposed());
        check(gpu, function(gpu, Kind.FLOAT, 1, 9, 0), tensor(gpu, Kind.FLOAT, 1, 0, 10));
        check(gpu, function(gpu, Kind.FLOAT, 1, 0, 4), tensor(gpu, Kind.FLOAT, 1, 4, 10));
        check(gpu, function(gpu, Kind.FLOAT, 0, 3, 4), tensor(gpu, Kind.FLOAT, 1, 4, 10));
    }

    @OnEveryDevice
    void aLongFunctionIsNotUnrolledPastTheCompilersLimit(Device gpu) {
        assumeTrue(Breadth.isFull(gpu));
        TiledMatrix.Elements normal =
                (_, row, column) -> Philox.normal(1, row, column).get(0);
        for (int rows : new int[] {3, 200}) {
            Side a = new Side(Operand.of(TiledMatrix.Format.TF32, 1, rows, 64, normal), 1, rows, 64, normal, 0.1);
            Side b = new Side(Operand.of(64, 130, normal), 1, 64, 130, normal, 0.1);
            check(gpu, a, b, 0, "");
        }
    }

    @Test
    void theCpuTakesLargeFactorsAPanelAtATime() {
        try (Device cpu = Sugarcube.open("cpu")) {
            int depth = 16_400;
            check(cpu, function(cpu, Kind.FLOAT, 2, 33, depth), tensor(cpu, Kind.FLOAT, 1, depth, 3));
            check(cpu, tensor(cpu, Kind.FLOAT, 2, 3, depth), weights(cpu, Quantization.Q8_0, 2, depth, 2, 0));
        }
    }

    @OnEveryDevice
    void weightsOfOverTwoGibibytes(Device gpu) {
        assumeTrue(gpu.info().isGpu() && !gpu.info().driver().equals("wgpu"));
        int rows = 600_000;
        Side last = weights(gpu, Quantization.Q4_0, 1, 1, 256, 0);
        ByteArray own = ((QuantizedMatrix) last.input).blocks();
        try (ByteArray bytes = gpu.bytes(rows * own.longLength())) {
            bytes.slice(bytes.longLength() - own.length(), own.length()).copyFrom(own);
            Operand all = QuantizedMatrix.of(Quantization.Q4_0, bytes, rows, last.columns);
            for (int count : new int[] {1, 16}) {
                Side x = tensor(gpu, Kind.HALF, 1, count, last.columns);
                FloatArray out = gpu.floats((long) count * rows);
                multiply(
                        gpu,
                        x.input,
                        all.transposed(),
                        Tensor.of(out, Layout.of(1, count, rows)),
                        (sum, _, _, _) -> sum);
                double expected = 0;
                for (int k = 0; k < last.columns; k++) {
                    expected += x.at(0, 0, k) * last.at(0, 0, k);
                }
                assertThat(Math.abs(out.get(rows - 1) - expected)).isLessThan(0.05);
                assertThat(out.get(rows - 2)).isZero();
            }
        }
    }

    @OnEveryDevice
    void randomForms(Device gpu) {
        assumeTrue(gpu.info().isGpu() || System.getProperty("sugarcube.test.products") != null);
        for (int round = 0; round < GPU_ROUNDS; round++) {
            Kind kind = pick(List.of(Kind.FLOAT, Kind.HALF, Kind.HALF, Kind.BFLOAT16));
            int batch = pick(List.of(1, 1, 3));
            int rows = pick(List.of(1, 1, 2, 7, random.nextInt(9, 70), random.nextInt(129, 300)));
            int columns = random.nextInt(1, 300);
            boolean isQuantized = round % 3 != 0;
            Quantization type = pick(TYPES);
            int blocks = random.nextInt(1, (rows < 9 ? 6000 : 1100) / type.blockLength());
            int matrices = pick(List.of(1, batch));
            Side b = isQuantized
                    ? weights(gpu, type, matrices, columns, blocks, pick(List.of(0, 0, 0, 2, 4)))
                    : function(gpu, kind, matrices, columns, random.nextInt(1, 2000));
            b = random.nextInt(4) == 0 ? b : b.transposed();
            Side a = switch (random.nextInt(5)) {
                case 0 -> function(gpu, kind, batch, rows, b.rows);
                case 1 -> tensor(gpu, kind, Trials.scattered(random, batch, rows, b.rows));
                default -> tensor(gpu, kind, batch, rows, b.rows);
            };
            String what = "round " + round + ", " + kind + " by " + (isQuantized ? type : "a function");
            double rounding = isQuantized ? kind.rounding : 0;
            if (random.nextBoolean()) {
                check(gpu, a, b, rounding, what);
            } else {
                check(gpu, b.transposed(), a.transposed(), rounding, what);
            }
        }
    }

    @OnEveryDevice
    void aVectorsValuesMayBeHugeTinyOrNotFinite(Device gpu) {
        Side weights = weights(gpu, Quantization.Q8_0, 1, 38, 37, 0);
        for (float size : new float[] {1e35f, 1e-28f, 0, Float.NaN, Float.POSITIVE_INFINITY}) {
            float[] x = new float[weights.columns];
            x[70] = size;
            FloatArray out = gpu.floats(38);
            Tensor<?> row = Tensor.of(gpu.floats(x), Layout.of(1, 1, x.length));
            multiply(gpu, row, weights.transposed().input, Tensor.of(out, Layout.of(1, 1, 38)), (sum, _, _, _) -> sum);
            float[] actual = out.toArray();
            for (int i = 0; i < actual.length; i++) {
                double expected = size * weights.at(0, i, 70);
                assertThat(
                                Double.isFinite(expected)
                                        ? Math.abs(actual[i] - expected) <= 1e-6 * Math.abs(expected)
                                        : !Float.isFinite(actual[i]))
                        .as("%s for %s", actual[i], expected)
                        .isTrue();
            }
        }
    }

    @OnEveryDevice
    void aFunctionKeepsItsChecksWhenTheSumsAreSplit(Device gpu) {
        assumeTrue(Breadth.isFull(gpu) || gpu.info().runsInJvm());
        FloatArray values = gpu.floats(19_999);
        Operand a = Operand.of(1, 20_000, (_, _, column) -> values.get(column));
        FloatArray out = gpu.floats(1);
        assertThatThrownBy(() -> {
                    Matrices.multiply(gpu, a, a.transposed(), Tensor.of(out, Layout.of(1, 1)));
                    out.toArray();
                })
                .isInstanceOf(KernelFaultException.class)
                .hasMessageContaining("Index 19999 out of bounds");
    }

    @Test
    void weightsAndTheOutputMayShareAnArray() {
        try (Device cpu = Sugarcube.open("cpu")) {
            ByteArray memory = cpu.bytes(256);
            memory.asHalves().set(0, 0.5f);
            FloatArray floats = memory.asFloats();
            floats.slice(16, 32).fill(1);
            // Each weight of an empty block is -8 times the scale.
            Matrices.multiply(
                    cpu,
                    QuantizedMatrix.of(Quantization.Q4_0, memory.slice(0, 18), 1, 32),
                    Tensor.of(floats, Layout.of(32).withOffset(16)),
                    Tensor.of(floats, Layout.of(1).withOffset(48)));
            assertThat(floats.get(48)).isEqualTo(-128);
        }
    }

    @Test
    void whatDoesNotFitIsNamed() {
        try (Device cpu = Sugarcube.open("cpu")) {
            ByteArray bytes = cpu.bytes(400);
            Quantization type = Quantization.Q4_0;
            assertRefused(
                    () -> QuantizedMatrix.of(type, bytes, 4, 48),
                    "rows of 48 weights cannot be made of Q4_0 blocks of 32");
            assertRefused(
                    () -> QuantizedMatrix.of(type, bytes, 4, 64),
                    "400 bytes, but Q4_0 weights of shape [4, 64] take 8 blocks");
            assertRefused(() -> QuantizedMatrix.of(type, bytes, -4, 64), "the shape is [-4, 64]");
            assertRefused(() -> QuantizedMatrix.of(type, bytes, 1 << 20, 1 << 13), "take 4 GiB or more");
            assertRefused(() -> QuantizedMatrix.of(type, bytes.slice(1, 144), 4, 64), "starts at an odd byte");
            assertRefused(() -> Operand.of(-1, 2, (_, _, _) -> 0), "the shape is [-1, 2]");

            QuantizedMatrix weights = QuantizedMatrix.of(type, bytes.slice(0, 144), 4, 64);
            Tensor<?> x = Tensor.of(cpu.floats(64), Layout.of(64));
            FloatArray sums = cpu.floats(4);
            Tensor<?> out = Tensor.of(sums, Layout.of(4));
            Matrices.multiply(cpu.dryRun(), weights, x, out);
            assertRefused(
                    () -> Matrices.multiply(cpu, x, weights, out),
                    "b has shape [4, 64], so rows of 64 meet columns of 4");
            assertRefused(() -> Matrices.multiply(cpu, weights, x, x), "out has shape [64]");
            assertRefused(
                    () -> Matrices.multiply(cpu, weights, Tensor.of(cpu.doubles(64), Layout.of(64)), out),
                    "b is a DoubleArray");
            assertRefused(
                    () -> Matrices.multiply(cpu, weights, x, Tensor.of(bytes.asFloats(), Layout.of(4))),
                    "out overlaps a");
            assertRefused(
                    () -> Matrices.multiply(cpu, Operand.of(4, 64, (_, row, _) -> sums.get(row)), x, out),
                    "the function of a may read out");
            assertRefused(
                    () -> Matrices.multiply(cpu, weights, x, out, (sum, _, row, _) -> {
                        bytes.set(row, (byte) 0);
                        return sum;
                    }),
                    "the epilogue may write a");
            assertRefused(
                    () -> Matrices.multiply(
                            cpu, Operand.of(4, 64, (_, row, _) -> bytes.get(row)), x, out, (sum, _, row, _) -> {
                                bytes.set(row, (byte) 0);
                                return sum;
                            }),
                    "the epilogue writes an array, which the function of a might read");
        }
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
