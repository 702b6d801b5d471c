package dev.sugarcube;

import dev.sugarcube.routines.tiles.Tiles;
import dev.sugarcube.routines.tiles.common.Factor;

/**
 * A part of a matrix in a group's shared memory or registers, for an {@link Accumulator} to multiply. Elements beyond the matrix's
 * edges are zeros. It exists only inside the kernel.
 *
 * <p>Each side is a multiple of 16, up to 256, and the group's size a multiple of 32. Tiles belong to the whole group:
 * all its items make each call together and with the same arguments, and a kernel in which they might not is refused.
 * So is a launch that may write the elements that it reads as tiles.
 */
public final class Tile {
    final Factor factor;

    Tile(Factor factor) {
        this.factor = factor;
    }

    /**
     * Copies one tile and waits for it. A {@link TilePipeline} prefetches a sequence of tiles instead.
     *
     * @param item the calling item
     * @param rows the tile's height in elements
     * @param columns the tile's width in elements
     * @param position counted in tiles of this size
     */
    public static Tile load(
            Item item, TiledMatrix matrix, @Comptime int rows, @Comptime int columns, TilePosition position) {
        return new Tile(Tiles.load(item, matrix.source, rows, columns, position.place));
    }

    /**
     * Like {@link #load}, for the left factor of many products. Where a device's units can take that from registers, each item
     * keeps its share there, if that is at most 128 halves or bfloat16s.
     */
    public static Tile loadLeft(
            Item item, TiledMatrix matrix, @Comptime int rows, @Comptime int columns, TilePosition position) {
        return new Tile(Tiles.loadLeft(item, matrix.source, rows, columns, position.place));
    }

    /** The number of rows, which is a constant to the compiler. */
    public int rows() {
        return factor.rows();
    }

    /** The number of columns, which is a constant to the compiler. */
    public int columns() {
        return factor.columns();
    }

    /** The same elements with rows and columns exchanged. It copies nothing. */
    public Tile transposed() {
        return new Tile(factor.shared().transposed());
    }
}
