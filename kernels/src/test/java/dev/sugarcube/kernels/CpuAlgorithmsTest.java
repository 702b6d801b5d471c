package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tensor;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.TestDevices;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The shapes and the data at which a CPU's algorithms change course. */
class CpuAlgorithmsTest {
    private final SplittableRandom random = Trials.random();

    @AutoClose
    private final Device cpu = open();

    private static Device open() {
        TestDevices.enableChecks();
        return Sugarcube.open("cpu");
    }

    private static List<Kind> kinds(Kind... all) {
        return List.of(all).subList(0, Breadth.isThorough() ? all.length : 1);
    }

    private static double[] generate(Kind kind, int length, IntToDoubleFunction value) {
        return IntStream.range(0, length).mapToDouble(value).map(kind::round).toArray();
    }

    @Test
    void keysOfAnyDistributionAreSortedStably() {
        Map<String, IntToDoubleFunction> distributions = Map.of(
                "ascending", i -> i,
                "descending in steps", i -> Math.floorDiv(-i, 3),
                "equal", _ -> 7,
                "few", _ -> random.nextInt(5),
                "mostly zeros", _ -> random.nextInt(10) > 0 ? 0 : random.nextGaussian() * 1000,
                "a heavy tail", _ -> Math.exp(6 * random.nextGaussian()),
                "clusters in clusters",
                        _ -> Math.scalb(1.0, 13 * random.nextInt(5)) * random.nextInt(3) + random.nextInt(50),
                "not finite", _ -> (random.nextInt(3) - 1) / 0.0,
                "NaNs", _ -> Double.NaN);
        for (Kind kind : kinds(Kind.DOUBLE, Kind.LONG, Kind.FLOAT, Kind.INT, Kind.HALF, Kind.BYTE)) {
            for (int length : new int[] {1 << 14, Breadth.isThorough() ? 140_009 : 20_011}) {
                distributions.forEach((name, key) -> checkSort(kind + ", " + name, kind, generate(kind, length, key)));
            }
        }
        // Some thousand short keys have an algorithm of their own.
        for (Kind kind : List.of(Kind.FLOAT, Kind.INT)) {
            distributions.forEach((name, key) -> checkSort(kind + ", " + name, kind, generate(kind, 1501, key)));
        }
    }

    private void checkSort(String what, Kind kind, double[] keys) {
        int[] order = IntStream.range(0, keys.length)
                .boxed()
                .sorted(Comparator.comparingDouble(i -> keys[i]))
                .mapToInt(i -> i)
                .toArray();
        try (DeviceArray array = kind.upload(cpu, keys);
                IntArray indices = cpu.ints(keys.length)) {
            Sort.withIndices(cpu, array, array, indices);
            assertThat(Arrays.mismatch(indices.toArray(), order)).as(what).isEqualTo(-1);
            Trials.assertClose(what, kind.read(array), Trials.pick(keys, order), _ -> 0);
        }
    }

    @Test
    void linesOfEveryFormAreSummedAndSearched() {
        // Unrolled, short, in blocks and stretches; and side by side, in one block or several, and too few for that.
        int[][] shapes = {
            {50, 3, 1}, {9, 31, 1}, {2, 513, 1}, {2, 70_001, 1}, {3, 301, 1030}, {2, 2100, 17}, {1, 9001, 3}
        };
        for (Kind kind : kinds(Kind.FLOAT, Kind.DOUBLE, Kind.LONG)) {
            for (int[] shape : shapes) {
                Layout layout = Layout.of(shape);
                Layout reduced = Layout.of(shape[0], shape[2]);
                double[] values = generate(kind, layout.elementCount(), _ -> random.nextInt(-shape[1] / 3, 1));
                random.ints(kind.isReal() ? 2 : 0, 0, values.length / 2).forEach(i -> values[i] = Double.NaN);
                List<double[]> lines = Trials.lines(layout, 1).stream()
                        .map(line -> Trials.pick(values, line))
                        .toList();
                try (DeviceArray in = kind.upload(cpu, values);
                        DeviceArray sums = kind.zeros(cpu, lines.size());
                        IntArray places = cpu.ints(lines.size())) {
                    Reduce.sum(cpu, Tensor.of(in, layout), Tensor.of(sums, reduced), 1);
                    Reduce.argMax(cpu, Tensor.of(in, layout), Tensor.of(places, reduced), 1);
                    double[] exact = generate(
                            kind,
                            lines.size(),
                            n -> DoubleStream.of(lines.get(n)).sum());
                    Trials.assertClose(layout.toString(), kind.read(sums), exact, _ -> 0);
                    assertThat(places.toArray())
                            .as(layout.toString())
                            .isEqualTo(lines.stream()
                                    .mapToInt(CpuAlgorithmsTest::firstGreatest)
                                    .toArray());
                }
            }
        }
    }

