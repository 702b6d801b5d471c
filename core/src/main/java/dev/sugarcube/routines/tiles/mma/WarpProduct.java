package dev.sugarcube.routines.tiles.mma;

import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.Indices;
import dev.sugarcube.routines.tiles.common.SharedTile;
import dev.sugarcube.routines.tiles.common.ShortSums;
import dev.sugarcube.routines.tiles.common.TileHardware;

/** The product by {@code mma.sync}. Each band multiplies its own rows by the whole right tile. */
public final class WarpProduct {
    /** The registers of a left operand of 16 rows, or of two right ones of 8 columns. */
    private static final int WORDS = 4;

    private static final int DEPTH_WORDS = 8;
    private static final int SQUARE = 8;

    private WarpProduct() {}

    public static void multiplyAdd(BandSums sums, SharedTile left, SharedTile right) {
        int steps = right.rows() / depthOf(right);
        int[] lefts = TileHardware.ownWords(sums.blocks() * steps * WORDS);
        sums.settle();
        for (@Unroll int step = 0; step < steps; step++) {
            for (@Unroll int block = 0; block < sums.blocks(); block++) {
                int row = sums.band * BandSums.BAND_ROWS + block * sums.blockRows();
                load(sums, lefts, (block * steps + step) * WORDS, left, row, step * depthOf(right), true);
            }
            multiplyStep(sums, lefts, left.format(), right, step);
        }
    }

    /** Takes the left operand from registers, block after block. */
    public static void multiplyAdd(BandSums sums, int[] lefts, SharedTile right) {
        sums.settle();
        for (@Unroll int step = 0; step < right.rows() / depthOf(right); step++) {
            multiplyStep(sums, lefts, right.format(), right, step);
        }
    }

    private static int depthOf(SharedTile tile) {
        return DEPTH_WORDS * tile.format().perWord();
    }

    private static void multiplyStep(BandSums sums, int[] lefts, MatrixFormat leftFormat, SharedTile right, int step) {
        int steps = right.rows() / depthOf(right);
        int[] rights = TileHardware.ownWords(WORDS);
        boolean isShort = ShortSums.arePromoted(right.format());
        Object target = isShort ? TileHardware.ownFloats(BandSums.QUAD) : sums.values;
        for (@Unroll int strip = 0; strip < sums.columns() / BandSums.STRIP; strip++) {
            if (strip % 2 == 0) {
                load(sums, rights, 0, right.transposed(), strip * BandSums.STRIP, step * depthOf(right), false);
            }
            for (@Unroll int block = 0; block < sums.blocks(); block++) {
                if (isShort) {
                    ShortSums.clear((float[]) target);
                }
                TileHardware.multiplyInWarp(
                        target,
                        lefts,
                        rights,
                        right.format().code(),
                        isShort ? 0 : sums.indexOf(block, strip),
                        (block * steps + step) * WORDS,
                        strip % 2 * 2,
                        leftFormat.code());
                if (isShort) {
                    ShortSums.promote((float[]) target, BandSums.QUAD, sums, sums.indexOf(block, strip));
                }
            }
        }
    }

    /** Loads 16 rows of a tile, over one step of depth, as four squares that go down first or else across. */
    private static void load(
            BandSums sums, int[] into, int first, SharedTile tile, int row, int depth, boolean downFirst) {
        MatrixFormat format = tile.format();
        if (format == MatrixFormat.TF32 || (tile.isColumnMajor && !format.isNarrow())) {
            for (@Unroll int square = 0; square < WORDS; square++) {
                int down = (downFirst ? square % 2 : square / 2) * SQUARE;
                int across = (downFirst ? square / 2 : square % 2) * DEPTH_WORDS / 2;
                int ownRow = row + down + sums.quadIndex();
                int ownDepth = depth + format.elementsIn(across) + format.elementsIn(sums.placeInQuad());
                into[first + square] = format == MatrixFormat.TF32
                        ? TileHardware.pack(format.code(), tile.get(ownRow, ownDepth), 0)
                        : tile.fourBytes(ownRow, ownDepth);
            }
            return;
        }
        int lane = sums.item.subgroup().lane();
        int line = Indices.remainder(lane, SQUARE);
        int low = lane & SQUARE;
        int high = Indices.divide(lane, 2) & SQUARE;
        int word = tile.indexOf(
                row + (downFirst ? low : high) + (tile.isColumnMajor ? 0 : line),
                depth + (downFirst ? high : low) * (Short.BYTES / format.bytes()) + (tile.isColumnMajor ? line : 0));
        TileHardware.loadSquares(into, tile.memory, first, word, tile.isColumnMajor);
    }
}
