package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static dev.sugarcube.testing.Diagnostics.nextLine;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.condition.OS;

@SoftwareGpus("vulkan")
class LocalArrayTest {
    private final int[] inputs = IntStream.rangeClosed(-4, 300).toArray();

    @OnEveryDevice
    void anArrayIsFreshOnEveryPass(Device device) {
        int[] xs = {1, -4};
        int[] out = new int[2];

        device.forEach(2, i -> {
            int s = 0;
            for (int k = 0; k < 3; k++) {
                int[] t = new int[2];
                t[k & 1] += xs[i];
                s += t[0] + t[1];
            }
            out[i] = s;
        });

        assertThat(out).containsExactly(3, -12);
    }

    @OnEveryDevice
    void anArrayIsFreshInALoopOfUnknownLengthAndForEveryItem(Device device) {
        assertSameAsJava(
                device,
                new int[inputs.length],
                out -> i -> {
                    for (int k = 0; k < inputs[i] % 7; k++) {
                        int[] t = new int[40];
                        t[(i + k) % 40] += k + 1;
                        out[i] += sum(t);
                    }
                },
                inputs);
    }

    @OnEveryDevice
    void arraysOfEveryTypeStartAtZeroAndNarrowWhatTheyStore(Device device) {
        assertSameAsJava(
                device,
                new double[inputs.length],
                out -> i -> {
                    int x = inputs[i] * 499;
                    int to = i % 3;
                    int from = i / 3 % 3;
                    boolean[] booleans = new boolean[3];
                    byte[] bytes = new byte[3];
                    short[] shorts = new short[3];
                    char[] chars = new char[3];
                    long[] longs = new long[3];
                    float[] floats = new float[3];
                    double[] doubles = new double[3];
                    booleans[to] = true;
                    bytes[to] = (byte) x;
                    shorts[to] = (short) x;
                    chars[to] = (char) x;
                    longs[to] = (long) x << 20;
                    floats[to] = x * 0.1f;
                    doubles[to] = x * 0.1;
                    long whole = (booleans[from] ? 1 : 2) + longs[from] + bytes[from] + shorts[from] + chars[from];
                    out[i] = doubles[from] + floats[from] + (double) whole;
                },
                inputs);
    }

    @OnEveryDevice
    void aHelperSortsItsCallersArray(Device device) {
        assertSameAsJava(
                device,
                new int[inputs.length],
                out -> i -> {
                    int[] window = {inputs[i] % 7, inputs[i] % 5, 3, inputs[i] % 11, i % 4};
                    sort(window);
                    out[i] = 100 * window[0] + 10 * window[2] + window[4];
                },
                inputs);
    }

    @OnEveryDevice
    void eachCallReturnsAnArrayOfItsOwn(Device device) {
        assertSameAsJava(
                device,
                new int[inputs.length],
                out -> i -> {
                    int[] first = powers(inputs[i]);
                    int[] second = powers(3);
                    second[i % 3]++;
                    out[i] = first[i % 3] * 7 + sum(second);
                },
                inputs);
    }

    @OnEveryDevice
    void aConditionChoosesBetweenArraysWithoutCopying(Device device) {
        assertSameAsJava(
                device,
                new int[inputs.length],
                out -> i -> {
                    int[] small = {1, 2};
                    int[] large = {3, 4, 5};
                    int[] chosen = inputs[i] % 3 == 0 ? small : large;
                    chosen[i % chosen.length] += 10;
                    out[i] = 1000 * sum(small) + 10 * sum(large) + chosen.length;
                },
                inputs);
    }

    @OnEveryDevice
    void arraysSwapRolesInALoop(Device device) {
        assertSameAsJava(
                device,
                new int[inputs.length],
                out -> i -> {
                    int[] current = {i, 1, 2, 3};
                    int[] next = new int[4];
                    for (int step = 0; step < inputs[i] % 6; step++) {
                        for (int k = 0; k < 4; k++) {
                            next[k] = current[k] + 2 * current[(k + 1) % 4];
                        }
                        int[] spare = current;
                        current = next;
                        next = spare;
                    }
                    out[i] = 31 * sum(current) + next[0];
                },
                inputs);
    }

