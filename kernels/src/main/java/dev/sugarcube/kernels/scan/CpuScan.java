package dev.sugarcube.kernels.scan;

import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Stretches;
import dev.sugarcube.kernels.scan.ScanKernel.Sink;
import dev.sugarcube.kernels.types.ElementType;

/**
 * A scan on a CPU. A thread totals a stretch, {@linkplain CpuLookBack looks up} the totals before it, and scans it from them.
 *
 * <p>A prefix that rounds is {@code stretches + (blocks + (runs + elements))}, where each term is a chain over the earlier
 * members of the level above. The last prefix of any member is then the very sum that the next one starts from, so prefixes
 * stay level at a zero and never fall. The chains are short, so they round little, and the CPU overlaps those of runs.
 */
record CpuScan<T>(Monoid<T> monoid, Line.Source<T> source, Sink<T> sink, Stretches stretches) {
    private static final int RUN = 8;
    private static final int BLOCK = 64 * RUN;
    private static final int UNIT = 32 * BLOCK;
    private static final int USUAL_STRETCHES = 64;

    static <T> void scan(
            Launcher on, Monoid<T> monoid, int length, Line.Source<T> source, Sink<T> sink, boolean overwritesSource) {
        // The chains of stretches and of blocks grow alike.
        int count = Math.max(USUAL_STRETCHES, (int) Math.sqrt((double) length / BLOCK));
        Stretches stretches = Stretches.atMost(count, length, UNIT);
        CpuScan<T> scan = new CpuScan<>(monoid, source, sink, stretches);
        if (stretches.count() == 1) {
            on.forEach(1, stretch -> scan.finish(stretch, monoid.identity()));
            return;
        }
        try (Scratch scratch = new Scratch(on)) {
            CpuLookBack<T> lookBack = CpuLookBack.cleared(on, scratch, monoid, stretches);
            if (overwritesSource) {
                // A thread may total another's stretch only if that stays as it is.
                on.forEach(stretches.count(), stretch -> lookBack.publishTotal(stretch, scan.total(stretch)));
            }
            on.forEach(stretches.count(), _ -> scan.scanNext(lookBack));
        }
    }

    /** A record may hold floats. */
    private boolean isExact() {
        return !monoid.rounds() && monoid.packing() instanceof ElementType;
    }

    private void scanNext(CpuLookBack<T> lookBack) {
        int own = lookBack.draw();
        T before = lookBack.before(own, this::total, isExact());
        if (isExact()) {
            lookBack.publishPrefix(own, inOrder(monoid, source, stretches, own, before, sink));
        } else {
            finish(own, before);
        }
    }

    private T total(int stretch) {
        if (!isExact()) {
            return inRuns(stretch, monoid.identity(), (_, _, _) -> {});
        }
        // Memory serves several streams faster than one.
        int start = stretches.start(stretch);
        int each = stretches.length(stretch) / 4;
        T a = monoid.identity();
        T b = a;
        T c = a;
        T d = a;
        for (int i = start; i < start + each; i++) {
            a = extend(a, i);
            b = extend(b, i + each);
            c = extend(c, i + 2 * each);
            d = extend(d, i + 3 * each);
        }
        for (int i = 4 * each; i < stretches.length(stretch); i++) {
            d = extend(d, start + i);
        }
        return monoid.combine(monoid.combine(a, b), monoid.combine(c, d));
    }

    private T extend(T before, int index) {
        return monoid.combine(before, source.at(index, index));
    }

    private void finish(int stretch, T before) {
        var _ = monoid.rounds()
                ? inRuns(stretch, before, sink)
                : inOrder(monoid, source, stretches, stretch, before, sink);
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
