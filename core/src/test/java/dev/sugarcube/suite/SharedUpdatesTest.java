package dev.sugarcube.suite;

import static dev.sugarcube.testing.PlainJava.assertSame;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Grid;
import dev.sugarcube.HalfArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.ShortArray;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.testing.AlsoOn;
import dev.sugarcube.testing.ChangedTargets;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.PlainJava;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Updates that items share give the plain loop's totals. Sums of floats here are exact in any order. */
@SuppressWarnings({"NarrowingCompoundAssignment", "lossy-conversions"}) // Users write these.
@NeverHangs
@SoftwareGpus({})
@AlsoOn(ChangedTargets.NVIDIA_QUIRKS)
class SharedUpdatesTest {
    private static final int ITEMS = 20_003;
    private static final int[] DATA = new SplittableRandom(15).ints(ITEMS).toArray();

    private static <A> void assertAsLoop(Device device, int items, A start, Function<A, Kernel1D> kernel) {
        A expected = PlainJava.copy(start);
        IntStream.range(0, items).forEach(kernel.apply(expected)::run);
        A actual = PlainJava.copy(start);
        device.forEach(items, kernel.apply(actual));
        assertThat(PlainJava.differences(start, expected)).isNotEmpty();
        assertSame("the totals", expected, actual);
    }

    private static <A> void assertAsLoop(Device device, A start, Function<A, Kernel1D> kernel) {
        assertAsLoop(device, ITEMS, start, kernel);
    }

    private static int clamp(int value) {
        return value < 0 ? 0 : value > 6 ? 6 : value;
    }

    private static int magnitude(int value) {
        return value < 0 ? -value : value;
    }

    private static void add(int[] cells, int at, int value) {
        int old = cells[at];
        cells[at] = old + value;
    }

    @OnEveryDevice
    void everySpellingOfASum(Device device) {
        int[] a = Arrays.stream(DATA).map(value -> value & 15).toArray();
        assertAsLoop(device, new int[5000], bins -> i -> {
            bins[0] += DATA[i];
            bins[a[i]] = bins[a[i]] + 1;
            bins[16 + i % 16]--;
            bins[32 + i / 1024] = a[i] + bins[32 + i / 1024] - i;
            bins[64 + clamp(a[i])] = bins[64 + clamp(a[i])] + 3;
            add(bins, (DATA[i] >>> 1) % bins.length, i);
            int x = bins[80 + 2 * a[i]];
            int y = bins[80 + 2 * a[i] + 1];
            bins[80 + 2 * a[i]] = x + 1;
            bins[80 + 2 * a[i] + 1] = y + i;
            int carried = bins[2];
            for (int k = 0; k < a[i]; k++) {
                carried = k % 3 == 0 ? carried - i : k + carried;
            }
            bins[2] = carried;
            bins[3] = a[i] > 3 ? bins[3] + 1 : bins[3];
            if (i % 100 == 50) {
                bins[1] += 5_000_000_000L;
            }
        });
    }

    @OnEveryDevice
    void everyOperationOnInts(Device device) {
        assertAsLoop(device, new int[] {0, -1, 0, 0, 0, 0, 0, 0, 0}, cells -> i -> {
            int v = DATA[i];
            cells[0] |= 1 << i % 29;
            cells[1] &= ~(1 << i % 29);
            cells[2] ^= v;
            cells[3] = Math.min(v, cells[3]);
            if (DATA[i] > cells[4]) {
                cells[4] = DATA[i];
            }
            if (i > 3 && cells[5] >= v) {
                cells[5] = v;
            }
            cells[6] = cells[6] > v ? cells[6] : v;
            cells[7] = v <= cells[7] ? v : cells[7];
            if (magnitude(DATA[i]) > cells[8]) {
                cells[8] = magnitude(DATA[i]);
            }
        });
    }

    @OnEveryDevice
    void eachOperationIsCombined(Device device) {
        IntFunction<int[][]> make = _ -> new int[][] {new int[3], new int[5], {-1, -1}, new int[1], new int[7]};
        int[][] expected = make.apply(0);
        int[][] actual = make.apply(0);
        Function<int[][], Kernel1D> kernel = all -> {
            int[] least = all[0];
            int[] most = all[1];
            int[] and = all[2];
            int[] or = all[3];
            int[] xor = all[4];
            return i -> {
                least[i % 3] = Math.min(least[i % 3], DATA[i]);
                if (most[i / 5000] < DATA[i]) {
                    most[i / 5000] = DATA[i];
                }
                and[DATA[i] & 1] &= ~(1 << i % 29);
                or[0] |= 1 << i % 29;
                xor[i / 3000] ^= DATA[i];
            };
        };
        IntStream.range(0, ITEMS).forEach(kernel.apply(expected)::run);
        device.forEach(ITEMS, kernel.apply(actual));
        assertThat(actual).isDeepEqualTo(expected);
    }

