package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Graph;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;

@SoftwareGpus("vulkan")
class SparseTest {
    private final SplittableRandom random = Trials.random();
    private final List<DeviceArray> arrays = new ArrayList<>();

    /** A matrix on the host, whose arrays end in a few entries that are not in use. */
    private final class Host {
        final int rows;
        final int columns;
        final int[] starts;
        final int[] indices;
        final double[] values;
        final Kind kind;

        Host(Kind kind, int rows, int columns, IntUnaryOperator lengthOfRow) {
            this.kind = kind;
            this.rows = rows;
            this.columns = columns;
            starts = new int[rows + 1];
            Arrays.setAll(starts, i -> i == 0 ? 0 : starts[i - 1] + lengthOfRow.applyAsInt(i - 1));
            indices = new int[starts[rows] + random.nextInt(3)];
            Arrays.setAll(indices, i -> i < starts[rows] ? random.nextInt(columns) : -1);
            values = kind.random(random, indices.length, 1);
        }

        CsrMatrix upload(Device gpu) {
            return new CsrMatrix(
                    rows, columns, keep(gpu.ints(starts)), keep(gpu.ints(indices)), keep(kind.upload(gpu, values)));
        }
    }

    private <A extends DeviceArray> A keep(A array) {
        arrays.add(array);
        return array;
    }

    @AfterEach
    void closeArrays() {
        arrays.forEach(DeviceArray::close);
    }

    private List<Host> matrices(Device gpu, Kind kind) {
        int hub = Breadth.isFull(gpu) ? 3_000_000 : 80_000;
        return List.of(
                new Host(kind, 0, 3, _ -> 0),
                new Host(kind, 3, 0, _ -> 0),
                new Host(kind, 1, 1, _ -> 1),
                new Host(kind, 5000, 7, _ -> 0),
                new Host(kind, 700, 900, _ -> 16),
                new Host(kind, 300, 50, row -> 31 + row % 4),
                new Host(kind, 5, 300, row -> row == 3 ? 0 : 2047),
                new Host(kind, 6000, 99, row -> row == 4500 ? hub : row % 3000 / 2990),
                new Host(kind, 2000, 2000, _ -> (int) Math.min(1 / random.nextDouble() - 1, 9000)));
    }

    @OnEveryDevice
    void multipliesVectorsWhateverTheRowsLengths(Device gpu) {
        for (Kind kind : Trials.some(gpu, Kind.FLOAT, Kind.DOUBLE, Kind.HALF, Kind.BFLOAT16)) {
            for (Host a : matrices(gpu, kind)) {
                check(gpu, a, Layout.of(a.columns), Layout.of(a.rows));
                check(gpu, a, Trials.scattered(random, a.columns), Trials.scattered(random, a.rows));
            }
        }
    }

    @OnEveryDevice
    void multipliesMatricesOfAnyLayout(Device gpu) {
        for (Kind kind : Trials.some(gpu, Kind.FLOAT, Kind.DOUBLE, Kind.HALF)) {
            for (Host a : matrices(gpu, kind)) {
                for (int width : new int[] {0, 1, 3, 37}) {
                    check(gpu, a, Trials.scattered(random, a.columns, width), Trials.scattered(random, a.rows, width));
                }
            }
        }
    }

    private void check(Device gpu, Host a, Layout ofB, Layout ofOut) {
        Kind kind = a.kind;
        double[] b = kind.random(random, ofB.requiredLength(), 1);
        double[] expected = kind.random(random, ofOut.requiredLength() + 1, 1);
        double[] tolerance = new double[expected.length];
        DeviceArray out = keep(kind.upload(gpu, expected));
        int width = ofB.rank() == 1 ? 1 : ofB.size(1);
        int[] factors = Trials.indices(ofB);
        int[] results = Trials.indices(ofOut);
        for (int i = 0; i < results.length; i++) {
            double sum = 0;
            double magnitude = 0;
            for (int entry = a.starts[i / width]; entry < a.starts[i / width + 1]; entry++) {
                double term = a.values[entry] * b[factors[a.indices[entry] * width + i % width]];
                sum += term;
                magnitude += Math.abs(term);
            }
            expected[results[i]] = sum;
            tolerance[results[i]] = 16 * kind.stepRounding() * magnitude + kind.rounding * (Math.abs(sum) + 1e-4);
        }

        Sparse.multiply(gpu, a.upload(gpu), Tensor.of(keep(kind.upload(gpu, b)), ofB), Tensor.of(out, ofOut));

        Trials.assertClose(kind + ", " + ofB + " to " + ofOut, kind.read(out), expected, i -> tolerance[i]);
    }

