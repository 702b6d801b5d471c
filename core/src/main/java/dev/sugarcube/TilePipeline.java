package dev.sugarcube;

import dev.sugarcube.routines.tiles.Tiles;
import dev.sugarcube.routines.tiles.common.Copier;
import java.util.function.IntFunction;

/**
 * A sequence of {@linkplain Tile tiles} of one matrix, each copied while earlier ones are in use. It exists only inside
 * the kernel, and need not be read to its end.
 *
 * {@snippet :
 * TilePipeline left = TilePipeline.of(item, a, 128, 64, 4, steps, step -> TilePosition.of(row, step));
 * TilePipeline right = TilePipeline.of(item, b, 64, 128, 4, steps, step -> TilePosition.of(step, column));
 * for (int step = 0; step < steps; step++) {
 *     sums.multiplyAdd(left.next(), right.next());
 * }
 * }
 */
public final class TilePipeline {
    private final Copier<?> copier;

    private TilePipeline(Copier<?> copier) {
        this.copier = copier;
    }

    /**
     * Starts the first copies.
     *
     * @param item the calling item
     * @param rows each tile's height in elements
     * @param columns each tile's width in elements
     * @param stages from 1 to 8: the most tiles that shared memory holds at once. A device may use fewer.
     * @param steps the length of the sequence, after which every tile is zeros
     * @param positions gives the position for each step. Every item calls it at most once for each, in order, and at
     *     some time before that tile is returned.
     */
    public static TilePipeline of(
            Item item,
            TiledMatrix matrix,
            @Comptime int rows,
            @Comptime int columns,
            @Comptime int stages,
            int steps,
            IntFunction<TilePosition> positions) {
        return new TilePipeline(
                Tiles.copier(item, matrix.source, rows, columns, stages, steps, step -> positions.apply(step).place));
    }

    /** Waits for the next tile. Using an earlier tile after this call is a fault. */
    public Tile next() {
        return new Tile(copier.next());
    }
}
