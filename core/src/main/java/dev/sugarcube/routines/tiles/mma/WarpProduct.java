package dev.sugarcube.routines.tiles.mma;

import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.AsyncProducts;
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
            loadStep(sums, lefts, left, step);
            multiplyStep(sums, lefts, left.format(), right, step);
        }
    }

    /** Loads a left operand into registers, block after block. */
    public static int[] load(BandSums sums, SharedTile left) {
        int steps = left.columns() / depthOf(left);
        int[] lefts = TileHardware.ownWords(sums.blocks() * steps * WORDS);
        // Loads into other registers could not come sooner: the assembler would merge those with these.
        AsyncProducts.await(lefts);
        for (@Unroll int step = 0; step < steps; step++) {
            loadStep(sums, lefts, left, step);
        }
        return lefts;
    }

    private static void loadStep(BandSums sums, int[] lefts, SharedTile left, int step) {
        int steps = left.columns() / depthOf(left);
        for (@Unroll int block = 0; block < sums.blocks(); block++) {
            load(
                    sums,
                    lefts,
                    (block * steps + step) * WORDS,
                    left,
                    block * sums.blockRows(),
                    step * depthOf(left),
                    true);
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

    /**
     * Loads 16 rows of a tile, over one step of depth, as four squares. Those of a left operand go down first, and each band takes
     * its own rows below the given one. Those of a right operand go across first.
     */
    private static void load(
            BandSums sums, int[] into, int first, SharedTile tile, int row, int depth, boolean isLeft) {
        loadBits(sums, into, first, tile, row, depth, isLeft);
        if (tile.format() == MatrixFormat.TF32 && !tile.isRounded()) {
            for (@Unroll int i = first; i < first + WORDS; i++) {
                into[i] = TileHardware.pack(tile.format().code(), Float.intBitsToFloat(into[i]), 0);
            }
        }
    }

    private static void loadBits(
            BandSums sums, int[] into, int first, SharedTile tile, int row, int depth, boolean isLeft) {
        MatrixFormat format = tile.format();
        int band = isLeft ? sums.band * BandSums.BAND_ROWS : 0;
        if (tile.isColumnMajor && !format.isNarrow()) {
            for (@Unroll int square = 0; square < WORDS; square++) {
                int down = (isLeft ? square % 2 : square / 2) * SQUARE;
                int across = (isLeft ? square / 2 : square % 2) * DEPTH_WORDS / 2;
                int ownRow = band + down + sums.quadIndex();
                int ownDepth = format.elementsIn(across) + format.elementsIn(sums.placeInQuad());
                into[first + square] = format == MatrixFormat.TF32
                        ? TileHardware.load(tile.memory, tile.indexAhead(ownRow, ownDepth, row, depth))
                        : tile.fourBytes(row + ownRow, depth + ownDepth);
            }
            return;
        }
        int lane = sums.item.subgroup().lane();
        int line = Indices.remainder(lane, SQUARE);
        int low = lane & SQUARE;
        int high = Indices.divide(lane, 2) & SQUARE;
        int word = tile.indexAhead(
                band + (isLeft ? low : high) + (tile.isColumnMajor ? 0 : line),
                format.elementsIn(Indices.divide(isLeft ? high : low, 2)) + (tile.isColumnMajor ? line : 0),
                row,
                depth);
        TileHardware.loadSquares(into, tile.memory, first, word, tile.isColumnMajor);
    }
}
