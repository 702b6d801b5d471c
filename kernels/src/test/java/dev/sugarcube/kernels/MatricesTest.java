package dev.sugarcube.kernels;

import static dev.sugarcube.kernels.Sample.Format.BFLOAT16;
import static dev.sugarcube.kernels.Sample.Format.DOUBLE;
import static dev.sugarcube.kernels.Sample.Format.FLOAT;
import static dev.sugarcube.kernels.Sample.Format.HALF;
import static dev.sugarcube.kernels.Sample.Order.ALIGNED_COLUMNS;
import static dev.sugarcube.kernels.Sample.Order.ALIGNED_ROWS;
import static dev.sugarcube.kernels.Sample.Order.COLUMNS;
import static dev.sugarcube.kernels.Sample.Order.ROWS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceStream;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Graph;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.Layout;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.Sample.Format;
import dev.sugarcube.kernels.Sample.Order;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Unrolling;
import dev.sugarcube.kernels.product.Finish;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.product.Product;
import dev.sugarcube.kernels.product.ProductArguments;
import dev.sugarcube.kernels.product.TensorCorePlan;
import dev.sugarcube.kernels.product.TiledProduct;
import dev.sugarcube.kernels.product.Tiling;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each type, order and plan is another kernel to compile, so only a real GPU gets them in random combinations. */
@SoftwareGpus("vulkan")
class MatricesTest {
    private static final int GPU_ROUNDS = Integer.getInteger("sugarcube.test.products", 12);

    private final Random random = new Random(Long.getLong("sugarcube.test.seed", 1));

    private interface Multiplication {
        void run(Tensor<DeviceArray> a, Tensor<DeviceArray> b, Tensor<DeviceArray> out);
    }

    private interface Expected {
        double of(double sum, double old, int batch, int row, int column);
    }

    /** The types and orders of a, b and out. */
    private record Form(Format aType, Order aOrder, Format bType, Order bOrder, Format outType, Order outOrder) {
        static Form of(Format type, Order a, Order b, Order out) {
            return new Form(type, a, type, b, type, out);
        }
    }

    private void check(Device gpu, Form form, int rows, int depth, int columns) {
        check(gpu, form, new int[] {1, 1, rows, depth}, new int[] {1, 1, depth, columns});
    }

    private void check(Device gpu, Form form, int[] aShape, int[] bShape) {
        check(gpu, form, aShape, bShape, (a, b, out) -> Matrices.multiply(gpu, a, b, out), (sum, _, _, _, _) -> sum);
    }

    /** The left shape has four axes. */
    private void check(Device gpu, Form form, int[] aShape, int[] bShape, Multiplication call, Expected expected) {
        Sample a = new Sample(gpu, random, form.aType(), form.aOrder(), aShape);
        Sample b = new Sample(gpu, random, form.bType(), form.bOrder(), bShape);
        int outer = aShape[0] == 1 ? Matrix.size(b.tensor.layout(), 3) : aShape[0];
        int inner = aShape[1] == 1 ? Matrix.size(b.tensor.layout(), 2) : aShape[1];
        int columns = bShape[bShape.length - 1];
        Sample out = new Sample(gpu, random, form.outType(), form.outOrder(), outer, inner, aShape[2], columns);
        List<double[][]> old = IntStream.range(0, outer * inner)
                .mapToObj(batch -> out.matrix(batch / inner, batch % inner))
                .toList();
        call.run(a.tensor, b.tensor, out.tensor);
        out.readBack();
        double roundoff = (form.aType() == DOUBLE ? DOUBLE : FLOAT).roundoff;
        for (int batch = 0; batch < outer * inner; batch++) {
            double[][] left = a.matrix(batch / inner, batch % inner);
            double[][] right = b.matrix(batch / inner, batch % inner);
            for (int row = 0; row < left.length; row++) {
                for (int column = 0; column < columns; column++) {
                    double sum = 0;
                    double magnitude = 1;
                    for (int k = 0; k < right.length; k++) {
                        sum += left[row][k] * right[k][column];
                        magnitude += Math.abs(left[row][k] * right[k][column]);
                    }
                    double value = expected.of(sum, old.get(batch)[row][column], batch, row, column);
                    out.assertNear(value, 16 * roundoff * magnitude, batch / inner, batch % inner, row, column);
                }
            }
        }
        Stream.of(a, b, out).forEach(sample -> sample.tensor.array().close());
    }

