package dev.sugarcube.bench.library;

import dev.sugarcube.Device;
import dev.sugarcube.IntArray;
import dev.sugarcube.bench.harness.Expected;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.library.Operand.Format;
import dev.sugarcube.kernels.CsrMatrix;
import dev.sugarcube.kernels.Sparse;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** {@link Sparse#multiply} of floats with a vector, against cuSPARSE through PyTorch. Both have indices of 32 bits. */
final class GpuSparse extends LibraryBenchmark {
    /** {@code torch_sparse.py} makes the same. */
    enum Pattern {
        /** Each point of a cube, with its six neighbours. */
        STENCIL(4) {
            @Override
            int[] columnsOf(int row, int logRows) {
                int bits = logRows / 3;
                int[] columns = new int[7];
                int count = 0;
                for (int step = -3; step <= 3; step++) {
                    int shift = bits * Math.max(Math.abs(step) - 1, 0);
                    int coordinate = ((row >> shift) & ((1 << bits) - 1)) + Integer.signum(step);
                    if (coordinate >> bits == 0) {
                        columns[count++] = row + (Integer.signum(step) << shift);
                    }
                }
                return Arrays.copyOf(columns, count);
            }

            @Override
            int logRows(Setup.Sizes sizes) {
                return super.logRows(sizes) / 3 * 3;
            }
        },

        /** A graph whose degrees, in and out, fall as the power 3/4 of a vertex's rank. Ranks are scattered over the rows. */
        POWER_LAW(6) {
            @Override
            int[] columnsOf(int row, int logRows) {
                int mask = (1 << logRows) - 1;
                SplittableRandom random = new SplittableRandom(row);
                int[] columns = new int[(int) (4.25 * Math.pow((mask + 1.0) / (((row * SCATTER) & mask) + 1), 0.75))];
                for (int i = 0; i < columns.length; i++) {
                    double share = random.nextDouble();
                    int rank = (int) (share * share * share * share * mask);
                    columns[i] = (rank * SCATTER) & mask;
                }
                Arrays.sort(columns);
                return columns;
            }
        };

        private static final int SCATTER = 0x3779B1;

        private final int logShrinkage;

        Pattern(int logShrinkage) {
            this.logShrinkage = logShrinkage;
        }

        abstract int[] columnsOf(int row, int logRows);

        int logRows(Setup.Sizes sizes) {
            return Math.max(sizes.gpuLogLength() - logShrinkage, 3);
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    private final Pattern pattern;

    GpuSparse(Pattern pattern, GpuDriver driver, Map<String, Double> targets) {
        super(driver, targets);
        this.pattern = pattern;
    }

    @Override
    public String name() {
        return "sparse-" + pattern + "-" + driver.id();
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return "CSR times a vector, " + pattern + ", 2^" + pattern.logRows(sizes) + " rows";
    }

    @Override
    String operation(Setup.Sizes sizes) {
        return "sparse-" + pattern + ":" + pattern.logRows(sizes);
    }

    @Override
    double roughSeconds(Setup.Sizes sizes) {
        return Math.scalb(2e-12, sizes.gpuLogLength());
    }

    @Override
    String figure(Setup.Sizes sizes, double seconds) {
        return String.format(Locale.ROOT, "%.3f ms", seconds * 1e3);
    }

    @Override
    double secondsPerLaunch(Device device, Setup.Sizes sizes) {
        int logRows = pattern.logRows(sizes);
        int rows = 1 << logRows;
        int[] starts = new int[rows + 1];
        Arrays.parallelSetAll(starts, row -> row == 0 ? 0 : pattern.columnsOf(row - 1, logRows).length);
        Arrays.parallelPrefix(starts, Integer::sum);
        int[] columns = new int[starts[rows]];
        IntStream.range(0, rows).parallel().forEach(row -> {
            int[] own = pattern.columnsOf(row, logRows);
            System.arraycopy(own, 0, columns, starts[row], own.length);
        });
        try (IntArray rowStarts = device.ints(starts);
                IntArray columnIndices = device.ints(columns);
                Operand values = Operand.random(device, Format.F32, 1, columns.length);
                Operand x = Operand.random(device, Format.F32, 2, rows);
                Operand y = Operand.random(device, Format.F32, 3, rows)) {
            CsrMatrix a = new CsrMatrix(
                    rows, rows, rowStarts, columnIndices, values.tensor().array());
            Runnable launch = () -> Sparse.multiply(device, a, x.tensor(), y.tensor());
            launch.run();
            new Expected(
                            row -> IntStream.range(starts[row], starts[row + 1])
                                    .mapToDouble(entry -> values.at(entry) * x.at(columns[entry]))
                                    .sum(),
                            1e-3)
                    .check(y.floats().array());
            return time(device, launch);
        }
    }
}
