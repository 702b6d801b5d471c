package dev.sugarcube.routines.tiles.plain;

import dev.sugarcube.Unroll;
import dev.sugarcube.routines.math.Approximations;
import dev.sugarcube.routines.tiles.common.RowParts;
import dev.sugarcube.routines.tiles.common.SharedTile;
import dev.sugarcube.routines.tiles.common.Sums;

/** The product without matrix units: each item sums its own values, in the order of the depth. */
public final class PlainProduct {
    private PlainProduct() {}

    public static void multiplyAdd(Sums sums, SharedTile left, SharedTile right) {
        sums.settle();
        for (int k = 0; k < right.rows(); k++) {
            int depth = k;
            RowParts lefts = RowParts.generate(sums.rows(), sums.ownRows(), own -> left.get(sums.rowOf(own), depth));
            for (@Unroll int strip = 0; strip < sums.columns() / Sums.STRIP; strip++) {
                for (@Unroll int next = 0; next < 2; next++) {
                    float factor = right.get(k, sums.columnOf(strip) + next);
                    for (@Unroll int own = 0; own < sums.ownRows(); own++) {
                        int at = sums.pairOf(own, strip) + next;
                        sums.values[at] = Approximations.addProduct(sums.values[at], lefts.get(own), factor);
                    }
                }
            }
        }
    }
}