    @OnEveryDevice
    void narrowElementsKeepTheirNeighbours(Device device) {
        assertAsLoop(device, new byte[7], bytes -> i -> bytes[1 + (DATA[i] & 3)] += (byte) i);
        assertAsLoop(device, new char[5], chars -> i -> {
            chars[i % 3]++;
            if ((char) DATA[i] > chars[3]) {
                chars[3] = (char) DATA[i];
            }
        });
        assertAsLoop(device, new boolean[9], flags -> i -> flags[i % 7] ^= DATA[i] > 0);
        try (ShortArray whole = device.shorts(6)) {
            ShortArray part = whole.slice(1, 3);
            device.forEach(ITEMS, i -> part.set(i % 3, (short) (part.get(i % 3) - 5)));
            assertThat(whole.toArray()).containsExactly(0, (short) -33_340, (short) -33_340, (short) -33_335, 0, 0);
        }
    }

    @OnEveryDevice
    void floatsInEveryPattern(Device device) {
        for (int width : new int[] {1, 3, 100, 7000}) {
            assertAsLoop(device, new float[ITEMS], sums -> i -> sums[i / width] += DATA[i] >> 26);
        }
        for (int width : new int[] {-7, 4999, Integer.MIN_VALUE, Integer.MAX_VALUE}) {
            assertAsLoop(device, new int[3000], sums -> i -> sums[Math.abs(i / width)] += i % width - i / width);
        }
        assertAsLoop(device, new float[] {1, 2}, sums -> i -> {
            for (int k = 0; k < 1 + (i & 3); k++) {
                sums[0] = sums[0] + (DATA[i] >> 28) - k;
            }
        });
        assertAsLoop(device, new float[] {0, 0, 0, 2}, stats -> i -> {
            stats[0] += stats[3] * (DATA[i] >> 26);
            stats[1] = Math.min(stats[1], DATA[i]);
            if (DATA[i] > stats[2]) {
                stats[2] = DATA[i];
            }
        });
        assertAsLoop(device, new float[9000], sums -> i -> sums[(DATA[i] >>> 1) % 9000] -= i & 7);
    }

    @OnEveryDevice
    void longsDoublesAndMixedTypes(Device device) {
        assertAsLoop(device, new long[21], sums -> i -> sums[i / 1000] += DATA[i] * 3L);
        assumeTrue(device.info().has(DeviceFeature.DOUBLE));
        assertAsLoop(device, new float[2], sums -> i -> sums[i & 1] += 0.5 * (DATA[i] >> 26));
        assertAsLoop(device, 1000, new int[4], sums -> i -> sums[i & 3] += 1.5 * (DATA[i] & 7));
        assumeTrue(device.info().has(DeviceFeature.LONG_ATOMICS));
        assertAsLoop(device, new double[4], sums -> i -> sums[DATA[i] & 3] += DATA[i]);
        assertAsLoop(device, new double[1], most -> i -> most[0] = Math.max(most[0], DATA[i]));
    }

    @OnEveryDevice
    void comparisonsKeepJavasZerosAndNaNs(Device device) {
        float[] edges = {Float.NaN, -0f, 0f, 1, -1, Float.NEGATIVE_INFINITY};
        int n = edges.length;
        int[] own = IntStream.range(0, n * n).toArray();
        float[] start = new float[5 * n * n];
        for (int k = 0; k < start.length; k++) {
            start[k] = edges[k % n];
        }
        assertAsLoop(device, n * n, start, m -> i -> {
            float v = edges[i / n];
            int k = own[i];
            m[k] = m[k] > v ? m[k] : v;
            k += n * n;
            if (m[k] >= v) {
                m[k] = v;
            }
            k += n * n;
            m[k] = Math.min(m[k], v);
            k += n * n;
            m[k] += v;
            k += n * n;
            m[k] = i % 5 == 0 ? m[k] : m[k] - v;
        });
        assertAsLoop(device, n * n, start, m -> i -> {
            if (edges[i / n] > m[own[i]]) {
                m[own[i]] = edges[i / n];
            }
        });
        assertAsLoop(device, n * n, start, m -> i -> m[own[i]] -= edges[i / n]);
        assertAsLoop(device, new float[2], m -> i -> {
            float v = i % 5 == 0 ? Float.NaN : DATA[i];
            if (v < m[i / 15_000]) {
                m[i / 15_000] = v;
            }
        });
    }

