package dev.sugarcube.routines.tiles.computed;

import dev.sugarcube.Unroll;
import dev.sugarcube.routines.tiles.common.AsyncProducts;
import dev.sugarcube.routines.tiles.common.Copier;
import dev.sugarcube.routines.tiles.common.MatrixBatch;
import dev.sugarcube.routines.tiles.common.TileHardware;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes tiles in registers, and stores them a chunk at a time. The words of the next tile are loaded while this one is
 * used. Where products are asynchronous, the next tile is also decoded and stored meanwhile.
 */
final class DecodingCopier extends Copier<ComputedSource> {
    private static final int WORDS = TileHardware.CHUNK_WORDS;

    /** With so many stages, the products of the previous tile may still run at the next one's barrier. */
    private static final int STAGES_TO_OVERLAP = 3;

    private final Runs runs;
    private final @Nullable ChunkFinder finder;
    private final boolean looksAhead;

    /** The words of each of the item's runs, and the window that they were loaded for. */
    private final int[] held;

    private MatrixBatch.Window window = new MatrixBatch.Window(0, 0, 0);

    DecodingCopier(Plan<ComputedSource> plan, boolean isSequence) {
        super(plan, Math.min(plan.stages(), AsyncProducts.exist() ? STAGES_TO_OVERLAP : 2));
        this.runs = source.runs;
        this.finder = runs instanceof GatheredRuns gathered ? new ChunkFinder(this, gathered) : null;
        this.looksAhead = isSequence && runs.heldWords() > 0;
        this.held = TileHardware.ownWords(Math.max(runs.heldWords() * runsPerItem(source.runWords()), 1));
        if (looksAhead) {
            load(0);
        }
        // In a loop, items may still be reading what the last pass left here.
        AsyncProducts.await(memory);
        TileHardware.barrier(item);
    }

    @Override
    public void bring() {
        // All items were done with this stage at the barrier before they read the latest one.
        if (claimBarrier()) {
            TileHardware.barrier(item);
            afterBarrier();
        }
        if (!looksAhead) {
            load(0);
        }
        if (!AsyncProducts.exist()) {
            store(window, held);
            demandBarrier();
            return;
        }
        // Starting a product takes no time, so only the decoding can hide the next loads.
        MatrixBatch.Window current = window;
        int[] words = TileHardware.ownWords(held.length);
        for (@Unroll int i = 0; i < held.length; i++) {
            words[i] = held[i];
        }
        if (looksAhead) {
            load(1);
        }
        if (stages == 1) {
            TileHardware.settle(memory);
            TileHardware.barrier(item);
        }
        store(current, words);
        TileHardware.fenceCopies();
        if (stages == STAGES_TO_OVERLAP) {
            TileHardware.retire(memory);
        } else {
            TileHardware.settle(memory);
        }
        demandBarrier();
    }

    @Override
    public void afterBarrier() {
        if (looksAhead && !AsyncProducts.exist()) {
            load(0);
        }
    }

    @Override
    public boolean finishReads() {
        return stages == 1 && !AsyncProducts.exist();
    }

    private void load(int ahead) {
        window = windowAhead(ahead, this::load);
    }

    private void load(MatrixBatch.Window next) {
        if (finder != null) {
            finder.forEach(next, (own, _, _, index) -> hold(own, words -> ((GatheredRuns) runs).load(index, words)));
        } else if (runs.heldWords() > 0) {
            forOwnRuns(
                    source.runWords(),
                    (own, line, linesAhead, word) ->
                            hold(own, words -> runs.load(source.runNear(next, line + linesAhead, word), words)));
        }
    }

    private void hold(int own, Consumer<int[]> loader) {
        int[] words = new int[runs.heldWords()];
        loader.accept(words);
        for (@Unroll int i = 0; i < words.length; i++) {
            held[own * words.length + i] = words[i];
        }
    }

    private void store(MatrixBatch.Window from, int[] loaded) {
        if (!source.has(from)) {
            forOwnChunks((_, line, linesAhead, word) -> storeChunk(line + linesAhead, word, 0, 0, 0, 0, 0));
            return;
        }
        forOwnRuns(source.runWords(), (own, firstLine, linesAhead, word) -> {
            int line = firstLine + linesAhead;
            // A finder has given zeros for what lies outside.
            int exists = finder != null
                    ? -1
                    : source.ifHas(from, line, layout.format().elementsIn(word), -1, 0);
            int[] words = new int[runs.heldWords()];
            for (@Unroll int i = 0; i < words.length; i++) {
                words[i] = loaded[own * words.length + i];
            }
            // A branch would keep the loads of one run from overlapping those of the next.
            storeRun(source.runNear(from, line, word), words, line, word, exists);
        });
    }

    private void storeRun(Runs.Run run, int[] words, int line, int word, int mask) {
        for (@Unroll int i = 0; i < source.runWords(); i += WORDS) {
            storeChunk(
                    line,
                    word,
                    i,
                    runs.decode(run, words, layout.format(), i) & mask,
                    runs.decode(run, words, layout.format(), i + 1) & mask,
                    runs.decode(run, words, layout.format(), i + 2) & mask,
                    runs.decode(run, words, layout.format(), i + 3) & mask);
        }
    }

    private void storeChunk(int line, int firstWord, int word, int a, int b, int c, int d) {
        TileHardware.storeWords(memory, layout.indexInRun(startAhead(0), line, firstWord, word), WORDS, a, b, c, d);
    }
}
