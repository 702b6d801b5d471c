package dev.sugarcube.kernels.fft;

import org.jspecify.annotations.Nullable;

/**
 * Transforms lines of any length with small prime factors. A long line is taken for a matrix: one launch transforms its columns,
 * multiplies by twiddles and stores them as rows, and another transforms the new columns. Those that are still long are split again.
 */
record FourStep(Precision precision, Engine engine, Workspace workspace) {
    private static final Extra NONE = new Extra.None();

    /** Where {@link #convolve} wants each point of a filter. */
    record Order(int rows, int columns, @Nullable Order ofRow) {
        int place(int position) {
            return ofRow == null ? position : position % rows * columns + ofRow.place(position / rows);
        }
    }

    /** Whether {@link #transform} needs no temporary array. */
    boolean hasRoom(Batch batch) {
        return engine.takes(batch, NONE)
                || (batch.room() != null && engine.takes(batch.length() / height(batch.length()), true, true, NONE));
    }

    void transform(Batch batch) {
        Batch.Room own = batch.room();
        if (engine.takes(batch, NONE)) {
            engine.run(batch, NONE);
        } else if (own != null) {
            transform(batch, own);
        } else {
            workspace.lend(batch, batch.storesAcross(), room -> transform(batch, room));
        }
    }

    private void transform(Batch batch, Batch.Room room) {
        int height = height(batch.length());
        Split columns = Split.of(batch.lines(), batch.length() / height, batch.loadsAcross());
        Split rows = Split.of(batch.lines(), height, batch.storesAcross());
        engine.run(
                parts(batch, columns)
                        .into(columns.intoRuns(room.sink(), height), batch.loadsAcross() && batch.storesAcross()),
                twiddle(false, columns, batch));
        transform(parts(batch.from(room.source()), rows));
    }

    /**
     * Transforms the conjugate of the product of each line's transform and the filter's line, which is in the {@link #order}.
     * Each row's two transforms share a launch.
     */
    void convolve(Batch batch, Source filter) {
        Extra product = new Extra.Convolve(filter);
        if (engine.takes(batch, product)) {
            engine.run(batch, product);
            return;
        }
        int height = height(batch.length());
        int width = batch.length() / height;
        boolean across = batch.loadsAcross();
        Split columns = Split.of(batch.lines(), width, across);
        Split rows = Split.of(batch.lines(), height, across);
        workspace.lend(batch, across, room -> {
            engine.run(parts(batch.into(room), columns), twiddle(false, columns, batch));
            convolve(
                    parts(batch, rows)
                            .from(rows.runsOf(room.source(), width), across)
                            .into(rows.intoRuns(room.sink(), width), across),
                    rows.runsOf(filter, width));
            engine.run(parts(batch.from(room.source()), columns), twiddle(true, columns, batch));
        });
    }

    /** For a batch that loads and stores in the same direction. */
    Order order(int length, boolean isAcross) {
        if (engine.takes(length, isAcross, isAcross, new Extra.Convolve(_ -> _ -> precision.zero()))) {
            return new Order(1, length, null);
        }
        int height = height(length);
        return new Order(height, length / height, order(length / height, isAcross));
    }

    /** The parts of the batch's lines, each as a line. */
    private static Batch parts(Batch batch, Split split) {
        return batch.resized(split.count(), batch.length() / split.parts())
                .from(split.of(batch.source()), true)
                .into(split.into(batch.sink()), true);
    }

    private Extra twiddle(boolean isFirst, Split columns, Batch batch) {
        return new Extra.Twiddle(isFirst, columns, Roots.of(precision, batch.length()));
    }

    /** The length of the columns: the divisor that comes nearest to launches of equal lengths, and as few as can be. */
    private int height(int length) {
        // One launch of columns that are twice too long beats two launches.
        int launches = 2;
        while (2 * Math.pow(engine.longestColumn(), launches) < length) {
            launches++;
        }
        double ideal = Math.pow(length, 1.0 / launches);
        int best = Factors.least(length);
        for (int height = best + 1; height <= Math.min(engine.longestColumn(), 2 * ideal); height++) {
            if (length % height == 0
                    && (double) height * best < ideal * ideal * 0.999
                    && engine.takes(height, true, true, NONE)) {
                best = height;
            }
        }
        return best;
    }
}
