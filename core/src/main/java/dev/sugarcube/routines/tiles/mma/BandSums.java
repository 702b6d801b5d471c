package dev.sugarcube.routines.tiles.mma;

import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.AsyncProducts;
import dev.sugarcube.routines.tiles.common.Indices;
import dev.sugarcube.routines.tiles.common.RowParts;
import dev.sugarcube.routines.tiles.common.SumArrays;
import dev.sugarcube.routines.tiles.common.Sums;
import dev.sugarcube.routines.tiles.common.TileRules;
import java.util.function.BinaryOperator;

/**
 * An accumulator as PTX's units hold it. A band of 32 items holds 16 rows, bands lie one below another, and that block of
 * rows repeats. In each 16 x 8 of a band an item has four values: two neighbours in one row, and the two that are 8 rows
 * below. So the four items of a quad hold whole rows.
 */
public final class BandSums extends Sums {
    public static final int BAND_ITEMS = 32;
    public static final int BAND_ROWS = 16;
    public static final int QUAD = 4;

    /** The columns of a strip, in which each item has {@link #QUAD} values of a block. */
    public static final int STRIP = 8;

    private static final int CHAINS = 4;

    /** The band's position, which a GPU's compiler can tell to be the same in a subgroup. */
    public final int band;

    public BandSums(Item item, MatrixFormat format, int rows, int columns) {
        super(item, SumArrays.own(format, rows * columns / item.groupSize()), rows, columns, QUAD - 1);
        int own = Indices.divide(item.localIndex(), BAND_ITEMS);
        this.band = AsyncProducts.exist() ? item.subgroup().broadcast(own, 0) : own;
    }

    public int blockRows() {
        return item.groupSize() / BAND_ITEMS * BAND_ROWS;
    }

    public int blocks() {
        return rows() / blockRows();
    }

    /** The index of the first of four values. */
    public int indexOf(int block, int strip) {
        return (block * columns() / STRIP + strip) * QUAD;
    }

    public int quadIndex() {
        return Indices.divide(Indices.remainder(item.localIndex(), BAND_ITEMS), QUAD);
    }

    public int placeInQuad() {
        return Indices.remainder(item.localIndex(), QUAD);
    }

    @Override
    public void scaleRows(RowParts factors) {
        TileRules.requireSameRows(factors.rows(), rows());
        settle();
        boolean changes = false;
        for (@Unroll int row = 0; row < ownRows(); row++) {
            changes |= factors.get(row) != 1;
        }
        if (item.subgroup().any(changes)) {
            for (@Unroll int row = 0; row < ownRows(); row++) {
                for (@Unroll int column = 0; column < ownColumns(); column++) {
                    floats()[valueAt(row, column)] *= factors.get(row);
                }
            }
        }
    }

    /** In four chains, since the assembler takes the rows one after another, and the only other warp may be waiting. */
    @Override
    protected float reduceOwn(int row, BinaryOperator<Float> operator) {
        float[] chains = new float[CHAINS];
        for (@Unroll int column = 0; column < ownColumns(); column++) {
            float value = floats()[valueAt(row, column)];
            chains[column % CHAINS] = column < CHAINS ? value : operator.apply(chains[column % CHAINS], value);
        }
        return operator.apply(operator.apply(chains[0], chains[1]), operator.apply(chains[2], chains[3]));
    }

    @Override
    protected int firstRow() {
        return band * BAND_ROWS + quadIndex();
    }

    @Override
    protected int rowOffset(int ownRow) {
        return ownRow / 2 * blockRows() + ownRow % 2 * STRIP;
    }

    @Override
    protected int firstColumn() {
        return 2 * placeInQuad();
    }

    @Override
    protected int columnOffset(int ownColumn) {
        return ownColumn / 2 * STRIP + ownColumn % 2;
    }

    @Override
    public int valueAt(int ownRow, int ownColumn) {
        return indexOf(ownRow / 2, ownColumn / 2) + ownRow % 2 * 2 + ownColumn % 2;
    }

    @Override
    protected int peerAt(int columnBit) {
        return columnBit / 2 % QUAD;
    }
}
