package dev.sugarcube.routines.tiles.mma;

import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.routines.tiles.common.SharedTile;
import dev.sugarcube.routines.tiles.common.TileHardware;

/** The product of doubles by {@code mma.sync}. Each band multiplies its own rows by the whole right tile. */
public final class DoubleProduct {
    /** The doubles in a line of a panel, and the depth of one of Hopper's instructions. */
    private static final int PANEL = 16;

    /** How many of those terms an item holds. */
    private static final int TERMS = 4;

    private static final int LEFTS = 2 * TERMS;

    private DoubleProduct() {}

    public static void multiplyAdd(BandSums sums, SharedTile left, SharedTile right) {
        SharedTile turned = right.transposed();
        double[] lefts = TileHardware.ownDoubles(sums.blocks() * LEFTS);
        double[] rights = TileHardware.ownDoubles(TERMS);
        for (@Unroll int depth = 0; depth < right.rows(); depth += PANEL) {
            for (@Unroll int i = 0; i < lefts.length; i++) {
                int row = i / LEFTS * sums.blockRows() + i % 2 * BandSums.STRIP;
                load(sums, lefts, i, left, sums.band * BandSums.BAND_ROWS, row, depth + termOf(i / 2 % TERMS));
            }
            for (@Unroll int strip = 0; strip < sums.columns() / BandSums.STRIP; strip++) {
                for (@Unroll int i = 0; i < rights.length; i++) {
                    load(sums, rights, i, turned, 0, strip * BandSums.STRIP, depth + termOf(i));
                }
                for (@Unroll int block = 0; block < sums.blocks(); block++) {
                    multiply((double[]) sums.values, sums.indexOf(block, strip), lefts, block * LEFTS, rights);
                }
            }
        }
    }

    private static int termOf(int own) {
        return own % 2 + own / 2 * (PANEL / 2);
    }

    /**
     * Both factors may take their terms in any one order. In this one, the 16 items that load together meet different banks,
     * whichever way the tile lies: the items of a quad take the terms 0, 3, 12 and 15 of a panel, changed by an exclusive or.
     *
     * @param row this and the term are constants. The swizzle is linear in an exclusive or, so all loads share one address.
     */
    private static void load(
            BandSums sums, double[] into, int index, SharedTile tile, int firstRow, int row, int term) {
        int place = sums.placeInQuad();
        int own = tile.indexOf(firstRow + sums.quadIndex(), 3 * (place & 1) + 6 * (place & 2));
        int innerRow = tile.isColumnMajor ? row % PANEL : 0;
        int word = (own ^ tile.offsetOf(innerRow, term % PANEL)) + tile.offsetOf(row - innerRow, term - term % PANEL);
        TileHardware.loadDouble(into, tile.memory, index, word);
    }

    private static void multiply(double[] sums, int sum, double[] lefts, int left, double[] rights) {
        if (TileHardware.units() == MatrixUnits.Kind.WARPGROUP) {
            int format = MatrixFormat.DOUBLE.code();
            TileHardware.multiplyInWarp(sums, lefts, rights, format, sum, left, 0, format);
            return;
        }
        for (@Unroll int i = 0; i < LEFTS; i++) {
            TileHardware.multiplyDoubleSquare(sums, lefts, rights, sum + i % 2 * 2, left + i, i / 2);
        }
    }
}
