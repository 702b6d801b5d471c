package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static dev.sugarcube.testing.Diagnostics.nextLine;
import static dev.sugarcube.testing.PlainGroups.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Atomics;
import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.KernelCode;
import dev.sugarcube.Unroll;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@NeverHangs
class SharedMemoryTest {
    private static int treeSum(Item item, int value) {
        int[] sums = item.sharedInts(item.groupSize());
        int own = item.localIndex();
        sums[own] = value;
        for (int step = 1; step < sums.length; step *= 2) {
            item.barrier();
            if (own % (2 * step) == 0 && own + step < sums.length) {
                sums[own] += sums[own + step];
            }
        }
        item.barrier();
        return sums[0];
    }

    /** WGSL declares such an array as vectors, whose other components a single store must leave alone. */
    @OnEveryDevice
    void runsOfFourMixWithSingleElements(Device device) {
        int[] out = new int[64];
        device.launch(Grid.of(1, 64), item -> {
            int[] tile = item.sharedInts(4 * 64 + 1);
            int own = item.localIndex();
            for (@Unroll int lane = 0; lane < 4; lane++) {
                tile[4 * own + lane] = 4 * own + lane;
            }
            item.barrier();
            tile[own] = 1000 * own;
            item.barrier();
            int run = 4 * (63 - own);
            out[own] = tile[run] + 2 * tile[run + 1] + 3 * tile[run + 2] + 4 * tile[run + 3] + tile[256];
        });
        for (int own = 0; own < 64; own++) {
            assertThat(out[own]).isEqualTo((40 * (63 - own) + 20) * (own < 48 ? 1 : 1000));
        }
    }

    @OnEveryDevice
    void aTreeSumHasABarrierInItsLoop(Device device) {
        int[] totals = new int[4];
        int[] sizes = {3, 7, 100, 256};
        for (int i = 0; i < sizes.length; i++) {
            int at = i;
            device.launch(Grid.of(1, sizes[i]), item -> totals[at] = treeSum(item, item.localIndex() + 1));
        }
        assertThat(totals).containsExactly(6, 28, 5050, 32896);
    }

    @OnEveryDevice
    void oneItemTellsTheRestItsTicket(Device device) {
        int[] counter = new int[1];
        int[] tickets = new int[8 * 64];
        device.launch(Grid.of(8, 64), item -> {
            int[] ticket = item.sharedInts(1);
            if (item.localIndex() == 0) {
                ticket[0] = Atomics.add(counter, 0, 1);
            }
            item.barrier();
            tickets[item.globalIndex()] = ticket[0];
        });
        assertThat(counter).containsExactly(8);
        assertThat(tickets)
                .isEqualTo(IntStream.range(0, tickets.length)
                        .map(i -> tickets[i / 64 * 64])
                        .toArray());
        assertThat(Arrays.stream(tickets).distinct()).containsExactlyInAnyOrder(0, 1, 2, 3, 4, 5, 6, 7);
    }

    @OnEveryDevice
    void sharedBinsCountAtomically(Device device) {
        for (int launch = 0; launch < 3; launch++) {
            int[] counts = new int[3 * 500];
            device.launch(Grid.of(500, 64), item -> {
                int[] bins = item.sharedInts(3);
                int lane = item.localIndex();
                if (lane < 3) {
                    bins[lane] = 0;
                }
                item.barrier();
                Atomics.add(bins, lane % 3, 1);
                item.barrier();
                if (lane < 3) {
                    counts[3 * item.groupIndex() + lane] = bins[lane];
                }
            });
            assertThat(counts)
                    .isEqualTo(IntStream.range(0, counts.length)
                            .map(i -> i % 3 == 0 ? 22 : 21)
                            .toArray());
        }
    }

    @OnEveryDevice
    void aTiledProductOfMatricesIsThePlainOne(Device device) {
        int rows = 70;
        int inner = 53;
        int columns = 45;
        float[] a = new float[rows * inner];
        float[] b = new float[inner * columns];
        SplittableRandom random = new SplittableRandom(1);
        Stream.of(a, b)
                .forEach(matrix -> IntStream.range(0, matrix.length).forEach(i -> matrix[i] = random.nextFloat()));
        float[] expected = new float[rows * columns];
        for (int i = 0; i < expected.length * inner; i++) {
            int cell = i / inner;
            expected[cell] += a[cell / columns * inner + i % inner] * b[i % inner * columns + cell % columns];
        }

        float[] product = new float[rows * columns];
        int[] depth = {inner};
        device.launch(Grid.covering(columns, rows, 16, 16), item -> {
            float[] left = item.sharedFloats(256);
            float[] right = item.sharedFloats(256);
            int x = item.localX();
            int y = item.localY();
            int row = item.globalY();
            int column = item.globalX();
            float sum = 0;
            for (int k = 0; k < depth[0]; k += 16) {
                left[item.localIndex()] = row < rows && k + x < inner ? a[row * inner + k + x] : 0;
                right[item.localIndex()] = column < columns && k + y < inner ? b[(k + y) * columns + column] : 0;
                item.barrier();
                for (int j = 0; j < 16; j++) {
                    sum += left[16 * y + j] * right[16 * j + x];
                }
                item.barrier();
            }
            if (row < rows && column < columns) {
                product[row * columns + column] = sum;
            }
        });
        assertThat(product).isEqualTo(expected);
    }

