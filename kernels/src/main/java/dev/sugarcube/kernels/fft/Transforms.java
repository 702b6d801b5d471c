package dev.sugarcube.kernels.fft;

import java.util.function.Consumer;

/** Transforms batches of any length, by the algorithm that suits the length. */
record Transforms(FourStep steps) {
    /** The lines of a batch go in turns, so that a temporary array has no more points than this, or than one line. */
    private static final int MAX_POINTS = 1 << 25;

    /** Whether the temporary arrays of a line fit in an array. */
    static boolean canTransform(int length) {
        return length <= (Factors.isSmooth(length) ? Integer.MAX_VALUE / 2 : Bluestein.MAX_LENGTH);
    }

    void run(Batch batch) {
        if (!Factors.isSmooth(batch.length())) {
            Bluestein.prepare(steps, batch, chirp -> inTurns(batch, chirp.padded(), chirp::transform));
        } else if (steps.hasRoom(batch)) {
            steps.transform(batch);
        } else {
            inTurns(batch, batch.length(), steps::transform);
        }
    }

    void inTurns(Batch batch, int points, Consumer<Batch> work) {
        long fitting = batch.on().device().info().maxArrayBytes()
                / (2L * steps.precision().type().bytes());
        int turns = Math.ceilDiv(batch.lines(), Math.max(1, (int) Math.min(MAX_POINTS, fitting) / points));
        int lines = Math.ceilDiv(batch.lines(), turns);
        for (int first = 0; first < batch.lines(); first += Math.min(lines, batch.lines() - first)) {
            work.accept(batch.range(first, Math.min(lines, batch.lines() - first)));
        }
    }
}
