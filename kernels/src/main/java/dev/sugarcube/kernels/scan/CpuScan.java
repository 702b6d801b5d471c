package dev.sugarcube.kernels.scan;

import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Stretches;
import dev.sugarcube.kernels.scan.ScanKernel.Sink;
import dev.sugarcube.kernels.types.Packing;

/**
 * A scan on a CPU. One launch totals each stretch, and a second scans each from the totals before it.
 *
 * <p>A prefix that rounds is {@code stretches + (blocks + (runs + elements))}, where each term is a chain over the earlier
 * members of the level above. The last prefix of any member is then the very sum that the next one starts from, so prefixes
 * stay level at a zero and never fall. The chains are short, so they round little, and the CPU overlaps those of runs.
 */
record CpuScan<T>(Monoid<T> monoid, Line.Source<T> source, Stretches stretches) {
    private static final int RUN = 8;
    private static final int BLOCK = 64 * RUN;
    private static final int UNIT = 32 * BLOCK;
    private static final int USUAL_STRETCHES = 64;

    static <T> void scan(Launcher on, Monoid<T> monoid, int length, Line.Source<T> source, Sink<T> sink) {
        // The chains of stretches and of blocks grow alike.
        int count = Math.max(USUAL_STRETCHES, (int) Math.sqrt((double) length / BLOCK));
        Stretches stretches = Stretches.atMost(count, length, UNIT);
        CpuScan<T> scan = new CpuScan<>(monoid, source, stretches);
        if (stretches.count() == 1) {
            on.forEach(1, stretch -> scan.scan(stretch, monoid.identity(), sink));
            return;
        }
        try (Scratch scratch = new Scratch(on)) {
            Packing<T> packing = monoid.packing();
            int followed = stretches.count() - 1;
            IntArray totals = scratch.ints((long) followed * packing.words());
            on.forEach(
                    followed,
                    stretch ->
                            packing.write(totals, stretch, scan.inRuns(stretch, monoid.identity(), (_, _, _) -> {})));
            on.forEach(stretches.count(), stretch -> {
                T before = monoid.identity();
                for (int earlier = 0; earlier < stretch; earlier++) {
                    before = monoid.combine(before, packing.read(totals, earlier));
                }
                scan.scan(stretch, before, sink);
            });
        }
    }

    private void scan(int stretch, T earlier, Sink<T> sink) {
        var _ = monoid.rounds()
                ? inRuns(stretch, earlier, sink)
                : inOrder(monoid, source, stretches, stretch, earlier, sink);
    }

    /** Scans a stretch in one chain, and gives its last prefix. */
    static <T> T inOrder(
            Monoid<T> monoid, Line.Source<T> source, Stretches stretches, int stretch, T earlier, Sink<T> sink) {
        int start = stretches.start(stretch);
        int end = start + stretches.length(stretch);
        T before = earlier;
        for (int i = start; i < end; i++) {
            T through = monoid.combine(before, source.at(i, i));
            sink.accept(i, before, through);
            before = through;
        }
        return before;
    }

    /** Gives the stretch's own total. */
    private T inRuns(int stretch, T earlier, Sink<T> sink) {
        Stretches blocks = new Stretches(stretches.length(stretch), BLOCK);
        Prefix prefix = new Prefix(earlier, sink);
        for (int block = 0; block < blocks.count(); block++) {
            int start = stretches.start(stretch) + blocks.start(block);
            int runs = blocks.length(block) / RUN;
            for (int run = 0; run < runs; run++) {
                int first = start + run * RUN;
                prefix.startRun(first);
                for (@Unroll int ahead = 1; ahead < RUN; ahead++) {
                    prefix.extendRun(first + ahead);
                }
                prefix.endRun();
            }
            if (runs * RUN < blocks.length(block)) {
                prefix.startRun(start + runs * RUN);
                for (int i = runs * RUN + 1; i < blocks.length(block); i++) {
                    prefix.extendRun(start + i);
                }
                prefix.endRun();
            }
            prefix.endBlock();
        }
        return prefix.ofBlocks;
    }

    /** The chain of each level, as far as it has come. */
    private final class Prefix {
        private final T ofStretches;
        private final Sink<T> sink;
        private T ofBlocks = monoid.identity();
        private T ofRuns = monoid.identity();
        private T ofElements = monoid.identity();
        private T last;

        Prefix(T ofStretches, Sink<T> sink) {
            this.ofStretches = ofStretches;
            this.sink = sink;
            this.last = ofStretches;
        }

        void startRun(int index) {
            ofElements = source.at(index, index);
            report(index);
        }

        void extendRun(int index) {
            ofElements = monoid.combine(ofElements, source.at(index, index));
            report(index);
        }

        void endRun() {
            ofRuns = monoid.combine(ofRuns, ofElements);
        }

        void endBlock() {
            ofBlocks = monoid.combine(ofBlocks, ofRuns);
            ofRuns = monoid.identity();
        }

        private void report(int index) {
            T through = monoid.combine(ofStretches, monoid.combine(ofBlocks, monoid.combine(ofRuns, ofElements)));
            sink.accept(index, last, through);
            last = through;
        }
    }
}
