package dev.sugarcube.kernels.stream;

import dev.sugarcube.Atomics;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.types.Packing;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Finds the first of each set of equal elements, through a hash table of indices. */
final class Leaders {
    private static final int EMPTY = -1;
    private static final int MAX_LENGTH = 1 << 29;

    private Leaders() {}

    /** For each element, the index of the first whose key equals its own. */
    static <E> IntArray of(Launcher on, Column<E> column, Function<E, ?> key, Scratch scratch) {
        int length = column.length();
        if (length > MAX_LENGTH) {
            throw new SugarcubeException("A stream cannot tell over " + MAX_LENGTH + " elements apart.\n"
                    + "Fix: split it by a filter, so that equal elements stay together.");
        }
        int mask = 4 * Integer.highestOneBit(Math.max(length - 1, 1)) - 1;
        IntArray leaders = scratch.ints(length);
        try (Scratch own = new Scratch(on)) {
            IntArray table = own.ints(mask + 1);
            on.forEach(mask + 1, slot -> table.set(slot, EMPTY));
            on.forEach(length, i -> leaders.set(i, enter(table, mask, i, other -> key.apply(column.get(other)))));
            on.forEach(length, i -> leaders.set(i, table.get(leaders.get(i))));
        }
        return leaders;
    }

    /** The elements that lead, in their order. */
    static <E> Pipe<E> only(Launcher on, Column<E> column, Packing<E> packing, IntArray leaders) {
        return Sources.range(on, 0, column.length())
                .filter(i -> leaders.get(i) == i)
                .map(column::get, packing);
    }

    /** Gives the slot of an index's key, which holds the lowest such index once all have been entered. */
    private static int enter(IntArray table, int mask, int index, IntFunction<?> keyAt) {
        Object key = keyAt.apply(index);
        long hash = hash(key);
        int step = (int) (hash >>> Integer.SIZE) | 1;
        for (int slot = (int) hash & mask; ; slot = (slot + step) & mask) {
            int held = Atomics.get(table, slot);
            if (held == EMPTY) {
                held = Atomics.compareAndExchange(table, slot, EMPTY, index);
            }
            if (held == EMPTY) {
                return slot;
            }
            if (Objects.equals(key, keyAt.apply(held))) {
                if (index < held) {
                    Atomics.min(table, slot, index);
                }
                return slot;
            }
        }
    }

    /** The hash code of a long or a double folds its halves, which makes packed pairs collide. */
    private static long hash(@Nullable Object key) {
        long bits = key instanceof Long number
                ? number
                : key instanceof Double number ? Double.doubleToLongBits(number) : Objects.hashCode(key);
        bits = (bits ^ (bits >>> 32)) * 0x9E3779B97F4A7C15L;
        bits = (bits ^ (bits >>> 32)) * 0x9E3779B97F4A7C15L;
        return bits ^ (bits >>> 32);
    }
}
