package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Atomics;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.IntArray;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.Launcher;
import dev.sugarcube.testing.AlsoOn;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Races that depend on data or on a missing barrier are reported as the kernel runs, and harmless sharing is not. */
@AlsoOn("debug")
@SoftwareGpus("vulkan")
class WatchTest {
    private static final Pattern REPORT =
            Pattern.compile("Race on element (\\d+) of .*: item (\\d+) .*, and item (\\d+) .*");

    private record Race(int element, int first, int second) {}

    private static String reportOf(Device device, Runnable launch) {
        KernelFaultException fault = catchThrowableOfType(KernelFaultException.class, () -> {
            launch.run();
            device.sync();
        });
        assertThat(fault).as("the report of a race").isNotNull();
        return String.valueOf(fault.getMessage());
    }

    private static Race raceOf(Device device, Runnable launch) {
        Matcher report = REPORT.matcher(reportOf(device, launch));
        assertThat(report.lookingAt()).as("%s", report).isTrue();
        return new Race(
                Integer.parseInt(report.group(1)),
                Integer.parseInt(report.group(2)),
                Integer.parseInt(report.group(3)));
    }

    private static int[] identity(int n) {
        return IntStream.range(0, n).toArray();
    }

    private static int[] permutation(int n) {
        List<Integer> order = new ArrayList<>(IntStream.range(0, n).boxed().toList());
        Collections.shuffle(order, new Random(n));
        return order.stream().mapToInt(Integer::intValue).toArray();
    }

    private static void gather(Launcher launcher, int[] a, int[] from) {
        launcher.forEach(a.length, i -> {
            int value = a[from[i]];
            a[i] = value + 1;
        });
    }

    @OnEveryDevice
    void onePairAmongManyItemsIsNamedInEitherOrder(Device device) {
        for (int[] pair : new int[][] {{3, 40_000}, {40_000, 3}, {6, 7}}) {
            int[] from = identity(50_000);
            from[pair[0]] = pair[1];

            assertThat(raceOf(device, () -> gather(device, new int[from.length], from)))
                    .isEqualTo(new Race(pair[1], pair[0], pair[1]));
        }
    }

    @OnEveryDevice
    void theReportHasBothLinesAndAFixThatWorks(Device device) {
        int[] from = {0, 2, 2};

        assertThat(reportOf(device, () -> gather(device, new int[3], from))
                        .replaceAll("dev.sugarcube.suite.WatchTest.lambda.gather[\\w$]+", "gather"))
                .matches("""
                        Race on element 2 of array a: item 1 reads it at gather.WatchTest.java:(\\d+)., and item 2 stores \\
                        to it at gather.WatchTest.java:(?!\\1)\\d+.
                            at gather.WatchTest.java:\\1.
                        Fix: read from one array and write to another, or split the work into two launches. If the race is \\
                        meant, use Atomics or launch through allowRaces...""".replace("\\\n", ""));
        int[] a = new int[3];
        gather(device.allowRaces(), a, from);
        assertThat(a[1]).isBetween(1, 2);
    }

    @OnEveryDevice
    void itemsOfAPlaneAreNamedByColumnAndRow(Device device) {
        int[] from = identity(35);
        from[9] = 33;
        double[] a = new double[35];

        assertThat(reportOf(device, () -> device.forEach(7, 5, (x, y) -> a[y * 7 + x] = a[from[y * 7 + x]] * 2 + 1)))
                .contains("element 33", "column 2, row 1 reads", "column 5, row 4 stores");
    }

    @OnEveryDevice
    void slicesThatOverlapShareTheirShadow(Device device) {
        try (IntArray whole = device.ints(identity(100));
                IntArray from = device.ints(
                        IntStream.range(0, 20).map(i -> i == 4 ? 0 : 50).toArray())) {
            IntArray low = whole.slice(5, 30);
            IntArray high = whole.slice(20, 80);

            Race race = raceOf(device, () -> device.forEach(20, i -> low.set(i, high.get(from.get(i)) + 1)));

            assertThat(race.first()).isEqualTo(4);
            assertThat(race.second()).isEqualTo(15);
        }
    }

