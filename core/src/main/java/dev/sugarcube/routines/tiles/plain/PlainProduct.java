package dev.sugarcube.routines.tiles.plain;

import dev.sugarcube.ByteMath;
import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.math.Hardware;
import dev.sugarcube.routines.tiles.common.SharedTile;
import dev.sugarcube.routines.tiles.common.SumArrays;
import dev.sugarcube.routines.tiles.common.Sums;
import dev.sugarcube.routines.tiles.common.TileHardware;

/** The product without matrix units: each item sums its own values, in the order of the depth. Bytes go four at a time. */
public final class PlainProduct {
    private PlainProduct() {}

    public static void multiplyAdd(Sums sums, SharedTile left, SharedTile right) {
        SharedTile turned = right.transposed();
        // A device with matrix units is a real GPU, whose compiler takes the longer code in its stride.
        if (right.format() == MatrixFormat.FLOAT
                && sums.ownColumns() % 2 == 0
                && TileHardware.multiplies(MatrixFormat.HALF.code())) {
            multiplyChunks(sums, left, turned);
            return;
        }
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

    /** Takes a chunk's depth at a time, so that reads of shared memory are wide and their addresses mostly constant. */
    private static void multiplyChunks(Sums sums, SharedTile left, SharedTile turned) {
        int depth = TileHardware.CHUNK_WORDS;
        float[] lefts = TileHardware.ownFloats(sums.ownRows() * depth);
        float[] values = (float[]) sums.values;
        float[] rights = TileHardware.ownFloats(2 * depth);
        sums.settle();
        for (int chunk = 0; chunk < left.columns() / depth; chunk++) {
            for (@Unroll int own = 0; own < sums.ownRows(); own++) {
                for (@Unroll int k = 0; k < depth; k++) {
                    lefts[own * depth + k] = left.floatNear(sums.rowOf(0), sums.rowDistance(own), chunk, k);
                }
            }
            for (@Unroll int pair = 0; pair < sums.ownColumns(); pair += 2) {
                for (@Unroll int i = 0; i < rights.length; i++) {
                    int column = pair + (turned.isColumnMajor ? i % 2 : i / depth);
                    int k = turned.isColumnMajor ? i / 2 : i % depth;
                    rights[column % 2 * depth + k] =
                            turned.floatNear(sums.columnOf(0), sums.columnDistance(column), chunk, k);
                }
                for (@Unroll int i = 0; i < rights.length; i++) {
                    for (@Unroll int own = 0; own < sums.ownRows(); own++) {
                        int k = i / 2;
                        int at = sums.valueAt(own, pair + i % 2);
                        values[at] =
                                Hardware.multiplyAdd(lefts[own * depth + k], rights[i % 2 * depth + k], values[at]);
                    }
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