    @OnEveryDevice
    void everyPrimitiveTypeCanBeShared(Device device) {
        assertSameAsJava(device, Grid.of(3, 50), new double[8 * 150], out -> item -> {
            int own = item.localIndex();
            int seed = item.globalIndex() * 0x9E3779B9;
            boolean[] booleans = item.sharedBooleans(50);
            byte[] bytes = item.sharedBytes(50);
            short[] shorts = item.sharedShorts(50);
            char[] chars = item.sharedChars(50);
            int[] ints = item.sharedInts(50);
            long[] longs = item.sharedLongs(50);
            float[] floats = item.sharedFloats(50);
            double[] doubles = item.sharedDoubles(50);
            booleans[own] = seed < 0;
            bytes[own] = (byte) seed;
            shorts[own] = (short) seed;
            chars[own] = (char) seed;
            ints[own] = seed;
            longs[own] = seed * 4097L;
            floats[own] = seed * 0.1f;
            doubles[own] = seed * 0.1;
            item.barrier();
            int i = 49 - own;
            double[] seen = {
                booleans[i] ? 1 : 0, bytes[i], shorts[i], chars[i], ints[i], (double) longs[i], floats[i], doubles[i]
            };
            System.arraycopy(seen, 0, out, 8 * item.globalIndex(), 8);
        });
    }

    @OnEveryDevice
    void aSharedArrayStartsAsZerosInEveryGroupAndEveryPass(Device device) {
        int passes = 3;
        assertSameAsJava(device, Grid.of(40, 10), new int[400], out -> item -> {
            int own = item.localIndex();
            int[] allButOne = item.sharedInts(11);
            int[] large = item.sharedInts(333);
            allButOne[own] = 5;
            int seen = large[332 - own] + large[17 * own];
            for (int pass = 0; pass < passes; pass++) {
                int[] fresh = item.sharedInts(10);
                fresh[own] += own + pass;
                item.barrier();
                seen += 100 * fresh[9 - own] + allButOne[own + 1];
            }
            item.barrier();
            allButOne[own + 1] = 77;
            for (int i = own; i < large.length; i += 10) {
                large[i] = 99;
            }
            out[item.globalIndex()] = seen;
        });
    }

    @OnEveryDevice
    void twoArraysCanSwapRolesAndLocalsOutliveBarriers(Device device) {
        int steps = 5;
        assertSameAsJava(device, Grid.of(3, 40), new int[120], out -> item -> {
            int own = item.localIndex();
            int[] from = item.sharedInts(40);
            int[] to = item.sharedInts(40);
            int[] history = new int[3];
            boolean isOdd = false;
            from[own] = item.globalIndex();
            for (int step = 0; step < steps; step++) {
                item.barrier();
                to[own] = from[(own + 1) % 40] + 2 * from[own];
                history[to[own] % 3] += step;
                isOdd ^= (to[own] & 4) != 0;
                int[] spare = from;
                from = to;
                to = spare;
            }
            out[item.globalIndex()] = from[own] + 1000 * history[own % 3] + (isOdd ? 100_000 : 0);
        });
    }

    @OnEveryDevice
    void aBarrierOrdersDeviceArraysToo(Device device) {
        int size = device.info().maxGroupSize();
        int rounds = 20;
        int[] ring = IntStream.range(0, 30 * size).toArray();
        device.launch(Grid.of(30, size), item -> {
            for (int round = 0; round < rounds; round++) {
                int next = ring[item.groupIndex() * size + (item.localIndex() + 37) % size];
                item.barrier();
                ring[item.globalIndex()] = next;
                item.barrier();
            }
        });
        assertThat(ring)
                .isEqualTo(IntStream.range(0, ring.length)
                        .map(i -> i / size * size + (i + 37 * rounds) % size)
                        .toArray());
    }

