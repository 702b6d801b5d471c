package dev.sugarcube.kernels.sort;

import dev.sugarcube.IntArray;
import dev.sugarcube.Kernel2D;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Stretches;

/**
 * Keeps of each stretch of a line the {@code k} entries that a sort would put first, in that order. A thread has the positions of
 * the best so far in a heap, whose root is the last of them, so most keys cost it one comparison.
 *
 * @param heaps has a place for each of the output's
 */
record CpuSelect(KeyOrder order, Entries in, Entries out, int k, Stretches stretches, IntArray heaps)
        implements Kernel2D {
    /** With fewer keys for each that is kept, a sort takes less time. */
    private static final int LEAST_GAIN = 32;

    /** The first keys of a stretch nearly all enter its heap, so it should be much longer. */
    private static final int KEYS_PER_KEPT = 1 << 10;

    /** Drops entries that cannot be among the output's, if those are most. */
    static Entries narrow(Launcher on, Scratch scratch, KeyOrder order, Entries in, Entries out) {
        int k = out.length();
        if (k > in.length() / LEAST_GAIN) {
            return in;
        }
        int unit = (int) Math.min((long) k * KEYS_PER_KEPT, in.length());
        Stretches stretches = Stretches.atMost(Math.ceilDiv(4 * Stretches.threads(on), in.count()), in.length(), unit);
        int last = stretches.count() - 1;
        Entries kept = in.spare(scratch, last * k + Math.min(k, stretches.length(last)), out.values() != null);
        IntArray heaps = scratch.ints((long) kept.count() * kept.length());
        on.forEach(stretches.count(), in.count(), new CpuSelect(order, in, kept, k, stretches, heaps));
        return kept;
    }

    @Override
    public void run(int stretch, int line) {
        Entries.Row row = in.get(line);
        int start = stretches.start(stretch);
        int end = start + stretches.length(stretch);
        int size = Math.min(k, end - start);
        int root = line * out.length() + stretch * k;
        for (int node = size - 1; node >= 0; node--) {
            sink(row, root, size, node, start + node);
        }
        for (int next = start + size; next < end; next++) {
            long worst = code(row, heaps.get(root));
            // HotSpot hoists the checks only out of a loop that has none inside.
            while (next < end && code(row, next) >= worst) {
                next++;
            }
            if (next == end) {
                break;
            }
            sink(row, root, size, 0, next);
        }
        for (int left = size - 1; left >= 0; left--) {
            out.get(line).copy(stretch * k + left, row, heaps.get(root));
            sink(row, root, left, 0, heaps.get(root + left));
        }
    }

    /** Puts a position at a node of a heap, or as far below as it belongs. */
    private void sink(Entries.Row row, int root, int size, int from, int position) {
        int node = from;
        while (2 * node + 1 < size) {
            int child = 2 * node + 1;
            if (child + 1 < size && precedes(row, heaps.get(root + child), heaps.get(root + child + 1))) {
                child++;
            }
            if (precedes(row, heaps.get(root + child), position)) {
                break;
            }
            heaps.set(root + node, heaps.get(root + child));
            node = child;
        }
        heaps.set(root + node, position);
    }

    private boolean precedes(Entries.Row row, int a, int b) {
        long first = code(row, a);
        long second = code(row, b);
        return first < second || (first == second && a < b);
    }

    private long code(Entries.Row row, int position) {
        return order.code(row.key(position)).longValue();
    }
}
