package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import java.util.function.BinaryOperator;

/**
 * An accumulator, spread over a group. An item has the elements where some rows meet some columns, and each kind of matrix
 * unit has a subclass that says which. In one kernel, accumulators of one size have one layout, and those of one height give an item
 * the same rows.
 */
public abstract class Sums {
    /** Takes the index of a value among the item's own, and its place. */
    public interface ValueAction {
        void accept(int index, int row, int column);
    }

    /** Takes a place among the item's own rows and columns. */
    public interface OwnAction {
        void accept(int ownRow, int ownColumn);
    }

    public final Item item;

    /** An array of floats, ints or doubles. */
    public final Object values;

    private final int rows;
    private final int columns;
    private final int ownColumns;
    private final Peers peers;

    /** @param peerBits the bits in which the indices differ of items that have the same rows */
    protected Sums(Item item, Object values, int rows, int columns, int peerBits) {
        this.item = item;
        this.values = values;
        this.rows = rows;
        this.columns = columns;
        this.peers = new Peers(item, peerBits);
        this.ownColumns = columns >> Integer.bitCount(peerBits);
    }

    /** The number of the first of the item's rows, which {@link #rowOffset} counts from. */
    protected abstract int firstRow();

    protected abstract int rowOffset(int ownRow);

    protected abstract int firstColumn();

    /** These ascend. */
    protected abstract int columnOffset(int ownColumn);

    /** Where a value is in the array. Neighbours in a row that share a word of a tile follow each other. */
    public abstract int valueAt(int ownRow, int ownColumn);

    /**
     * The bit in which the indices of two items differ if their columns differ in one of the lowest bits, or zero if one item has
     * both.
     */
    protected abstract int peerAt(int columnBit);

    public MatrixFormat format() {
        return values instanceof float[]
                ? MatrixFormat.FLOAT
                : values instanceof int[] ? MatrixFormat.INT : MatrixFormat.DOUBLE;
    }

    /** How many values the item has. */
    public final int length() {
        return rows * columns / item.groupSize();
    }

    public float[] floats() {
        return (float[]) values;
    }

    public Number get(int index) {
        return SumArrays.get(values, index);
    }

    public void set(int index, Number value) {
        SumArrays.set(values, index, value);
    }

    public int rows() {
        return rows;
    }

    public int columns() {
        return columns;
    }

    /** The number of rows in which the item has values. */
    public final int ownRows() {
        return length() / ownColumns;
    }

    public final int ownColumns() {
        return ownColumns;
    }

    public final int rowOf(int ownRow) {
        return firstRow() + rowOffset(ownRow);
    }

    public final int columnOf(int ownColumn) {
        return firstColumn() + columnOffset(ownColumn);
    }

    /** From the item's first row, as a constant. */
    public final int rowDistance(int ownRow) {
        return rowOffset(ownRow) - rowOffset(0);
    }

    public final int columnDistance(int ownColumn) {
        return columnOffset(ownColumn) - columnOffset(0);
    }

    /** How many of an aligned run of columns the item has, if any. The width is a power of two. */
    final int ownColumnsIn(int width) {
        return width == 1 ? 1 : ownColumnsIn(width / 2) * (peerAt(width / 2) == 0 ? 2 : 1);
    }

    Peers peers() {
        return peers;
    }

    /** Makes the values current, and free to be read and changed. */
    public void settle() {
        TileRules.together();
        AsyncProducts.await(values);
    }

    public void fill(Number value) {
        TileHardware.agree(PackedElements.round(format(), value, 0), PackedElements.round(format(), value, 1), 0);
        forOwn((row, column) -> set(valueAt(row, column), value));
    }

    public final void forEach(ValueAction action) {
        forOwn((row, column) -> action.accept(valueAt(row, column), rowOf(row), columnOf(column)));
    }

    protected void forOwn(OwnAction action) {
        settle();
        int ownRows = ownRows();
        for (@Unroll int column = 0; column < ownColumns; column += 2) {
            for (@Unroll int row = 0; row < ownRows; row++) {
                action.accept(row, column);
                if (column + 1 < ownColumns) {
                    action.accept(row, column + 1);
                }
            }
        }
    }

    /** Replaces each value by what it makes with that of its row. */
    public void combine(RowParts parts, BinaryOperator<Float> operator) {
        TileRules.requireSameRows(parts.rows(), rows);
        float[] own = floats();
        forOwn((row, column) -> {
            int index = valueAt(row, column);
            own[index] = operator.apply(own[index], parts.get(row));
        });
    }

    public void scaleRows(RowParts factors) {
        combine(factors, (value, factor) -> value * factor);
    }

    /** Replaces each value by what it makes with the other's. */
    public void zip(Sums other, BinaryOperator<Float> operator) {
        TileRules.requireSameSize(this, other);
        other.settle();
        forEach((index, _, _) -> floats()[index] = operator.apply(floats()[index], other.floats()[index]));
    }

    /** Comes before any use of whole rows. */
    public void useRows() {}

    public RowParts filledRows(float value) {
        useRows();
        TileHardware.agree(Float.floatToRawIntBits(value), 0, 0);
        return RowParts.generate(rows, ownRows(), _ -> value);
    }

    public RowParts reduceRows(BinaryOperator<Float> operator) {
        useRows();
        settle();
        return RowParts.generate(rows, ownRows(), row -> peers.reduce(reduceOwn(row, operator), operator));
    }

    /** In two chains, so that each operation need not wait for the last. */
    protected float reduceOwn(int row, BinaryOperator<Float> operator) {
        float[] own = floats();
        float even = own[valueAt(row, 0)];
        if (ownColumns == 1) {
            return even;
        }
        float odd = own[valueAt(row, 1)];
        for (@Unroll int column = 2; column < ownColumns; column += 2) {
            even = operator.apply(even, own[valueAt(row, column)]);
            if (column + 1 < ownColumns) {
                odd = operator.apply(odd, own[valueAt(row, column + 1)]);
            }
        }
        return operator.apply(even, odd);
    }

    /** Takes a row and its value. */
    public interface RowAction {
        void accept(int row, float value);
    }

    public void forEachRow(RowParts parts, RowAction action) {
        TileRules.requireSameRows(parts.rows(), rows);
        TileRules.together();
        for (@Unroll int own = 0; own < ownRows(); own++) {
            if (peers.isFirst()) {
                action.accept(rowOf(own), parts.get(own));
            }
        }
    }

    public void store(Source target, Place place) {
        TileRules.requireDistinctElements(target);
        MatrixBatch.Window window = target.windowAt(place, rows, columns);
        target.note(place, rows, columns, true);
        barrierInPlainJava();
        SumStores.store(this, target, window);
        barrierInPlainJava();
        TileHardware.endWrite();
    }

    private void barrierInPlainJava() {
        if (TileHardware.isPlainJava()) {
            item.barrier();
        }
    }
}
