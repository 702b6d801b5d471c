package dev.sugarcube;

import dev.sugarcube.routines.tiles.Tiles;
import dev.sugarcube.routines.tiles.common.Sums;
import java.util.function.BinaryOperator;

/**
 * A matrix of floats in the registers of a whole group, which sums products of {@linkplain Tile tiles} on the device's
 * matrix units, if it has any. It exists only inside the kernel, and follows the rules of tiles.
 *
 * <p>Which item holds which element is not specified, nor the order and the rounding of a product's sums.
 */
public final class Accumulator {
    /** Gives an element's new value. The row and the column count from the accumulator's corner. */
    @FunctionalInterface
    public interface Update {
        float apply(int row, int column, float value);
    }

    /** Takes an element. The row and the column count from the accumulator's corner. */
    @FunctionalInterface
    public interface Visitor {
        void accept(int row, int column, float value);
    }

    /** Takes a row, counted from the accumulator's first, and its value. */
    @FunctionalInterface
    public interface RowVisitor {
        void accept(int row, float value);
    }

    private final Sums sums;

    private Accumulator(Sums sums) {
        this.sums = sums;
    }

    /**
     * A new accumulator of zeros. Its rows are a multiple of half the group's size, and it has at most 128 elements for
     * each item and 32,768 in all.
     */
    public static Accumulator zeros(Item item, @Comptime int rows, @Comptime int columns) {
        Sums sums = Tiles.sums(item, rows, columns);
        sums.fill(0);
        return new Accumulator(sums);
    }

    /** A constant to the compiler. */
    public int rows() {
        return sums.rows();
    }

    /** A constant to the compiler. */
    public int columns() {
        return sums.columns();
    }

    /** Sets every element. */
    public void fill(float value) {
        sums.fill(value);
    }

    /** Replaces the elements by the product of two tiles of one format. */
    public void multiply(Tile left, Tile right) {
        Tiles.multiply(sums, left.shared, right.shared, false);
    }

    /** Adds the product of two tiles of one format. */
    public void multiplyAdd(Tile left, Tile right) {
        Tiles.multiply(sums, left.shared, right.shared, true);
    }

    /** Adds the product of an accumulator, rounded to the tile's format, and the tile. */
    public void multiplyAdd(Accumulator left, Tile right) {
        Tiles.multiplyAdd(sums, left.sums, right.shared);
    }

    /** Replaces each element. The item that holds it calls the function, once. */
    public void update(Update update) {
        sums.forEach((values, index, row, column) -> values[index] = update.apply(row, column, values[index]));
    }

    /** Replaces each element by what the operator makes of it and its row's value, in that order. */
    public void update(RowValues rowValues, BinaryOperator<Float> operator) {
        sums.combine(rowValues.parts, operator);
    }

    /** Passes each element to the visitor, once, in the item that holds it. */
    public void forEach(Visitor visitor) {
        sums.forEach((values, index, row, column) -> visitor.accept(row, column, values[index]));
    }

    /** Passes each row's value to the visitor, once, in some item. */
    public void forEachRow(RowValues rowValues, RowVisitor visitor) {
        sums.forEachRow(rowValues.parts, visitor::accept);
    }

    /** The same value for each row. */
    public RowValues rowValues(float value) {
        return new RowValues(sums.filledRows(value));
    }

    /** Combines the elements of each row, with an operator that is commutative and associative, such as {@code Math::max}. */
    public RowValues reduceRows(BinaryOperator<Float> operator) {
        return new RowValues(sums.reduceRows(operator));
    }

    /**
     * Writes the elements, rounded as the matrix's array does, as a tile of this size. What lies outside is left out. The
     * store comes after the group's earlier accesses to those elements, and before its later ones.
     */
    public void store(TiledMatrix matrix, TilePosition position) {
        sums.store(matrix.source, position.place);
    }
}
