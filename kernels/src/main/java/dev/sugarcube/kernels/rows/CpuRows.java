package dev.sugarcube.kernels.rows;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.Grid;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Fold;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Lines;
import dev.sugarcube.kernels.common.Operator;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Size;
import dev.sugarcube.kernels.common.Stretches;
import dev.sugarcube.kernels.types.ElementType;
import java.io.Serializable;
import java.util.function.Consumer;
import java.util.function.DoubleFunction;
import java.util.function.DoubleUnaryOperator;

/**
 * Maps each line of a tensor by a function of the whole line, on a CPU. A thread copies a panel of lines to a buffer, works
 * on it there, and copies it out. A line that is too long for that is cut into parts, and takes three launches: one
 * summarizes each part, one merges a line's summaries, and one finishes each part.
 *
 * <p>The buffer holds doubles. HotSpot vectorises a copy with offsets only between arrays of different types.
 *
 * @param bands the lines of each panel
 * @param parts the positions of each panel
 * @param capacity the buffer's length
 */
record CpuRows(
        Function function,
        Side in,
        Side out,
        Stretches bands,
        Stretches parts,
        @Comptime int capacity) {
    interface Function {
        /** Maps a panel of whole lines. */
        void apply(Panel panel);

        /** How many doubles a summary takes. */
        int summaryLength();

        /** Whether {@link #finish} takes the panel that {@link #summarize} has left, rather than the input. */
        boolean resumes();

        void summarize(Panel panel, Summaries summaries);

        /** Sets the summary of a whole line from those of its parts. */
        void merge(Summaries summaries, int line);

        void finish(Panel panel, Summaries summaries);
    }

    /**
     * One part of some lines, which lie one after another in the cells.
     *
     * @param position that of each line's first cell
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Panel(double[] cells, int firstLine, int lines, int part, int position, Size length) {
        int start(int line) {
            return line * length.get();
        }

        /** Combines a function of a line's values, in any order. */
        <T> T fold(int line, T identity, Operator<T> combiner, DoubleFunction<T> term) {
            return new Fold<>(identity, combiner, (cell, _) -> term.apply(cells[cell]))
                    .of(Line.of(0), start(line), length);
        }

        double sum(int line, DoubleUnaryOperator term) {
            return fold(line, 0.0, Double::sum, term::applyAsDouble);
        }

        double max(int line, DoubleUnaryOperator term) {
            return fold(line, Double.NEGATIVE_INFINITY, Math::max, term::applyAsDouble);
        }

        void map(int line, DoubleUnaryOperator function) {
            map(start(line), length.get(), function);
        }

        /** Maps all the lines in one loop, which vectorises however short they are. */
        void map(DoubleUnaryOperator function) {
            map(0, start(lines), function);
        }

        private void map(int start, int count, DoubleUnaryOperator function) {
            for (int i = 0; i < count; i++) {
                cells[start + i] = function.applyAsDouble(cells[start + i]);
            }
        }
    }

    /** Some doubles for each part of each line, and for the whole line as if that were one more part. */
    record Summaries(DoubleArray array, int length, Stretches parts) {
        int whole() {
            return parts.count();
        }

        double get(int line, int part, int field) {
            return array.get(index(line, part, field));
        }

        void set(int line, int part, int field, double value) {
            array.set(index(line, part, field), value);
        }

        private int index(int line, int part, int field) {
            return (line * (parts.count() + 1) + part) * length + field;
        }
    }

    private interface Step extends Serializable {
        void run(Panel panel);
    }

    private interface Mover {
        void move(int cell, int index);
    }

    /**
     * One of the tensors.
     *
     * @param isPacked whether a panel's elements lie as they do in the buffer
     * @param liesAcross whether memory is best visited a position at a time
     */
    private record Side(
            DeviceArray array,
            Lines lines,
            @Comptime boolean isPacked,
            @Comptime boolean liesAcross) {
        void forEach(Panel panel, Mover mover) {
            int length = panel.length().get();
            if (isPacked) {
                int first = lines.get(panel.firstLine()).index(panel.position());
                int count = panel.lines() * length;
                for (int cell = 0; cell < count; cell++) {
                    mover.move(cell, first + cell);
                }
            } else if (liesAcross) {
                int[] firsts = new int[LINES_ACROSS];
                for (int line = 0; line < panel.lines(); line++) {
                    firsts[line] = lines.get(panel.firstLine() + line).index(panel.position());
                }
                for (int i = 0; i < length; i++) {
                    for (int line = 0; line < panel.lines(); line++) {
                        mover.move(panel.start(line) + i, firsts[line] + i * lines.stride());
                    }
                }
            } else {
                for (int line = 0; line < panel.lines(); line++) {
                    Line source = lines.get(panel.firstLine() + line);
                    for (int i = 0; i < length; i++) {
                        mover.move(panel.start(line) + i, source.index(panel.position(), i));
                    }
                }
            }
        }
    }

    /** A panel of short lines stays in the first cache. */
    private static final int SHORT_PANEL = 1 << 11;

    private static final int LONG_PANEL = 1 << 13;
    private static final int LINES_ACROSS = 32;

    /** It is no power of two, or one position of all the lines would fall into one set of the cache. */
    private static final int PART_ACROSS = LONG_PANEL / LINES_ACROSS - 8;

    /** Fewer elements are not worth another buffer. */
    private static final int MIN_PER_ITEM = 1 << 15;

    static void map(Launcher on, Function function, Tensor<?> in, Tensor<?> out, int axis) {
        if (in.layout().elementCount() == 0) {
            return;
        }
        Tensor<?> source = Arguments.apart(in, out);
        Tensor<?> target = Arguments.apart(out, in);
        Lines from = Lines.of(source.layout(), axis);
        Lines to = Lines.of(target.layout(), axis);
        int length = from.length();
        // A few short lines side by side stay in the cache however they are visited.
        boolean liesAcross =
                (from.lieSideBySide() || to.lieSideBySide()) && !Size.of(length).isConstant();
        Stretches parts =
                new Stretches(length, liesAcross ? PART_ACROSS : length <= LONG_PANEL ? LONG_PANEL : SHORT_PANEL);
        Stretches bands = new Stretches(from.count(), liesAcross ? LINES_ACROSS : Math.max(1, SHORT_PANEL / length));
        new CpuRows(
                        function,
                        sideOf(source, from, liesAcross),
                        sideOf(target, to, liesAcross),
                        bands,
                        parts,
                        liesAcross || Math.min(length, parts.size()) > SHORT_PANEL ? LONG_PANEL : SHORT_PANEL)
                .run(on.overwriting(out));
    }

    private static Side sideOf(Tensor<?> tensor, Lines lines, boolean anyLiesAcross) {
        boolean follow =
                lines.starts().runLength() == lines.count() && lines.starts().usualStep() == lines.length();
        boolean isPacked = !anyLiesAcross && lines.isDense() && (follow || lines.count() == 1);
        return new Side(tensor.array(), lines, isPacked, anyLiesAcross && lines.lieSideBySide());
    }

    private void run(Launcher on) {
        if (parts.count() == 1) {
            forEachPanel(on, panel -> {
                load(in, panel);
                function.apply(panel);
                store(panel);
            });
            return;
        }
        try (Scratch scratch = new Scratch(on)) {
            int length = function.summaryLength();
            DoubleArray array = scratch.doubles(bands.length() * (parts.count() + 1L) * length);
            Summaries summaries = new Summaries(array, length, parts);
            forEachPanel(on, panel -> {
                load(in, panel);
                function.summarize(panel, summaries);
                if (function.resumes()) {
                    store(panel);
                }
            });
            on.forEach(bands.length(), line -> function.merge(summaries, line));
            forEachPanel(on, panel -> {
                load(function.resumes() ? out : in, panel);
                function.finish(panel, summaries);
                store(panel);
            });
        }
    }

    private void forEachPanel(Launcher on, Step step) {
        int each = Math.min(bands.size(), bands.length()) * Math.min(parts.size(), parts.length());
        Stretches panels = Stretches.forThreads(on, bands.count() * parts.count(), Math.ceilDiv(MIN_PER_ITEM, each));
        Size whole = Size.of(parts.length());
        on.launch(Grid.of(panels.count(), 1), item -> visitPanels(item, panels, whole, step::run));
    }

    private void visitPanels(Item item, Stretches panels, Size whole, Consumer<Panel> action) {
        double[] cells = item.sharedDoubles(capacity);
        int first = panels.start(item.groupIndex());
        for (int number = first; number < first + panels.length(item.groupIndex()); number++) {
            // Consecutive panels are neighbours in memory.
            int band = in.liesAcross ? number % bands.count() : number / parts.count();
            int part = in.liesAcross ? number / bands.count() : number % parts.count();
            Size length = whole.isConstant() ? whole : Size.variable(parts.length(part));
            action.accept(new Panel(cells, bands.start(band), bands.length(band), part, parts.start(part), length));
        }
    }

    private static void load(Side side, Panel panel) {
        side.forEach(
                panel,
                (cell, index) -> panel.cells[cell] = ElementType.doubles().load(side.array, index));
    }

    private void store(Panel panel) {
        out.forEach(panel, (cell, index) -> ElementType.store(out.array, index, panel.cells[cell]));
    }
}