    @OnEveryDevice
    void anElementOfOneItemHasJavasBits(Device device) {
        int[] own = IntStream.range(0, ITEMS).map(i -> ITEMS - 1 - i).toArray();
        float[] start = new float[ITEMS];
        Arrays.fill(start, 0.1f);
        assertAsLoop(device, start, sums -> i -> {
            for (int k = 0; k < 2 + (i & 3); k++) {
                sums[own[i]] += DATA[i] * 1e-9f + k;
            }
        });
        assertAsLoop(device, start, sums -> i -> {
            sums[own[i]] += DATA[i] * 1e-9f;
            sums[own[i]] = sums[own[i]] - 0.3f;
            if (sums[own[i]] > 0) {
                sums[own[i]]++;
            }
        });
        if (device.info().has(DeviceFeature.LONG_ATOMICS) && device.info().has(DeviceFeature.DOUBLE)) {
            assertAsLoop(device, new double[ITEMS], sums -> i -> sums[own[i]] += Double.MIN_VALUE * i);
        }
        Arrays.fill(start, Float.MIN_VALUE);
        assertAsLoop(device, start, sums -> i -> sums[own[i]] += Float.intBitsToFloat(DATA[i] & 0x8FFF_FFFF));
    }

    @OnEveryDevice
    void eachItemGetsAnotherOldValue(Device device) {
        int[] counts = new int[3];
        int[][] kept = new int[3][ITEMS + 1];
        device.forEach(ITEMS, i -> {
            if (DATA[i] > 0) {
                kept[0][counts[0]++] = DATA[i];
                kept[1][++counts[1] - 1] = DATA[i];
                int slot = counts[2];
                kept[2][slot] = DATA[i];
                counts[2] = slot + 1;
            }
        });
        int[] expected = Arrays.stream(DATA).filter(value -> value > 0).sorted().toArray();
        for (int k = 0; k < counts.length; k++) {
            assertThat(Arrays.stream(kept[k], 0, counts[k]).sorted().toArray()).isEqualTo(expected);
        }
    }

    private static boolean visit(boolean[] seen, int key) {
        if (seen[key]) return false;
        seen[key] = true;
        return true;
    }

    @OnEveryDevice
    void oneItemGetsPastTheTestOfEachFlag(Device device) {
        assertAsLoop(device, new int[2], counts -> {
            boolean[] seen = new boolean[ITEMS];
            return i -> counts[visit(seen, i / 11) ? 0 : 1]++;
        });
        assertAsLoop(device, new int[2], counts -> {
            int[] levels = new int[ITEMS];
            return i -> {
                int next = i / 13 + 1;
                if (levels[0] == 0 && levels[next] == 0) {
                    counts[0] += next;
                    levels[next] = levels[0] + 1;
                } else {
                    counts[1]++;
                }
            };
        });
    }

    @OnEveryDevice
    void aFlagsTestMayBeAMethodAChoiceOfRowsOrSeveralComparisons(Device device) {
        assertAsLoop(device, new int[3], counts -> {
            int[] levels = new int[ITEMS];
            int[] states = new int[ITEMS];
            boolean[][] ragged = {new boolean[ITEMS], new boolean[ITEMS + 1], new boolean[ITEMS + 2]};
            return i -> {
                int cell = i / 11;
                if (isOpen(levels, cell - 1)) {
                    levels[cell - 1] = 1;
                    counts[0]++;
                }
                if (states[cell] == 0 || states[cell] > 5) {
                    states[cell] = 1;
                    counts[1]++;
                }
                if (!ragged[i % 3][cell]) {
                    ragged[i % 3][cell] = true;
                    counts[2]++;
                }
            };
        });
        assertAsLoop(device, new int[2], counts -> {
            int[] levels = new int[ITEMS];
            return i -> {
                int level = levels[i / 11];
                if (level < 1 && level > -5) {
                    levels[i / 11] = 1;
                    counts[0]++;
                } else {
                    counts[1]++;
                }
            };
        });
    }

    private static boolean isOpen(int[] levels, int cell) {
        return cell >= 0 && levels[cell] == 0 && cell % 7 != 0;
    }

    @OnEveryDevice
    void oneItemWinsEachMinimum(Device device) {
        int[] levels = new int[64];
        Arrays.fill(levels, 9);
        int[] wins = new int[1];
        device.forEach(ITEMS, i -> {
            if (levels[DATA[i] & 63] > 4) {
                wins[0]++;
                levels[DATA[i] & 63] = 4;
            }
        });
        assertThat(wins).containsExactly(64);
        assertThat(levels).containsOnly(4);
    }

    @OnEveryDevice
    void matricesRaggedRowsAndPlanes(Device device) {
        int[][] matrix = new int[4][4];
        int[][] ragged = {new int[2], new int[3]};
        int[][] most = {new int[1], new int[2]};
        float[] rows = new float[100];
        int[] columns = new int[200];
        device.forEach(200, 100, (x, y) -> {
            matrix[x & 3][y & 3] = matrix[x & 3][y & 3] + 1;
            ragged[x & 1][y & 1] += 2;
            if (x + y > most[x & 1][0]) {
                most[x & 1][0] = x + y;
            }
            rows[y] += x;
            columns[x] -= y;
        });
        assertThat(Arrays.stream(matrix).flatMapToInt(Arrays::stream)).containsOnly(1250);
        assertThat(ragged).isDeepEqualTo(new int[][] {{10_000, 10_000}, {10_000, 10_000, 0}});
        assertThat(most).isDeepEqualTo(new int[][] {{297}, {298, 0}});
        assertThat(rows).containsOnly(19_900);
        assertThat(columns).containsOnly(-4950);
    }

