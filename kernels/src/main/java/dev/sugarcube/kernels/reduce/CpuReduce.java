package dev.sugarcube.kernels.reduce;

import dev.sugarcube.Comptime;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Fold;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Lines;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Size;
import dev.sugarcube.kernels.common.Stretches;
import dev.sugarcube.kernels.reduce.ReduceKernel.Sink;
import dev.sugarcube.kernels.types.DoubleType;
import dev.sugarcube.kernels.types.Packing;
import dev.sugarcube.kernels.types.RealType;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;

/**
 * Reductions on a CPU. An item takes a stretch of one line, or of many lines that lie side by side. The results of a line's
 * stretches are then reduced in turn.
 *
 * @param sink takes the result of stretch {@code s} of line {@code n} as number {@code s * lines.count() + n}
 */
public record CpuReduce<T>(Monoid<T> monoid, Step<T> step, Lines lines, Stretches stretches, Sink<T> sink) {
    interface Step<T> {
        /** Combines a range of a line with the result of all before it. */
        T extend(T before, Line line, int start, Size length);

        /** Takes the result of a whole line. */
        default T finish(T result, Line line, Size length) {
            return result;
        }
    }

    private record Plain<T>(Fold<T> fold, @Comptime boolean rounds) implements Step<T> {
        /** A minimum or a maximum of floats, which is exact, has an infinite identity. */
        static <T> Plain<T> of(Monoid<T> monoid, Line.Source<T> source) {
            boolean rounds = !(monoid.identity() instanceof Number identity)
                    || (monoid.rounds() && Double.isFinite(identity.doubleValue()));
            return new Plain<>(new Fold<>(monoid, source), rounds);
        }

        @Override
        public T extend(T before, Line line, int start, Size length) {
            return fold.combiner()
                    .combine(before, rounds ? fold.inRuns(line, start, length) : fold.of(line, start, length));
        }
    }

    /** Each of a block's streams fills a page, within which a CPU prefetches. */
    private static final int BLOCK = 1 << 13;

    private static final int STRETCH = 1 << 15;
    private static final int MAX_STRETCH = 1 << 17;
    private static final int USUAL_STRETCHES = 128;
    private static final int MIN_UNBLOCKED_STRETCHES = 16;

    /** An item's lines that lie side by side, and the positions that it takes of each in one pass over them. */
    private static final int COLUMNS = 512;

    private static final int ROWS = 4;
    private static final int MIN_FOLDED = 2 * ROWS * COLUMNS;
    private static final int MIN_COLUMNS = 16;
    private static final int MIN_ROWS_PER_STRETCH = 128;

    /** An item's columns in a large matrix, since a CPU prefetches whole pages better than parts of them. */
    private static final int WIDE_COLUMNS = 4096;

    private static final int MAX_WIDE_WORDS = 3;

    /** Gives the sink one result for each line. They depend on the layout alone. */
    public static <T> void reduce(Launcher on, Monoid<T> monoid, Lines lines, Line.Source<T> source, Sink<T> sink) {
        Step<T> step = CpuSearch.of(monoid, source).orElseGet(() -> Plain.of(monoid, source));
        Size length = Size.of(lines.length());
        reduce(on, monoid, step, lines, (n, result) -> sink.accept(n, step.finish(result, lines.get(n), length)));
    }

    private static <T> void reduce(Launcher on, Monoid<T> monoid, Step<T> step, Lines lines, Sink<T> sink) {
        Stretches stretches = new Stretches(lines.length(), stretchFor(lines));
        if (stretches.count() == 1) {
            new CpuReduce<>(monoid, step, lines, stretches, sink).run(on);
            return;
        }
        try (Scratch scratch = new Scratch(on)) {
            Packing<T> packing = monoid.packing();
            IntArray partials = scratch.ints((long) lines.count() * stretches.count() * packing.words());
            new CpuReduce<>(monoid, step, lines, stretches, (number, result) -> packing.write(partials, number, result))
                    .run(on);
            reduce(
                    on,
                    monoid,
                    Plain.of(monoid, (index, _) -> packing.read(partials, index)),
                    Lines.of(Layout.of(stretches.count(), lines.count()), 0),
                    sink);
        }
    }

    private static int stretchFor(Lines lines) {
        if (areColumns(lines)) {
            return Math.max(MIN_ROWS_PER_STRETCH, STRETCH / lines.starts().runLength());
        }
        if (!lines.isDense()) {
            // Neighbouring items take the other lines, and should find their elements still in the cache.
            return BLOCK;
        }
        // Longer streams are read faster.
        return Math.clamp(Integer.highestOneBit(lines.length() / USUAL_STRETCHES), STRETCH, MAX_STRETCH);
    }

    private static boolean areColumns(Lines lines) {
        return !lines.isDense()
                && lines.starts().usualStep() == 1
                && lines.starts().runLength() >= MIN_COLUMNS;
    }

