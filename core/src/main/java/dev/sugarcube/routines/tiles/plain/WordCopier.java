package dev.sugarcube.routines.tiles.plain;

import dev.sugarcube.routines.tiles.common.AsyncProducts;
import dev.sugarcube.routines.tiles.common.Copier;
import dev.sugarcube.routines.tiles.common.Indices;
import dev.sugarcube.routines.tiles.common.MatrixBatch;
import dev.sugarcube.routines.tiles.common.PackedElements;
import dev.sugarcube.routines.tiles.common.Source;
import dev.sugarcube.routines.tiles.common.TileHardware;

/** Copies a tile when it is asked for, element by element. It takes any matrix on any device. */
public final class WordCopier extends Copier<Source> {
    public WordCopier(Plan<Source> plan) {
        super(plan, 1);
    }

    @Override
    public void bring() {
        MatrixBatch.Window window = windowAhead(0);
        AsyncProducts.await(memory);
        TileHardware.barrier(item);
        for (int own = item.localIndex(); own < layout.lines() * layout.lineWords(); own += item.groupSize()) {
            int line = Indices.divide(own, layout.lineWords());
            int word = Indices.remainder(own, layout.lineWords());
            int bits = PackedElements.assemble(
                    layout.format(), word, (element, part) -> source.loadOrZero(window, line, element, part));
            TileHardware.store(memory, layout.indexOf(line, word), bits);
        }
        AsyncProducts.publishStores();
        demandBarrier();
    }
}