    @OnEveryDevice
    void sharedArraysAndHalves(Device device) {
        int[] bins = new int[4];
        try (HalfArray halves = device.halves(2)) {
            device.launch(Grid.of(8, 64), item -> {
                int[] counts = item.sharedInts(4);
                float[] sum = item.sharedFloats(1);
                byte[] bytes = item.sharedBytes(1);
                int own = item.localIndex();
                counts[own % 4]++;
                bytes[0] += 3;
                sum[0] += own;
                item.barrier();
                if (own < 4) {
                    bins[own] += counts[own] + (int) sum[0] + bytes[0];
                }
                halves.set(own & 1, halves.get(own & 1) + 1);
            });
            assertThat(halves.toArray()).containsOnly(256);
        }
        assertThat(bins).containsOnly(8 * (16 + 2016 - 64));
    }

    /** Enough items for a group to do several rounds. */
    @OnEveryDevice
    void largeLaunches(Device device) {
        assumeTrue(!device.info().id().startsWith("debug"));
        int n = device.info().isGpu() ? 40_000_003 : 2_100_003;
        try (IntArray a = device.ints(n);
                IntArray bins = device.ints(256);
                FloatArray rows = device.floats(n / 1000 + 1)) {
            device.forEach(n, i -> a.set(i, i & 255));
            device.forEach(n, i -> {
                bins.set(a.get(i), bins.get(a.get(i)) + 1);
                rows.set(i / 1000, rows.get(i / 1000) + 1);
            });
            assertThat(bins.toArray())
                    .isEqualTo(IntStream.range(0, 256)
                            .map(bin -> Math.ceilDiv(n - bin, 256))
                            .toArray());
            assertThat(rows.slice(0, n / 1000).toArray()).containsOnly(1000);
            assertThat(rows.get(n / 1000)).isEqualTo(3);
        }
        int[] count = new int[1];
        device.forEach(1001, 601, (x, y) -> count[0] += x ^ y);
        assertThat(count[0])
                .isEqualTo(IntStream.range(0, 1001 * 601)
                        .map(k -> k % 1001 ^ k / 1001)
                        .sum());
    }

    @Test
    void whatOnlyLooksLikeAnUpdateIsARace() {
        int[] a = Arrays.stream(DATA, 0, 100).map(value -> value & 3).toArray();
        int[] b = new int[8];
        int[] where = new int[1];
        List<Kernel1D> kernels = List.of(
                i -> b[a[i]] = i - b[a[i]],
                i -> b[a[i]] = i % 9 == 0 ? i : b[a[i]] + 1,
                i -> {
                    int sum = b[a[i]];
                    for (int k = 0; k < 2 + a[i]; k++) {
                        sum += sum % 2 + 1;
                    }
                    b[a[i]] = sum;
                },
                i -> b[a[i]] += b[a[i]] + 1,
                i -> b[a[i]] = Math.min(b[a[i]] + 1, 1000),
                i -> {
                    int old = b[a[i]];
                    if (old < 1000) {
                        b[a[i]] = old + 1;
                    }
                },
                i -> {
                    int old = b[a[i]];
                    b[i & 3] += 2;
                    b[a[i]] = old + 1;
                },
                i -> {
                    if (i > b[0]) {
                        b[0] = i + 1;
                    }
                },
                i -> {
                    if (i > b[0]) {
                        b[0] = i;
                        where[0] = a[i];
                    }
                });
        try (Device debug = Sugarcube.open("debug")) {
            for (Kernel1D kernel : kernels) {
                Arrays.fill(b, 0);
                assertThatThrownBy(() -> debug.forEach(a.length, kernel), "kernel %d", kernels.indexOf(kernel))
                        .isInstanceOf(SugarcubeException.class)
                        .hasMessageContaining("Race on element");
            }
        }
    }

    @OnEveryDevice
    void aBadBinIsAFault(Device device) {
        int[] a = new int[ITEMS];
        a[5000] = 16;
        int[] bins = new int[16];
        assertThatThrownBy(() -> device.forEach(ITEMS, i -> bins[a[i]]++))
                .isInstanceOf(KernelFaultException.class)
                .hasMessageContainingAll("Index 16 out of bounds for length 16", "item 5000");
        assertThat(bins[0]).as("the updates before the fault").isBetween(5000, ITEMS - 1);
    }
}