    @OnEveryDevice
    void matricesOfAnySize(Device gpu) {
        Form form = Form.of(FLOAT, ROWS, ROWS, ROWS);
        for (int round = 0; round < 10; round++) {
            check(gpu, form, random.nextInt(16, 80), random.nextInt(2, 70), random.nextInt(16, 80));
        }
        check(gpu, form, 31, 1, 37);
        check(gpu, form, 5, 7, 11);
        check(gpu, form, 20, 0, 20);
        check(gpu, form, 0, 3, 20);
        check(gpu, form, 20, 3, 0);
        check(gpu, form, 1, 1, 1);
    }

    @OnEveryDevice
    void alignedAndTransposedMatricesOfMixedTypes(Device gpu) {
        for (int round = 0; round < 4; round++) {
            int rows = 4 * random.nextInt(4, 20);
            int depth = 4 * random.nextInt(1, 20);
            int columns = 4 * random.nextInt(4, 20);
            check(gpu, Form.of(FLOAT, ALIGNED_ROWS, ALIGNED_ROWS, ALIGNED_COLUMNS), rows, depth, columns);
            check(gpu, new Form(HALF, COLUMNS, BFLOAT16, ALIGNED_COLUMNS, HALF, ALIGNED_ROWS), rows, depth, columns);
        }
    }

    @Test
    void aCpuCutsLargeOutputsIntoBlocksAndLongSumsIntoParts() {
        try (Device cpu = Sugarcube.open("cpu")) {
            Form form = Form.of(FLOAT, ROWS, ROWS, ROWS);
            check(cpu, form, 150, 21, 601);
            check(cpu, form, 700, 5, 30);
            check(cpu, form, 2, 9, 2100);
            check(cpu, form, 2, 33_001, 49);
            check(cpu, form, new int[] {2, 2, 3, 9000}, new int[] {2, 1, 9000, 13});
        }
    }

    @OnEveryDevice
    void doubles(Device gpu) {
        assumeTrue(gpu.info().has(DeviceFeature.DOUBLE));
        Form form = Form.of(DOUBLE, ROWS, COLUMNS, ROWS);
        check(gpu, form, 37, 1031, 17);
        check(
                gpu,
                form,
                new int[] {1, 2, 13, 53},
                new int[] {53, 1},
                (a, b, out) -> Matrices.multiplyDoubles(
                        gpu, doubles(a), doubles(b), doubles(out), (sum, batch, row, _) -> sum + 0.1 * (batch - row)),
                (sum, _, batch, row, _) -> sum + 0.1 * (batch - row));
    }

    private static Tensor<DoubleArray> doubles(Tensor<DeviceArray> tensor) {
        return Tensor.of((DoubleArray) tensor.array(), tensor.layout());
    }

    @OnEveryDevice
    void batchesRepeatAlongMissingAxesAndThoseOfSizeOne(Device gpu) {
        Form form = Form.of(FLOAT, ROWS, ROWS, ROWS);
        check(gpu, form, new int[] {2, 3, 17, 9}, new int[] {2, 3, 9, 33});
        check(gpu, form, new int[] {2, 1, 17, 9}, new int[] {3, 9, 33});
        check(gpu, form, new int[] {2, 3, 5, 9}, new int[] {9, 6});
        check(gpu, form, new int[] {2, 0, 5, 9}, new int[] {9, 6});
    }

    @OnEveryDevice
    void vectorsInBothLayouts(Device gpu) {
        for (Order order : Order.values()) {
            Form form = new Form(order == ALIGNED_ROWS ? HALF : FLOAT, order, FLOAT, ALIGNED_COLUMNS, FLOAT, ROWS);
            int grain = order == ROWS || order == COLUMNS ? 1 : 8;
            for (int round = 0; round < 3; round++) {
                int rows = grain * random.nextInt(8 / grain, 128 / grain);
                int depth = grain * random.nextInt(1024 / grain, 2040 / grain);
                check(gpu, form, new int[] {1, round + 1, rows, depth}, new int[] {depth, round + 1});
            }
        }
        check(gpu, Form.of(FLOAT, ROWS, COLUMNS, ROWS), 1, 7, 101);
        check(gpu, Form.of(FLOAT, ROWS, COLUMNS, ROWS), 1, 40_009, 1);
    }