    @OnEveryDevice
    void anUpdateMayMeetNeitherAReadNorAStoreNorAnotherOperator(Device device) {
        int[] at = {0, 1, 2, 0};
        int[] a = new int[4];
        int[] out = new int[4];

        assertThat(raceOf(
                        device,
                        () -> device.forEach(4, i -> {
                            if (i == 3) {
                                out[0] = a[at[i]];
                            } else {
                                a[at[i]] += 2;
                            }
                        })))
                .isEqualTo(new Race(0, 3, 0));
        Arrays.fill(a, 0);
        // The store changes nothing if it comes first.
        assertThat(reportOf(
                        device,
                        () -> device.forEach(4, i -> {
                            if (i == 0) {
                                a[at[i]] = at[i];
                            } else {
                                a[at[i]]++;
                            }
                        })))
                .contains("item 0 stores", "item 3 adds");
        assertThat(reportOf(
                        device,
                        () -> device.forEach(4, i -> {
                            if (i == 0) {
                                a[at[i]] = Math.max(a[at[i]], 9);
                            } else {
                                a[at[i]]++;
                            }
                        })))
                .contains("item 0 raises", "item 3 adds");
    }

    @OnEveryDevice
    void oneOfManyUnrolledReadsIsFound(Device device) {
        int[] from = IntStream.range(0, 32).map(k -> k == 27 ? 1 : k / 8).toArray();
        int[] a = {1, 2, 3, 4};

        String report = reportOf(
                device,
                () -> device.forEach(4, i -> {
                    int sum = a[from[8 * i]] + a[from[8 * i + 1]] + a[from[8 * i + 2]];
                    sum += fourth(a, from, i);
                    a[i] = sum + a[from[8 * i + 4]] + a[from[8 * i + 5]];
                }));

        assertThat(report)
                .contains("element 1", "item 3 reads it at dev.sugarcube.suite.WatchTest.fourth", "item 1 stores");
    }

    private static int fourth(int[] a, int[] from, int i) {
        return a[from[8 * i + 3]];
    }

    @OnEveryDevice
    void anUpdateOfLongsIsAtomicOrElseReported(Device device) {
        int[] at = {0, 1, 1};
        long[] most = new long[2];
        Runnable launch = () -> device.forEach(3, i -> most[at[i]] ^= 1L << (40 + i));

        if (device.info().has(DeviceFeature.LONG_ATOMICS)) {
            launch.run();
            assertThat(most).containsExactly(1L << 40, 6L << 40);
        } else {
            assertThat(reportOf(device, launch)).contains("element 1", "item 1", "item 2", "no atomics on longs");
        }
    }

    @OnEveryDevice
    void aFlagThatIsALongIsClaimedOrReported(Device device) {
        int[] at = {0, 1, 1};
        long[] flags = new long[2];
        int[] count = {0};
        Runnable launch = () -> device.forEach(3, i -> {
            if (flags[at[i]] == 0) {
                flags[at[i]] = 5;
                count[0]++;
            }
        });

        if (device.info().has(DeviceFeature.LONG_ATOMICS)) {
            launch.run();
            assertThat(count).containsExactly(2);
        } else {
            assertThat(reportOf(device, launch)).contains("element 1", "item 1", "item 2");
        }
    }

    @OnEveryDevice
    void permutationsAndDisjointSwapsPass(Device device) {
        int n = 3000;
        int[] order = permutation(n);
        int[] a = identity(n);
        int[] expected = new int[n];
        Arrays.setAll(expected, k -> k * 3 + 1);
        for (int i = 0; i < n; i += 2) {
            expected[order[i]] = order[i + 1] * 3 + 1;
            expected[order[i + 1]] = order[i] * 3 + 1;
        }

        device.forEach(n, i -> a[order[i]] = a[order[i]] * 3 + 1);
        device.forEach(n / 2, i -> {
            int first = a[order[2 * i]];
            a[order[2 * i]] = a[order[2 * i + 1]];
            a[order[2 * i + 1]] = first;
        });

        assertThat(a).isEqualTo(expected);
    }

    @OnEveryDevice
    void aStoreThatChangesNothingMayMeetReads(Device device) {
        int[] isRed = IntStream.range(0, 100).map(i -> i & 1).toArray();
        int[] left = IntStream.range(0, 100).map(i -> Math.max(i - 1, 0)).toArray();
        int[] a = identity(100);

        device.forEach(100, i -> a[i] = isRed[i] == 1 ? a[left[i]] * 2 : a[i]);

        assertThat(a)
                .isEqualTo(IntStream.range(0, 100)
                        .map(i -> i % 2 == 1 ? 2 * (i - 1) : i)
                        .toArray());
    }

