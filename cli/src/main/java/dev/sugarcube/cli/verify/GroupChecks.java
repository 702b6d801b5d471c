package dev.sugarcube.cli.verify;

import static dev.sugarcube.DeviceFeature.SUBGROUP_BARRIERS;
import static dev.sugarcube.testing.PlainJava.assertSame;

import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Reduction;
import dev.sugarcube.Subgroup;
import dev.sugarcube.testing.PlainGroups;
import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Shared memory, barriers and subgroups, in groups that are partly filled and in the largest. */
final class GroupChecks extends Area {
    private static final int GROUPS = 3;

    GroupChecks(Device device) {
        super(device, "groups");
        for (int size :
                IntStream.of(37, 256, device.info().maxGroupSize()).distinct().toArray()) {
            compare("a tree sum in shared memory", size, GroupChecks::treeSum);
            compare("shuffles, ballots and scans", size, GroupChecks::exchanges);
            add("barriers between accesses to a device array, in groups of " + size, () -> rotate(size));
        }
        add("subgroup barriers", () -> compareWithJava(96, GroupChecks::subgroupBarrier), SUBGROUP_BARRIERS);
    }

    private void compare(String name, int size, Function<int[], GridKernel> kernel) {
        add(name + ", in groups of " + size, () -> compareWithJava(size, kernel));
    }

    private void compareWithJava(int size, Function<int[], GridKernel> kernel) {
        PlainGroups.assertSameAsJava(device, Grid.of(GROUPS, size), randomInts(GROUPS * size, 1000), kernel);
    }

    private static GridKernel treeSum(int[] values) {
        return item -> {
            int own = item.localIndex();
            int[] sums = item.sharedInts(item.groupSize());
            sums[own] = values[item.globalIndex()];
            for (int step = 1; step < sums.length; step *= 2) {
                item.barrier();
                if (own % (2 * step) == 0 && own + step < sums.length) {
                    sums[own] += sums[own + step];
                }
            }
            item.barrier();
            values[item.globalIndex()] = sums[0] + item.broadcast(sums[own], sums.length - 1);
        };
    }

    private static GridKernel exchanges(int[] values) {
        return item -> {
            Subgroup subgroup = item.subgroup();
            int value = values[item.globalIndex()];
            values[item.globalIndex()] = subgroup.ballot(value % 3 == 0)
                    + 3 * subgroup.shuffle(value, subgroup.lane() ^ 1)
                    + 5 * subgroup.exclusiveScan(Reduction.SUM, value)
                    + 7 * subgroup.reduce(Reduction.MIN, value);
        };
    }

    private static GridKernel subgroupBarrier(int[] values) {
        return item -> {
            Subgroup subgroup = item.subgroup();
            int[] posted = item.sharedInts(item.groupSize());
            posted[item.localIndex()] = values[item.globalIndex()];
            subgroup.barrier();
            values[item.globalIndex()] += posted[item.localIndex() - subgroup.lane()];
        };
    }

    /** A stale cache shows only on a busy GPU, and so with more items than threads of Java could stand in for. */
    private void rotate(int size) {
        int groups = 200_000 / size;
        int rounds = 8;
        int distance = size / 2 + 1;
        int[] before = randomInts(groups * size, 1 << 30);
        int[] values = before.clone();
        device.launch(Grid.of(groups, size), item -> {
            int first = item.groupIndex() * item.groupSize();
            for (int round = 0; round < rounds; round++) {
                int taken = values[first + (item.localIndex() + distance) % item.groupSize()];
                item.barrier();
                values[item.globalIndex()] = taken + 1;
                item.barrier();
            }
        });
        int[] expected = new int[before.length];
        Arrays.setAll(expected, i -> before[i - i % size + (i % size + rounds * distance) % size] + rounds);
        assertSame("The array", expected, values);
    }
}
