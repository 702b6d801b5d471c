package dev.sugarcube.routines.tiles.computed;

import dev.sugarcube.Unroll;
import dev.sugarcube.routines.tiles.common.AsyncProducts;
import dev.sugarcube.routines.tiles.common.Copier;
import dev.sugarcube.routines.tiles.common.MatrixBatch;
import dev.sugarcube.routines.tiles.common.TileHardware;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Makes tiles in registers, and stores them a chunk at a time. The words of the next tile are loaded while this one is used.
 *
 * <p>A warp waits until the units have taken up its last {@code wgmma}, so little of its own work overlaps them. Instead the
 * warpgroups take turns: after a tile's barrier every other one makes its share of the next tile and then multiplies, and the
 * rest do it the other way round.
 */
final class DecodingCopier extends Copier<ComputedSource> {
    private static final int WORDS = TileHardware.CHUNK_WORDS;

    /** With so many stages, the products of the previous tile may still run at the next one's barrier. */
    private static final int STAGES_TO_OVERLAP = 3;

    private static final int WARPGROUP = 128;

    private final Runs runs;
    private final @Nullable ChunkFinder finder;
    private final boolean isSequence;
    private final boolean takesTurns;

    /** Whether the loads for a tile follow the stores of the one before at once, and so need its window early. */
    private final boolean loadsEarly;

    /** The words of each of the item's runs, for the next tile that it makes. */
    private final int[] held;

    /** That of the next tile, and that of the tile which is loaded next. */
    private MatrixBatch.Window window;

    private MatrixBatch.Window toLoad;
    private boolean isFirst = true;

    DecodingCopier(Plan<ComputedSource> plan, boolean isSequence) {
        super(plan, Math.min(plan.stages(), AsyncProducts.exist() ? STAGES_TO_OVERLAP : 2));
        this.runs = source.runs;
        this.finder = runs instanceof GatheredRuns gathered ? new ChunkFinder(this, gathered) : null;
        this.isSequence = isSequence;
        this.takesTurns = AsyncProducts.exist() && stages > 1 && item.groupSize() >= 2 * WARPGROUP;
        this.loadsEarly = isSequence && AsyncProducts.exist() && runs.heldWords() > 0;
        this.held = TileHardware.ownWords(Math.max(runs.heldWords() * runsPerItem(source.runWords()), 1));
        this.window = windowAhead(0);
        this.toLoad = window;
        load();
        if (loadsEarly) {
            toLoad = windowAhead(1);
        }
        // In a loop, items may still be reading what the last pass left here.
        AsyncProducts.await(memory);
        TileHardware.barrier(item);
    }

    private boolean worksAhead() {
        return takesTurns && (item.localIndex() & WARPGROUP) != 0;
    }

    @Override
    public void bring() {
        // All items were done with this stage at the barrier before they read the latest one.
        if (claimBarrier()) {
            TileHardware.barrier(item);
            afterBarrier();
        }
        if (AsyncProducts.exist() && stages == 1) {
            TileHardware.settle(memory);
            TileHardware.barrier(item);
        }
        if (!worksAhead() || isFirst) {
            make();
        }
        isFirst = false;
        if (stages == STAGES_TO_OVERLAP) {
            TileHardware.retire(memory);
        } else {
            AsyncProducts.await(memory);
        }
        demandBarrier();
    }

    @Override
    public void afterBarrier() {
        if (!isSequence) {
            return;
        }
        if (loadsEarly) {
            window = toLoad;
            toLoad = windowAhead(1);
        } else {
            // Past the barrier, the units multiply while the next addresses are worked out.
            window = windowAhead(0);
            toLoad = window;
            load();
        }
        if (worksAhead()) {
            make();
        }
    }

    @Override
    public boolean finishReads() {
        return stages == 1 && !AsyncProducts.exist();
    }

    /** A fence waits for an item's loads, so the next ones come after it. */
    private void make() {
        store();
        AsyncProducts.publishStores();
        if (loadsEarly) {
            load();
        }
    }

    private void load() {
        if (runs.heldWords() == 0 || !source.has(toLoad)) {
            return;
        }
        if (finder != null) {
            finder.forEach(toLoad, (own, _, _, index) -> hold(own, words -> ((GatheredRuns) runs).load(index, words)));
        } else {
            forOwnRuns(
                    source.runWords(),
                    (own, line, linesAhead, word) ->
                            hold(own, words -> runs.load(source.runNear(toLoad, line + linesAhead, word), words)));
        }
    }

    private void hold(int own, Consumer<int[]> loader) {
        int[] words = new int[runs.heldWords()];
        loader.accept(words);
        for (@Unroll int i = 0; i < words.length; i++) {
            held[own * words.length + i] = words[i];
        }
    }

    private void store() {
        if ((runs.heldWords() == 0 || finder != null) && !source.has(window)) {
            forOwnChunks((_, line, linesAhead, word) -> storeChunk(line + linesAhead, word, 0, 0, 0, 0, 0));
            return;
        }
        forOwnRuns(source.runWords(), (own, firstLine, linesAhead, word) -> {
            int line = firstLine + linesAhead;
            // A finder has given zeros for what lies outside.
            int exists = finder != null
                    ? -1
                    : source.ifHas(window, line, layout.format().elementsIn(word), -1, 0);
            int[] words = new int[runs.heldWords()];
            for (@Unroll int i = 0; i < words.length; i++) {
                words[i] = held[own * words.length + i];
            }
            // A branch would keep the loads of a function of single elements from overlapping those of the next run.
            if (words.length == 0) {
                storeRun(source.runNear(window, line, word), words, line, word, exists);
            } else if (exists != 0) {
                storeRun(source.runNear(window, line, word), words, line, word, -1);
            } else {
                for (@Unroll int i = 0; i < source.runWords(); i += WORDS) {
                    storeChunk(line, word, i, 0, 0, 0, 0);
                }
            }
        });
    }

    private void storeRun(Runs.Run run, int[] words, int line, int word, int mask) {
        IntUnaryOperator decoded = runs.decode(run, words, layout.format());
        for (@Unroll int i = 0; i < source.runWords(); i += WORDS) {
            storeChunk(
                    line,
                    word,
                    i,
                    decoded.applyAsInt(i) & mask,
                    decoded.applyAsInt(i + 1) & mask,
                    decoded.applyAsInt(i + 2) & mask,
                    decoded.applyAsInt(i + 3) & mask);
        }
    }

    private void storeChunk(int line, int firstWord, int word, int a, int b, int c, int d) {
        TileHardware.storeWords(memory, layout.indexInRun(startAhead(0), line, firstWord, word), WORDS, a, b, c, d);
    }
}