    @OnEveryDevice
    void aLongSumOfPositiveTermsKeepsItsDigits(Device gpu) {
        int depth = (1 << 20) + 3;
        try (FloatArray terms = gpu.floats(depth);
                FloatArray out = gpu.floats(4)) {
            Philox.fillUniform(gpu, terms, 1, 0);
            double expected = 0;
            for (float term : terms.toArray()) {
                expected += (double) term * term;
            }
            Tensor<FloatArray> twice = Tensor.of(terms, Layout.of(2, depth).withStrides(0, 1));
            Matrices.multiply(gpu, twice, twice.transposed(0, 1), Tensor.of(out, Layout.of(2, 2)));
            for (double sum : out.toArray()) {
                assertThat(sum).isCloseTo(expected, withinPercentage(1e-3));
            }
        }
    }

    @OnEveryDevice
    void aVectorsAxisIsMissingFromTheOutput(Device gpu) {
        Tensor<FloatArray> matrix = Tensor.of(gpu.floats(new float[] {1, 2, 3, 4, 5, 6}), Layout.of(2, 3));
        Tensor<FloatArray> three = Tensor.of(gpu.floats(new float[] {1, 10, 100}), Layout.of(3));
        Tensor<FloatArray> two = Tensor.of(gpu.floats(2), Layout.of(2));
        Tensor<FloatArray> one = Tensor.of(gpu.floats(1), Layout.of());
        Matrices.multiply(gpu, matrix, three, two);
        assertThat(two.array().toArray()).containsExactly(321, 654);
        Matrices.multiplyTf32(gpu, three, three, one);
        assertThat(one.getFloat()).isEqualTo(10_101);
        Matrices.multiply(gpu, two, matrix, three);
        assertThat(three.array().toArray()).containsExactly(2937, 3912, 4887);
    }

    @OnEveryDevice
    void anEpilogueSeesEachElementOnceAndMayReadWhatItReplacesAlsoInAGraph(Device gpu) {
        Multiplication call = (a, b, out) -> {
            DeviceStream stream = gpu.newStream();
            Matrices.Epilogue epilogue = (sum, batch, row, column) ->
                    sum + out.at(0, batch, row, column).getFloat() + (batch + 2 * row + 3 * column) / 64f;
            try (Graph graph = stream.capture(() -> Matrices.multiply(stream, a, b, out, epilogue))) {
                graph.replay();
            }
        };
        Expected expected = (sum, old, batch, row, column) -> sum + old + (batch + 2 * row + 3 * column) / 64.0;
        Form form = Form.of(FLOAT, ROWS, ROWS, ALIGNED_COLUMNS);
        for (int[] size : new int[][] {{36, 19, 21}, {1, 19, 21}, {20, 1100, 21}, {3, 0, 2}}) {
            check(gpu, form, new int[] {1, 2, size[0], size[1]}, new int[] {size[1], size[2]}, call, expected);
        }
    }

    @OnEveryDevice
    void anEpiloguesChecksAreKept(Device gpu) {
        Tensor<FloatArray> in = Tensor.of(gpu.floats(400), Layout.of(20, 20));
        Tensor<FloatArray> out = Tensor.of(gpu.floats(400), Layout.of(20, 20));
        FloatArray bias = gpu.floats(19);
        Matrices.multiply(gpu, in, in, out, (sum, _, _, column) -> sum + bias.get(column));
        assertThatThrownBy(gpu::sync)
                .isInstanceOf(KernelFaultException.class)
                .hasMessageContainingAll("Index 19 out of bounds for length 19", "MatricesTest.java");
    }

    @OnEveryDevice
    void halvesOnTheMatrixUnitsWithAnEpilogue(Device gpu) {
        Multiplication call = (a, b, out) ->
                Matrices.multiply(gpu, a, b, out, (sum, batch, row, column) -> sum + (batch + 2 * row - column) / 64f);
        Expected expected = (sum, _, batch, row, column) -> sum + (batch + 2 * row - column) / 64.0;
        Form form = new Form(HALF, ALIGNED_ROWS, HALF, ROWS, FLOAT, ALIGNED_ROWS);
        check(gpu, form, new int[] {2, 2, 67, 72}, new int[] {2, 72, 76}, call, expected);
    }

