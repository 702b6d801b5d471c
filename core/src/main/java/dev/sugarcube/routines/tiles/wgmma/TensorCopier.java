package dev.sugarcube.routines.tiles.wgmma;

import dev.sugarcube.Unroll;
import dev.sugarcube.routines.tiles.common.Copier;
import dev.sugarcube.routines.tiles.common.MatrixBatch;
import dev.sugarcube.routines.tiles.common.TileHardware;

/**
 * Copies with Hopper's tensor copy engine, into a ring of stages. The target decides who starts a copy: a producer
 * that runs ahead of the items, or else the last subgroup to leave the stage.
 */
public abstract class TensorCopier<S extends MatrixBatch> extends Copier<S> {
    /** With so many stages, the products of the previous tile may still run while the next is awaited. */
    private static final int STAGES_TO_OVERLAP = 4;

    private final int[] ring;

    TensorCopier(Plan<S> plan) {
        super(plan, plan.stages());
        this.ring = TileHardware.sharedWords(item, stages * TileHardware.CHUNK_WORDS);
        TileHardware.settle(memory);
        startAt(TileHardware.open(ring, 1));
        for (@Unroll int step = 0; step < stagesAhead(); step++) {
            MatrixBatch.Window window = windowAhead(step);
            if (hasAhead(step)) {
                start(ring, startAhead(step), window);
            }
        }
    }

    private int stagesAhead() {
        return stages - (stages >= STAGES_TO_OVERLAP ? 2 : 1);
    }

    @Override
    public void bring() {
        MatrixBatch.Window window = windowAhead(stagesAhead());
        if (stages >= STAGES_TO_OVERLAP) {
            TileHardware.retire(memory);
        } else {
            TileHardware.settle(memory);
        }
        TileHardware.release(ring, stages >= STAGES_TO_OVERLAP ? 1 : 0);
        // Zeros take longer to copy than elements, so those after the last tile are brought only if they are asked for.
        if (stagesAhead() == 0 || hasAhead(stagesAhead()) || !hasAhead(0)) {
            start(ring, hasAhead(0) ? startAhead(stagesAhead()) : startAhead(0), window);
        }
        TileHardware.await(ring);
    }

    @Override
    public boolean finishReads() {
        TileHardware.fenceCopies();
        item.subgroup().barrier();
        return false;
    }

    @Override
    public boolean rounds() {
        return true;
    }

    /** Fills the stage that starts at a word. The constructor calls it too. */
    abstract void start(int[] ring, int first, MatrixBatch.Window window);
}
