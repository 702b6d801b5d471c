package dev.sugarcube.kernels.sort;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Reduction;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.types.ElementType;
import org.jspecify.annotations.Nullable;

/**
 * Sorts a short array in one launch: a subgroup takes a few keys, and counts for each those that come before it. A GPU makes
 * the comparisons of some thousand keys in less time than it starts a radix sort's launches.
 *
 * @param values null for the indices
 */
record RankSort(
        DeviceArray keys,
        DeviceArray sortedKeys,
        @Nullable DeviceArray values,
        @Nullable DeviceArray sortedValues) implements GridKernel {
    private static final int KEYS_PER_SUBGROUP = 4;
    private static final int BURST = 8;
    private static final int MAX_LENGTH = 6144;
    private static final int MAX_LENGTH_IN_SOFTWARE = 128;

    static boolean suits(DeviceInfo info, int length) {
        return length <= (info.isGpu() ? MAX_LENGTH : MAX_LENGTH_IN_SOFTWARE);
    }

    /** @param overlaps whether an output overlaps an input */
    void run(Launcher on, boolean overlaps) {
        int subgroups = Math.ceilDiv(keys.length(), KEYS_PER_SUBGROUP);
        Grid grid = Grid.covering(subgroups * on.device().info().subgroupSize(), GroupSizes.usual(on) / 2);
        if (!overlaps) {
            on.launch(grid, this);
            return;
        }
        try (Scratch scratch = new Scratch(on)) {
            DeviceArray keptKeys = scratch.copyOf(on, keys);
            DeviceArray keptValues = values == null ? null : scratch.copyOf(on, values);
            on.launch(grid, new RankSort(keptKeys, sortedKeys, keptValues, sortedValues));
        }
    }

    @Override
    public void run(Item item) {
        Subgroup subgroup = item.subgroup();
        int length = keys.length();
        int first = (item.groupIndex() * subgroup.count() + subgroup.index()) * KEYS_PER_SUBGROUP;
        Registers<Number> own = Registers.generate(KEYS_PER_SUBGROUP, slot -> code(Math.min(first + slot, length - 1)));
        int[] ranks = new int[KEYS_PER_SUBGROUP];
        // Of equal keys, the earlier comes first.
        count(subgroup, 0, Math.min(first, length), own, ranks, true);
        count(subgroup, first, length, own, ranks, false);

        for (@Unroll int slot = 0; slot < KEYS_PER_SUBGROUP; slot++) {
            int rank = subgroup.reduce(Reduction.SUM, ranks[slot]);
            for (@Unroll int earlier = 0; earlier < slot; earlier++) {
                rank += own.get(earlier).equals(own.get(slot)) ? 1 : 0;
            }
            ranks[slot] = rank;
        }
        for (@Unroll int slot = 0; slot < KEYS_PER_SUBGROUP; slot++) {
            if (subgroup.lane() == slot % subgroup.size() && first + slot < length) {
                move(first + slot, ranks[slot]);
            }
        }
    }

    /** Adds to each rank the lane's share of the keys in a range that come before its own. */
    private void count(Subgroup subgroup, int from, int to, Registers<Number> own, int[] ranks, boolean countsEqual) {
        for (int next = from + subgroup.lane(); next < to; next += BURST * subgroup.size()) {
            int first = next;
            Registers<Number> codes =
                    Registers.generate(BURST, i -> code(Math.min(first + i * subgroup.size(), to - 1)));
            for (@Unroll int i = 0; i < BURST; i++) {
                int weight = first + i * subgroup.size() < to ? 1 : 0;
                for (@Unroll int slot = 0; slot < KEYS_PER_SUBGROUP; slot++) {
                    boolean isBefore =
                            countsEqual ? !isLess(own.get(slot), codes.get(i)) : isLess(codes.get(i), own.get(slot));
                    ranks[slot] += isBefore ? weight : 0;
                }
            }
        }
    }

    private Number code(int index) {
        return Digits.code(ElementType.of(keys), ElementType.loadBits(keys, index));
    }

    private static boolean isLess(Number a, Number b) {
        return a instanceof Long
                ? Long.compareUnsigned(a.longValue(), b.longValue()) < 0
                : Integer.compareUnsigned(a.intValue(), b.intValue()) < 0;
    }

    private void move(int from, int to) {
        ElementType.storeBits(sortedKeys, to, ElementType.loadBits(keys, from));
        if (sortedValues != null) {
            ElementType.storeBits(
                    sortedValues, to, values == null ? Integer.valueOf(from) : ElementType.loadBits(values, from));
        }
    }
}
