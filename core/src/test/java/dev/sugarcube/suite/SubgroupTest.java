package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static dev.sugarcube.testing.PlainGroups.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Atomics;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.Grid;
import dev.sugarcube.KernelCode;
import dev.sugarcube.Reduction;
import dev.sugarcube.Settings;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SpirvTools;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@NeverHangs
class SubgroupTest {
    private static final int[] DATA = new SplittableRandom(1).ints(2048).toArray();

    private static int combine(Reduction op, int a, int b) {
        return switch (op) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
        };
    }

    /** Compares with loops over the lanes, which share no code with the library. */
    private static void assertCombines(Device device, int groupSize) {
        int size = device.info().subgroupSize();
        int[] identities = {0, 1, Integer.MAX_VALUE, Integer.MIN_VALUE, -1, 0, 0};
        for (Reduction op : Reduction.values()) {
            int[] actual = new int[3 * 2 * groupSize];
            device.launch(Grid.of(2, groupSize), item -> {
                int at = item.globalIndex();
                actual[3 * at] = item.subgroup().reduce(op, DATA[at] | 1);
                actual[3 * at + 1] = item.subgroup().inclusiveScan(op, DATA[at] | 1);
                actual[3 * at + 2] = item.subgroup().exclusiveScan(op, DATA[at] | 1);
            });
            int identity = identities[List.of(Reduction.values()).indexOf(op)];
            int[] expected = IntStream.range(0, 2 * groupSize)
                    .flatMap(at -> {
                        int first = at - at % groupSize % size;
                        int end = Math.min(first + size, at - at % groupSize + groupSize);
                        return IntStream.of(end, at + 1, at)
                                .map(to -> Arrays.stream(DATA, first, to)
                                        .reduce(identity, (a, b) -> combine(op, a, b | 1)));
                    })
                    .toArray();
            assertThat(actual)
                    .as("%s in groups of %d, subgroups of %d", op, groupSize, size)
                    .isEqualTo(expected);
        }
    }

    @OnEveryDevice
    void reductionsAndScansCombineTheItemsThatExist(Device device) {
        assertCombines(device, 128);
        assertCombines(device, 45);
    }

    @Test
    void theCpuAndTheDebugDeviceTakeAnySubgroupSize() {
        for (int size : new int[] {1, 2, 16}) {
            for (String name : List.of("cpu", "debug")) {
                try (Device device = Sugarcube.open(name, Settings.of().with("cpuSubgroupSize", size))) {
                    assertThat(device.info().subgroupSize()).isEqualTo(size);
                    assertCombines(device, 21);
                }
            }
        }
        assertThatThrownBy(() -> Settings.of().with("cpuSubgroupSize", 12))
                .hasMessageContaining("a power of two from 1 to 32");
    }

    @OnEveryDevice
    void lanesVoteAndShuffle(Device device) {
        int size = device.info().subgroupSize();
        for (int groupSize : new int[] {device.info().maxGroupSize(), 37}) {
            int[][] actual = new int[groupSize][];
            Arrays.setAll(actual, _ -> new int[10]);
            device.launch(Grid.of(1, groupSize), item -> {
                Subgroup subgroup = item.subgroup();
                int value = DATA[item.localIndex()];
                int[] row = actual[item.localIndex()];
                row[0] = subgroup.lane();
                row[1] = subgroup.index();
                row[2] = subgroup.count();
                row[3] = subgroup.itemCount();
                row[4] = subgroup.ballot(value < 0);
                row[5] = subgroup.any(value % 16 == 0) ? 1 : 0;
                row[6] = subgroup.all(value % 16 != 0) ? 1 : 0;
                row[7] = subgroup.shuffle(value, subgroup.lane() + 1);
                row[8] = subgroup.shuffle(value, value % 40);
                row[9] = subgroup.broadcast(value, subgroup.itemCount() - 1);
            });
            for (int at = 0; at < groupSize; at++) {
                int[] lanes = Arrays.copyOfRange(DATA, at / size * size, Math.min(groupSize, (at / size + 1) * size));
                int own = DATA[at];
                IntUnaryOperator shuffle = lane -> lane >= 0 && lane < lanes.length ? lanes[lane] : own;
                int any = Arrays.stream(lanes).anyMatch(value -> value % 16 == 0) ? 1 : 0;
                assertThat(actual[at])
                        .as("item %d of %d", at, groupSize)
                        .containsExactly(
                                at % size,
                                at / size,
                                Math.ceilDiv(groupSize, size),
                                lanes.length,
                                IntStream.range(0, lanes.length)
                                        .map(lane -> lanes[lane] >>> 31 << lane)
                                        .sum(),
                                any,
                                1 - any,
                                shuffle.applyAsInt(at % size + 1),
                                shuffle.applyAsInt(own % 40),
                                lanes[lanes.length - 1]);
            }
        }
    }

    @OnEveryDevice
    void floatsAndWideNumbersGiveJavasBits(Device device) {
        float[] floats = new float[150];
        IntStream.range(0, floats.length)
                .forEach(i -> floats[i] =
                        i == 40 ? Float.NaN : i >= 75 && i < 107 ? (i % 3 == 0 ? -0f : 0f) : DATA[i] * 1e-7f);
        assertSameAsJava(device, Grid.of(2, 75), new double[8 * 150], out -> item -> {
            Subgroup subgroup = item.subgroup();
            float value = floats[item.globalIndex()];
            long wide = DATA[item.globalIndex()] * 70_001L;
            int at = 8 * item.globalIndex();
            out[at] = subgroup.reduce(Reduction.SUM, value);
            out[at + 1] = subgroup.reduce(Reduction.MIN, value);
            out[at + 2] = subgroup.exclusiveScan(Reduction.MAX, value);
            out[at + 3] = subgroup.inclusiveScan(Reduction.SUM, value * 0.1);
            out[at + 4] = (double) subgroup.reduce(Reduction.SUM, wide);
            out[at + 5] = (double) subgroup.exclusiveScan(Reduction.XOR, wide);
            out[at + 6] = subgroup.shuffle(value * 0.1, subgroup.lane() ^ 1) + subgroup.broadcast(value, 0);
            out[at + 7] = (double) (subgroup.shuffle(wide, 2) - subgroup.broadcast(wide, 0));
        });
        assertFault(
                () -> device.launch(
                        Grid.of(1, 8), item -> floats[0] = item.subgroup().reduce(Reduction.AND, 1f)),
                "only ints and longs");
    }

    @OnEveryDevice
    void theMaximumOfNegativeFloatsIsNegative(Device device) {
        float[] maxima = {Float.NEGATIVE_INFINITY, Float.NEGATIVE_INFINITY};
        device.forEach(1000, i -> Atomics.max(maxima, 0, -2.5f - i));
        device.launch(Grid.of(10, 100), item -> {
            float most = item.subgroup().reduce(Reduction.MAX, -2.5f - item.globalIndex());
            if (item.subgroup().lane() == 0) {
                Atomics.max(maxima, 1, most);
            }
        });
        assertThat(maxima).containsExactly(-2.5f, -2.5f);
    }

    @OnEveryDevice
    void idleLanesAddNothing(Device device) {
        for (int n : new int[] {1, 13, 33, 257}) {
            for (Grid grid : List.of(Grid.covering(n, 64), Grid.covering(n, Math.min(n, 256)))) {
                int[] least = {Integer.MAX_VALUE};
                device.launch(grid, item -> {
                    int i = item.globalIndex();
                    Atomics.min(least, 0, item.subgroup().reduce(Reduction.MIN, i < n ? 500 - i : Integer.MAX_VALUE));
                });
                assertThat(least).as("%s", grid).containsExactly(501 - n);
            }
        }
    }

    @OnEveryDevice
    void lanesAreTogetherAgainAfterLoopsThatTheyLeaveApart(Device device) {
        assertSameAsJava(device, Grid.of(8, 128), new int[1024], out -> item -> {
            Subgroup subgroup = item.subgroup();
            int x = (DATA[item.globalIndex()] & 1023) + 1;
            int hash = 0;
            for (int round = 0; round <= subgroup.index() % 3; round++) {
                int steps = 0;
                while (true) {
                    if (x == 1) {
                        x = 27 + round + subgroup.lane();
                        break;
                    }
                    if (++steps > 40 + subgroup.lane()) {
                        break;
                    }
                    x = (x & 1) == 0 ? x / 2 : 3 * x + 1;
                }
                hash = 31 * hash + subgroup.reduce(Reduction.SUM, steps) + subgroup.ballot(true);
            }
            while (subgroup.any(x > 3)) {
                x = (x + subgroup.shuffle(x, subgroup.lane() ^ 1)) / 3;
                hash++;
            }
            out[item.globalIndex()] = hash;
        });
    }

    @OnEveryDevice
    void oneSubgroupFinishesWhatAllHaveBegun(Device device) {
        int[] sums = new int[8];
        device.launch(Grid.of(8, 256), item -> {
            Subgroup subgroup = item.subgroup();
            int[] partial = item.sharedInts(subgroup.count());
            partial[subgroup.index()] = subgroup.reduce(Reduction.SUM, DATA[item.globalIndex()]);
            item.barrier();
            if (subgroup.index() == 0) {
                int sum = 0;
                for (int i = subgroup.lane(); i < partial.length; i += subgroup.size()) {
                    sum += partial[i];
                }
                sums[item.groupIndex()] = subgroup.reduce(Reduction.SUM, sum);
            }
        });
        assertThat(sums)
                .isEqualTo(IntStream.range(0, 8)
                        .map(group -> Arrays.stream(DATA, 256 * group, 256 * group + 256)
                                .sum())
                        .toArray());
    }

    @OnEveryDevice
    void aSubgroupBarrierOrdersSharedMemory(Device device) {
        if (!device.info().has(DeviceFeature.SUBGROUP_BARRIERS)) {
            assertRefused(
                    () -> device.launch(Grid.of(1, 1), item -> item.subgroup().barrier()),
                    "subgroup barriers, which this device lacks",
                    "item.barrier()");
            return;
        }
        assertSameAsJava(device, Grid.of(3, 128), new int[384], out -> item -> {
            Subgroup subgroup = item.subgroup();
            int[] cells = item.sharedInts(128);
            int value = DATA[item.globalIndex()];
            for (int round = 0; round <= subgroup.index() % 4; round++) {
                cells[item.localIndex()] = value;
                subgroup.barrier();
                value = 3 * value + cells[item.localIndex() ^ (subgroup.size() - 1)];
                subgroup.barrier();
            }
            out[item.globalIndex()] = value;
        });
    }

    @Test
    void theSpirvOfEveryOperationIsValidAndItsTextAssemblesToIt(@TempDir Path folder) throws IOException {
        assumeTrue(SpirvTools.areInstalled());
        float[] floats = new float[1];
        long[] longs = new long[2];
        KernelCode code = KernelCode.of(Grid.of(2, 2, 8, 8), item -> {
            Subgroup subgroup = item.subgroup();
            float[] most = item.sharedFloats(1);
            Atomics.max(most, 0, subgroup.shuffle(1f, item.localX()));
            subgroup.barrier();
            Atomics.add(floats, 0, item.broadcast(most[0], 0));
            Atomics.min(longs, 0, Atomics.exchange(longs, 1, subgroup.ballot(item.groupCountZ() == item.localY())));
        });
        SpirvTools.assertTextIsTheModule(code, folder);
    }
}
