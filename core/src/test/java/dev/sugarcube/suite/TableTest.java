package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFaultsLikeJava;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelCode;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A small array in a static final field is compiled in, for as long as that gives the answer that reading it would. */
class TableTest {
    private static final int[] PRIMES = {2, 3, 5, 7, 11, 13, 17, 19};
    private static final byte[] BYTES = {-128, 127, -1};
    private static final char[] CHARS = {0xFFFF, 'a'};
    private static final boolean[] FLAGS = {true, false, false};
    private static final long[] LONGS = {Long.MIN_VALUE, 1L << 40};
    private static final float[] FLOATS = {Float.NaN, Float.NEGATIVE_INFINITY, -0f, Float.MIN_VALUE};
    private static final double[][] MATRIX = {{0.1, 2}, {-3, Double.POSITIVE_INFINITY}, {5, 6}};
    private static final Stop[] STOPS = {new Stop(0, 1.5f), new Stop(9, -2), new Stop(20, 8)};
    private static final int[] LARGE = IntStream.range(0, 5000).map(k -> k * k).toArray();
    private static final int[] CHANGED_BY_HOST = new int[4];
    private static final int[] CHANGED_BY_KERNEL = new int[4];

    private final int[] xs = IntStream.range(0, 24).toArray();

    private record Stop(int from, float value) {}

    @OnEveryDevice
    void tablesOfEveryType(Device device) {
        assertSameAsJava(
                device,
                new long[4 * xs.length],
                out -> i -> {
                    out[4 * i] = BYTES[i % 3]
                            + CHARS[i & 1]
                            + LARGE[200 * i]
                            + (FLAGS[i % 3] ? LONGS[i & 1] : PRIMES[i & 7]);
                    out[4 * i + 1] = Float.floatToIntBits(FLOATS[i & 3]);
                    out[4 * i + 2] = Double.doubleToLongBits(MATRIX[i % 3][i & 1]);
                    for (Stop stop : STOPS) {
                        out[4 * i + 3] += i >= stop.from() ? (long) (4 * stop.value()) : 0;
                    }
                },
                xs);
    }

    @OnEveryDevice
    void anIndexPastATableFaults(Device device) {
        int[] out = new int[9];

        assertFaultsLikeJava(device, 9, i -> out[i] = PRIMES[i], "Index 8 out of bounds for length 8", "PRIMES");
    }

    @Test
    void aLoopOverATableFoldsAway() {
        int[] out = new int[1];

        KernelCode code = KernelCode.of(1, i -> {
            int product = 1;
            for (int prime : PRIMES) {
                product *= prime;
            }
            out[i] = product;
        });

        assertThat(code.ir()).contains("9699690").doesNotContain("loop");
    }

    @OnEveryDevice
    void theHostsChangesAreSeen(Device device) {
        try (IntArray out = device.ints(4)) {
            for (int round = 0; round < 3; round++) {
                CHANGED_BY_HOST[round] += 5;
                device.forEach(4, i -> out.set(i, CHANGED_BY_HOST[i]));

                assertThat(out.toArray()).isEqualTo(CHANGED_BY_HOST);
            }
        }
    }

    @OnEveryDevice
    void theKernelsOwnChangesAreSeenUnderAnyName(Device device) {
        Arrays.fill(CHANGED_BY_KERNEL, 1);
        int[] out = new int[4];
        for (int[] written : List.of(new int[4], CHANGED_BY_KERNEL)) {
            device.forEach(4, i -> {
                written[i] = 7 + i;
                out[i] = CHANGED_BY_KERNEL[i];
            });

            assertThat(out).isEqualTo(CHANGED_BY_KERNEL);
        }
        assertThat(out).containsExactly(7, 8, 9, 10);
    }
}