    @Test
    void largeMatricesAndLongLinesAreReadInLongerRuns() {
        int columns = 4099;
        int rows = 256 * Math.min(cpu.info().computeUnits().orElseThrow(), 16) + 3;
        int[] values = random.ints((long) rows * columns).toArray();
        int[] expected = new int[columns];
        IntStream.range(0, values.length).forEach(i -> expected[i % columns] += values[i]);
        try (IntArray in = cpu.ints(values);
                IntArray sums = cpu.ints(columns);
                IntArray place = cpu.ints(1)) {
            Reduce.sum(cpu, Tensor.of(in, Layout.of(rows, columns)), Tensor.of(sums, Layout.of(columns)), 0);
            Reduce.argMax(cpu, in, place);
            assertThat(Arrays.mismatch(sums.toArray(), expected)).isEqualTo(-1);
            assertThat(place.get(0))
                    .isEqualTo(IntStream.range(0, values.length)
                            .reduce(0, (best, i) -> values[i] > values[best] ? i : best));
        }
    }

    private static int firstGreatest(double[] line) {
        return DoubleStream.of(line)
                .boxed()
                .toList()
                .indexOf(DoubleStream.of(line).max().orElseThrow());
    }

    @Test
    void valuesNearTheEdgesOfBinsFollowTheRule() {
        for (int bins : new int[] {7, 1000, 40_000, 600_000}) {
            float span = 10.3f;
            float[] values = new float[20_000];
            int[] counts = new int[bins];
            for (int i = 0; i < values.length; i++) {
                float edge = random.nextInt(-1, bins + 2) * span / bins;
                float x = edge + random.nextInt(-40, 40) * Math.ulp(edge == 0 ? 1 : edge);
                int bin = Math.min((int) (x / span * bins) + 2, bins - 1);
                while (bin > 0 && x * bins < bin * span) {
                    bin--;
                }
                values[i] = x;
                counts[Math.max(bin, 0)] += x >= 0 && x <= span ? 1 : 0;
            }
            try (FloatArray in = cpu.floats(values);
                    IntArray out = cpu.ints(bins)) {
                Histogram.ofRange(cpu, in, out, 0, span);
                assertThat(Arrays.mismatch(out.toArray(), counts))
                        .as(bins + " bins")
                        .isEqualTo(-1);
            }
        }
    }

    @Test
    void theMaskedPartsOfALongLineWeighNothing() {
        for (Kind kind : kinds(Kind.FLOAT, Kind.BFLOAT16, Kind.DOUBLE)) {
            for (Layout layout :
                    List.of(Layout.of(3, 20_000), Layout.of(700, 35).transposed(0, 1))) {
                int length = layout.size(1);
                double[] scores = new double[layout.elementCount()];
                List<int[]> lines = Trials.lines(layout, 1);
                for (int line = 0; line < lines.size(); line++) {
                    for (int i = 0; i < length; i++) {
                        boolean isMasked = line == 0 || (line == 1 && i < length / 2);
                        scores[lines.get(line)[i]] = isMasked
                                ? Double.NEGATIVE_INFINITY
                                : kind.round(random.nextDouble(-4, 4.0 * i / length));
                    }
                }
                RowsTest.checkSoftmax(cpu, kind, scores, layout, layout, 1);
            }
        }
    }

    @Test
    void thePartsOfALongLineMayHaveAnyMagnitudes() {
        for (int[] powers : new int[][] {{0, 3, -2}, {-1000, 1000, 990}, {-1040, -1030, -1035}}) {
            double[] values = generate(Kind.DOUBLE, 16_500, i -> Math.scalb(random.nextDouble(1, 2), powers[i / 8192]));
            RowsTest.checkExtremes(cpu, Kind.DOUBLE, values, values.length, true, 0);
        }
    }

    /** It has one thread, and runs the kernels as Java. */
    @Test
    void debugGivesTheSameBits() {
        try (Device debug = Sugarcube.open("debug")) {
            float[] values = new float[2 * 300 * 72];
            IntStream.range(0, values.length).forEach(i -> values[i] = random.nextFloat(-1, 1));
            assertThat(resultsOn(debug, values)).isDeepEqualTo(resultsOn(cpu, values));
        }
    }

    private static float[][] resultsOn(Device device, float[] values) {
        FloatArray in = device.floats(values);
        FloatArray out = device.floats(values.length);
        Tensor<FloatArray> from = Tensor.of(in, Layout.of(2, 300, 72));
        Tensor<FloatArray> to = Tensor.of(out, from.layout());
        List<Runnable> calls = List.of(
                () -> Reduce.fold(device, values.length, out.slice(0, 1), 0f, in::get, Float::sum),
                () -> Scan.inclusiveSum(device, in, out),
                () -> Sort.keys(device, in, out),
                () -> Softmax.along(device, from, to, 1),
                () -> Norm.layer(device, from, null, null, to, 1e-5),
                () -> Attention.causal(device, from.slice(1, 0, 100), from, from, to.slice(1, 0, 100)));
        return calls.stream()
                .map(call -> {
                    call.run();
                    return out.toArray();
                })
                .toArray(float[][]::new);
    }
}
