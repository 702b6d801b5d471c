package dev.sugarcube.kernels.sort;

import dev.sugarcube.Item;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.types.Packing;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;

/** Orders the tile that a group holds by one digit, and keeps the order of keys with the same. */
final class TileSorter {
    private static final int TALLY_SHIFT = 16;
    private static final int RANK_MASK = (1 << TALLY_SHIFT) - 1;

    private final Item item;
    private final Subgroup subgroup;
    private final Tiling tiling;
    private final GroupSum sum;

    /** For each subgroup, and then each digit. */
    private final int[] tallies;

    private final int[] stage;

    TileSorter(Item item, Tiling tiling) {
        this.item = item;
        this.subgroup = item.subgroup();
        this.tiling = tiling;
        sum = new GroupSum(item);
        tallies = item.sharedInts(subgroup.count() * tiling.radix());
        stage = item.sharedInts(tiling.length());
    }

    /** Where in the tile the item's subgroup starts. */
    int subgroupStart() {
        return subgroup.index() * tiling.ordered().tileLength();
    }

    /** Where in the tile one of the item's slots is. */
    int position(int slot) {
        return subgroupStart() + subgroup.lane() + tiling.ordered().ahead(slot);
    }

    /**
     * Gives each slot's place in the ordered tile.
     *
     * @param firstOfDigit takes the first place of the digit that is the item's index. A barrier follows.
     */
    Registers<Integer> places(IntUnaryOperator digitOfSlot, IntConsumer firstOfDigit) {
        Registers<Integer> ranks = Registers.generate(tiling.slots(), slot -> rank(digitOfSlot.applyAsInt(slot)));
        item.barrier();
        scanTallies(firstOfDigit);
        item.barrier();
        return Registers.generate(
                tiling.slots(), slot -> tallies[ranks.get(slot) >>> TALLY_SHIFT] + (ranks.get(slot) & RANK_MASK));
    }

    /** Prepares for another digit. Barriers must separate it from both calls of {@link #places}. */
    void clear() {
        for (@Unroll int i = 0; i < tallies.length; i += item.groupSize()) {
            tallies[i + item.localIndex()] = 0;
        }
    }

    /** Counts a key in its subgroup's tally, and gives that tally's index with the number of keys that it had before. */
    private int rank(int digit) {
        int tally = subgroup.index() * tiling.radix() + digit;
        int peers = peers(digit);
        int rank = tallies[tally] + Integer.bitCount(peers & ((1 << subgroup.lane()) - 1));
        meet();
        if (peers >>> subgroup.lane() == 1) {
            tallies[tally] = rank + 1;
        }
        meet();
        return (tally << TALLY_SHIFT) + rank;
    }

    /** The lanes that have the same digit. */
    private int peers(int digit) {
        int peers = -1 >>> (Integer.SIZE - subgroup.size());
        for (@Unroll int bit = 1; bit < tiling.radix(); bit *= 2) {
            boolean isSet = (digit & bit) != 0;
            int votes = subgroup.ballot(isSet);
            peers &= isSet ? votes : ~votes;
        }
        return peers;
    }

    private void meet() {
        if (tiling.hasSubgroupBarriers()) {
            subgroup.barrier();
        } else {
            item.barrier();
        }
    }

    /** Turns each tally of the item's digit into the place of its first key in the ordered tile. */
    private void scanTallies(IntConsumer firstOfDigit) {
        int digit = item.localIndex();
        Registers<Integer> own = Registers.generate(subgroup.count(), other -> tallies[other * tiling.radix() + digit]);
        int place = sum.before(own.fold(Integer::sum));
        firstOfDigit.accept(place);
        for (@Unroll int other = 0; other < own.count(); other++) {
            tallies[other * tiling.radix() + digit] = place;
            place += own.get(other);
        }
    }

    /** Sends each value to its place, and gives those at the item's positions. A barrier must come before the next call. */
    <T> Registers<T> reorder(Packing<T> packing, Registers<T> values, Registers<Integer> places) {
        Registers<Registers<Integer>> words = Registers.generate(packing.words(), which -> {
            if (which > 0) {
                item.barrier();
            }
            for (@Unroll int slot = 0; slot < values.count(); slot++) {
                stage[places.get(slot)] = packing.word(values.get(slot), which);
            }
            item.barrier();
            return Registers.generate(values.count(), slot -> stage[position(slot)]);
        });
        return Registers.generate(
                values.count(),
                slot -> packing.assemble(which -> words.get(which).get(slot)));
    }
}