    @OnEveryDevice
    void aCapturedLengthMayChangeBetweenLaunches(Device device) {
        for (int length : new int[] {3, 0, 17, 3}) {
            assertSameAsJava(
                    device,
                    new int[inputs.length],
                    out -> i -> {
                        int[] t = new int[2 * length];
                        for (int k = 0; k < t.length; k++) {
                            t[k] = inputs[i] * k;
                        }
                        out[i] = sum(t) + t.length + 1;
                    },
                    inputs);
        }
    }

    @OnEveryDevice
    void aLengthMayComeFromACapturedArray(Device device) {
        for (int[] weights : new int[][] {{1, 2}, {3, 4, 5}}) {
            assertSameAsJava(
                    device,
                    new int[inputs.length],
                    out -> i -> {
                        int[] t = new int[weights.length];
                        t[i % t.length] = weights[i % t.length];
                        out[i] = 10 * sum(t) + t.length;
                    },
                    inputs);
        }
    }

    @OnEveryDevice
    void anArrayMayTakeTwelveKibibytes(Device device) {
        int[] seeds = {1, 3071, 77};

        assertSameAsJava(
                device,
                new int[seeds.length],
                out -> i -> {
                    int[] t = new int[3072];
                    t[seeds[i]] = 5;
                    t[seeds[i] / 2] += 6;
                    out[i] = t[3071] + t[0] + t[38] + 1;
                },
                seeds);
    }

    @OnEveryDevice
    void onlyTheCpuTakesMore(Device device) {
        int[] seeds = {1, 199_999, 77};
        String line = nextLine();
        IntFunction<int[]> allocate = length -> new int[length];
        Function<int[], Kernel1D> kernel = out -> i -> {
            int[] t = allocate.apply(200_000);
            t[seeds[i]] = 5;
            t[seeds[i] / 2] += 6;
            out[i] = t[199_999] + t[0] + t[38] + 1;
        };

        if (device.info().id().equals("cpu")) {
            assertSameAsJava(device, new int[seeds.length], kernel, seeds);
        } else if (device.info().isGpu() || device.info().id().startsWith("vulkan")) {
            assertRefused(
                    () -> device.forEach(3, kernel.apply(new int[3])), "800000 bytes", "KiB on this device", line);
        }
    }

    @OnEveryDevice
    void someDevicesAllowArraysOf64KiB(Device device) {
        assumeTrue(device.info().driver().equals("cuda")
                || device.info().runsInJvm()
                || (device.info().name().startsWith("llvmpipe") && OS.LINUX.isCurrentOs()));
        assumeTrue(
                Breadth.isThorough() || !device.info().driver().equals("wgpu"), "Lavapipe takes 40 s over its zeros");
        int[] out = new int[64];

        device.launch(Grid.of(2, 32), item -> {
            int[] t = new int[16_384];
            t[item.globalIndex() * 257] = item.globalIndex();
            item.barrier();
            out[item.globalIndex()] = t[item.globalIndex() * 257] + t[16_383 - item.localIndex()];
        });

        assertThat(out).isEqualTo(IntStream.range(0, 64).toArray());
    }

    @OnEveryDevice
    void aTableMayHaveManyRows(Device device) {
        assertSameAsJava(
                device,
                new int[inputs.length],
                out -> i -> {
                    short[][] best = new short[101][5];
                    for (int row = 1; row < best.length; row++) {
                        for (int k = 1; k < best[row].length; k++) {
                            best[row][k] = (short) Math.max(best[row - 1][k], best[row][k - 1] + row * inputs[i]);
                        }
                    }
                    int[][][] cube = new int[2][70][3];
                    int[] row = i % 3 == 0 ? new int[3] : cube[i % 2][i % 70];
                    row[i % 3] = i;
                    System.arraycopy(row, 0, cube[1][69], 1, 2);
                    try {
                        out[i] = best[inputs[i]][i % 6];
                    } catch (ArrayIndexOutOfBoundsException e) {
                        out[i] = -1;
                    }
                    out[i] += best[100][4] + sum(cube[1][i % 70].clone()) + 3 * sum(cube[1][69]);
                },
                inputs);
    }

