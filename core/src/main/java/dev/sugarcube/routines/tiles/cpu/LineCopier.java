package dev.sugarcube.routines.tiles.cpu;

import dev.sugarcube.routines.tiles.common.Copier;
import dev.sugarcube.routines.tiles.common.MatrixBatch;
import dev.sugarcube.routines.tiles.common.Source;
import dev.sugarcube.routines.tiles.common.TileHardware;

/** Copies a tile of an aligned matrix when it is asked for, a line at a time. */
public final class LineCopier extends Copier<Source> {
    public LineCopier(Plan<Source> plan) {
        super(plan, 1);
    }

    @Override
    public void bring() {
        MatrixBatch.Window window = windowAhead(0);
        TileHardware.barrier(item);
        if (item.localIndex() == 0) {
            int lines = source.has(window, 0, 0) ? Math.min(layout.lines(), source.lines - window.firstLine()) : 0;
            int width = Math.min(layout.width(), source.width - window.firstElement());
            TileHardware.copyLines(
                    memory,
                    source.array,
                    layout.paddedLineWords(),
                    source.indexOf(window, 0, 0),
                    source.lineStride,
                    lines,
                    width,
                    lines == layout.lines() && width == layout.width());
        }
        demandBarrier();
    }
}
