package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.LongArray;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

@SoftwareGpus("wgpu")
class HistogramTest {
    private final SplittableRandom random = Trials.random();

    private static int[] counted(IntStream found, int bins) {
        int[] counts = new int[bins];
        found.filter(bin -> bin >= 0 && bin < bins).forEach(bin -> counts[bin]++);
        return counts;
    }

    @OnEveryDevice
    void countsAnyLengthInAnyNumberOfBins(Device gpu) {
        for (int bins : new int[] {0, 1, 251, 256, 8000, 10_007}) {
            for (int length : Trials.lengths(gpu, random)) {
                int[] values = random.ints(length, -2, bins + 9).toArray();
                try (IntArray in = gpu.ints(values);
                        IntArray out = gpu.ints(random.ints(bins).toArray())) {
                    Histogram.ofIntegers(gpu, in, out);
                    assertThat(out.toArray()).isEqualTo(counted(Arrays.stream(values), bins));
                }
            }
        }
    }

    @OnEveryDevice
    void readsBytesAsUnsignedAndLongsWhole(Device gpu) {
        try (ByteArray bytes = gpu.bytes(new byte[] {-1, 1, -1});
                LongArray longs = gpu.longs(new long[] {1, 1 + (1L << 32), Long.MIN_VALUE, 2});
                IntArray out = gpu.ints(256)) {
            Histogram.ofIntegers(gpu, bytes, out);
            assertThat(out.toArray()).isEqualTo(counted(IntStream.of(255, 1, 255), 256));
            Histogram.ofIntegers(gpu, longs, out);
            assertThat(out.toArray()).isEqualTo(counted(IntStream.of(1, 2), 256));
        }
    }

    @OnEveryDevice
    void dividesARangeWithBothEnds(Device gpu) {
        double[] values = {-1, -1.125, -0.5, 0, 0.875, 1, 1.125, Double.NaN, Double.POSITIVE_INFINITY};
        for (Kind kind : Trials.some(gpu, Kind.FLOAT, Kind.HALF, Kind.DOUBLE)) {
            try (DeviceArray in = kind.upload(gpu, values);
                    IntArray out = gpu.ints(4)) {
                Histogram.ofRange(gpu, in, out, -1, 1);
                assertThat(out.toArray()).containsExactly(1, 1, 1, 2);
            }
        }
    }

    @OnEveryDevice
    void eachBinTakesItsLowerEdge(Device gpu) {
        for (Kind kind : Trials.some(gpu, Kind.FLOAT, Kind.DOUBLE)) {
            for (double width : new double[] {3, 41, 49, 107, 41 * 0x1p114, 41 * 0x1p-100}) {
                double[] edges =
                        IntStream.range(-7, 93).mapToDouble(k -> k * width).toArray();
                try (DeviceArray in = kind.upload(gpu, edges);
                        IntArray out = gpu.ints(edges.length)) {
                    Histogram.ofRange(gpu, in, out, -7 * width, 93 * width);
                    assertThat(out.toArray()).as(kind + " bins of " + width).containsOnly(1);
                }
            }
        }
    }

    @OnEveryDevice
    void aRangeMayReachTheEndsOfItsType(Device gpu) {
        for (Kind kind : Trials.some(gpu, Kind.FLOAT, Kind.DOUBLE)) {
            double huge = kind == Kind.FLOAT ? 0x1p125 : 0x1p1021;
            double tiny = kind == Kind.FLOAT ? 0x1p-130 : 0x1p-1026;
            // Each is the first edge and the width of a bin.
            for (double[] range : new double[][] {{0, 2 * huge}, {-6 * huge, 4 * huge}, {32 * tiny, tiny}}) {
                double[] edges = {range[0], range[0] + range[1], range[0] + range[1] + range[1]};
                try (DeviceArray in = kind.upload(gpu, edges);
                        IntArray out = gpu.ints(edges.length)) {
                    Histogram.ofRange(gpu, in, out, edges[0], edges[2] + range[1]);
                    assertThat(out.toArray()).as(kind + " bins of " + range[1]).containsOnly(1);
                }
            }
        }
    }

    @OnEveryDevice
    void aValueJustBelowAnEdgeIsInTheBinBefore(Device gpu) {
        for (int edge = 1; edge < 64; edge++) {
            try (FloatArray in = gpu.floats(new float[] {Math.nextDown((float) edge)});
                    IntArray out = gpu.ints(2)) {
                Histogram.ofRange(gpu, in, out, 0, 2 * edge);
                assertThat(out.toArray()).as("below " + edge).containsExactly(1, 0);
            }
        }
    }

    @OnEveryDevice
    void countsWhatALambdaGives(Device gpu) {
        try (IntArray out = gpu.ints(100)) {
            Histogram.of(gpu, 30_011, out, i -> i * i % 101);
            assertThat(out.toArray())
                    .isEqualTo(counted(IntStream.range(0, 30_011).map(i -> i * i % 101), 100));
        }
    }

    @OnEveryDevice
    void namesWhatDoesNotFit(Device gpu) {
        try (FloatArray x = gpu.floats(5);
                IntArray bins = gpu.ints(4)) {
            Trials.assertRefused(() -> Histogram.ofIntegers(gpu, x, bins), "in is FloatArray[5]");
            Trials.assertRefused(() -> Histogram.ofIntegers(gpu, bins, bins), "bins overlaps in");
            Trials.assertRefused(() -> Histogram.ofRange(gpu, x, bins, 1, 1), "the range from 1.0 to 1.0");
            Trials.assertRefused(() -> Histogram.ofRange(gpu, x, bins, 0, 1e39), "the range from 0.0 to Infinity");
        }
    }
}
