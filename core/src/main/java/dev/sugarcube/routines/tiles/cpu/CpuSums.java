package dev.sugarcube.routines.tiles.cpu;

import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.SharedTile;
import dev.sugarcube.routines.tiles.common.SumArrays;
import dev.sugarcube.routines.tiles.common.Sums;
import dev.sugarcube.routines.tiles.common.TileHardware;
import java.util.function.BinaryOperator;

/**
 * An accumulator that lies by rows in shared memory, where the CPU's loops sum into it. An item has halves of rows, and goes
 * along them in loops that are not unrolled.
 */
public final class CpuSums extends Sums {
    public CpuSums(Item item, MatrixFormat format, int rows, int columns) {
        super(item, SumArrays.shared(item, format, rows * columns), rows, columns, 1);
    }

    public void multiply(SharedTile left, SharedTile right, boolean adds) {
        TileHardware.barrier(item);
        if (item.localIndex() == 0) {
            MatrixFormat format = left.format();
            int leftPitch = format.elementsIn(left.layout.paddedLineWords());
            int rightPitch = format.elementsIn(right.layout.paddedLineWords());
            TileHardware.multiplyBlocks(
                    values,
                    left.memory,
                    right.memory,
                    left.format().code(),
                    format.elementsIn(left.start),
                    left.isColumnMajor ? 1 : leftPitch,
                    left.isColumnMajor ? leftPitch : 1,
                    right.format().code(),
                    format.elementsIn(right.start),
                    right.isColumnMajor ? 1 : rightPitch,
                    right.isColumnMajor ? rightPitch : 1,
                    rows(),
                    columns(),
                    right.rows(),
                    adds);
        }
        TileHardware.barrier(item);
    }

    @Override
    protected void forOwn(OwnAction action) {
        settle();
        for (@Unroll int row = 0; row < ownRows(); row++) {
            for (int column = 0; column < ownColumns(); column++) {
                action.accept(row, column);
            }
        }
    }

    @Override
    protected float reduceOwn(int row, BinaryOperator<Float> operator) {
        float value = floats()[valueAt(row, 0)];
        for (int column = 1; column < ownColumns(); column++) {
            value = operator.apply(value, floats()[valueAt(row, column)]);
        }
        return value;
    }

    @Override
    protected int firstRow() {
        return item.localIndex() >>> 1;
    }

    @Override
    protected int rowOffset(int ownRow) {
        return ownRow * (item.groupSize() / 2);
    }

    @Override
    protected int firstColumn() {
        return (item.localIndex() & 1) * ownColumns();
    }

    @Override
    protected int columnOffset(int ownColumn) {
        return ownColumn;
    }

    @Override
    public int valueAt(int ownRow, int ownColumn) {
        return rowOf(ownRow) * columns() + columnOf(ownColumn);
    }

    @Override
    protected int peerAt(int columnBit) {
        return 0;
    }
}