    @OnEveryDevice
    void aBadIndexIsAFaultThatNamesItsRow(Device gpu) {
        for (int width : new int[] {1, 3}) {
            for (int bad : new int[] {-1, 90, Integer.MAX_VALUE}) {
                Host a = new Host(Kind.FLOAT, 3000, 90, row -> row % 5);
                a.indices[a.starts[1234]] = bad;
                a.indices[a.starts[2999]] = -7;
                assertFault(gpu, a, width, "row 1234 has the column index " + bad + ", but the matrix has 90 columns");
            }
            for (int[] change : new int[][] {{0, 1, 0}, {700, -1, 699}, {700, 1 << 30, 699}, {3000, 9999, 2999}}) {
                Host a = new Host(Kind.FLOAT, 3000, 90, row -> 1 + row % 3);
                a.starts[change[0]] = change[1];
                assertFault(gpu, a, width, "row " + change[2] + " runs from entry");
            }
            for (int bound : new int[] {6000, Integer.MAX_VALUE}) {
                Host a = new Host(Kind.FLOAT, 3000, 90, _ -> 2);
                Arrays.setAll(a.starts, row -> row < 2 ? row : row == 2 ? 0 : random.nextInt(-bound / 8, bound));
                assertFault(gpu, a, width, "row 1 runs from entry 1 to 0");
            }
        }
    }

    private void assertFault(Device gpu, Host a, int width, String message) {
        Tensor<FloatArray> b = Tensor.of(keep(gpu.floats((long) a.columns * width)), Layout.of(a.columns, width));
        Tensor<FloatArray> out = Tensor.of(keep(gpu.floats((long) a.rows * width)), Layout.of(a.rows, width));
        CsrMatrix matrix = a.upload(gpu);
        assertThatThrownBy(() -> {
                    Sparse.multiply(gpu, matrix, b, out);
                    gpu.sync();
                })
                .isInstanceOf(KernelFaultException.class)
                .hasMessageContaining(message);
        assertThatThrownBy(() -> out.array().get(7)).isInstanceOf(KernelFaultException.class);

        Sparse.multiply(gpu, new Host(Kind.FLOAT, a.rows, a.columns, _ -> 1).upload(gpu), b, out);
        assertThat(out.array().toArray()).containsOnly(0f);
    }

    /** The values are small integers, so that their sums are exact in any order. */
    @OnEveryDevice
    void buildsRowsFromTriplesInAnyOrder(Device gpu) {
        for (Kind kind : Trials.some(gpu, Kind.FLOAT, Kind.DOUBLE, Kind.HALF)) {
            for (int[] size : new int[][] {
                {0, 0, 0}, {4, 5, 0}, {1, 1, 1}, {1, 1, 300}, {90, 65, 7000}, {999, Integer.MAX_VALUE, 500}
            }) {
                int[] rows = IntStream.range(0, size[2])
                        .map(_ -> random.nextInt(size[0]))
                        .toArray();
                int[] columns = IntStream.range(0, size[2])
                        .map(_ -> random.nextInt(size[1]))
                        .toArray();
                double[] values = random.ints(size[2], -3, 4).asDoubleStream().toArray();
                Map<Long, Double> sums = new TreeMap<>();
                for (int i = 0; i < values.length; i++) {
                    sums.merge((long) rows[i] << 32 | columns[i], values[i], Double::sum);
                }
                int room = values.length + 2;
                CsrMatrix a = new CsrMatrix(
                        size[0],
                        size[1],
                        keep(gpu.ints(size[0] + 1)),
                        keep(gpu.ints(room)),
                        keep(kind.zeros(gpu, room)));

                Sparse.fromTriples(
                        gpu, keep(gpu.ints(rows)), keep(gpu.ints(columns)), keep(kind.upload(gpu, values)), a);

                int[] starts = a.rowStarts().toArray();
                int[] indices = a.columnIndices().toArray();
                double[] stored = kind.read(a.values());
                List<Map.Entry<Long, Double>> entries = new ArrayList<>();
                for (int row = 0; row < a.rows(); row++) {
                    for (int entry = starts[row]; entry < starts[row + 1]; entry++) {
                        entries.add(Map.entry((long) row << 32 | indices[entry], stored[entry]));
                    }
                }
                assertThat(starts).startsWith(0).endsWith(sums.size());
                assertThat(entries).isEqualTo(List.copyOf(sums.entrySet()));
            }
        }
    }

