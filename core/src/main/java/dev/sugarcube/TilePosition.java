package dev.sugarcube;

import dev.sugarcube.routines.tiles.common.Place;

/**
 * The position of a tile in a {@link TiledMatrix}. Rows and columns count whole tiles: with tiles of 64 x 32, row 1 and
 * column 2 start at element (64, 64). A position may lie outside the matrix or the batch. Immutable.
 */
public final class TilePosition {
    final Place place;

    private TilePosition(int matrix, int row, int column) {
        this.place = new Place(matrix, row, column);
    }

    /** A tile of the first matrix, or the only one. */
    public static TilePosition of(int row, int column) {
        return new TilePosition(0, row, column);
    }

    /**
     * A tile of any matrix of the batch.
     *
     * @param matrix the matrix's index in the batch
     */
    public static TilePosition of(int matrix, int row, int column) {
        return new TilePosition(matrix, row, column);
    }
}
