package dev.sugarcube;

import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.Tiles;
import dev.sugarcube.routines.tiles.common.Sums;
import dev.sugarcube.routines.tiles.common.TileRules;

/**
 * An {@link Accumulator} of ints, for products of tiles of signed bytes. The sums are exact on every device, and wrap around
 * like any ints, which takes more than 131,071 terms. A product's depth is a multiple of 32.
 */
public final class AccumulatorOfInts {
    /** Computes an element's new value. The row and the column are relative to the accumulator. */
    @FunctionalInterface
    public interface Update {
        int apply(int row, int column, int value);
    }

    /** Receives an element. The row and the column are relative to the accumulator. */
    @FunctionalInterface
    public interface Visitor {
        void accept(int row, int column, int value);
    }

    /** Makes a float of an element, as by a scale. The row and the column are relative to the accumulator. */
    @FunctionalInterface
    public interface Conversion {
        float apply(int row, int column, int value);
    }

    private final Sums sums;

    private AccumulatorOfInts(Sums sums) {
        this.sums = sums;
    }

    /**
     * Creates an accumulator of zeros, with at most 128 elements for each item of the group and 32,768 in all.
     *
     * @param item the calling item
     * @param rows a multiple of half the group size, and of 16, up to 256
     * @param columns a multiple of 16, up to 256
     */
    public static AccumulatorOfInts zeros(Item item, @Comptime int rows, @Comptime int columns) {
        Sums sums = Tiles.sums(item, MatrixFormat.INT, rows, columns);
        sums.fill(0);
        return new AccumulatorOfInts(sums);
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
    public void fill(int value) {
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
                sums.set(index, update.apply(row, column, sums.get(index).intValue())));
    }

    /** Passes each element to the visitor, once, in the item that holds it. */
    public void forEach(Visitor visitor) {
        sums.forEach((index, row, column) ->
                visitor.accept(row, column, sums.get(index).intValue()));
    }

    /** Returns a new accumulator of what the conversion makes of each element. The item that holds it calls that, once. */
    public Accumulator toFloats(Conversion conversion) {
        Sums floats = Tiles.sums(sums.item, MatrixFormat.FLOAT, rows(), columns());
        floats.fill(0);
        floats.settle();
        sums.forEach((index, row, column) ->
                floats.set(index, conversion.apply(row, column, sums.get(index).intValue())));
        return new Accumulator(floats);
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