    private void run(Launcher on) {
        Size length = Size.of(lines.length());
        if (length.isConstant()) {
            on.forEach(lines.count(), n -> sink.accept(n, step.extend(monoid.identity(), lines.get(n), 0, length)));
        } else if (areColumns(lines)) {
            int width = suitsWideColumns(on) ? WIDE_COLUMNS : COLUMNS;
            Size capacity = new Size(width, width);
            Stretches blocks = new Stretches(lines.starts().runLength(), width);
            int runs = lines.count() / blocks.length();
            on.forEach(runs * blocks.count(), stretches.count(), (n, stretch) -> {
                int block = n % blocks.count();
                reduceColumns(
                        n / blocks.count() * blocks.length() + blocks.start(block),
                        blocks.length(block),
                        capacity,
                        stretch);
            });
        } else if (lines.isDense() && lines.length() > 0 && lines.length() <= Fold.MAX_SHORT) {
            Step<T> single = step instanceof Plain<T> plain ? new Plain<>(plain.fold, false) : step;
            on.forEach(lines.count(), n -> {
                Line line = new Line(lines.starts().index(n), 1, lines.length());
                sink.accept(n, single.extend(monoid.identity(), line, 0, length));
            });
        } else if (step instanceof Plain<T> plain
                && plain.rounds
                && monoid.packing() instanceof DoubleType
                && lines.isDense()
                && lines.length() >= MIN_FOLDED) {
            on.forEach(lines.count(), stretches.count(), (n, stretch) -> reduceFolded(plain.fold, n, stretch));
        } else {
            Size stride = Size.of(lines.stride());
            on.forEach(lines.count(), stretches.count(), (n, stretch) -> reduceLine(n, stride, stretch));
        }
    }

    /** The results are the same either way. */
    private boolean suitsWideColumns(Launcher on) {
        long items = (long) lines.count() * stretches.count() / WIDE_COLUMNS;
        return lines.starts().runLength() > COLUMNS
                && monoid.packing().words() <= MAX_WIDE_WORDS
                && items >= 2L * Stretches.threads(on);
    }

    private void reduceLine(int number, Size stride, int stretch) {
        Line line = new Line(lines.starts().index(number), stride.get(), lines.length());
        int length = stretches.length(stretch);
        // The block that wins is searched again, so it must be a small part of the line.
        int block =
                step instanceof CpuSearch && stretches.count() >= MIN_UNBLOCKED_STRETCHES ? stretches.size() : BLOCK;
        T total = monoid.identity();
        for (int done = 0; done < length; done += block) {
            total = step.extend(
                    total, line, stretches.start(stretch) + done, Size.variable(Math.min(block, length - done)));
        }
        sink.accept(stretch * lines.count() + number, total);
    }

    /**
     * HotSpot does not reorder a sum that rounds, so the stretch is folded into rows, whose columns it adds in vectors. It
     * does that only if the terms come from arrays of another type than the totals, as floats that are added as doubles do.
     */
    private void reduceFolded(Fold<T> fold, int number, int stretch) {
        Line line = lines.get(number);
        int start = stretches.start(stretch);
        // Long rows keep the reads of each in runs that the CPU prefetches.
        int width = stretches.length(stretch) / (ROWS * COLUMNS) * COLUMNS;
        Totals<T> totals = Totals.of(monoid, COLUMNS, COLUMNS);
        for (int left = 0; left < width; left += COLUMNS) {
            for (int column = 0; column < COLUMNS; column++) {
                T rows = fold.tree(line, start + left + column, ROWS, width);
                totals.set().accept(monoid.combine(totals.get().apply(column), rows), column);
            }
        }
        T total = new Fold<>(monoid, (column, _) -> totals.get().apply(column))
                .of(Line.of(COLUMNS), 0, Size.variable(COLUMNS));
        int done = ROWS * width;
        sink.accept(
                stretch * lines.count() + number,
                step.extend(total, line, start + done, Size.variable(stretches.length(stretch) - done)));
    }

    private void reduceColumns(int first, int count, Size capacity, int stretch) {
        Totals<T> totals = Totals.of(monoid, count, capacity.get());
        Line line = lines.get(first);
        int row = stretches.start(stretch);
        int end = row + stretches.length(stretch);
        for (; row <= end - ROWS; row += ROWS) {
            extendColumns(totals, line, count, row, ROWS);
        }
        for (; row < end; row++) {
            extendColumns(totals, line, count, row, 1);
        }
        for (int column = 0; column < count; column++) {
            sink.accept(stretch * lines.count() + first + column, totals.get().apply(column));
        }
    }

    private void extendColumns(Totals<T> totals, Line first, int count, int row, int rows) {
        for (int column = 0; column < count; column++) {
            Line line = new Line(first.origin() + column, first.stride(), first.length());
            totals.set().accept(step.extend(totals.get().apply(column), line, row, new Size(rows, rows)), column);
        }
    }

    /** A value for each of an item's columns. */
    private record Totals<T>(IntFunction<T> get, ObjIntConsumer<T> set) {
        /** So many start as the identity. */
        static <T> Totals<T> of(Monoid<T> monoid, int count, int capacity) {
            Totals<T> totals = of(monoid.packing(), capacity);
            for (int column = 0; column < count; column++) {
                totals.set.accept(monoid.identity(), column);
            }
            return totals;
        }

        @SuppressWarnings("unchecked") // A real type packs its own numbers.
        private static <T> Totals<T> of(Packing<T> packing, int capacity) {
            if (packing instanceof RealType<?> real) {
                var cells = ((RealType<Number>) real).local(capacity);
                return new Totals<>(
                        column -> (T) cells.get(column), (value, column) -> cells.set(column, (Number) value));
            }
            int[][] planes = new int[packing.words()][capacity];
            return new Totals<>(column -> packing.assemble(which -> planes[which][column]), (value, column) -> {
                for (@Unroll int which = 0; which < packing.words(); which++) {
                    planes[which][column] = packing.word(value, which);
                }
            });
        }
    }
}
