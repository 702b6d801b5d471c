package dev.sugarcube.routines.tiles.computed;

import dev.sugarcube.Unroll;
import dev.sugarcube.routines.tiles.common.Copier;
import dev.sugarcube.routines.tiles.common.MatrixBatch;
import dev.sugarcube.routines.tiles.common.TileHardware;

/**
 * Finds an item's chunks of each tile of a gathered matrix. Of unfolded images it keeps the windows while the tiles stay in one row,
 * since finding those is most of the work, and a GPU's compiler does not take it out of the loop.
 */
final class ChunkFinder {
    interface Action {
        /** The index is negative for zeros, also outside the matrix. */
        void accept(int own, int line, int word, int index);
    }

    private static final int WINDOW_WORDS = Unfolding.MAX_RANK + 1;

    private final Copier<ComputedSource> copier;
    private final ComputedSource source;
    private final GatheredRuns runs;

    /** For each chunk, its window's coordinates and then its index, as of a first line. */
    private final int[] windows;

    private int firstLine = -1;

    ChunkFinder(Copier<ComputedSource> copier, GatheredRuns runs) {
        this.copier = copier;
        this.source = copier.source;
        this.runs = runs;
        this.windows = TileHardware.ownWords(WINDOW_WORDS * copier.chunksPerItem());
    }

    /** The tile has elements. */
    void forEach(MatrixBatch.Window tile, Action action) {
        if (runs.indices() instanceof Unfolding images && tile.firstLine() != firstLine) {
            firstLine = tile.firstLine();
            copier.forOwnChunks((own, line, linesAhead, _) -> keep(own, images, firstLine + line + linesAhead));
        }
        copier.forOwnChunks((own, base, linesAhead, word) -> {
            int line = base + linesAhead;
            int element = source.format().elementsIn(word);
            if (runs.indices() instanceof Unfolding images) {
                int column = tile.firstElement() + element;
                int index = indexOf(own, images, images.tapOf(tile.matrixOffset(), column));
                action.accept(own, line, word, index | ((source.width - 1 - column) & Integer.MIN_VALUE));
            } else {
                int index = runs.indexOf(source.runNear(tile, line, word));
                action.accept(own, line, word, source.ifHas(tile, line, element, index, -1));
            }
        });
    }

    private void keep(int own, Unfolding images, int row) {
        Unfolding.Position window = images.windowOf(row);
        for (@Unroll int axis = 0; axis < images.rank(); axis++) {
            windows[own * WINDOW_WORDS + axis] = window.distances()[axis];
        }
        if (Integer.compareUnsigned(row, source.lines) >= 0) {
            // All taps of a window that starts after the image give zeros.
            windows[own * WINDOW_WORDS] = images.x().size();
        }
        windows[own * WINDOW_WORDS + Unfolding.MAX_RANK] = images.indexOf(window);
    }

    private int indexOf(int own, Unfolding images, Unfolding.Position tap) {
        int[] starts = new int[Unfolding.MAX_RANK];
        for (@Unroll int axis = 0; axis < images.rank(); axis++) {
            starts[axis] = windows[own * WINDOW_WORDS + axis];
        }
        return images.indexOf(windows[own * WINDOW_WORDS + Unfolding.MAX_RANK], starts, tap);
    }
}