    @OnEveryDevice
    void aBroadcastCanSteerBarriers(Device device) {
        int[] next = new int[1];
        int[] sums = new int[300];
        device.launch(Grid.of(7, 96), item -> {
            while (true) {
                int job = item.broadcast(item.localIndex() == 70 ? Atomics.add(next, 0, 1) : -1, 70);
                if (job >= sums.length) {
                    return;
                }
                int sum = treeSum(item, job + item.localIndex());
                if (item.localIndex() == 0) {
                    sums[job] = sum;
                }
            }
        });
        assertThat(sums)
                .isEqualTo(
                        IntStream.range(0, 300).map(job -> 96 * job + 95 * 48).toArray());
    }

    @OnEveryDevice
    void broadcastsOfEveryTypeFollowEachOther(Device device) {
        assertSameAsJava(device, Grid.of(5, 200), new double[1000], out -> item -> {
            int own = item.globalIndex();
            out[own] = item.broadcast(own * 0.1, 199)
                    + item.broadcast(own * 0.3f, item.groupIndex())
                    + (double) item.broadcast(-own * 0x1_0000_0003L, 33)
                    + item.broadcast(own, 64);
        });
    }

    @OnEveryDevice
    void theWholeLimitCanBeUsedAndMoreIsRefused(Device device) {
        int most = device.info().maxSharedBytes() / Integer.BYTES;
        int[] indices = {most - 1};
        int[] out = new int[1];
        // The broadcast and the check take some shared memory of their own.
        device.launch(Grid.of(1, 64), item -> {
            int[] all = item.sharedInts(most);
            Atomics.add(all, indices[0], item.broadcast(item.localIndex(), 2));
            item.barrier();
            out[0] = all[most - 1];
        });
        assertThat(out).containsExactly(128);

        for (int length : new int[] {most + 1, Integer.MAX_VALUE}) {
            String line = nextLine();
            GridKernel greedy = item -> out[0] = item.sharedInts(length)[0];
            assertRefused(
                    () -> device.launch(Grid.of(1, 1), greedy), "shared arrays take", "limit is " + 4 * most, line);
        }
    }

    @OnEveryDevice
    void badLengthsAndIndicesAreNamed(Device device) {
        int[] out = new int[8];
        Grid grid = Grid.of(1, 8);
        int minus = -2;
        assertRefused(
                () -> device.launch(grid, item -> out[0] = item.sharedInts(item.localIndex())[0]),
                "known only as the kernel runs");
        assertRefused(() -> device.launch(grid, item -> out[0] = item.sharedInts(minus)[0]), "negative: -2");
        String line = nextLine();
        GridKernel past = item -> out[item.localIndex()] = item.sharedInts(7)[item.localIndex()];
        assertFault(
                () -> device.launch(grid, past), "Index 7 out of bounds for length 7 in a shared int[] (item 7)", line);
        assertFault(() -> device.launch(grid, item -> out[0] = item.sharedInts(0)[0]), "for length 0");
        assertFault(
                () -> device.launch(grid, item -> out[0] = item.broadcast(1, minus)),
                "cannot broadcast from item -2 of 8");
    }

    @OnEveryDevice
    void anArrayThatOnlySomeFillInABranchKeepsItsZeros(Device device) {
        assertSameAsJava(device, Grid.of(40, 10), new int[400], out -> item -> {
            int own = item.localIndex();
            int[] byGroups = item.sharedInts(10);
            int[] byItems = item.sharedInts(10);
            int seen = 0;
            if (item.groupIndex() % 2 == 0) {
                byGroups[own] = own + 1;
                item.barrier();
                seen = byGroups[9 - own];
            }
            if (own == item.groupIndex() % 10) {
                byItems[own] = 3;
                seen += 100 * byItems[9 - own];
            }
            seen += 1000 * byGroups[9 - own];
            item.barrier();
            byGroups[own] = 77;
            byItems[own] = 99;
            out[item.globalIndex()] = seen;
        });
    }

    @Test
    void anArrayThatIsFilledFirstCostsNoZerosAndNoBarrier() {
        int[] out = new int[128];
        IntFunction<GridKernel> filling = length -> item -> {
            int[] tile = item.sharedInts(length);
            tile[item.localIndex()] = item.globalIndex();
            item.barrier();
            out[item.globalIndex()] = tile[length - 1 - item.localIndex()];
        };
        for (int length : new int[] {64, 65}) {
            GridKernel kernel = filling.apply(length);
            GridKernel inBranch = item -> {
                if (item.groupIndex() == 1) {
                    kernel.run(item);
                }
            };
            assertThat(barriersOf(kernel)).isEqualTo(length == 64 ? 1 : 2);
            assertThat(barriersOf(inBranch)).isEqualTo(length == 64 ? 1 : 2);
        }
    }

    private static long barriersOf(GridKernel kernel) {
        return KernelCode.of(Grid.of(2, 64), kernel)
                .text(KernelCode.Language.WGSL)
                .lines()
                .filter(line -> line.strip().equals("workgroupBarrier();"))
                .count();
    }
}
