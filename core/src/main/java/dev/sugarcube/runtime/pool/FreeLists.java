package dev.sugarcube.runtime.pool;

import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A pool's gaps in lists by size, so that finding one takes as long among a million as among ten. A gap is known by the
 * block before it, and must not change while it is here.
 */
final class FreeLists {
    /** Each doubling of size has 2 to this power lists. Up to 128 KiB that is one for each size. */
    private static final int LOG_LISTS = 8;

    private final BitSet occupied = new BitSet();
    private @Nullable Block[] lists = new Block[0];

    private static int listOf(long bytes) {
        long units = bytes / Block.ALIGNMENT;
        int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(units) - LOG_LISTS - 1);
        return (shift << LOG_LISTS) + (int) (units >> shift);
    }

    /** The block before one of the smallest gaps that have room, or null. */
    @Nullable
    Block find(long bytes) {
        int own = listOf(bytes);
        Block candidate = own < lists.length ? lists[own] : null;
        int larger = candidate != null && candidate.gap() >= bytes ? own : occupied.nextSetBit(own + 1);
        if (larger >= 0) {
            return lists[larger];
        }
        // This search is spared unless the other way is a new page.
        while (candidate != null && candidate.gap() < bytes) {
            candidate = candidate.nextAlike;
        }
        return candidate;
    }

    /** If the heap runs out, the gap is not here. */
    void add(Block block) {
        int list = listOf(block.gap());
        if (list >= lists.length) {
            lists = Arrays.copyOf(lists, 2 * list);
        }
        occupied.set(list);
        block.nextAlike = lists[list];
        if (block.nextAlike != null) {
            block.nextAlike.previousAlike = block;
        }
        lists[list] = block;
    }

    void remove(Block block) {
        if (block.nextAlike != null) {
            block.nextAlike.previousAlike = block.previousAlike;
        }
        if (block.previousAlike != null) {
            block.previousAlike.nextAlike = block.nextAlike;
        } else {
            int list = listOf(block.gap());
            lists[list] = block.nextAlike;
            occupied.set(list, block.nextAlike != null);
        }
        block.previousAlike = null;
        block.nextAlike = null;
    }
}
