package dev.sugarcube.kernels.segments;

import dev.sugarcube.Atomics;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.scan.ScanKernel;
import dev.sugarcube.kernels.types.Packing;
import java.util.function.IntUnaryOperator;

/**
 * Combines segments in their order, by one scan of all elements that starts anew at each segment's head. So the work is
 * shared out evenly, whatever the segments' lengths.
 *
 * @param heads a bit for each element, which is set if it is its segment's first
 */
public record SegmentedScan<T>(Offsets offsets, Monoid<T> monoid, Line.Source<T> source, IntArray heads) {
    /**
     * The combination of some elements, back to the last head among them.
     *
     * @param head tells that head from the others; or is {@link #NONE}
     */
    private record Part<T>(int head, T value) {}

    private static final int NONE = -1;

    public static <T> void run(
            Launcher on, Offsets offsets, Monoid<T> monoid, Line.Source<T> source, Results<T> results) {
        try (Scratch scratch = new Scratch(on)) {
            if (on.device().info().runsInJvm()) {
                CpuSegments.run(on, scratch, offsets, monoid, source, results);
                return;
            }
            IntArray heads = scratch.ints(Math.ceilDiv(offsets.length(), Integer.SIZE));
            on.forEach(heads.length(), i -> heads.set(i, 0));
            SegmentedScan<T> scan = new SegmentedScan<>(offsets, monoid, source, heads);
            switch (results) {
                case Results.Totals<T>(var sink) -> scan.reduce(on, scratch.ints(offsets.length()), sink);
                case Results.Prefixes<T> prefixes -> scan.scan(on, prefixes);
            }
        }
    }

    /** @param owners gets the segment of each head, and is not touched elsewhere */
    private void reduce(Launcher on, IntArray owners, Results.Sink<T> sink) {
        on.forEach(offsets.segments(), segment -> {
            sink.accept(segment, monoid.identity());
            if (mark(segment)) {
                owners.set(offsets.clamped(segment), segment);
            }
        });
        ScanKernel.scan(
                on,
                parts(),
                offsets.length(),
                (index, _) -> new Part<>(isHead(index) ? owners.get(index) : NONE, source.at(index, index)),
                (index, before, through) -> {
                    if (through.head() != before.head()) {
                        finish(before, sink);
                    }
                    if (index == offsets.length() - 1) {
                        finish(through, sink);
                    }
                },
                false);
    }

    private void finish(Part<T> part, Results.Sink<T> sink) {
        if (part.head() >= 0 && part.head() < offsets.segments()) {
            // Starting from the identity, as a loop does, settles the sign of a zero.
            sink.accept(part.head(), monoid.combine(monoid.identity(), part.value()));
        }
    }

    private void scan(Launcher on, Results.Prefixes<T> prefixes) {
        on.forEach(offsets.segments(), segment -> {
            var _ = mark(segment);
        });
        ScanKernel.Sink<T> sink = prefixes.sink();
        ScanKernel.scan(
                on,
                parts(),
                offsets.length(),
                (index, _) -> new Part<>(isHead(index) ? index : NONE, source.at(index, index)),
                (index, before, through) -> sink.accept(
                        index,
                        monoid.packing().select(through.head() == index, monoid.identity(), before.value()),
                        through.value()),
                prefixes.overwritesSource());
    }

    /** Checks a segment, and sets the bit of its head if it has one. */
    private boolean mark(int segment) {
        offsets.check(segment);
        int start = offsets.clamped(segment);
        if (start == offsets.clamped(segment + 1)) {
            return false;
        }
        Atomics.or(heads, start / Integer.SIZE, 1 << start);
        return true;
    }

    private boolean isHead(int index) {
        return (heads.get(index >>> Integer.numberOfTrailingZeros(Integer.SIZE)) & (1 << index)) != 0;
    }

    private Monoid<Part<T>> parts() {
        return new Monoid<>(
                new PartPacking<>(monoid.packing()),
                new Part<>(NONE, monoid.identity()),
                (left, right) -> new Part<>(
                        Math.max(left.head(), right.head()),
                        right.head() == NONE ? monoid.combine(left.value(), right.value()) : right.value()));
    }

    private record PartPacking<T>(Packing<T> values) implements Packing<Part<T>> {
        @Override
        public int words() {
            return values.words() + 1;
        }

        @Override
        public int word(Part<T> part, int which) {
            return which == values.words() ? part.head() : values.word(part.value(), which);
        }

        @Override
        public Part<T> assemble(IntUnaryOperator word) {
            return new Part<>(word.applyAsInt(values.words()), values.assemble(word));
        }
    }
}
