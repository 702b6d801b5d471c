package dev.sugarcube.runtime.pool;

import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Segregated free lists: a pool's gaps by size, so that finding one takes constant time. A gap is identified by the block
 * before it, and must not change while it is listed.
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
        // A linear search is worth it only here, where the alternative is a new page.
        while (candidate != null && candidate.gap() < bytes) {
            candidate = candidate.nextFree;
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
        block.nextFree = lists[list];
        if (block.nextFree != null) {
            block.nextFree.previousFree = block;
        }
        lists[list] = block;
    }

    void remove(Block block) {
        if (block.nextFree != null) {
            block.nextFree.previousFree = block.previousFree;
        }
        if (block.previousFree != null) {
            block.previousFree.nextFree = block.nextFree;
        } else {
            int list = listOf(block.gap());
            lists[list] = block.nextFree;
            occupied.set(list, block.nextFree != null);
        }
        block.previousFree = null;
        block.nextFree = null;
    }
}
