package dev.sugarcube.routines.tiles.plain;

import dev.sugarcube.ByteMath;
import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.math.Hardware;
import dev.sugarcube.routines.tiles.common.SharedTile;
import dev.sugarcube.routines.tiles.common.SumArrays;
import dev.sugarcube.routines.tiles.common.Sums;

/** The product without matrix units: each item sums its own values, in the order of the depth. Bytes go four at a time. */
public final class PlainProduct {
    private PlainProduct() {}

    public static void multiplyAdd(Sums sums, SharedTile left, SharedTile right) {
        SharedTile turned = right.transposed();
        Object lefts = SumArrays.own(sums.format(), sums.ownRows());
        int step = right.format() == MatrixFormat.BYTE ? Integer.BYTES : 1;
        sums.settle();
        for (int k = 0; k < right.rows(); k += step) {
            for (@Unroll int own = 0; own < sums.ownRows(); own++) {
                SumArrays.set(lefts, own, factor(left, sums.rowOf(own), k));
            }
            for (@Unroll int column = 0; column < sums.ownColumns(); column++) {
                Number factor = factor(turned, sums.columnOf(column), k);
                for (@Unroll int own = 0; own < sums.ownRows(); own++) {
                    addProduct(sums.values, sums.valueAt(own, column), SumArrays.get(lefts, own), factor);
                }
            }
        }
    }

    private static Number factor(SharedTile tile, int row, int depth) {
        if (tile.format() == MatrixFormat.BYTE) {
            return tile.fourBytes(row, depth);
        }
        if (tile.format() == MatrixFormat.DOUBLE) {
            return tile.getDouble(row, depth);
        }
        return tile.get(row, depth);
    }

    private static void addProduct(Object sums, int at, Number left, Number right) {
        if (sums instanceof float[] floats) {
            floats[at] = Hardware.multiplyAdd(left.floatValue(), right.floatValue(), floats[at]);
        } else if (sums instanceof int[] ints) {
            ints[at] = ByteMath.dot(left.intValue(), right.intValue(), ints[at]);
        } else if (sums instanceof double[] doubles) {
            doubles[at] = Hardware.multiplyAdd(left.doubleValue(), right.doubleValue(), doubles[at]);
        }
    }
}