    @OnEveryDevice
    void aTripleOutsideTheMatrixIsAFaultThatNamesItsRow(Device gpu) {
        Kind kind = Trials.some(gpu, Kind.FLOAT, Kind.DOUBLE).getFirst();
        CsrMatrix a = new CsrMatrix(2, 3, keep(gpu.ints(3)), keep(gpu.ints(2)), keep(kind.zeros(gpu, 2)));
        DeviceArray values = keep(kind.zeros(gpu, 2));
        for (int[] bad : new int[][] {{2, 0}, {-1, 0}, {1, 3}, {1, -1}}) {
            IntArray rows = keep(gpu.ints(new int[] {0, bad[0]}));
            IntArray columns = keep(gpu.ints(new int[] {0, bad[1]}));
            assertThatThrownBy(() -> {
                        Sparse.fromTriples(gpu, rows, columns, values, a);
                        a.rowStarts().toArray();
                    })
                    .isInstanceOf(KernelFaultException.class)
                    .hasMessageContaining("triple 1 has row " + bad[0] + " and column " + bad[1]);
        }
    }

    @OnEveryDevice
    void aGraphSeesAnotherPatternAtEachReplay(Device gpu) {
        IntArray starts = keep(gpu.ints(new int[] {0, 1, 1}));
        IntArray indices = keep(gpu.ints(new int[] {1, 0, 1}));
        CsrMatrix a = new CsrMatrix(2, 2, starts, indices, keep(gpu.floats(new float[] {2, 3, 4})));
        FloatArray x = keep(gpu.floats(new float[] {1, 10}));
        FloatArray y = keep(gpu.floats(2));
        try (Graph graph = gpu.capture(() -> Sparse.multiply(gpu, a, x, y))) {
            graph.replay();
            assertThat(y.toArray()).containsExactly(20, 0);
            starts.copyFrom(new int[] {0, 0, 3});
            graph.replay();
            assertThat(y.toArray()).containsExactly(0, 63);
        }
    }

    @OnEveryDevice
    void namesWhatDoesNotFit(Device gpu) {
        IntArray ints = keep(gpu.ints(3));
        FloatArray three = keep(gpu.floats(3));
        FloatArray two = keep(gpu.floats(2));
        CsrMatrix a = new CsrMatrix(2, 3, ints, keep(gpu.ints(2)), keep(gpu.floats(2)));
        Trials.assertRefused(() -> new CsrMatrix(3, 3, ints, ints, three), "rowStarts has length 3");
        Trials.assertRefused(() -> new CsrMatrix(2, -1, ints, ints, three), "the size is 2 x -1");
        Trials.assertRefused(() -> new CsrMatrix(2, 3, ints, ints, two), "values has length 2");
        Trials.assertRefused(() -> new CsrMatrix(2, 3, ints, ints, ints), "values is ");
        Trials.assertRefused(() -> Sparse.multiply(gpu, a, two, three), "b has shape [2], but a is 2 x 3");
        Trials.assertRefused(() -> Sparse.multiply(gpu, a, three, three), "out has shape [3]");
        Trials.assertRefused(() -> Sparse.multiply(gpu, a, three, three.slice(1, 2)), "out overlaps b");
        Trials.assertRefused(() -> Sparse.multiply(gpu, a, three, a.values()), "out overlaps a.values()");
        Trials.assertRefused(() -> Sparse.multiply(gpu, a, keep(gpu.doubles(3)), two), "b is ");
        Trials.assertRefused(() -> Sparse.fromTriples(gpu, ints, ints, two, a), "values has length 2");
        Trials.assertRefused(() -> Sparse.fromTriples(gpu, ints, ints, three, a), "out has room for 2 entries");
    }
}
