package dev.sugarcube.routines.tiles.computed;

import dev.sugarcube.Unroll;
import dev.sugarcube.routines.tiles.common.AsyncProducts;
import dev.sugarcube.routines.tiles.common.Copier;
import dev.sugarcube.routines.tiles.common.Indices;
import dev.sugarcube.routines.tiles.common.MatrixBatch;
import dev.sugarcube.routines.tiles.common.TileHardware;
import java.util.function.IntUnaryOperator;

/** Makes a tile when it is asked for, run by run. It takes any size on any device. */
final class RunCopier extends Copier<ComputedSource> {
    private final Runs runs;

    RunCopier(Plan<ComputedSource> plan, Runs runs) {
        super(plan, 1);
        this.runs = runs;
    }

    @Override
    public void bring() {
        MatrixBatch.Window window = windowAhead(0);
        AsyncProducts.await(memory);
        TileHardware.barrier(item);
        int perLine = layout.lineWords() / source.runWords();
        for (int own = item.localIndex(); own < layout.lines() * perLine; own += item.groupSize()) {
            make(window, Indices.divide(own, perLine), Indices.remainder(own, perLine) * source.runWords());
        }
        AsyncProducts.publishStores();
        demandBarrier();
    }

    private void make(MatrixBatch.Window window, int line, int word) {
        if (source.has(window, line, layout.format().elementsIn(word))) {
            Runs.Run run = source.runNear(window, line, word);
            int[] held = new int[runs.heldWords()];
            runs.load(run, held);
            IntUnaryOperator decoded = runs.decode(run, held, layout.format());
            for (@Unroll int i = 0; i < source.runWords(); i++) {
                TileHardware.store(memory, layout.indexOf(line, word + i), decoded.applyAsInt(i));
            }
        } else {
            for (@Unroll int i = 0; i < source.runWords(); i++) {
                TileHardware.store(memory, layout.indexOf(line, word + i), 0);
            }
        }
    }
}
