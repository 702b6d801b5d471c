package dev.sugarcube.routines.tiles.cpu;

import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.SharedTile;
import dev.sugarcube.routines.tiles.common.SumArrays;
import dev.sugarcube.routines.tiles.common.Sums;
import dev.sugarcube.routines.tiles.common.TileHardware;

/** An accumulator whose products are summed in rows in shared memory. For anything else the values move to {@link Sums}. */
public final class CpuSums extends Sums {
    private final Object shared;

    /** Whether the shared rows hold the current values. */
    private boolean isShared;

    public CpuSums(Item item, MatrixFormat format, int rows, int columns) {
        super(item, format, rows, columns);
        this.shared = SumArrays.shared(item, format, rows * columns);
    }

    @Override
    protected void setAll(Number value) {
        isShared = false;
        super.setAll(value);
    }

    public void multiply(SharedTile left, SharedTile right, boolean adds) {
        if (adds && !isShared) {
            move(true);
        }
        isShared = true;
        TileHardware.barrier(item);
        if (item.localIndex() == 0) {
            MatrixFormat format = left.format();
            int leftPitch = format.elementsIn(left.layout.paddedLineWords());
            int rightPitch = format.elementsIn(right.layout.paddedLineWords());
            TileHardware.multiplyBlocks(
                    shared,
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
    public void settle() {
        super.settle();
        if (isShared) {
            move(false);
        }
        isShared = false;
    }

    private void move(boolean shares) {
        for (int own = 0; own < ownRows(); own++) {
            int row = rowOf(own) * columns();
            for (int strip = 0; strip < columns() / STRIP; strip++) {
                for (@Unroll int next = 0; next < 2; next++) {
                    if (shares) {
                        SumArrays.set(shared, row + columnOf(strip) + next, get(pairOf(own, strip) + next));
                    } else {
                        set(pairOf(own, strip) + next, SumArrays.get(shared, row + columnOf(strip) + next));
                    }
                }
            }
        }
    }
}