    @OnEveryDevice
    void aLoopCarriesTablesOfManyRows(Device device) {
        assertSameAsJava(
                device,
                new int[inputs.length],
                out -> i -> {
                    int[][] cells = new int[65][2];
                    int[] kept = cells[i % 65];
                    for (int round = 0; round < inputs[i] % 5; round++) {
                        int[][] next = new int[65][2];
                        for (int k = 0; k < 65; k++) {
                            next[k][round % 2] = sum(cells[(k + 1) % 65]) + k * kept[0]++;
                        }
                        kept = (i >> round & 1) == 0 ? kept : next[3];
                        cells = next;
                    }
                    out[i] = 31 * sum(cells[3]) + sum(kept);
                },
                inputs);
    }

    private record Entry(int key, float value) {}

    @OnEveryDevice
    void anArrayOfRecordsOrBoxesMayBeLong(Device device) {
        assertSameAsJava(
                device,
                new float[inputs.length],
                out -> i -> {
                    Entry[] entries = new Entry[80];
                    for (int k = 0; k < entries.length; k++) {
                        entries[k] = new Entry((k * inputs[i]) % 13, k);
                    }
                    Arrays.sort(entries, Comparator.comparingInt(Entry::key));
                    Entry chosen = Arrays.copyOf(entries, 90)[i % 90];
                    out[i] = chosen == null ? -1 : chosen.value();
                    Object[] boxes = new Integer[100];
                    try {
                        boxes[i % 100] = i % 2 == 0 ? (Object) i : chosen;
                    } catch (ArrayStoreException e) {
                        out[i] += 1000;
                    }
                    out[i] += boxes[i % 50] instanceof Integer number ? number : 0.5f;
                    out[i] += IntStream.range(0, 70)
                            .boxed()
                            .sorted(Comparator.comparingInt(k -> k * i % 17))
                            .skip(9)
                            .findFirst()
                            .orElseThrow();
                },
                inputs);
    }

    @OnEveryDevice
    void whatLongArraysOfReferencesCannotDoIsRefused(Device device) {
        int[] out = new int[4];

        assertRefused(
                () -> device.forEach(4, i -> {
                    int[][] rows = new int[65][2];
                    rows[i] = rows[0];
                }),
                "cannot replace a row");
        assertRefused(() -> device.forEach(4, i -> out[i] = new int[65][].length), "give all the lengths");
        assertRefused(() -> device.forEach(4, i -> out[i] = new int[1 << 16][1 << 16].length), "[65536, 65536]");
        assertRefused(
                () -> device.forEach(4, i -> {
                    int[][] rows = new int[65][2];
                    out[i] = rows[i] == rows[0] ? 1 : 0;
                }),
                "compare the rows");
        assertRefused(
                () -> device.forEach(4, i -> {
                    Object[] mutable = new Object[65];
                    mutable[i] = new int[2];
                }),
                "array of over 64 objects");
    }

    private static int[] powers(int x) {
        return new int[] {1, x, x * x};
    }

    private static int sum(int[] values) {
        int sum = 0;
        for (int value : values) {
            sum += value;
        }
        return sum;
    }

    private static void sort(int[] values) {
        for (int k = 1; k < values.length; k++) {
            int value = values[k];
            int at = k;
            for (; at > 0 && values[at - 1] > value; at--) {
                values[at] = values[at - 1];
            }
            values[at] = value;
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // The array is to be reached through an object.
    private record Samples(int[] values) {}

    @OnEveryDevice
    void aLoopCarriesArraysThatAreNewOrShared(Device device) {
        int[] inputs = IntStream.range(0, 64).toArray();
        assertSameAsJava(
                device,
                new int[inputs.length],
                out -> i -> {
                    int[] first = {i, 1};
                    int[] second = first;
                    Samples kept = new Samples(first);
                    for (int round = 0; round < 3; round++) {
                        for (int k = 0; k < 2; k++) {
                            int bits = inputs[i] >> (round + k);
                            second = (bits & 1) == 0 ? first : second.clone();
                            first = (bits & 2) == 0 ? first.clone() : second;
                            kept = (bits & 4) == 0 ? kept : new Samples(bits > 9 ? first : new int[2]);
                            first[k] += 3 * second[0] + kept.values()[1];
                        }
                    }
                    out[i] = 31 * (31 * first[0] + second[1]) + kept.values()[0];
                },
                inputs);
    }
}
