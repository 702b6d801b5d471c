package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import java.util.function.BinaryOperator;

/**
 * An accumulator, spread over a group as NVIDIA's units hold it, on every device. A band of 32 items holds 16 rows, bands
 * lie one below another, and that block of rows repeats. In each 16 x 8 of a band an item has four values: two neighbours
 * in one row, and the two that are 8 rows below. So the four items of a quad hold whole rows.
 */
public class Sums {
    public static final int BAND_ITEMS = 32;
    public static final int BAND_ROWS = 16;
    public static final int QUAD = 4;

    /** The columns of a strip, in which each item has {@link #QUAD} values of a block. */
    public static final int STRIP = 8;

    /** Takes the index of a value among the item's own, and its place. */
    public interface ValueAction {
        void accept(int index, int row, int column);
    }

    public final Item item;

    /** An array of floats, ints or doubles. */
    public final Object values;

    /** The band's position, which a GPU's compiler can tell to be the same in a subgroup. */
    public final int band;

    private final int rows;
    private final int columns;

    private final Quad quad;

    public Sums(Item item, MatrixFormat format, int rows, int columns) {
        TileRules.requireAccumulator(item, format, rows, columns);
        this.item = item;
        this.rows = rows;
        this.columns = columns;
        this.values = SumArrays.own(format, length());
        int own = Indices.divide(item.localIndex(), BAND_ITEMS);
        this.band = TileHardware.units() == MatrixUnits.Kind.WARPGROUP
                ? item.subgroup().broadcast(own, 0)
                : own;
        this.quad = new Quad(item);
    }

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

    public int blockRows() {
        return item.groupSize() / BAND_ITEMS * BAND_ROWS;
    }

    public int blocks() {
        return rows / blockRows();
    }

    /** The number of rows in which the item has values. */
    public int ownRows() {
        return 2 * blocks();
    }

    /** The index of the first of four values. */
    public int indexOf(int block, int strip) {
        return (block * columns / STRIP + strip) * QUAD;
    }

    /** The index of the first of two neighbours. */
    public int pairOf(int ownRow, int strip) {
        return indexOf(ownRow / 2, strip) + ownRow % 2 * 2;
    }

    public int rowOf(int ownRow) {
        return band * BAND_ROWS + quadIndex() + (ownRow / 2 * blockRows() + ownRow % 2 * STRIP);
    }

    /** The column of the first of two neighbours. */
    public int columnOf(int strip) {
        return 2 * placeInQuad() + strip * STRIP;
    }

    public int quadIndex() {
        return Indices.divide(Indices.remainder(item.localIndex(), BAND_ITEMS), QUAD);
    }

    public int placeInQuad() {
        return Indices.remainder(item.localIndex(), QUAD);
    }

    Quad quad() {
        return quad;
    }

    /** Makes the values current, and free to be read and changed. */
    public void settle() {
        TileRules.together();
        AsyncProducts.await(values);
    }

    public void fill(Number value) {
        TileHardware.agree(PackedElements.round(format(), value, 0), PackedElements.round(format(), value, 1), 0);
        setAll(value);
    }

    protected void setAll(Number value) {
        settle();
        for (@Unroll int i = 0; i < length(); i++) {
            set(i, value);
        }
    }

    public void forEach(ValueAction action) {
        settle();
        for (@Unroll int strip = 0; strip < columns / STRIP; strip++) {
            for (@Unroll int own = 0; own < ownRows(); own++) {
                for (@Unroll int next = 0; next < 2; next++) {
                    action.accept(pairOf(own, strip) + next, rowOf(own), columnOf(strip) + next);
                }
            }
        }
    }

    /** Replaces each value by what it makes with that of its row. */
    public void combine(RowParts parts, BinaryOperator<Float> operator) {
        TileRules.requireSameRows(parts.rows(), rows);
        float[] own = floats();
        forEach((index, _, _) ->
                own[index] = operator.apply(own[index], parts.get(index / (columns / 2) * 2 + index / 2 % 2)));
    }

    /** Replaces each value by what it makes with the other's. */
    public void zip(Sums other, BinaryOperator<Float> operator) {
        TileRules.requireSameSize(this, other);
        other.settle();
        forEach((index, _, _) -> floats()[index] = operator.apply(floats()[index], other.floats()[index]));
    }

    public RowParts filledRows(float value) {
        TileHardware.agree(Float.floatToRawIntBits(value), 0, 0);
        return RowParts.generate(rows, ownRows(), _ -> value);
    }

    public RowParts reduceRows(BinaryOperator<Float> operator) {
        settle();
        return RowParts.generate(rows, ownRows(), own -> {
            // Two chains, so that each operation need not wait for the last.
            float even = floats()[pairOf(own, 0)];
            float odd = floats()[pairOf(own, 0) + 1];
            for (@Unroll int strip = 1; strip < columns / STRIP; strip++) {
                even = operator.apply(even, floats()[pairOf(own, strip)]);
                odd = operator.apply(odd, floats()[pairOf(own, strip) + 1]);
            }
            return quad.reduce(operator.apply(even, odd), operator);
        });
    }

    /** Takes a row and its value. */
    public interface RowAction {
        void accept(int row, float value);
    }

    public void forEachRow(RowParts parts, RowAction action) {
        TileRules.requireSameRows(parts.rows(), rows);
        TileRules.together();
        for (@Unroll int own = 0; own < ownRows(); own++) {
            if (placeInQuad() == 0) {
                action.accept(rowOf(own), parts.get(own));
            }
        }
    }

    public void store(Source target, Place place) {
        TileRules.requireDistinctElements(target);
        MatrixBatch.Window window = target.windowAt(place, rows, columns);
        target.note(place, rows, columns, true);
        barrierInPlainJava();
        storeValues(target, window);
        barrierInPlainJava();
        TileHardware.endWrite();
    }

    protected void storeValues(Source target, MatrixBatch.Window window) {
        SumStores.store(this, target, window);
    }

    private void barrierInPlainJava() {
        if (TileHardware.isPlainJava()) {
            item.barrier();
        }
    }
}
