package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tensor;
import dev.sugarcube.testing.AlsoOn;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.ChildJvm;
import dev.sugarcube.testing.CpuAsGpu;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.ProcessResult;
import dev.sugarcube.testing.SoftwareGpus;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Softmax and the norms, which share one kernel. */
@SoftwareGpus({})
@AlsoOn(CpuAsGpu.ID)
class RowsTest {
    private static final double EPSILON = 1e-3;

    private interface Call {
        void run(Tensor<DeviceArray> in, Tensor<DeviceArray> out);
    }

    private final SplittableRandom random = Trials.random();

    private static double[] softmax(double[] line) {
        double max = Arrays.stream(line).max().orElse(0);
        double sum = Arrays.stream(line).map(x -> Math.exp(x - max)).sum();
        return Arrays.stream(line).map(x -> Math.exp(x - max) / sum).toArray();
    }

    private static double[] normalized(double[] line, boolean centres, double[] weight, double[] bias) {
        double mean = centres ? Arrays.stream(line).average().orElse(0) : 0;
        double variance =
                Arrays.stream(line).map(x -> (x - mean) * (x - mean)).average().orElse(0);
        return IntStream.range(0, line.length)
                .mapToDouble(i -> (line[i] - mean) / Math.sqrt(variance + EPSILON) * weight[i] + bias[i])
                .toArray();
    }

    /** @param absolute the error allowed beside a relative one, in roundings of the arithmetic */
    private static void check(
            Device gpu,
            Kind kind,
            double[] values,
            Layout from,
            Layout to,
            int axis,
            double absolute,
            Call call,
            UnaryOperator<double[]> reference) {
        double[] expected = new double[to.requiredLength()];
        List<int[]> sources = Trials.lines(from, axis);
        List<int[]> targets = Trials.lines(to, axis);
        for (int line = 0; line < sources.size(); line++) {
            double[] results = reference.apply(Trials.pick(values, sources.get(line)));
            for (int i = 0; i < results.length; i++) {
                expected[targets.get(line)[i]] = results[i];
            }
        }
        try (DeviceArray in = kind.upload(gpu, values);
                DeviceArray out = kind.zeros(gpu, expected.length)) {
            call.run(Tensor.of(in, from), Tensor.of(out, to));
            double[] actual = kind.read(out);
            double subnormal = kind == Kind.HALF ? 0x1p-25 : 0;
            String what = kind + ", " + from + ", axis " + axis;
            Trials.assertClose(
                    what,
                    actual,
                    expected,
                    i -> subnormal
                            + (kind.rounding + 40 * kind.stepRounding()) * Math.abs(expected[i])
                            + absolute * kind.stepRounding());
            if (Breadth.isFull(gpu) || kind == Kind.HALF) {
                call.run(Tensor.of(in, from), Tensor.of(in, from));
                assertThat(Trials.pick(kind.read(in), Trials.indices(from)))
                        .as(what + ", in place")
                        .isEqualTo(Trials.pick(actual, Trials.indices(to)));
            }
        }
    }

    static void checkSoftmax(Device gpu, Kind kind, double[] values, Layout from, Layout to, int axis) {
        check(gpu, kind, values, from, to, axis, 0, (in, out) -> Softmax.along(gpu, in, out, axis), RowsTest::softmax);
    }

    private static int[] rowLengths(Device gpu) {
        return Breadth.isFull(gpu)
                ? new int[] {0, 1, 12, 127, 768, 4096, 4099, 32_768, 50_257, 70_000}
                : new int[] {0, 1, 768, 40_009};
    }

    @OnEveryDevice
    void softmaxTakesRowsOfAnyLength(Device gpu) {
        for (int length : rowLengths(gpu)) {
            Layout layout = Layout.of(length < 5000 ? 37 : 2, length);
            checkSoftmax(gpu, Kind.FLOAT, Kind.FLOAT.random(random, layout.requiredLength(), 8), layout, layout, 1);
        }
    }

