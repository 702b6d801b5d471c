package dev.sugarcube;

import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.Tiles;
import dev.sugarcube.routines.tiles.common.Sums;
import dev.sugarcube.routines.tiles.common.TileRules;
import java.util.function.BinaryOperator;

/**
 * A matrix of floats in the registers of a whole group, which sums products of {@linkplain Tile tiles} on the device's
 * matrix units (tensor cores), if it has any. It exists only inside the kernel, and all items of the group must make
 * each call together, as with a tile.
 *
 * <p>It takes tiles of halves, bfloat16s, floats and fp8, whose two formats count as one here. Bytes need an {@link
 * AccumulatorOfInts}, and doubles an {@link AccumulatorOfDoubles}.
 *
 * <p>It is not specified which item holds which element, or in which order and with what rounding a product is summed.
 */
public final class Accumulator {
    /**
     * Computes an element's new value. The row and the column are relative to the accumulator, not to the whole matrix.
     */
    @FunctionalInterface
    public interface Update {
        float apply(int row, int column, float value);
    }

    /** Receives an element. The row and the column are relative to the accumulator, not to the whole matrix. */
    @FunctionalInterface
    public interface Visitor {
        void accept(int row, int column, float value);
    }

    /** Receives a row's index within the accumulator, and that row's value. */
    @FunctionalInterface
    public interface RowVisitor {
        void accept(int row, float value);
    }

    private final Sums sums;

    Accumulator(Sums sums) {
        this.sums = sums;
    }

    /**
     * Creates an accumulator of zeros, with at most 128 elements for each item of the group and 32,768 in all.
     *
     * @param item the calling item
     * @param rows a multiple of half the group size, and of 16, up to 256
     * @param columns a multiple of 16, up to 256
     */
    public static Accumulator zeros(Item item, @Comptime int rows, @Comptime int columns) {
        Sums sums = Tiles.sums(item, MatrixFormat.FLOAT, rows, columns);
        sums.fill(0);
        return new Accumulator(sums);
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
    public void fill(float value) {
        sums.fill(value);
    }

    /** Replaces the elements by the product of two tiles of one format. */
    public void multiply(Tile left, Tile right) {
        Tiles.multiply(sums, left.factor, right.factor, false);
    }

    /** Adds the product of two tiles of one format. */
    public void multiplyAdd(Tile left, Tile right) {
        Tiles.multiply(sums, left.factor, right.factor, true);
    }

    /** Adds the product of an accumulator, rounded to the tile's format, and the tile. */
    public void multiplyAdd(Accumulator left, Tile right) {
        Tiles.multiplyAdd(sums, left.sums, right.factor.shared());
    }

    /** Replaces each element. The item that holds it calls the function, once. */
    public void update(Update update) {
        float[] values = sums.floats();
        sums.forEach((index, row, column) -> values[index] = update.apply(row, column, values[index]));
    }

    /** Replaces each element by {@code operator.apply(element, valueOfItsRow)}. */
    public void update(RowValues rowValues, BinaryOperator<Float> operator) {
        sums.combine(rowValues.parts, operator);
    }

    /** Multiplies each element by the value of its row. Some devices skip that for runs of rows whose factors are all one. */
    public void scaleRows(RowValues factors) {
        sums.scaleRows(factors.parts);
    }

    /**
     * Replaces each element by {@code operator.apply(element, elementOfTheOther)}. The other accumulator has the same
     * size, and may be this one.
     */
    public void zip(Accumulator other, BinaryOperator<Float> operator) {
        sums.zip(other.sums, operator);
    }

    /** Passes each element to the visitor, once, in the item that holds it. */
    public void forEach(Visitor visitor) {
        sums.forEach((index, row, column) -> visitor.accept(row, column, sums.floats()[index]));
    }

    /** Passes each row's value to the visitor, once, in some item. */
    public void forEachRow(RowValues rowValues, RowVisitor visitor) {
        sums.forEachRow(rowValues.parts, visitor::accept);
    }

    /** Returns row values for this accumulator that all equal {@code value}. */
    public RowValues rowValues(float value) {
        return new RowValues(sums.filledRows(value));
    }

    /** Combines the elements of each row, with an operator that is commutative and associative, such as {@code Math::max}. */
    public RowValues reduceRows(BinaryOperator<Float> operator) {
        return new RowValues(sums.reduceRows(operator));
    }

    /**
     * Stores the elements as one tile of the matrix, rounded to the matrix's element type. Elements that fall outside
     * the matrix are skipped. The store is ordered after the group's earlier accesses to those elements, and before its
     * later ones.
     *
     * @param position counted in tiles of this accumulator's size
     */
    public void store(TiledMatrix matrix, TilePosition position) {
        sums.store(TileRules.requireArray(matrix.source), position.place);
    }
}
