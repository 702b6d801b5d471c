package dev.sugarcube.kernels.segments;

import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Stretches;
import dev.sugarcube.kernels.sort.Bisection;

/**
 * Combines segments on a CPU. The threads share the elements in stretches. Each first totals the part of a segment that
 * goes on past its stretch, and then goes through the stretch's segments in plain loops.
 *
 * @param starts a copy of the offsets, which a fault in their check spoils, and with it all results
 * @param tails those totals
 */
record CpuSegments<T>(
        IntArray starts,
        Monoid<T> monoid,
        Line.Source<T> source,
        Results<T> results,
        Stretches stretches,
        IntArray tails) {
    private static final int STRETCHES = 256;
    private static final int UNIT = 1 << 13;

    static <T> void run(
            Launcher on,
            Scratch scratch,
            Offsets offsets,
            Monoid<T> monoid,
            Line.Source<T> source,
            Results<T> results) {
        IntArray starts = scratch.ints(offsets.segments());
        on.forEach(offsets.segments(), segment -> {
            starts.set(segment, offsets.clamped(segment));
            if (results instanceof Results.Totals<T>(var sink)) {
                sink.accept(segment, monoid.identity());
            }
            offsets.check(segment);
        });
        if (offsets.length() == 0) {
            return;
        }
        Stretches stretches = Stretches.atMost(STRETCHES, offsets.length(), UNIT);
        IntArray tails =
                scratch.ints((long) stretches.count() * monoid.packing().words());
        CpuSegments<T> segments = new CpuSegments<>(starts, monoid, source, results, stretches, tails);
        if (stretches.count() > 1) {
            on.forEach(stretches.count() - 1, segments::totalTail);
        }
        on.forEach(stretches.count(), segments::finish);
    }

    private void totalTail(int stretch) {
        int end = stretches.start(stretch + 1);
        int start = Math.max(starts.get(segmentOf(end)), stretches.start(stretch));
        monoid.packing().write(tails, stretch, extend(monoid.identity(), start, end));
    }

    private void finish(int stretch) {
        int from = stretches.start(stretch);
        int limit = from + stretches.length(stretch);
        int segment = segmentOf(from);
        T before = monoid.identity();
        for (int earlier = starts.get(segment) / stretches.size(); earlier < stretch; earlier++) {
            before = monoid.combine(before, monoid.packing().read(tails, earlier));
        }
        for (; from < limit; segment++) {
            int end = segment + 1 < starts.length() ? starts.get(segment + 1) : stretches.length();
            switch (results) {
                case Results.Totals<T>(var sink) -> {
                    if (end <= limit) {
                        sink.accept(segment, extend(before, from, end));
                    }
                }
                case Results.Prefixes<T>(var sink, var _) -> {
                    for (int i = from; i < Math.min(end, limit); i++) {
                        T through = monoid.combine(before, source.at(i, i));
                        sink.accept(i, before, through);
                        before = through;
                    }
                }
            }
            from = Math.max(from, end);
            before = monoid.identity();
        }
    }

    private T extend(T before, int from, int to) {
        T total = before;
        for (int i = from; i < to; i++) {
            total = monoid.combine(total, source.at(i, i));
        }
        return total;
    }

    /** The last segment that starts at an index or before it. */
    private int segmentOf(int index) {
        return Math.max(Bisection.first(starts.length(), segment -> starts.get(segment) > index) - 1, 0);
    }
}