    @OnEveryDevice
    void softmaxTakesLongColumnsAndManyNarrowRows(Device gpu) {
        Layout layout = Layout.of(301, 72);
        checkSoftmax(gpu, Kind.FLOAT, Kind.FLOAT.random(random, layout.requiredLength(), 8), layout, layout, 0);
        checkSoftmax(gpu, Kind.HALF, Kind.HALF.random(random, layout.requiredLength(), 8), layout, layout, 1);
        Layout longer = Layout.of(256, 2056);
        checkSoftmax(gpu, Kind.HALF, Kind.HALF.random(random, longer.requiredLength(), 8), longer, longer, 1);
    }

    /** One team starts such a line again, while the others must leave it alone. */
    @OnEveryDevice
    void linesThatTeamsShareAreNormalizedInPlaceEvenIfTheyOverflow(Device gpu) {
        int length = 33_004;
        double[] values = IntStream.range(0, 2 * length)
                .mapToDouble(i -> Kind.FLOAT.round(random.nextDouble(1, 2) * (i < length ? 1 : 1e30)))
                .toArray();
        checkExtremes(gpu, Kind.FLOAT, values, length, true, EPSILON);
    }

    @OnEveryDevice
    void softmaxTakesAnyTypeAxisAndLayout(Device gpu) {
        for (Kind kind : Trials.some(gpu, Kind.HALF, Kind.BFLOAT16, Kind.DOUBLE, Kind.FLOAT)) {
            for (int round = 0; round < (Breadth.isFull(gpu) ? 3 : 1); round++) {
                int[] shape = random.ints(3, 1, 40).toArray();
                Layout from = Trials.scattered(random, shape);
                checkSoftmax(
                        gpu,
                        kind,
                        kind.random(random, from.requiredLength(), 8),
                        from,
                        Trials.scattered(random, shape),
                        random.nextInt(3));
            }
        }
    }

    @OnEveryDevice
    void softmaxSurvivesHugeAndMaskedScores(Device gpu) {
        double masked = Double.NEGATIVE_INFINITY;
        double[] values = {1000, 1001, masked, -0x1p100, -0x1p100, masked, masked, masked, masked, 1, Double.NaN, 2};
        checkSoftmax(gpu, Kind.FLOAT, values, Layout.of(4, 3), Layout.of(4, 3), 1);
        double[] extremes = {Float.MAX_VALUE, -Float.MAX_VALUE, Float.MAX_VALUE};
        checkSoftmax(gpu, Kind.FLOAT, extremes, Layout.of(1, 3), Layout.of(1, 3), 1);
    }

    @OnEveryDevice
    void layerNormTakesRowsOfAnyLengthFarFromZero(Device gpu) {
        for (int length : rowLengths(gpu)) {
            Layout layout = Layout.of(length < 5000 ? 37 : 2, length);
            double[] values = random.doubles(layout.requiredLength(), 96, 104)
                    .map(Kind.FLOAT::round)
                    .toArray();
            double[] weights = Kind.FLOAT.random(random, length, 2);
            double[] biases = Kind.FLOAT.random(random, length, 2);
            try (DeviceArray weight = Kind.FLOAT.upload(gpu, weights);
                    DeviceArray bias = Kind.FLOAT.upload(gpu, biases)) {
                check(
                        gpu,
                        Kind.FLOAT,
                        values,
                        layout,
                        layout,
                        1,
                        1000,
                        (in, out) -> Norm.layer(gpu, in, weight, bias, out, EPSILON),
                        line -> normalized(line, true, weights, biases));
            }
        }
    }

    @OnEveryDevice
    void layerNormTakesAFlatRowToZeros(Device gpu) {
        try (FloatArray x = gpu.floats(768)) {
            Tensor<FloatArray> row = Tensor.of(x, Layout.of(768));
            for (float value : new float[] {3.3f, 1000.1f, -1e37f}) {
                x.fill(value);
                Norm.layer(gpu, row, null, null, row, 1e-12);
                assertThat(x.toArray()).as("a row of " + value).containsOnly(0);
            }
        }
    }

