package dev.sugarcube;

import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.Tiles;
import dev.sugarcube.routines.tiles.common.Sums;
import dev.sugarcube.routines.tiles.common.TileRules;

/**
 * An {@link Accumulator} of doubles, for products of tiles of doubles. It is not specified in which order a product is summed,
 * or whether its multiplications are fused with the additions.
 */
public final class AccumulatorOfDoubles {
    /** Computes an element's new value. The row and the column are relative to the accumulator. */
    @FunctionalInterface
    public interface Update {
        double apply(int row, int column, double value);
    }

    /** Receives an element. The row and the column are relative to the accumulator. */
    @FunctionalInterface
    public interface Visitor {
        void accept(int row, int column, double value);
    }

    private final Sums sums;

    private AccumulatorOfDoubles(Sums sums) {
        this.sums = sums;
    }

    /**
     * Creates an accumulator of zeros, with at most 64 elements for each item of the group and 16,384 in all.
     *
     * @param item the calling item
     * @param rows a multiple of half the group size, and of 16, up to 256
     * @param columns a multiple of 16, up to 256
     */
    public static AccumulatorOfDoubles zeros(Item item, @Comptime int rows, @Comptime int columns) {
        Sums sums = Tiles.sums(item, MatrixFormat.DOUBLE, rows, columns);
        sums.fill(0);
        return new AccumulatorOfDoubles(sums);
    }

    /** The number of rows, which is a constant to the compiler. */
    public int rows() {
        return sums.rows();
    }

    /** The number of columns, which is a constant to the compiler. */
    public int columns() {
        return sums.columns();
    }

    /** Sets every element. */
    public void fill(double value) {
        sums.fill(value);
    }

    /** Replaces the elements by the product of two tiles. */
    public void multiply(Tile left, Tile right) {
        Tiles.multiply(sums, left.factor, right.factor, false);
    }

    /** Adds the product of two tiles. */
    public void multiplyAdd(Tile left, Tile right) {
        Tiles.multiply(sums, left.factor, right.factor, true);
    }

    /** Replaces each element. The item that holds it calls the function, once. */
    public void update(Update update) {
        sums.forEach((index, row, column) ->
                sums.set(index, update.apply(row, column, sums.get(index).doubleValue())));
    }

    /** Passes each element to the visitor, once, in the item that holds it. */
    public void forEach(Visitor visitor) {
        sums.forEach((index, row, column) ->
                visitor.accept(row, column, sums.get(index).doubleValue()));
    }

    /**
     * Like {@link Accumulator#store}. The elements are converted to the matrix's type as by a cast.
     *
     * @param position counted in tiles of this accumulator's size
     */
    public void store(TiledMatrix matrix, TilePosition position) {
        sums.store(TileRules.requireArray(matrix.source), position.place);
    }
}
