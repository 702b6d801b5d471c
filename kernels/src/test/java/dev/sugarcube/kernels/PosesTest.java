package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.product.Finish;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.product.Product;
import dev.sugarcube.kernels.product.TiledProduct;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.Pose;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The ready kernels keep within the groups, subgroups and features of the poses that have the least. */
class PosesTest {
    private final SplittableRandom random = Trials.random();

    @ParameterizedTest
    @EnumSource(names = {"APPLE", "INTEL"})
    void linesAreSummedScannedSortedAndCounted(Pose pose) {
        try (FakeDevice fake = new FakeAdapter().posingAs(pose).start()) {
            Device gpu = fake.device();
            int[] many = random.ints((1 << 20) + 1, 0, 100).toArray();
            IntArray total = gpu.ints(1);
            Reduce.sum(gpu, gpu.ints(many), total);
            assertThat(total.get(0)).isEqualTo(Arrays.stream(many).sum());

            int[] values = Arrays.copyOf(many, 40_009);
            IntArray in = gpu.ints(values);
            IntArray out = gpu.ints(values.length);
            Scan.inclusiveSum(gpu, in, out);
            int[] sums = values.clone();
            Arrays.parallelPrefix(sums, Integer::sum);
            assertThat(out.toArray()).isEqualTo(sums);

            Sort.keys(gpu, in, out);
            assertThat(out.toArray()).isEqualTo(Arrays.stream(values).sorted().toArray());

            IntArray top = gpu.ints(300);
            TopK.smallest(gpu, in, top, gpu.ints(300));
            assertThat(out.toArray()).startsWith(top.toArray());

            IntArray bins = gpu.ints(100);
            Histogram.ofIntegers(gpu, in, bins);
            int[] counts = new int[100];
            Arrays.stream(values).forEach(value -> counts[value]++);
            assertThat(bins.toArray()).isEqualTo(counts);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"APPLE", "INTEL"})
    void matricesAreTurnedMultipliedAndAttendedTo(Pose pose) {
        try (FakeDevice fake = new FakeAdapter().posingAs(pose).start()) {
            Device gpu = fake.device();
            int side = 70;
            float[] a = new float[side * side];
            IntStream.range(0, a.length).forEach(i -> a[i] = random.nextInt(4));
            Tensor<FloatArray> left = Tensor.of(gpu.floats(a), Layout.of(side, side));
            Tensor<FloatArray> turned = Tensor.of(gpu.floats(a.length), Layout.of(side, side));
            Tensor<FloatArray> out = Tensor.of(gpu.floats(a.length), Layout.of(side, side));
            Transpose.copy(gpu, left, turned);
            Matrices.multiply(gpu, left, turned, out);
            double[] scores = IntStream.range(0, a.length)
                    .mapToDouble(i -> IntStream.range(0, side)
                            .mapToDouble(k -> a[i / side * side + k] * a[i % side * side + k])
                            .sum())
                    .toArray();
            Trials.assertClose("product", widen(out), scores, _ -> 0);

            Attention.apply(gpu, left, left, left, out, 0.01f);
            double[] attended = new double[a.length];
            Arrays.setAll(attended, i -> {
                double[] weights = softmax(Arrays.stream(scores, i / side * side, i / side * side + side)
                        .map(score -> 0.01 * score)
                        .toArray());
                return IntStream.range(0, side)
                        .mapToDouble(key -> weights[key] * a[key * side + i % side])
                        .sum();
            });
            Trials.assertClose("attention", widen(out), attended, _ -> 1e-3);

            // A row as long as this takes the largest group.
            Tensor<FloatArray> row = Tensor.of(left.array(), Layout.of(a.length));
            Softmax.along(gpu, row, Tensor.of(out.array(), Layout.of(a.length)), 0);
            Trials.assertClose("softmax", widen(out), softmax(widen(left)), _ -> 1e-7);
        }
    }

    /** A pose does not report its multiprocessors, like the GPUs of vulkan and wgpu. */
    @ParameterizedTest
    @EnumSource(names = {"APPLE", "GEFORCE"})
    void largeProductsAreTunedAndOthersEstimated(Pose pose) {
        try (FakeDevice fake = new FakeAdapter().posingAs(pose).start()) {
            Device gpu = fake.device();
            for (RealType<?> type : List.of(ElementType.floats(), ElementType.doubles())) {
                assertThat(isTuned(gpu, type, 4096, 4096, 4096)).isTrue();
                assertThat(isTuned(gpu, type, 4097, 1000, 3001)).isTrue();
                assertThat(isTuned(gpu, type, 1024, 1024, 1024)).isFalse();
                assertThat(isTuned(gpu, type, 200, 16_384, 8192)).isFalse();
            }
        }
    }

    /** Only the sizes matter, so each matrix repeats one element. */
    private static <T extends Number> boolean isTuned(Device gpu, RealType<T> type, int rows, int depth, int columns) {
        DeviceArray one = type.allocate(gpu, 1);
        Matrix a = new Matrix(one, 0, 0, 0, rows, 0, depth, 0);
        Matrix b = new Matrix(one, 0, 0, 0, depth, 0, columns, 0);
        Matrix out = new Matrix(one, 0, 0, 0, rows, 0, columns, 0);
        return TiledProduct.isTuned(
                gpu.info(), new Product<>(type, a, b, out, 1, 1, new Finish.Unchanged<>(), false, null));
    }

    private static double[] softmax(double[] scores) {
        double sum = Arrays.stream(scores).map(Math::exp).sum();
        return Arrays.stream(scores).map(score -> Math.exp(score) / sum).toArray();
    }

    private static double[] widen(Tensor<FloatArray> tensor) {
        float[] values = tensor.array().toArray();
        return IntStream.range(0, values.length).mapToDouble(i -> values[i]).toArray();
    }
}
