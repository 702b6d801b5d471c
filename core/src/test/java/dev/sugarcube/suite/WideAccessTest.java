package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.IntArray;
import dev.sugarcube.IntVec;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelCode;
import dev.sugarcube.Unroll;
import dev.sugarcube.testing.Diagnostics;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.PlainJava;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Neighbouring accesses become wide ones, and checks that others imply go, without a change in what a kernel does. */
class WideAccessTest {
    private static final int ITEMS = 33;

    private static long wideAccesses(Kernel1D kernel) {
        return KernelCode.of(ITEMS, kernel)
                .text(KernelCode.Language.SPIRV)
                .lines()
                .filter(line -> line.endsWith("Aligned 16"))
                .count();
    }

    private static Kernel1D reverseFours(IntArray in, IntArray out, int pitch) {
        return i -> {
            int at = pitch * i;
            int a = in.get(at + 2);
            int b = in.get(at);
            int c = in.get(at + 3);
            int d = in.get(at + 1);
            out.set(at + 3, b);
            out.set(at, c);
            out.set(at + 2, d);
            out.set(at + 1, a);
        };
    }

    /** A GPU faults on a wide access that is not aligned, or rounds its address down. */
    @OnEveryDevice
    void oneKernelServesEveryAlignment(Device device) {
        int[] values = IntStream.range(1, 8 * ITEMS + 5).toArray();
        try (IntArray in = device.ints(values);
                IntArray out = device.ints(values.length)) {
            assertThat(wideAccesses(reverseFours(in, out, 4))).isEqualTo(2);
            for (int trial = 0; trial < 4 * 4 * 5; trial++) {
                int from = trial % 4;
                int to = trial / 4 % 4;
                int pitch = 4 + trial / 16;
                out.fill(0);

                device.forEach(ITEMS, reverseFours(in.slice(from, 8 * ITEMS), out.slice(to, 8 * ITEMS), pitch));

                int[] expected = new int[values.length];
                for (int k = 0; k < 4 * ITEMS; k++) {
                    expected[to + k / 4 * pitch + k % 4] = values[from + k / 4 * pitch + 3 - k % 4];
                }
                assertThat(out.toArray())
                        .as("from %d to %d by %d", from, to, pitch)
                        .isEqualTo(expected);
            }
        }
    }

    @OnEveryDevice
    void aLargeKernelCopiesOnlyItsWideParts(Device device) {
        int[] values = IntStream.range(1, 4 * ITEMS + 4).toArray();
        try (IntArray in = device.ints(values);
                IntArray out = device.ints(values.length)) {
            for (int offset = 0; offset < 3; offset++) {
                IntArray from = in.slice(offset, 4 * ITEMS);
                IntArray to = out.slice(offset / 2, 4 * ITEMS);
                Kernel1D kernel = i -> {
                    IntVec sum = IntVec.load(from, 4 * i, 4);
                    for (int k = 0; k < i; k++) {
                        sum = sum.plus(IntVec.load(from, 4 * k, 4));
                    }
                    sum.times(scrambled(i)).store(to, 4 * i);
                };
                assertThat(wideAccesses(kernel)).isEqualTo(3);
                assertThat(KernelCode.of(ITEMS, kernel).text(KernelCode.Language.WGSL))
                        .containsOnlyOnce("7654321");

                device.forEach(ITEMS, kernel);
                int first = offset;
                assertThat(to.toArray())
                        .isEqualTo(IntStream.range(0, 4 * ITEMS)
                                .map(at -> scrambled(at / 4)
                                        * IntStream.rangeClosed(0, at / 4)
                                                .map(k -> values[first + 4 * k + at % 4])
                                                .sum())
                                .toArray());
            }
        }
    }

    private static int scrambled(int item) {
        int bits = item + 7654321;
        for (@Unroll int k = 0; k < 200; k++) {
            bits = 31 * bits + (bits >>> 7);
        }
        return bits;
    }

    @OnEveryDevice
    void accessesKeepTheirOrderWhereTheyMayMeet(Device device) {
        int[] lanes = new SplittableRandom(1).ints(ITEMS, 0, 4).toArray();

        PlainJava.assertSameAsJava(
                device,
                IntStream.range(0, 4 * ITEMS).toArray(),
                a -> i -> {
                    int chosen = 4 * i + (lanes[i] & 3);
                    int sum = a[4 * i] + a[4 * i + 1];
                    a[chosen] = -7;
                    sum += 3 * a[4 * i + 2] + 5 * a[4 * i + 3];
                    a[4 * i] = sum;
                    a[4 * i + 1] = sum + 1;
                    a[4 * i + 2] = a[chosen] * 2;
                    a[4 * i + 1] = sum + 2;
                    a[4 * i + 3] = a[4 * i + 2] + 1;
                    a[4 * i + 2] += 9;
                },
                lanes);
    }

    @OnEveryDevice
    void overlappingSlicesSeeEachOthersStores(Device device) {
        try (IntArray whole = device.ints(new int[] {1, 2, 3, 4, 5, 6, 7, 8})) {
            IntArray behind = whole.slice(0, 8);
            IntArray ahead = whole.slice(4, 4);

            device.forEach(1, i -> {
                ahead.set(4 * i, behind.get(4 * i + 7));
                ahead.set(4 * i + 1, behind.get(4 * i + 4));
                ahead.set(4 * i + 2, behind.get(4 * i + 5));
                ahead.set(4 * i + 3, behind.get(4 * i + 6));
            });

            assertThat(whole.toArray()).containsExactly(1, 2, 3, 4, 8, 8, 8, 8);
        }
    }

    @Test
    void onlyAnIndexThatIsAlignedByItsFormIsWidened() {
        int[] in = new int[8 * ITEMS];
        int[] out = new int[ITEMS];

        assertThat(wideAccesses(i -> {
                    for (int at = 8; at < 4 * i; at += 4) {
                        out[i] += IntVec.load(in, at, 4).sum();
                    }
                }))
                .isEqualTo(1);
        assertThat(wideAccesses(i -> {
                    for (int at = 8; at < 4 * i; at += 6) {
                        out[i] += IntVec.load(in, at, 4).sum();
                    }
                }))
                .isZero();
        assertThat(wideAccesses(i -> out[i] = IntVec.load(in, 4 * i + 1, 4).get(in[i] & 3)))
                .isZero();
    }

    @OnEveryDevice
    void aCheckGoesOnlyBetweenTwoThatHavePassed(Device device) {
        int[] in = {1, 2, 3, 4, 5, 6};
        int[] starts = new int[1];
        int[] out = new int[1];
        Kernel1D kernel = i -> {
            int at = starts[i];
            if (at % 5 == 1) {
                out[i] = in[at + 4];
            }
            out[i] += in[at] + in[at + 2] + in[at + 1] + in[at + 3] + in[at - 1];
        };

        assertThat(KernelCode.of(1, kernel).ir().lines().filter(line -> line.contains("fail ")))
                .hasSize(5);
        for (int[] startAndBadIndex : new int[][] {{3, 6}, {0, -1}, {4, 6}, {Integer.MAX_VALUE, Integer.MAX_VALUE}}) {
            starts[0] = startAndBadIndex[0];
            Diagnostics.assertFaultsLikeJava(device, 1, kernel, "Index " + startAndBadIndex[1] + " out of bounds");
        }
    }
}