    /** Sums that are exact, and 34 digits from there on. */
    private static double[] exactlyNormalized(double[] line, boolean centres, double epsilon) {
        MathContext digits = MathContext.DECIMAL128;
        int power = Arrays.stream(line).mapToInt(Math::getExponent).max().orElseThrow();
        BigDecimal length = BigDecimal.valueOf(line.length);
        List<BigDecimal> scaled = Arrays.stream(line)
                .mapToObj(x -> new BigDecimal(Math.scalb(x, -power)))
                .toList();
        BigDecimal sum = centres ? scaled.stream().reduce(BigDecimal.ZERO, BigDecimal::add) : BigDecimal.ZERO;
        double[] deviations = scaled.stream()
                .mapToDouble(x -> x.multiply(length).subtract(sum).doubleValue() / line.length)
                .toArray();
        double variance = Arrays.stream(deviations).map(x -> x * x).average().orElseThrow();
        BigDecimal root = new BigDecimal(epsilon)
                .multiply(BigDecimal.TWO.pow(-2 * power, digits))
                .add(new BigDecimal(variance), digits)
                .sqrt(digits);
        return Arrays.stream(deviations)
                .map(x -> root.signum() == 0
                        ? Double.NaN
                        : new BigDecimal(x).divide(root, digits).doubleValue())
                .toArray();
    }

    /** Lines of each size, each also far from zero and flat, and an ordinary one among them. */
    private double[] extremeLines(Kind kind, int length) {
        int top = kind == Kind.DOUBLE ? Double.MAX_EXPONENT : Float.MAX_EXPONENT;
        return IntStream.of(top, 2 * top / 3, 0, -2 * top / 3, 3 - top)
                .boxed()
                .flatMapToDouble(power -> Stream.of(
                                random.doubles(length, 0.25, 1.9).map(x -> random.nextBoolean() ? x : -x),
                                random.ints(length, 0, 4).mapToDouble(steps -> 1.5 + steps * 2 * kind.rounding),
                                DoubleStream.generate(() -> 1.1).limit(length))
                        .flatMapToDouble(line -> line.map(x -> kind.round(Math.scalb(x, power)))))
                .toArray();
    }

    @OnEveryDevice
    void normsTakeNumbersAndEpsilonsOfAnySize(Device gpu) {
        for (Kind kind : Trials.some(gpu, Kind.FLOAT, Kind.BFLOAT16, Kind.DOUBLE)) {
            // A line for an item, for some subgroups, for a group, and one that is too long for its registers.
            int[] lengths = kind != Kind.FLOAT
                    ? new int[] {768}
                    : Breadth.isFull(gpu) ? new int[] {4, 768, 4096, 33_001} : new int[] {4, 768};
            for (int length : lengths) {
                double[] values = extremeLines(kind, length);
                for (double epsilon : length > 768 ? List.of(0.0) : List.of(0.0, 1e-300, 1e-50, 1e-5, 1e77, 1e300)) {
                    checkExtremes(gpu, kind, values, length, true, epsilon);
                    checkExtremes(gpu, kind, values, length, false, epsilon);
                }
            }
        }
    }

    /** The error is relative to a line's largest result, down to the subnormals. */
    static void checkExtremes(Device gpu, Kind kind, double[] values, int length, boolean centres, double epsilon) {
        try (DeviceArray array = kind.upload(gpu, values)) {
            Tensor<DeviceArray> lines = Tensor.of(array, Layout.of(values.length / length, length));
            if (centres) {
                Norm.layer(gpu, lines, null, null, lines, epsilon);
            } else {
                Norm.rms(gpu, lines, null, lines, epsilon);
            }
            double[] actual = kind.read(array);
            for (int start = 0; start < values.length; start += length) {
                double[] expected =
                        exactlyNormalized(Arrays.copyOfRange(values, start, start + length), centres, epsilon);
                double largest = Arrays.stream(expected).map(Math::abs).max().orElseThrow();
                double step = kind == Kind.DOUBLE ? Double.MIN_VALUE : Float.MIN_NORMAL * 2 * kind.rounding;
                Trials.assertClose(
                        "%s, centres %s, epsilon %s, %d from %s"
                                .formatted(kind, centres, epsilon, length, values[start]),
                        Arrays.copyOfRange(actual, start, start + length),
                        expected,
                        _ -> (kind.rounding + 20 * kind.stepRounding()) * largest + 2 * step);
            }
        }
    }