    @OnEveryDevice
    void readsMayMeetStoresOfOneValueButNotOfTwo(Device device) {
        int n = 255;
        int[] children =
                IntStream.range(0, 2 * n).map(e -> Math.min(e + 1, n - 1)).toArray();
        long[] levels = new long[n];
        Arrays.fill(levels, 1, n, -1);

        for (int round = 0; round < 8; round++) {
            int level = round;
            device.forEach(n, u -> {
                for (int e = 2 * u; e < 2 * u + 2 && levels[u] == level; e++) {
                    if (levels[children[e]] < 0) {
                        levels[children[e]] = levels[u] + 1;
                    }
                }
            });
        }

        assertThat(levels)
                .isEqualTo(IntStream.range(0, n)
                        .mapToLong(u -> 31 - Integer.numberOfLeadingZeros(u + 1))
                        .toArray());
        int[] next = {1, 2, 3, 0};
        int[] alive = {1, 0, 1, 0};
        int[] was = alive.clone();
        int[] seen = new int[4];
        assertThat(reportOf(
                        device,
                        () -> device.forEach(4, i -> {
                            seen[i] = alive[next[i]];
                            if (was[i] == 0) {
                                alive[i] = 1;
                            } else {
                                alive[i] = 0;
                            }
                        })))
                .contains("of array alive");
    }

    @OnEveryDevice
    void readsMayMeetAMinimumThatAnItemKeepsInAVariable(Device device) {
        int[] edges = IntStream.range(0, 32)
                .map(e -> Math.clamp(e / 2 + (e % 2 == 0 ? -1 : 1), 0, 15))
                .toArray();
        int[] labels = identity(16);
        float[] distances = new float[16];
        Arrays.fill(distances, 1, 16, Float.POSITIVE_INFINITY);

        for (int round = 0; round < 16; round++) {
            device.forEach(16, u -> {
                int label = labels[u];
                float distance = distances[u];
                for (int e = 2 * u; e < 2 * u + 2; e++) {
                    label = Math.min(label, labels[edges[e]]);
                    if (distances[edges[e]] + 1 < distance) {
                        distance = distances[edges[e]] + 1;
                    }
                }
                labels[u] = label;
                distances[u] = distance;
            });
        }

        assertThat(labels).containsOnly(0);
        assertThat(distances[15]).isEqualTo(15);
    }

    @OnEveryDevice
    void twoItemsMayNotBothStoreSuchAMinimum(Device device) {
        int[] values = {5, 4, 3, 2};
        int[] at = {1, 1};
        int[] least = {9, 9};

        assertThat(reportOf(
                        device,
                        () -> device.forEach(2, i -> {
                            int own = least[at[i]];
                            for (int k = 2 * i; k < 2 * i + 2; k++) {
                                if (values[k] < own) {
                                    own = values[k];
                                }
                            }
                            least[at[i]] = own;
                        })))
                .contains("element 1", "item 0 stores", "item 1 stores", "a[k] = Math.min(a[k], v)");
    }

    @OnEveryDevice
    void aMissingBarrierIsReported(Device device) {
        int[] out = new int[256];

        Race race = raceOf(
                device,
                () -> device.launch(Grid.of(1, 256), item -> {
                    int[] tile = item.sharedInts(256);
                    int own = item.localIndex();
                    tile[own] = own + 1;
                    out[own] = tile[255 - own];
                }));

        assertThat(race).isEqualTo(new Race(race.element(), 255 - race.element(), race.element()));
    }

    private static void rotate(Device device, Grid grid, IntArray out, int barriers) {
        device.launch(grid, item -> {
            int[] tile = item.sharedInts(48);
            int value = item.localIndex();
            for (int round = 0; round < 3; round++) {
                tile[item.localIndex()] = value;
                item.barrier();
                value = tile[(item.localIndex() + 1) % 48];
                if (barriers == 2 || item.groupIndex() != 4) {
                    item.barrier();
                }
            }
            out.set(item.globalIndex(), value);
        });
    }

    @OnEveryDevice
    void soIsOneThatOnlyOneGroupLacksAtTheEndOfALoop(Device device) {
        try (IntArray out = device.ints(6 * 48);
                IntArray counts = device.ints(new int[] {6, 1, 1})) {
            for (Grid grid : List.of(Grid.of(6, 48), Grid.indirect(counts, 48))) {
                rotate(device, grid, out, 2);
                assertThat(out.toArray())
                        .isEqualTo(IntStream.range(0, 6 * 48)
                                .map(i -> (i + 3) % 48)
                                .toArray());
            }
            for (Grid grid : List.of(Grid.of(6, 48), Grid.indirect(counts, 48))) {
                // The first two launches of a kernel are watched.
                Race race = raceOf(device, () -> rotate(device, grid, out, 1));
                assertThat(race)
                        .isEqualTo(new Race(race.element(), 192 + (race.element() + 47) % 48, 192 + race.element()));
            }
        }
    }

