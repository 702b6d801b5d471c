package dev.sugarcube.routines.tiles.computed;

import dev.sugarcube.routines.tiles.common.AsyncProducts;
import dev.sugarcube.routines.tiles.common.Copier;
import dev.sugarcube.routines.tiles.common.MatrixBatch;
import dev.sugarcube.routines.tiles.common.TileHardware;

/** Copies the chunks of a gathered matrix with {@code cp.async}, into a ring of stages. */
final class GatheringCopier extends Copier<ComputedSource> {
    /** With so many stages, the products of the previous tile may still run while the next is awaited. */
    private static final int STAGES_TO_OVERLAP = 3;

    private final GatheredRuns runs;
    private final ChunkFinder finder;
    private final int[] ring;

    GatheringCopier(Plan<ComputedSource> plan, GatheredRuns runs) {
        super(plan, plan.stages());
        this.runs = runs;
        this.finder = new ChunkFinder(this, runs);
        this.ring = TileHardware.sharedWords(item, stages * TileHardware.CHUNK_WORDS);
        AsyncProducts.await(memory);
        TileHardware.open(ring, item.groupSize());
        for (int step = 0; step < stagesAhead(); step++) {
            start(step);
        }
    }

    private boolean overlaps() {
        return AsyncProducts.exist() && stages >= STAGES_TO_OVERLAP;
    }

    private int stagesAhead() {
        return stages - (overlaps() ? 2 : 1);
    }

    @Override
    public void bring() {
        if (overlaps()) {
            TileHardware.retire(memory);
        } else {
            AsyncProducts.await(memory);
        }
        // A fence may wait for the item's later copies too, so those start after it.
        boolean awaitsFirst = AsyncProducts.exist() && stagesAhead() > 0;
        if (awaitsFirst) {
            await();
        }
        TileHardware.barrier(item);
        start(stagesAhead());
        if (!awaitsFirst) {
            await();
        }
    }

    /** The copies count as ordinary stores, which {@code wgmma} does not see without a fence. */
    private void await() {
        TileHardware.await(ring);
        AsyncProducts.publishStores();
    }

    private void start(int ahead) {
        int start = startAhead(ahead);
        if (!source.has(windowAhead(ahead, window -> gather(window, start)))) {
            forOwnChunks((_, line, linesAhead, word) -> copy(start, line + linesAhead, word, -1));
        }
        TileHardware.arrive(ring);
    }

    private void gather(MatrixBatch.Window window, int start) {
        finder.forEach(window, (_, line, word, index) -> copy(start, line, word, index));
    }

    private void copy(int start, int line, int word, int index) {
        TileHardware.copyWords(
                memory,
                runs.array(),
                start + layout.indexOf(line, word),
                Math.max(index, 0),
                ~index >> (Integer.SIZE - 1) & TileHardware.CHUNK_WORDS * Integer.BYTES);
    }
}