    @OnEveryDevice
    void normsOfHugeNumbersAreThoseOfSmallOnes(Device gpu) {
        double[] expected =
                DoubleStream.of(1, -1, 2, -2).map(x -> x / Math.sqrt(2.5)).toArray();
        try (FloatArray x = gpu.floats(new float[] {1e30f, -1e30f, 2e30f, -2e30f});
                FloatArray y = gpu.floats(4)) {
            Norm.layer(gpu, Tensor.of(x, Layout.of(1, 4)), null, null, Tensor.of(y, Layout.of(1, 4)), EPSILON);
            Trials.assertClose("layer", Kind.FLOAT.read(y), expected, _ -> 1e-6);
            Norm.rms(gpu, Tensor.of(x, Layout.of(1, 4)), null, Tensor.of(x, Layout.of(1, 4)), EPSILON);
            Trials.assertClose("rms", Kind.FLOAT.read(x), expected, _ -> 1e-6);
        }
    }

    /** The widest type in the largest group takes the most shared memory. */
    @OnEveryDevice
    void aLongLineOfHugeDoublesIsNormalized(Device gpu) {
        checkExtremes(gpu, Kind.DOUBLE, random.doubles(8192, -1e300, 1e300).toArray(), 8192, true, EPSILON);
    }

    @OnEveryDevice
    void normsOfWhatIsNotFiniteFollowTheFormula(Device gpu) {
        float[] values = {1, Float.POSITIVE_INFINITY, 2, 3, 1, Float.NaN, 2, 3};
        try (FloatArray x = gpu.floats(values)) {
            Tensor<FloatArray> lines = Tensor.of(x, Layout.of(2, 4));
            Norm.rms(gpu, lines, null, lines, EPSILON);
            assertThat(x.toArray()).containsExactly(0, Float.NaN, 0, 0, Float.NaN, Float.NaN, Float.NaN, Float.NaN);
            x.copyFrom(values);
            Norm.layer(gpu, lines, null, null, lines, EPSILON);
            assertThat(x.toArray()).containsOnly(Float.NaN);
            x.fill(3e38f);
            Norm.rms(gpu, lines, null, lines, Double.POSITIVE_INFINITY);
            assertThat(x.toArray()).containsOnly(0);
        }
    }

    @OnEveryDevice
    void normsTakeAnyTypeWithOrWithoutWeights(Device gpu) {
        Layout layout = Layout.of(3, 5, 100).withPaddedRows(8);
        double[] weights = Kind.FLOAT.random(random, 100, 2);
        double[] ones = DoubleStream.generate(() -> 1).limit(100).toArray();
        for (Kind kind : Trials.some(gpu, Kind.BFLOAT16, Kind.HALF, Kind.DOUBLE)) {
            double[] values = kind.random(random, layout.requiredLength(), 4);
            try (DeviceArray weight = Kind.FLOAT.upload(gpu, weights)) {
                check(
                        gpu,
                        kind,
                        values,
                        layout,
                        layout,
                        2,
                        0,
                        (in, out) -> Norm.rms(gpu, in, weight, out, EPSILON),
                        line -> normalized(line, false, weights, new double[100]));
                check(
                        gpu,
                        kind,
                        values,
                        layout,
                        layout,
                        2,
                        10,
                        (in, out) -> Norm.layer(gpu, in, null, null, out, EPSILON),
                        line -> normalized(line, true, ones, new double[100]));
            }
        }
    }