    @OnEveryDevice
    void aBarrierOrdersABufferOnlyWithinAGroup(Device device) {
        int[] from = IntStream.range(0, 72).map(i -> i ^ 1).toArray();
        int[] a = new int[72];
        int[] out = new int[72];
        Runnable launch = () -> device.launch(Grid.of(3, 24), item -> {
            int i = item.globalIndex();
            a[i] += i + 1;
            item.barrier();
            out[i] = a[from[i]];
        });

        launch.run();
        assertThat(out).isEqualTo(Arrays.stream(from).map(i -> i + 1).toArray());
        from[70] = 30;
        assertThat(raceOf(device, launch)).isEqualTo(new Race(30, 70, 30));
    }

    @OnEveryDevice
    void aSubgroupsBarrierOrdersOnlyItsOwnItems(Device device) {
        int lanes = device.info().subgroupSize();
        assumeTrue(device.info().has(DeviceFeature.SUBGROUP_BARRIERS) && lanes > 1);
        int[] out = new int[2 * lanes];
        class Swap {
            void run(int[] mask, int barriers) {
                device.launch(Grid.of(1, 2 * lanes), item -> {
                    int[] tile = item.sharedInts(item.groupSize());
                    int own = item.localIndex();
                    int value = own;
                    for (int round = 0; round < 3; round++) {
                        tile[own] = value;
                        item.subgroup().barrier();
                        value = tile[own ^ mask[0]];
                        if (barriers == 2) {
                            item.subgroup().barrier();
                        }
                    }
                    out[own] = value;
                });
            }
        }

        new Swap().run(new int[] {1}, 2);
        assertThat(out).isEqualTo(IntStream.range(0, 2 * lanes).map(i -> i ^ 1).toArray());
        Race across = raceOf(device, () -> new Swap().run(new int[] {lanes}, 2));
        assertThat(across).isEqualTo(new Race(across.element(), across.element() ^ lanes, across.element()));
        Race within = raceOf(device, () -> new Swap().run(new int[] {1}, 1));
        assertThat(within).isEqualTo(new Race(within.element(), within.element() ^ 1, within.element()));
    }

    @OnEveryDevice
    void aSharedHistogramNeedsABarrierBeforeItIsRead(Device device) {
        int[] keys = IntStream.range(0, 32).map(i -> i % 4).toArray();
        int[] out = new int[32];

        assertThat(reportOf(
                        device,
                        () -> device.launch(Grid.of(1, 32), item -> {
                            int[] bins = item.sharedInts(32);
                            Atomics.add(bins, keys[item.localIndex()], 1);
                            out[item.localIndex()] = bins[item.localIndex()];
                        })))
                .contains("of a shared int[]", "adds to it", "Fix: put item.barrier() between the two.");
    }

    @OnEveryDevice
    void aGroupsResultNeedsABarrierBeforeItIsRead(Device device) {
        int[] values = permutation(64);
        int[] out = new int[64];
        List<GridKernel> kernels = List.of(
                item -> {
                    int[] first = item.sharedInts(1);
                    if (item.localIndex() == 0) first[0] = values[0];
                    out[item.localIndex()] = first[0];
                },
                item -> {
                    int[] most = item.sharedInts(1);
                    Atomics.max(most, 0, values[item.localIndex()]);
                    out[item.localIndex()] = most[0];
                },
                item -> {
                    boolean[] any = item.sharedBooleans(1);
                    if (values[item.localIndex()] == 7) any[0] = true;
                    if (any[0]) out[item.localIndex()] = 1;
                },
                item -> {
                    int[] tree = item.sharedInts(64);
                    int t = item.localIndex();
                    tree[t] = values[t];
                    item.barrier();
                    for (int stride = 32; stride > 0; stride >>= 1) {
                        if (t < stride) tree[t] = Math.max(tree[t], tree[t + stride]);
                    }
                    if (t == 0) out[0] = tree[0];
                });

        for (GridKernel kernel : kernels) {
            assertThat(reportOf(device, () -> device.launch(Grid.of(1, 64), kernel)))
                    .contains("Fix: put item.barrier()");
        }
    }

