package dev.sugarcube.kernels.sort;

import dev.sugarcube.Atomics;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.LongArray;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.SharedValues;
import dev.sugarcube.kernels.common.SideBySide;
import dev.sugarcube.kernels.common.Striping;
import dev.sugarcube.kernels.scan.ArrayScan;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.Packing;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Orders keys by one digit, and keeps the order of those with the same. It counts each tile's digits, scans the counts,
 * and moves the tiles' keys. A group has an item for each value of a digit.
 *
 * @param striping of one subgroup's part of a tile
 * @param starts for each digit and then each tile, where its keys go; null if each group works that out from the counts
 */
record RadixPass<K extends Number>(
        ElementType<K> bits,
        Digits digits,
        DeviceArray sortedKeys,
        @Nullable Payload<?> payload,
        Striping striping,
        IntArray counts,
        @Nullable IntArray starts) {
    /** What moves with the keys: the elements of an array, or else their indices. */
    record Payload<V extends Number>(
            ElementType<V> bits, @Nullable DeviceArray from, DeviceArray to) {
        V at(int index) {
            return bits.cast(from == null ? Integer.valueOf(index) : ElementType.loadBits(from, index));
        }
    }

    /** So many tiles' counts are loaded at once. */
    private static final int BURST = 16;

    private static final int DIGIT_SHIFT = 16;
    private static final int RANK_MASK = (1 << DIGIT_SHIFT) - 1;

    /** Runs the passes in turn. */
    static void run(Launcher on, List<RadixPass<?>> passes, int kind) {
        RadixPass<?> first = passes.getFirst();
        if (SideBySide.suits(on, kind)) {
            // The passes after the first have one kernel, unless the last widens the indices.
            List<Consumer<Launcher>> later = new ArrayList<>(List.of(first::scan, first::move));
            passes.stream().skip(1).limit(1).forEach(second -> later.add(second::move));
            if (passes.getLast().payload() instanceof Payload<?>(var _, IntArray _, LongArray _)) {
                later.add(passes.getLast()::move);
            }
            SideBySide.run(on, () -> first.count(on), later);
        } else {
            first.count(on);
        }
        for (int i = 0; i < passes.size(); i++) {
            if (i > 0) {
                passes.get(i).count(on);
            }
            passes.get(i).scan(on);
            passes.get(i).move(on);
        }
    }

    private Grid grid() {
        return Grid.of(counts.length() / digits.radix(), digits.radix());
    }

    private void count(Launcher on) {
        on.launch(grid(), this::countDigits);
    }

    private void scan(Launcher on) {
        if (starts != null) {
            ArrayScan.sum(on, ElementType.ints(), counts, starts, false);
        }
    }

    private void move(Launcher on) {
        DeviceInfo info = on.device().info();
        on.launch(grid(), item -> moveTile(item, info.has(DeviceFeature.SUBGROUP_BARRIERS)));
    }

    private void countDigits(Item item) {
        Striping wide = new Striping(item.groupSize(), striping.perMember() / Striping.WIDE, Striping.WIDE);
        Registers<K> keys = loadKeys(wide, item.groupIndex() * wide.tileLength(), item.localIndex());
        int[] tally = item.sharedInts(digits.radix());
        for (@Unroll int slot = 0; slot < keys.count(); slot++) {
            Atomics.add(tally, digits.of(keys.get(slot)), 1);
        }
        item.barrier();
        counts.set(cell(item), tally[item.localIndex()]);
    }

    /** The last tile is padded with keys that come after all others, and so move none of them. */
    private Registers<K> loadKeys(Striping shares, int start, int member) {
        return shares.load(
                line(),
                start,
                member,
                bits.cast(digits.greatestKey()),
                (index, _) -> bits.cast(ElementType.loadBits(digits.keys(), index)));
    }

    private void moveTile(Item item, boolean hasSubgroupBarriers) {
        Subgroup subgroup = item.subgroup();
        int start = item.groupIndex() * tileLength(item) + subgroup.index() * striping.tileLength();
        Registers<K> keys = loadKeys(striping, start, subgroup.lane());
        int destination = starts == null ? addUpCounts(item) : starts.get(cell(item));
        int[] tallies = item.sharedInts(subgroup.count() * digits.radix());
        int[] shifts = item.sharedInts(digits.radix());
        int[] stage = item.sharedInts(tileLength(item));

        Registers<Integer> ranks = Registers.generate(keys.count(), slot -> {
            int rank = rank(subgroup, tallies, digits.of(keys.get(slot)));
            if (hasSubgroupBarriers) {
                subgroup.barrier();
            } else {
                item.barrier();
            }
            return rank;
        });
        item.barrier();
        shifts[item.localIndex()] = destination - scanTallies(item, tallies);
        item.barrier();
        Registers<Integer> places = Registers.generate(
                keys.count(), slot -> tallies[ranks.get(slot) >>> DIGIT_SHIFT] + (ranks.get(slot) & RANK_MASK));

        if (payload == null) {
            Registers<K> ordered = reorder(item, stage, bits, keys, places);
            forEachMove(item, ordered, shifts, (slot, to) -> ElementType.storeBits(sortedKeys, to, ordered.get(slot)));
        } else {
            movePairs(item, payload, start, keys, places, stage, shifts);
        }
    }

    /** Where the keys of this tile go that have the item's digit. */
    private int addUpCounts(Item item) {
        int earlier = 0;
        int all = 0;
        for (int first = 0; first < item.groupCount(); first += BURST) {
            for (@Unroll int i = 0; i < BURST; i++) {
                int tile = first + i;
                int count = counts.get(Math.min(tile, item.groupCount() - 1) * digits.radix() + item.localIndex());
                earlier += tile < item.groupIndex() ? count : 0;
                all += tile < item.groupCount() ? count : 0;
            }
        }
        return sumBefore(item, all) + earlier;
    }

    /** The sum of the values of the group's earlier items. */
    private static int sumBefore(Item item, int value) {
        Monoid<Integer> sum = Monoid.sum(ElementType.ints());
        Monoid.Scanned<Integer> lanes = sum.scan(item.subgroup(), value);
        SharedValues<Integer> shared =
                new SharedValues<>(item, ElementType.ints(), item.subgroup().count());
        return sum.scanSubgroups(item, shared, lanes.total()).before() + lanes.before();
    }

    private <V extends Number> void movePairs(
            Item item,
            Payload<V> moved,
            int start,
            Registers<K> keys,
            Registers<Integer> places,
            int[] stage,
            int[] shifts) {
        Registers<V> values = striping.load(
                line(), start, item.subgroup().lane(), moved.bits().zero(), (index, _) -> moved.at(index));
        Registers<K> orderedKeys = reorder(item, stage, bits, keys, places);
        item.barrier();
        Registers<V> orderedValues = reorder(item, stage, moved.bits(), values, places);
        forEachMove(item, orderedKeys, shifts, (slot, to) -> {
            ElementType.storeBits(sortedKeys, to, orderedKeys.get(slot));
            ElementType.storeBits(moved.to(), to, orderedValues.get(slot));
        });
    }

    /** Counts a key in its subgroup's tally, and gives that tally's index with the number of keys that it had before. */
    private int rank(Subgroup subgroup, int[] tallies, int digit) {
        int peers = -1;
        for (@Unroll int bit = 1; bit < digits.radix(); bit *= 2) {
            boolean isSet = (digit & bit) != 0;
            peers &= subgroup.ballot(isSet) ^ (isSet ? 0 : -1);
        }
        peers &= -1 >>> (Integer.SIZE - subgroup.size());
        int earlierPeers = Integer.bitCount(peers & ((1 << subgroup.lane()) - 1));
        int leader = Integer.SIZE - 1 - Integer.numberOfLeadingZeros(peers);
        int tally = subgroup.index() * digits.radix() + digit;
        int before = subgroup.lane() == leader ? Atomics.add(tallies, tally, earlierPeers + 1) : 0;
        return (tally << DIGIT_SHIFT) + subgroup.shuffle(before, leader) + earlierPeers;
    }

    /** Turns each tally of the item's digit into the place of its first key in the ordered tile, and gives the least. */
    private int scanTallies(Item item, int[] tallies) {
        Subgroup subgroup = item.subgroup();
        Registers<Integer> own =
                Registers.generate(subgroup.count(), other -> tallies[other * digits.radix() + item.localIndex()]);
        int first = sumBefore(item, own.fold(Integer::sum));
        int place = first;
        for (@Unroll int other = 0; other < own.count(); other++) {
            tallies[other * digits.radix() + item.localIndex()] = place;
            place += own.get(other);
        }
        return first;
    }

    /** Sends each value to its place in the tile. The items get those places in turn, so their stores are contiguous. */
    private static <T> Registers<T> reorder(
            Item item, int[] stage, Packing<T> packing, Registers<T> values, Registers<Integer> places) {
        Registers<Registers<Integer>> words = Registers.generate(packing.words(), which -> {
            if (which > 0) {
                item.barrier();
            }
            for (@Unroll int slot = 0; slot < values.count(); slot++) {
                stage[places.get(slot)] = packing.word(values.get(slot), which);
            }
            item.barrier();
            return Registers.generate(values.count(), slot -> stage[item.localIndex() + slot * item.groupSize()]);
        });
        return Registers.generate(
                values.count(),
                slot -> packing.assemble(which -> words.get(which).get(slot)));
    }

    private interface Mover {
        void move(int slot, int to);
    }

    private void forEachMove(Item item, Registers<K> ordered, int[] shifts, Mover mover) {
        for (@Unroll int slot = 0; slot < ordered.count(); slot++) {
            int to = shifts[digits.of(ordered.get(slot))] + item.localIndex() + slot * item.groupSize();
            if (Integer.compareUnsigned(to, line().length()) < 0) {
                mover.move(slot, to);
            }
        }
    }

    private Line line() {
        return Line.of(sortedKeys.length());
    }

    private int tileLength(Item item) {
        return item.groupSize() * striping.perMember();
    }

    private int cell(Item item) {
        return starts == null ? item.globalIndex() : item.localIndex() * item.groupCount() + item.groupIndex();
    }
}
