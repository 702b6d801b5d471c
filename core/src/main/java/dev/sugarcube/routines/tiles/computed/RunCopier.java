package dev.sugarcube.routines.tiles.computed;

import dev.sugarcube.Unroll;
import dev.sugarcube.routines.tiles.common.AsyncProducts;
import dev.sugarcube.routines.tiles.common.Copier;
import dev.sugarcube.routines.tiles.common.Indices;
import dev.sugarcube.routines.tiles.common.MatrixBatch;
import dev.sugarcube.routines.tiles.common.TileHardware;

/** Makes a tile when it is asked for, run by run. It takes any size on any device. */
final class RunCopier extends Copier<ComputedSource> {
    RunCopier(Plan<ComputedSource> plan) {
        super(plan, 1);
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
            int[] held = new int[source.runs.heldWords()];
            source.runs.load(run, held);
            for (@Unroll int i = 0; i < source.runWords(); i++) {
                TileHardware.store(
                        memory, layout.indexOf(line, word + i), source.runs.decode(run, held, layout.format(), i));
            }
        } else {
            for (@Unroll int i = 0; i < source.runWords(); i++) {
                TileHardware.store(memory, layout.indexOf(line, word + i), 0);
            }
        }
    }
}
