package dev.sugarcube.routines.tiles.mma;

import dev.sugarcube.Item;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.Factor;
import dev.sugarcube.routines.tiles.common.SharedTile;
import dev.sugarcube.routines.tiles.common.TileHardware;

/** A tile in shared memory, of which each band also keeps its own rows in registers, as PTX's units take a left operand. */
public final class BandTile implements Factor {
    /** Half of what an accumulator may take. */
    private static final int MAX_WORDS_PER_ITEM = 64;

    public final int[] words;
    private final SharedTile shared;

    private BandTile(Item item, SharedTile shared) {
        this.shared = shared;
        this.words = WarpProduct.load(new BandSums(item, MatrixFormat.FLOAT, rows(), columns()), shared);
    }

    /** Returns the same tile if the units cannot take it from registers, or those cannot hold it. */
    public static Factor of(Item item, Factor tile) {
        return TileHardware.units().isPtx()
                        && tile.format().isNarrow()
                        && tile.rows() % (item.groupSize() / 2) == 0
                        && tile.format().wordsIn(tile.rows() * tile.columns()) <= MAX_WORDS_PER_ITEM * item.groupSize()
                ? new BandTile(item, tile.shared())
                : tile;
    }

    @Override
    public int rows() {
        return shared.rows();
    }

    @Override
    public int columns() {
        return shared.columns();
    }

    @Override
    public MatrixFormat format() {
        return shared.format();
    }

    @Override
    public SharedTile shared() {
        return shared;
    }
}