    @OnEveryDevice
    void normsWriteAnotherTypeThanTheyRead(Device gpu) {
        Layout layout = Layout.of(3, 100);
        for (List<Kind> kinds : Trials.some(
                gpu,
                List.of(Kind.FLOAT, Kind.HALF),
                List.of(Kind.HALF, Kind.DOUBLE),
                List.of(Kind.DOUBLE, Kind.FLOAT),
                List.of(Kind.BFLOAT16, Kind.FLOAT))) {
            Kind from = kinds.getFirst();
            Kind to = kinds.getLast();
            double[] values = from.random(random, 300, 4);
            double[] weights = to.random(random, 100, 2);
            try (DeviceArray in = from.upload(gpu, values);
                    DeviceArray weight = to.upload(gpu, weights);
                    DeviceArray out = to.zeros(gpu, 300)) {
                Norm.layer(gpu, Tensor.of(in, layout), weight, null, Tensor.of(out, layout), EPSILON);
                double[] expected = Trials.lines(layout, 1).stream()
                        .flatMapToDouble(line ->
                                Arrays.stream(normalized(Trials.pick(values, line), true, weights, new double[100])))
                        .toArray();
                Trials.assertClose(
                        kinds.toString(),
                        to.read(out),
                        expected,
                        i -> 30 * to.stepRounding() + to.rounding * Math.abs(expected[i]));
            }
        }
    }

    @OnEveryDevice
    void namesWhatDoesNotFit(Device gpu) {
        try (FloatArray x = gpu.floats(9);
                FloatArray y = gpu.floats(3);
                DoubleArray wide = gpu.doubles(3);
                IntArray whole = gpu.ints(3)) {
            Tensor<FloatArray> in = Tensor.of(x, Layout.of(3, 3));
            Tensor<IntArray> ints = Tensor.of(whole, Layout.of(3));
            Trials.assertRefused(
                    () -> Softmax.along(gpu, in, in.at(0), 1), "out has shape [3], but in has shape [3, 3]");
            Trials.assertRefused(() -> Softmax.along(gpu, in, in.transposed(0, 1), 1), "out overlaps in");
            Trials.assertRefused(() -> Softmax.along(gpu, in, in, -1), "no axis -1");
            Trials.assertRefused(() -> Softmax.along(gpu, ints, ints, 0), "in is IntArray[3]");
            Trials.assertRefused(
                    () -> Norm.layer(gpu, in, y, y.slice(0, 2), in, 0), "bias has length 2, but in has shape [3, 3]");
            Trials.assertRefused(() -> Norm.rms(gpu, in.at(0), null, ints, 0), "out is IntArray[3]");
            Trials.assertRefused(() -> Norm.rms(gpu, in, wide, in, 0), "weight is DoubleArray[3]");
            Trials.assertRefused(() -> Norm.rms(gpu, in, x.slice(0, 3), in, 0), "out overlaps weight");
            Trials.assertRefused(() -> Norm.rms(gpu, in, y, in, Double.NaN), "epsilon is NaN");
        }
    }

    /** A JVM counts a kernel's variants for all its devices, and the other tests make many. */
    @Test
    void linesOfManyLengthsBringNoWarningOfCompilations() {
        ProcessResult result = ChildJvm.of(ManyLengths.class).run();

        assertThat(result.status()).as(result.output()).isZero();
        assertThat(result.output()).doesNotContain("has been compiled");
    }

    static final class ManyLengths {
        private ManyLengths() {}

        public static void main(String[] args) {
            Device cpu = Sugarcube.open("cpu");
            for (int length = 16; length <= 4096; length *= 2) {
                for (int shorter = 0; shorter < 2; shorter++) {
                    Tensor<FloatArray> line = Tensor.of(cpu.floats(length), Layout.of(length - shorter));
                    Softmax.along(cpu.dryRun(), line, line, 0);
                }
            }
        }
    }
}