    /** A GPU takes another plan for nearly each of these. */
    @OnEveryDevice
    void fewRowsAndLongSumsWhoseLastPartIsShort(Device gpu) {
        Multiplication call = (a, b, out) ->
                Matrices.multiply(gpu, a, b, out, (sum, batch, row, column) -> sum + (batch + 2 * row - column) / 64f);
        Expected expected = (sum, _, batch, row, column) -> sum + (batch + 2 * row - column) / 64.0;
        for (Format type : Trials.some(gpu, FLOAT, HALF)) {
            for (int rows : Breadth.isFull(gpu) ? new int[] {3, 7, 24, 72} : new int[] {7, 24}) {
                Form form = new Form(type, ALIGNED_ROWS, type, ALIGNED_COLUMNS, FLOAT, ALIGNED_ROWS);
                check(gpu, form, new int[] {2, 2, rows, 4136}, new int[] {2, 4136, 72}, call, expected);
            }
        }
    }

    @OnEveryDevice
    void manyTinyMatrices(Device gpu) {
        assumeTrue(Breadth.isFull(gpu));
        check(gpu, Form.of(FLOAT, ROWS, ROWS, ROWS), new int[] {1, 9001, 5, 3}, new int[] {9001, 3, 7});
        check(gpu, Form.of(FLOAT, ROWS, COLUMNS, ROWS), new int[] {1, 901, 1, 70}, new int[] {901, 70, 1});
    }

    @OnEveryDevice
    void theTensorCoresLargeTiles(Device gpu) {
        assumeTrue(gpu.info().isGpu() && gpu.info().has(DeviceFeature.HALF_MATRIX_UNITS));
        var choices = TensorCorePlan.Choices.of(gpu.info());
        Stream.concat(choices.large().stream(), choices.others().stream())
                .distinct()
                .filter(tiles -> tiles.fits(gpu.info()))
                .forEach(tiles -> check(
                        gpu,
                        Form.of(HALF, ALIGNED_ROWS, pick(ALIGNED_ROWS, ALIGNED_COLUMNS), ALIGNED_ROWS),
                        new int[] {1, 36, 136, 72},
                        new int[] {72, 264},
                        (a, b, out) -> {
                            Product<Float> product = productOf(a, b, out);
                            tiles.launch(gpu, product, product.a(), product.b());
                        },
                        (sum, _, _, _, _) -> sum));
    }

    @OnEveryDevice
    void tf32KeepsTenBitsOfEachFraction(Device gpu) {
        assumeTrue(gpu.info().isGpu() || gpu.info().driver().equals("cpu"));
        for (Order order : Order.values()) {
            int depth = 4 * random.nextInt(1, 60) + random.nextInt(2);
            Sample a = new Sample(gpu, random, FLOAT, order, 4 * random.nextInt(5, 50), depth);
            Sample b = new Sample(gpu, random, FLOAT, pick(Order.values()), depth, 4 * random.nextInt(5, 50));
            double[][] left = a.matrix();
            double[][] right = b.matrix();
            Sample out = new Sample(gpu, random, FLOAT, order, left.length, right[0].length);

            Matrices.multiplyTf32(gpu, floats(a.tensor), floats(b.tensor), out.tensor);

            out.readBack();
            Sample.forEachPosition(Arguments.shape(out.tensor), at -> {
                double sum = IntStream.range(0, depth)
                        .mapToDouble(k -> left[at[0]][k] * right[k][at[1]])
                        .sum();
                out.assertNear(sum, 0x1p-8 * Math.sqrt(depth), at);
            });
        }
    }

    private static Tensor<FloatArray> floats(Tensor<DeviceArray> tensor) {
        return Tensor.of((FloatArray) tensor.array(), tensor.layout());
    }

    private static Product<Float> productOf(Tensor<?> a, Tensor<?> b, Tensor<?> out) {
        return new ProductArguments(new Arguments("test"), a, b, out)
                .product(ElementType.floats(), new Finish.Unchanged<>(), false);
    }

