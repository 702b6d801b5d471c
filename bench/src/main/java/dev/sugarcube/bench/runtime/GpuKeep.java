package dev.sugarcube.bench.runtime;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.KeepScope;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.peers.Timing;
import java.util.Arrays;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/** Conjugate gradients over kept plain arrays, against the same kernels over device arrays. */
public final class GpuKeep extends GpuBenchmark {
    private static final Timing TIMING = new Timing(1, 5, 15);

    /** The five-point Laplacian of a square grid, in compressed rows. */
    @SuppressWarnings("ArrayRecordComponent") // These are never compared.
    record Laplacian(int rows, int[] starts, int[] columns, double[] values) {
        static Laplacian of(int side) {
            int rows = side * side;
            int[] starts = new int[rows + 1];
            int[] columns = new int[5 * rows - 4 * side];
            double[] values = new double[columns.length];
            for (int row = 0, next = 0; row < rows; starts[++row] = next) {
                for (int column : new int[] {row - side, row - 1, row, row + 1, row + side}) {
                    if (column >= 0 && column < rows && (column / side == row / side || column % side == row % side)) {
                        columns[next] = column;
                        values[next++] = column == row ? 4 : -1;
                    }
                }
            }
            return new Laplacian(rows, starts, columns, values);
        }
    }

    public GpuKeep() {
        super(GpuDriver.CUDA);
    }

    @Override
    public String name() {
        return "keep";
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return "%d steps of conjugate gradients over kept arrays, %d unknowns"
                .formatted(steps(sizes), side(sizes) * side(sizes));
    }

    private static int side(Setup.Sizes sizes) {
        return sizes.areFull() ? 1024 : 16;
    }

    private static int steps(Setup.Sizes sizes) {
        return sizes.areFull() ? 200 : 5;
    }

    @Override
    public Row measure(String work, DeviceInfo gpu, Setup setup) {
        Laplacian a = Laplacian.of(side(setup.sizes()));
        try (Device device = Sugarcube.open(gpu.id());
                Kept kept = new Kept(device, a, steps(setup.sizes()));
                OnDevice peer = new OnDevice(device, a, steps(setup.sizes()))) {
            double[] seconds = TIMING.secondsPerLaunch(
                    new Timing.Work(kept::solve, device::sync), new Timing.Work(peer::solve, device::sync));
            double[] ours = kept.result();
            double[] theirs = peer.result();
            if (!(ours[0] > 0)
                    || IntStream.range(0, a.rows()).anyMatch(i -> !(Math.abs(ours[i] / theirs[i] - 1) < 1e-6))) {
                throw new IllegalStateException("The two solutions differ");
            }
            return Row.ofSpeed(work, seconds[0], "device arrays", OptionalDouble.of(seconds[1]), 0.95);
        }
    }

    /** Solves for a right side of ones. Step k has its two dot products at index k. */
    static final class Kept implements AutoCloseable {
        private final Device gpu;
        private final Laplacian a;
        private final double[][] vectors;
        private final double[][] dots;
        private final KeepScope scope;

        Kept(Device gpu, Laplacian a, int steps) {
            this.gpu = gpu;
            this.a = a;
            this.vectors = new double[4][a.rows()];
            this.dots = new double[2][steps + 1];
            this.scope = gpu.keep(
                    a.starts(),
                    a.columns(),
                    a.values(),
                    vectors[0],
                    vectors[1],
                    vectors[2],
                    vectors[3],
                    dots[0],
                    dots[1]);
        }

        void solve() {
            int n = a.rows();
            int[] starts = a.starts();
            int[] columns = a.columns();
            double[] values = a.values();
            double[] x = vectors[0];
            double[] r = vectors[1];
            double[] p = vectors[2];
            double[] ap = vectors[3];
            double[] rr = dots[0];
            double[] pap = dots[1];
            gpu.forEach(rr.length, k -> {
                rr[k] = k == 0 ? n : 0;
                pap[k] = 0;
            });
            gpu.forEach(n, i -> {
                x[i] = 0;
                r[i] = 1;
                p[i] = 1;
            });
            for (int step = 0; step + 1 < rr.length; step++) {
                int k = step;
                gpu.forEach(n, i -> {
                    double sum = 0;
                    for (int j = starts[i]; j < starts[i + 1]; j++) {
                        sum += values[j] * p[columns[j]];
                    }
                    ap[i] = sum;
                    pap[k] += p[i] * sum;
                });
                gpu.forEach(n, i -> {
                    double alpha = rr[k] / pap[k];
                    x[i] += alpha * p[i];
                    r[i] -= alpha * ap[i];
                });
                gpu.forEach(n, i -> rr[k + 1] += r[i] * r[i]);
                gpu.forEach(n, i -> p[i] = r[i] + rr[k + 1] / rr[k] * p[i]);
            }
        }

        double[] result() {
            scope.close();
            return vectors[0];
        }

        @Override
        public void close() {
            scope.close();
        }
    }

    /** The same over device arrays. */
    static final class OnDevice implements AutoCloseable {
        private final Device gpu;
        private final IntArray[] indices;
        private final DoubleArray[] numbers;

        OnDevice(Device gpu, Laplacian a, int steps) {
            int n = a.rows();
            this.gpu = gpu;
            this.indices = new IntArray[] {gpu.ints(a.starts()), gpu.ints(a.columns())};
            this.numbers = new DoubleArray[] {
                gpu.doubles(a.values()),
                gpu.doubles(n),
                gpu.doubles(n),
                gpu.doubles(n),
                gpu.doubles(n),
                gpu.doubles(steps + 1),
                gpu.doubles(steps + 1)
            };
        }

        void solve() {
            IntArray starts = indices[0];
            IntArray columns = indices[1];
            DoubleArray values = numbers[0];
            DoubleArray x = numbers[1];
            DoubleArray r = numbers[2];
            DoubleArray p = numbers[3];
            DoubleArray ap = numbers[4];
            DoubleArray rr = numbers[5];
            DoubleArray pap = numbers[6];
            int n = x.length();
            gpu.forEach(rr.length(), k -> {
                rr.set(k, k == 0 ? n : 0);
                pap.set(k, 0);
            });
            gpu.forEach(n, i -> {
                x.set(i, 0);
                r.set(i, 1);
                p.set(i, 1);
            });
            for (int step = 0; step + 1 < rr.length(); step++) {
                int k = step;
                gpu.forEach(n, i -> {
                    double sum = 0;
                    for (int j = starts.get(i); j < starts.get(i + 1); j++) {
                        sum += values.get(j) * p.get(columns.get(j));
                    }
                    ap.set(i, sum);
                    pap.set(k, pap.get(k) + p.get(i) * sum);
                });
                gpu.forEach(n, i -> {
                    double alpha = rr.get(k) / pap.get(k);
                    x.set(i, x.get(i) + alpha * p.get(i));
                    r.set(i, r.get(i) - alpha * ap.get(i));
                });
                gpu.forEach(n, i -> rr.set(k + 1, rr.get(k + 1) + r.get(i) * r.get(i)));
                gpu.forEach(n, i -> p.set(i, r.get(i) + rr.get(k + 1) / rr.get(k) * p.get(i)));
            }
        }

        double[] result() {
            return numbers[1].toArray();
        }

        @Override
        public void close() {
            Arrays.stream(indices).forEach(IntArray::close);
            Arrays.stream(numbers).forEach(DoubleArray::close);
        }
    }
}
