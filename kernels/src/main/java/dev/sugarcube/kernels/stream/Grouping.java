package dev.sugarcube.kernels.stream;

import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Stretches;
import dev.sugarcube.kernels.sort.Sorter;
import dev.sugarcube.kernels.stream.Cursor.Demand;
import dev.sugarcube.kernels.types.Packing;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;

/** Combines the values of equal keys. They are gathered in the first entry of each key. */
final class Grouping {
    /** The entries that an item combines at each level of the tree. */
    private static final int FAN = 64;

    private static final int NEIGHBOURS = 256;

    private Grouping() {}

    /** Gives the action one entry for each key of each window, in the order in which the keys first occur. */
    static <K, V> void reduce(Pipe<Pair<K, V>> pipe, BinaryOperator<V> combiner, Consumer<Pair<K, V>> action) {
        Launcher on = pipe.on();
        Packing<Pair<K, V>> packing = pipe.packing().get();
        try (Windows<Pair<K, V>> windows = new Windows<>(pipe.dense(), Demand.ALL, Batch.widestStored(on, packing))) {
            windows.forEach(window -> {
                Column<Pair<K, V>> entries = window.store(on, packing, window.scratch());
                IntArray leaders = Leaders.of(on, entries, Pair::first, window.scratch());
                if (on.device().info().runsInJvm()) {
                    combineInLoops(on, entries, leaders, combiner);
                } else {
                    combineInTrees(on, entries, leaders, combiner, window.scratch());
                }
                Download.forEach(Leaders.only(on, entries, packing, leaders), Demand.ALL, action);
            });
        }
    }

    /** Each of a CPU's threads passes over all entries, and takes those of its own keys. */
    private static <K, V> void combineInLoops(
            Launcher on, Column<Pair<K, V>> entries, IntArray leaders, BinaryOperator<V> combiner) {
        int threads = Integer.highestOneBit(Stretches.threads(on));
        on.forEach(threads, thread -> {
            for (int i = 0; i < entries.length(); i++) {
                int leader = leaders.get(i);
                // Neighbours stay with one thread, since they share lines of the cache.
                if (leader != i && ((leader / NEIGHBOURS) & (threads - 1)) == thread) {
                    Pair<K, V> sofar = entries.get(leader);
                    entries.set(
                            leader,
                            new Pair<>(
                                    sofar.first(),
                                    combiner.apply(
                                            sofar.second(), entries.get(i).second())));
                }
            }
        });
    }

    /** A stable sort brings each key's entries together. */
    private static <K, V> void combineInTrees(
            Launcher on, Column<Pair<K, V>> entries, IntArray leaders, BinaryOperator<V> combiner, Scratch scratch) {
        int length = entries.length();
        IntArray sorted = scratch.ints(length);
        IntArray order = scratch.ints(length);
        IntArray starts = scratch.ints(length);
        Sorter.sort(on, leaders, sorted, null, order);
        on.forEach(length, place -> {
            if (order.get(place) == sorted.get(place)) {
                starts.set(sorted.get(place), place);
            }
        });
        for (int distance = 1; distance < length; distance *= FAN) {
            int step = distance;
            on.forEach(length, place -> {
                int leader = sorted.get(place);
                if (((place - starts.get(leader)) & (step * FAN - 1)) != 0) {
                    return;
                }
                Pair<K, V> own = entries.get(order.get(place));
                V total = own.second();
                int end = Math.min(place + step * FAN, length);
                for (int other = place + step; other < end && sorted.get(other) == leader; other += step) {
                    total = combiner.apply(total, entries.get(order.get(other)).second());
                }
                entries.set(order.get(place), new Pair<>(own.first(), total));
            });
        }
    }
}
