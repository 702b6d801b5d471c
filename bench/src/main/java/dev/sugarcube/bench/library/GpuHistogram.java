package dev.sugarcube.bench.library;

import dev.sugarcube.Device;
import dev.sugarcube.IntArray;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.RandomFloats;
import dev.sugarcube.kernels.Histogram;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** {@link Histogram#ofIntegers} against {@code bincount}. */
final class GpuHistogram extends GpuPass {
    private static final int BINS = 256;

    GpuHistogram(GpuDriver driver, Map<String, Double> targets) {
        super("histogram", 1, driver, targets);
    }

    @Override
    String elements(int logLength) {
        return "2^" + logLength + " ints in " + BINS + " bins";
    }

    private static int binAt(int index) {
        return (int) ((RandomFloats.X.at(index) + 4) * (BINS / 8f));
    }

    @Override
    Trial prepare(Device device, int length) {
        IntArray in = device.uninitializedInts(length);
        IntArray bins = device.uninitializedInts(BINS);
        device.forEach(length, i -> in.set(i, binAt(i)));
        return new Trial(
                () -> Histogram.ofIntegers(device, in, bins),
                () -> check(bins.toArray(), length),
                () -> Stream.of(in, bins).forEach(IntArray::close));
    }

    private static void check(int[] actual, int length) {
        int[] expected = IntStream.range(0, length)
                .parallel()
                .collect(
                        () -> new int[BINS],
                        (counts, i) -> counts[binAt(i)]++,
                        (counts, more) -> Arrays.setAll(counts, bin -> counts[bin] + more[bin]));
        int bin = Arrays.mismatch(actual, expected);
        if (bin >= 0) {
            throw new IllegalStateException(
                    "bin %d has %d, but plain Java counts %d".formatted(bin, actual[bin], expected[bin]));
        }
    }
}
