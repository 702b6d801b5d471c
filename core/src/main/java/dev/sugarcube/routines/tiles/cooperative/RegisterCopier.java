package dev.sugarcube.routines.tiles.cooperative;

import dev.sugarcube.Unroll;
import dev.sugarcube.routines.tiles.common.Copier;
import dev.sugarcube.routines.tiles.common.MatrixBatch;
import dev.sugarcube.routines.tiles.common.Source;
import dev.sugarcube.routines.tiles.common.TileHardware;

/** Copies whole chunks through registers. If it looks ahead, the next tile's loads are in flight while this one is used. */
public final class RegisterCopier extends Copier<Source> {
    private static final int WORDS = TileHardware.CHUNK_WORDS;

    private final int[] held;
    private final boolean looksAhead;

    public RegisterCopier(Plan<Source> plan, int stages, boolean looksAhead) {
        super(plan, stages);
        this.looksAhead = looksAhead;
        this.held = TileHardware.ownWords(WORDS * chunksPerItem());
        load(0);
        // In a loop, items may still be reading what the last pass left here.
        TileHardware.barrier(item);
    }

    @Override
    public void bring() {
        // With two stages, all items were done with the older one at the barrier before they read the newer.
        if (claimBarrier()) {
            TileHardware.barrier(item);
        }
        int start = startAhead(0);
        forOwnChunks((own, line, linesAhead, word) -> TileHardware.storeWords(
                memory,
                start + layout.indexOf(line, word) + layout.indexOf(linesAhead, 0),
                WORDS,
                held[WORDS * own],
                held[WORDS * own + 1],
                held[WORDS * own + 2],
                held[WORDS * own + 3]));
        if (looksAhead) {
            load(1);
        }
        demandBarrier();
    }

    /** A barrier after the reads, and not before the next stores, can serve both operands of a product. */
    @Override
    public boolean finishReads() {
        return stages == 1;
    }

    /** A branch for tiles that lie wholly inside would halve the speed on NVIDIA, which waits for the loads where it ends. */
    private void load(int ahead) {
        MatrixBatch.Window window = windowAhead(ahead);
        forOwnChunks((own, line, linesAhead, word) -> loadIfInside(
                held,
                WORDS * own,
                source,
                window,
                line,
                linesAhead,
                layout.format().elementsIn(word)));
    }

    /** Loads a chunk of an aligned matrix, or else zeros. Chunks that are a constant number of lines apart share most of the work. */
    static void loadIfInside(
            int[] words, int first, Source source, MatrixBatch.Window window, int line, int linesAhead, int element) {
        int index = source.indexOf(window, line, element);
        int linesLeft = source.linesLeft(window, line, element);
        for (@Unroll int i = 0; i < WORDS; i++) {
            words[first + i] = 0;
        }
        if (linesAhead < linesLeft) {
            TileHardware.loadWords(words, source.array, first, index + linesAhead * source.lineStride);
        }
    }
}