    /** Sizes that would choose these tilings are too slow to check. */
    @OnEveryDevice
    void theLargeTilings(Device gpu) {
        assumeTrue(Unrolling.suits(gpu.info()));
        for (Tiling tiling : gpu.info().isGpu()
                ? Stream.concat(TiledProduct.LARGE.stream(), TiledProduct.ESTIMATED.stream())
                        .distinct()
                        .toList()
                : List.of(gpu.info().runsInJvm() ? TiledProduct.LARGE.getFirst() : TiledProduct.MEDIUM)) {
            Multiplication call = (a, b, out) -> {
                var product = productOf(a, b, out);
                // A device without the shared memory for a tiling never gets it.
                Tiling fitting = TiledProduct.fits(gpu.info(), product, tiling) ? tiling : TiledProduct.MEDIUM;
                TiledProduct.run(gpu, product, fitting);
            };
            Form form = Form.of(FLOAT, ALIGNED_ROWS, ROWS, ROWS);
            check(gpu, form, new int[] {1, 1, 133, 44}, new int[] {44, 261}, call, (sum, _, _, _, _) -> sum);
        }
    }

    @OnEveryDevice
    void randomFormsAndShapes(Device gpu) {
        assumeTrue(gpu.info().isGpu() || System.getProperty("sugarcube.test.products") != null);
        for (int round = 0; round < GPU_ROUNDS; round++) {
            boolean isDouble = random.nextInt(5) == 0 && gpu.info().has(DeviceFeature.DOUBLE);
            Format type = isDouble ? DOUBLE : pick(FLOAT, HALF, BFLOAT16);
            Form form = new Form(
                    type,
                    pick(Order.values()),
                    type,
                    pick(Order.values()),
                    isDouble ? DOUBLE : pick(type, FLOAT),
                    pick(Order.values()));
            int grain = pick(1, 8);
            IntSupplier size =
                    () -> pick(0, 1, 1, 1) == 0 ? random.nextInt(1, 5) : grain * random.nextInt(1, 400 / grain);
            int depth = size.getAsInt();
            check(gpu, form, new int[] {1, random.nextInt(1, 4), size.getAsInt(), depth}, new int[] {
                depth, size.getAsInt()
            });
        }
    }

    @SafeVarargs
    private <T> T pick(T... options) {
        return options[random.nextInt(options.length)];
    }

    @OnEveryDevice
    void argumentsThatDoNotFitAreNamed(Device gpu) {
        Function<int[], Tensor<FloatArray>> floats = shape -> Tensor.of(gpu.floats(64), Layout.of(shape));
        Tensor<FloatArray> a = floats.apply(new int[] {2, 3});
        Tensor<FloatArray> b = floats.apply(new int[] {3, 4});
        Tensor<FloatArray> out = floats.apply(new int[] {2, 4});
        Tensor<DoubleArray> doubles = Tensor.of(gpu.doubles(6), Layout.of(2, 3));
        Tensor<FloatArray> repeating = Tensor.of(out.array(), out.layout().withStrides(0, 1));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Matrices.multiply(gpu, b, a, out))
                .withMessageStartingWith(
                        "Matrices.multiply: a has shape [3, 4] and b has shape [2, 3], so rows of 4 meet columns of 2.");
        Map.<String, Runnable>of(
                        "give out the shape [2, 4]",
                        () -> Matrices.multiply(gpu, a, b, out.transposed(0, 1)),
                        "a batch of 2 meets one of 5",
                        () -> Matrices.multiply(
                                gpu, floats.apply(new int[] {2, 2, 3}), floats.apply(new int[] {5, 3, 4}), out),
                        "b has shape []",
                        () -> Matrices.multiply(gpu, a, b.at(0, 0), out),
                        "out overlaps b",
                        () -> Matrices.multiply(gpu, a, b, b.slice(0, 1, 2)),
                        "its axes overlap",
                        () -> Matrices.multiply(gpu, a, b, repeating),
                        "the types DoubleArray, FloatArray and FloatArray",
                        () -> Matrices.multiply(gpu, doubles, b, out))
                .forEach((message, call) -> assertThatIllegalArgumentException()
                        .isThrownBy(call::run)
                        .withMessageContaining(message));
    }
}
