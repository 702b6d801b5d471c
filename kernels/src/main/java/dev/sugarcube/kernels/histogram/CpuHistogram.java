package dev.sugarcube.kernels.histogram;

import dev.sugarcube.Comptime;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Lines;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Stretches;
import dev.sugarcube.kernels.reduce.CpuReduce;
import dev.sugarcube.kernels.types.ElementType;

/** A histogram on a CPU. Each stretch is counted in a row of its own, with no atomics, and the rows are then added. */
record CpuHistogram(
        Stretches stretches,
        Finder finder,
        int bins,
        IntArray rows,
        @Comptime int localCounts) {
    /** Takes a number, such as a bin, with the one of the tables that counts it. */
    interface Action {
        void accept(int table, int number);
    }

    /** Gives the bins of a range of indices to an action. */
    interface Finder {
        void forEachBin(int start, int length, Action action);
    }

    private record Plain(Line.Source<Integer> binOf) implements Finder {
        @Override
        public void forEachBin(int start, int length, Action action) {
            inTurns(start, length, (table, i) -> action.accept(table, binOf.at(i, i)));
        }
    }

    /** Neighbours go to different tables, or a run of one bin would wait for its count at each step. */
    private static final int TABLES = 4;

    private static final int MIN_STRETCH = 1 << 15;

    /** A stretch has at least so many values for each bin, or its row would cost more than they do. */
    private static final int VALUES_PER_BIN = 8;

    private static final int LOCAL_COUNTS = 1 << 11;

    /** Smaller tables take less time to clear. */
    private static final int FEW_LOCAL_COUNTS = 1 << 8;

    private CpuHistogram(Stretches stretches, Finder finder, int bins, IntArray rows) {
        this(stretches, finder, bins, rows, bins <= FEW_LOCAL_COUNTS ? FEW_LOCAL_COUNTS : LOCAL_COUNTS);
    }

    static void count(Launcher on, int length, Line.Source<Integer> binOf, IntArray bins) {
        count(on, length, new Plain(binOf), bins);
    }

    static void count(Launcher on, int length, Finder finder, IntArray bins) {
        int count = bins.length();
        if (count == 0) {
            return;
        }
        Launcher writer = on.overwriting(Arguments.line(bins));
        int unit = Math.clamp((long) VALUES_PER_BIN * count, MIN_STRETCH, Integer.MAX_VALUE);
        Stretches stretches = Stretches.forThreads(on, length, unit);
        if (stretches.count() == 1) {
            new CpuHistogram(stretches, finder, count, bins).run(writer);
            return;
        }
        try (Scratch scratch = new Scratch(on)) {
            IntArray rows = scratch.ints((long) stretches.count() * count);
            new CpuHistogram(stretches, finder, count, rows).run(on);
            CpuReduce.reduce(
                    writer,
                    Monoid.sum(ElementType.ints()),
                    Lines.of(Layout.of(stretches.count(), count), 0),
                    (index, _) -> rows.get(index),
                    (bin, total) -> bins.set(bin, total));
        }
    }

    /** Deals the indices of a range to the tables. */
    static void inTurns(int start, int length, Action action) {
        int each = length / TABLES;
        for (int i = 0; i < each; i++) {
            for (@Unroll int table = 0; table < TABLES; table++) {
                action.accept(table, start + TABLES * i + table);
            }
        }
        for (int i = TABLES * each; i < length; i++) {
            action.accept(0, start + i);
        }
    }

    private void run(Launcher on) {
        on.forEach(stretches.count(), bins <= LOCAL_COUNTS ? this::countLocally : this::countInRow);
    }

    /** The indices of a local array need no check. Its spare counts take values that belong in no bin. */
    private void countLocally(int stretch) {
        int[][] counts = new int[TABLES][localCounts];
        forEachBin(stretch, localCounts, (table, bin) -> counts[table][bin]++);
        for (int bin = 0; bin < bins; bin++) {
            int count = 0;
            for (@Unroll int table = 0; table < TABLES; table++) {
                count += counts[table][bin];
            }
            rows.set(stretch * bins + bin, count);
        }
    }

    private void countInRow(int stretch) {
        int row = stretch * bins;
        for (int bin = 0; bin < bins; bin++) {
            rows.set(row + bin, 0);
        }
        forEachBin(stretch, bins, (_, bin) -> rows.set(row + bin, rows.get(row + bin) + 1));
    }

    private void forEachBin(int stretch, int limit, Action action) {
        finder.forEachBin(stretches.start(stretch), stretches.length(stretch), (table, bin) -> {
            if (Integer.compareUnsigned(bin, limit) < 0) {
                action.accept(table, bin);
            }
        });
    }
}