    @OnEveryDevice
    void whatTheWinnerOfAMaximumStoresBesideItIsARace(Device device) {
        int[] values = identity(64);
        int[] depth = new int[4];
        int[] colours = new int[12];
        List<Kernel1D> kernels = List.of(
                i -> {
                    int pixel = values[i] % 4;
                    if (values[i] > depth[pixel]) {
                        depth[pixel] = values[i];
                        colours[3 * pixel + 1] = i;
                    }
                },
                i -> {
                    if (values[i] > depth[0]) colours[0] = i;
                    depth[0] = Math.max(depth[0], values[i]);
                });

        for (Kernel1D kernel : kernels) {
            Arrays.fill(depth, -1);
            assertThatThrownBy(() -> device.forEach(64, kernel)).hasMessageContaining("of array depth");
        }
    }

    @OnEveryDevice
    void updatesThatTakeEachOthersOldValuesRace(Device device) {
        int[] bins = identity(64);
        int[] a = {1, 2};
        int[] b = {3, 4};

        assertThat(reportOf(
                        device,
                        () -> device.forEach(64, i -> {
                            int bin = bins[i] & 1;
                            int sum = a[bin] + b[bin];
                            a[bin] = sum;
                            b[bin] = sum;
                        })))
                .startsWith("Race on element");
    }

    @OnEveryDevice
    void labelsMayBeLoweredAtBothEndsOfAnEdgeAndQueued(Device device) {
        int[] next = permutation(64);
        int[] labels = new int[64];
        int[] queue = new int[128];
        int[] count = new int[1];
        List<Kernel1D> kernels = List.of(
                i -> {
                    int least = Math.min(labels[i], labels[next[i]]);
                    labels[i] = least;
                    labels[next[i]] = least;
                },
                i -> {
                    int own = labels[i];
                    int other = labels[next[i]];
                    if (own < other) labels[next[i]] = own;
                    if (other < own) labels[i] = other;
                },
                i -> {
                    int own = labels[i];
                    for (int step = 0, target = next[i]; step < 2; step++, target = next[target]) {
                        if (own < labels[target]) {
                            labels[target] = own;
                            queue[count[0]++] = target;
                        }
                    }
                });
        int[] expected = identity(64);
        for (int step = 0; step < 64 * 64; step++) {
            expected[next[step % 64]] = Math.min(expected[next[step % 64]], expected[step % 64]);
        }

        for (Kernel1D kernel : kernels) {
            Arrays.setAll(labels, i -> i);
            for (int[] before = {}; !Arrays.equals(before, labels); count[0] = 0) {
                before = labels.clone();
                device.forEach(64, kernel);
            }
            assertThat(labels).isEqualTo(expected);
        }
    }

    @OnEveryDevice
    void aGroupMaySearchLevelByLevel(Device device) {
        int[] next = IntStream.range(0, 16).map(i -> Math.min(i + 1, 15)).toArray();
        int[] out = new int[16];

        device.launch(Grid.of(1, 16), item -> {
            int[] levels = item.sharedInts(16);
            int own = item.localIndex();
            levels[own] = own == 0 ? 0 : -1;
            for (int level = 0; level < 16; level++) {
                item.barrier();
                if (levels[own] == level && levels[next[own]] < 0) {
                    levels[next[own]] = level + 1;
                }
            }
            item.barrier();
            out[own] = levels[own];
        });

        assertThat(out).isEqualTo(identity(16));
    }

    @OnEveryDevice
    void anUpdateThatWaitsForOtherItemsIsNotLost(Device device) {
        int[] sum = new int[2];
        int[] at = new int[8];

        device.launch(Grid.of(1, 8), item -> sum[at[item.localIndex()]] += item.broadcast(item.localIndex(), 5));

        assertThat(sum).containsExactly(40, 0);
    }

    @OnEveryDevice
    void aRaceSpoilsTheOutputsUntilTheyAreOverwritten(Device device) {
        assumeTrue(!device.toString().startsWith("debug"));
        try (IntArray from = device.ints(new int[] {1, 1, 2, 3});
                IntArray a = device.ints(4);
                IntArray out = device.ints(8)) {
            Runnable launch = () -> device.forEach(4, i -> {
                a.set(i, a.get(from.get(i)) + 1);
                out.set(2 * i, i);
            });
            assertThat(raceOf(device, launch)).isEqualTo(new Race(1, 0, 1));
            assertThatThrownBy(out::toArray).hasMessageContaining("Race on element 1");

            device.forEach(4, i -> {
                a.set(i, 0);
                from.set(i, i);
            });
            launch.run();

            assertThat(out.get(6)).isEqualTo(3);
            assertThatThrownBy(() -> out.get(7)).hasMessageContaining("Race on element 1");
        }
    }
}
