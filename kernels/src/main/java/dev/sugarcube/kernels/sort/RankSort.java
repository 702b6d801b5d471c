package dev.sugarcube.kernels.sort;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Reduction;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.types.ElementType;

/**
 * Sorts short lines in one launch: a team takes a few keys, and counts for each those that come before it. A GPU makes the
 * comparisons of some thousand keys in less time than it starts a radix sort's launches.
 *
 * @param teamSize a subgroup's, or one for tiny lines
 * @param teams how many each line has
 */
record RankSort<K extends Number>(
        ElementType<K> bits,
        KeyOrder order,
        Entries in,
        Entries out,
        @Comptime int teamSize,
        Divisor teams) implements GridKernel {
    private static final int KEYS_PER_TEAM = 4;
    private static final int BURST = 8;
    private static final int MAX_TINY_LENGTH = 32;
    private static final int MAX_LENGTH = 6144;
    private static final int MAX_LENGTH_IN_SOFTWARE = 128;

    /** A subgroup takes about as long for a shorter line. */
    private static final int LEAST_WORK = 256;

    static boolean suits(DeviceInfo info, Entries in) {
        long most = info.isGpu() ? MAX_LENGTH : MAX_LENGTH_IN_SOFTWARE;
        long work = info.isGpu() ? Math.max(in.length(), LEAST_WORK) : in.length();
        return in.length() <= MAX_TINY_LENGTH || work * in.length() * in.count() <= most * most;
    }

    static void sort(Launcher on, KeyOrder order, Entries in, Entries out) {
        int teamSize = in.length() <= MAX_TINY_LENGTH && in.count() > 1
                ? 1
                : on.device().info().subgroupSize();
        int teams = Math.ceilDiv(in.length(), KEYS_PER_TEAM);
        on.launch(
                Grid.covering(in.count() * teams * teamSize, GroupSizes.usual(on) / 2),
                new RankSort<>(order.type().bitsType(), order, in, out, teamSize, Divisor.of(teams)));
    }

    @Override
    public void run(Item item) {
        Subgroup subgroup = item.subgroup();
        int team = teamSize == 1 ? item.globalIndex() : item.groupIndex() * subgroup.count() + subgroup.index();
        int member = teamSize == 1 ? 0 : subgroup.lane();
        int line = Math.min(teams.quotient(team), in.count() - 1);
        Entries.Row from = in.get(line);
        int length = in.length();
        int first = teams.remainder(team) * KEYS_PER_TEAM;
        Registers<K> own = Registers.generate(KEYS_PER_TEAM, slot -> code(from, Math.min(first + slot, length - 1)));
        int[] ranks = new int[KEYS_PER_TEAM];
        // Of equal keys, the earlier comes first.
        count(from, member, first, own, ranks, true);
        count(from, first + member, length, own, ranks, false);

        for (@Unroll int slot = 0; slot < KEYS_PER_TEAM; slot++) {
            int rank = teamSize == 1 ? ranks[slot] : subgroup.reduce(Reduction.SUM, ranks[slot]);
            for (@Unroll int earlier = 0; earlier < slot; earlier++) {
                rank += own.get(earlier).equals(own.get(slot)) ? 1 : 0;
            }
            ranks[slot] = rank;
        }
        for (@Unroll int slot = 0; slot < KEYS_PER_TEAM; slot++) {
            if (member == slot % teamSize
                    && team < in.count() * teams.value()
                    && first + slot < length
                    && ranks[slot] < out.length()) {
                out.get(line).copy(ranks[slot], from, first + slot);
            }
        }
    }

    /** Adds to each rank the member's share of the keys in a range that come before its own. */
    private void count(Entries.Row row, int from, int to, Registers<K> own, int[] ranks, boolean countsEqual) {
        int burst = teamSize == 1 ? KEYS_PER_TEAM : BURST;
        for (int next = from; next < to; next += burst * teamSize) {
            int first = next;
            Registers<K> codes = Registers.generate(burst, i -> code(row, Math.min(first + i * teamSize, to - 1)));
            for (@Unroll int i = 0; i < burst; i++) {
                int weight = first + i * teamSize < to ? 1 : 0;
                for (@Unroll int slot = 0; slot < KEYS_PER_TEAM; slot++) {
                    boolean isBefore = countsEqual
                            ? !bits.isLess(own.get(slot), codes.get(i))
                            : bits.isLess(codes.get(i), own.get(slot));
                    ranks[slot] += isBefore ? weight : 0;
                }
            }
        }
    }

    private K code(Entries.Row row, int position) {
        return bits.cast(order.code(row.key(position)));
    }
}
