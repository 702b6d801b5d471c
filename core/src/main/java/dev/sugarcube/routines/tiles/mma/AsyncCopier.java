package dev.sugarcube.routines.tiles.mma;

import dev.sugarcube.routines.tiles.common.Copier;
import dev.sugarcube.routines.tiles.common.MatrixBatch;
import dev.sugarcube.routines.tiles.common.Source;
import dev.sugarcube.routines.tiles.common.TileHardware;

/** Copies whole chunks with {@code cp.async}, into a ring of stages. */
public final class AsyncCopier extends Copier<Source> {
    private final int[] ring;

    public AsyncCopier(Plan<Source> plan) {
        super(plan, plan.stages());
        this.ring = TileHardware.sharedWords(item, stages * TileHardware.CHUNK_WORDS);
        TileHardware.open(ring, item.groupSize());
        for (int step = 0; step < stages - 1; step++) {
            start(step);
        }
    }

    @Override
    public void bring() {
        TileHardware.barrier(item);
        start(stages - 1);
        TileHardware.await(ring);
    }

    private void start(int ahead) {
        MatrixBatch.Window window = windowAhead(ahead);
        int start = startAhead(ahead);
        forOwnChunks((_, line, linesAhead, word) -> {
            int element = layout.format().elementsIn(word);
            // A copy of no bytes reads nothing, wherever it points.
            TileHardware.copyWords(
                    memory,
                    source.array,
                    layout.indexAhead(start, line, word, linesAhead, 0),
                    source.indexOf(window, line, element) + linesAhead * source.lineStride,
                    TileHardware.ifBelow(
                            linesAhead,
                            source.linesLeft(window, line, element),
                            TileHardware.CHUNK_WORDS * Integer.BYTES,
                            0));
        });
        TileHardware.arrive(ring);
    }
}
