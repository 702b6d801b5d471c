package dev.sugarcube.routines.tiles.plain;

import dev.sugarcube.Item;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.Indices;
import dev.sugarcube.routines.tiles.common.SumArrays;
import dev.sugarcube.routines.tiles.common.Sums;

/**
 * An accumulator for scalar products, which load one factor for each row and each column of an item's. So its part is as near
 * to a square as the narrowest accumulator allows: eight items share a row, and take its pairs in turn.
 */
public final class PlainSums extends Sums {
    private static final int ACROSS = 8;

    public PlainSums(Item item, MatrixFormat format, int rows, int columns) {
        super(item, SumArrays.own(format, rows * columns / item.groupSize()), rows, columns, ACROSS - 1);
    }

    @Override
    protected int firstRow() {
        return Indices.divide(item.localIndex(), ACROSS);
    }

    @Override
    protected int rowOffset(int ownRow) {
        return ownRow * (item.groupSize() / ACROSS);
    }

    @Override
    protected int firstColumn() {
        return 2 * Indices.remainder(item.localIndex(), ACROSS);
    }

    @Override
    protected int columnOffset(int ownColumn) {
        return ownColumn / 2 * 2 * ACROSS + ownColumn % 2;
    }

    @Override
    public int valueAt(int ownRow, int ownColumn) {
        return ownRow * ownColumns() + ownColumn;
    }

    @Override
    protected int peerAt(int columnBit) {
        return columnBit / 2;
    }
}
