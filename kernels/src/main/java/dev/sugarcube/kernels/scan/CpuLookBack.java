package dev.sugarcube.kernels.scan;

import dev.sugarcube.Atomics;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Stretches;
import java.util.function.IntFunction;

/**
 * Gives a stretch the combination of the totals before it, while it is still in the cache of the core that has totalled it.
 * Threads draw the stretches in order, so a missing total is being computed. A thread that has waited about as long as that
 * takes computes it too, and so never depends on one that has been paused or has failed.
 *
 * @param board has for each stretch its total and its prefix, each behind a flag, and then the number of stretches drawn. A
 *     JVM's atomics are volatile, so a value is there once its flag is.
 */
record CpuLookBack<T>(Monoid<T> monoid, Stretches stretches, IntArray board) {
    static <T> CpuLookBack<T> cleared(Launcher on, Scratch scratch, Monoid<T> monoid, Stretches stretches) {
        IntArray board = scratch.ints(2L * stretches.count() * (monoid.packing().words() + 1) + 1);
        on.forEach(board.length(), i -> board.set(i, 0));
        return new CpuLookBack<>(monoid, stretches, board);
    }

    /** Each of a launch's items, of which there is one for each stretch, calls this once. */
    int draw() {
        return Atomics.add(board, totalAt(stretches.count()), 1);
    }

    void publishTotal(int stretch, T total) {
        publish(totalAt(stretch), total);
    }

    /** @param prefix includes the stretch */
    void publishPrefix(int stretch, T prefix) {
        publish(prefixAt(stretch), prefix);
    }

    /**
     * The result is one chain over the earlier totals, whichever prefix it has started from.
     *
     * @param isLazy whether the caller's own stretch is totalled only if there is a wait. The caller then publishes its prefix.
     */
    T before(int own, IntFunction<T> total, boolean isLazy) {
        int known = isLazy ? own - 1 : own;
        int patience = stretches.size();
        while (known >= 0 && !isPublished(prefixAt(known))) {
            if (isPublished(totalAt(known))) {
                known--;
            } else {
                int missing = isPublished(totalAt(own)) ? known : own;
                if (missing == own || --patience < 0) {
                    publishTotal(missing, total.apply(missing));
                }
            }
        }
        T before = known < 0 ? monoid.identity() : read(prefixAt(known));
        for (int stretch = known + 1; stretch < own; stretch++) {
            before = monoid.combine(before, read(totalAt(stretch)));
        }
        if (isPublished(totalAt(own))) {
            publishPrefix(own, monoid.combine(before, read(totalAt(own))));
        }
        return before;
    }

    private boolean isPublished(int place) {
        return Atomics.get(board, place) != 0;
    }

    private T read(int place) {
        return monoid.packing().assemble(which -> Atomics.get(board, place + 1 + which));
    }

    private void publish(int place, T value) {
        for (@Unroll int which = 0; which < monoid.packing().words(); which++) {
            Atomics.exchange(board, place + 1 + which, monoid.packing().word(value, which));
        }
        Atomics.exchange(board, place, 1);
    }

    private int totalAt(int stretch) {
        return 2 * stretch * (monoid.packing().words() + 1);
    }

    private int prefixAt(int stretch) {
        return totalAt(stretch) + monoid.packing().words() + 1;
    }
}
