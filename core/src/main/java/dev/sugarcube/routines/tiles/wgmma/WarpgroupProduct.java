package dev.sugarcube.routines.tiles.wgmma;

import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.AsyncProducts;
import dev.sugarcube.routines.tiles.common.Indices;
import dev.sugarcube.routines.tiles.common.SharedTile;
import dev.sugarcube.routines.tiles.common.ShortSums;
import dev.sugarcube.routines.tiles.common.TileHardware;
import dev.sugarcube.routines.tiles.mma.BandSums;

/** The product by {@code wgmma}. It only starts: whatever next touches its arrays waits for it. */
public final class WarpgroupProduct {
    private static final int BANDS = 4;
    private static final int DEPTH_WORDS = 8;

    /** A descriptor counts bytes in these. */
    private static final int UNIT_BYTES = 16;

    private static final int UNIT_WORDS = UNIT_BYTES / Integer.BYTES;
    private static final int ADDRESS_MASK = 0x3FFFF;
    private static final int CORE_LINES = 8;

    /** What an item of one or two warpgroups can spare for an accumulator and its short sums. */
    private static final int MAX_SUM_REGISTERS = 192;

    private WarpgroupProduct() {}

    /** Whether a tile can be the right operand. The units transpose only narrow elements. */
    public static boolean takes(Item item, SharedTile tile) {
        return AsyncProducts.exist()
                && item.groupSize() % (BANDS * BandSums.BAND_ITEMS) == 0
                && (tile.format().isNarrow()
                        || (tile.isColumnMajor
                                && tile.format() != MatrixFormat.DOUBLE
                                && TileHardware.multiplies(tile.format().code())));
    }

    public static void multiply(BandSums sums, SharedTile left, SharedTile right, boolean adds) {
        int ownRow = Indices.divide(sums.band, BANDS) * BANDS * BandSums.BAND_ROWS;
        int lefts = startOf(left) + offsetOf(left, ownRow, 0);
        LeftOperand operand =
                (block, step) -> describe(left, lefts + offsetOf(left, block * sums.blockRows(), step * depthOf(left)));
        if (ShortSums.arePromoted(right.format())) {
            inShortSums(sums, left, operand, right, adds);
        } else {
            batch(sums, left.memory, left.format(), right, adds, left.isColumnMajor, operand);
        }
    }

    /**
     * While a warpgroup promotes one piece of the product, the units work for another warpgroup, or on this one's next piece if
     * the registers hold two.
     */
    private static void inShortSums(
            BandSums sums, SharedTile left, LeftOperand operand, SharedTile right, boolean adds) {
        int length = Math.min(sums.columns(), Piece.COLUMNS) / 2;
        int pieces = Piece.count(sums, right);
        int ahead = pieces > 1
                        && sums.item.groupSize() <= 2 * BANDS * BandSums.BAND_ITEMS
                        && sums.length() + 2 * length <= MAX_SUM_REGISTERS
                ? 1
                : 0;
        float[] even = TileHardware.ownFloats(length);
        float[] odd = ahead == 0 ? even : TileHardware.ownFloats(length);
        if (!adds) {
            sums.fill(0);
        }
        sums.settle();
        for (@Unroll int next = 0; next < pieces + ahead; next++) {
            if (next < pieces) {
                start(Piece.at(sums, right, next), next % 2 == 0 ? even : odd, left, operand, right);
            }
            if (next >= ahead) {
                Piece piece = Piece.at(sums, right, next - ahead);
                float[] partial = (next - ahead) % 2 == 0 ? even : odd;
                TileHardware.settle(partial);
                ShortSums.promote(
                        partial,
                        piece.columns() / 2,
                        sums,
                        sums.indexOf(piece.block(), piece.column() / BandSums.STRIP));
            }
        }
    }

    /** The short sums of some columns of a block. */
    private record Piece(int block, int column, int columns, int firstTerm, int terms) {
        static final int COLUMNS = 128;

        static int count(BandSums sums, SharedTile right) {
            return Math.ceilDiv(right.rows(), ShortSums.DEPTH) * sums.blocks() * Math.ceilDiv(sums.columns(), COLUMNS);
        }

        static Piece at(BandSums sums, SharedTile right, int index) {
            int across = Math.ceilDiv(sums.columns(), COLUMNS);
            int column = index % across * COLUMNS;
            int first = index / across / sums.blocks() * ShortSums.DEPTH;
            return new Piece(
                    index / across % sums.blocks(),
                    column,
                    Math.min(sums.columns() - column, COLUMNS),
                    first,
                    Math.min(right.rows() - first, ShortSums.DEPTH));
        }
    }

    private static void start(Piece piece, float[] partial, SharedTile left, LeftOperand operand, SharedTile right) {
        SharedTile turned = right.transposed();
        int rights = startOf(turned);
        TileHardware.beginBatch();
        for (@Unroll int done = 0; done < piece.terms(); done += depthOf(right)) {
            int term = piece.firstTerm() + done;
            TileHardware.multiplyInWarpgroup(
                    partial,
                    left.memory,
                    right.memory,
                    right.format().code(),
                    0,
                    piece.columns(),
                    operand.of(piece.block(), term / depthOf(right)),
                    describe(turned, rights + offsetOf(turned, piece.column(), term)),
                    done > 0,
                    false,
                    false,
                    left.format().code());
        }
        TileHardware.endBatch();
    }

    /** Takes the left operand from registers, block after block. */
    public static void multiply(BandSums sums, int[] lefts, SharedTile right, boolean adds) {
        int steps = right.rows() / depthOf(right);
        batch(sums, lefts, right.format(), right, adds, false, (block, step) -> (block * steps + step) * 4L);
    }

    private interface LeftOperand {
        long of(int block, int step);
    }

    private static void batch(
            BandSums sums,
            int[] lefts,
            MatrixFormat leftFormat,
            SharedTile right,
            boolean adds,
            boolean transposesLeft,
            LeftOperand left) {
        SharedTile turned = right.transposed();
        int rights = startOf(turned);
        TileHardware.beginBatch();
        for (@Unroll int step = 0; step < right.rows() / depthOf(right); step++) {
            for (@Unroll int block = 0; block < sums.blocks(); block++) {
                TileHardware.multiplyInWarpgroup(
                        sums.values,
                        lefts,
                        right.memory,
                        right.format().code(),
                        sums.indexOf(block, 0),
                        sums.columns(),
                        left.of(block, step),
                        describe(turned, rights + offsetOf(turned, 0, step * depthOf(right))),
                        adds || step > 0,
                        transposesLeft,
                        turned.isColumnMajor,
                        leftFormat.code());
            }
        }
        TileHardware.endBatch();
    }

    private static int depthOf(SharedTile tile) {
        return DEPTH_WORDS * tile.format().perWord();
    }

    /** The low word of a tile's descriptor: its address, and the distance between its panels. Its columns are the depth. */
    private static int startOf(SharedTile tile) {
        int address = (TileHardware.addressOf(tile.memory) & ADDRESS_MASK) + tile.start * Integer.BYTES;
        int leading = tile.isColumnMajor ? tile.layout.lines() * tile.layout.panelWords() / UNIT_WORDS : 1;
        return Indices.divide(address, UNIT_BYTES) + (leading << Short.SIZE);
    }

    private static int offsetOf(SharedTile tile, int row, int depth) {
        int line = tile.isColumnMajor ? depth : row;
        int word =
                Indices.divide(tile.isColumnMajor ? row : depth, tile.format().perWord());
        return Indices.divide(tile.layout.unswizzledIndexOf(line, word), UNIT_WORDS);
    }

    /** The high word has the distance between runs of 8 lines, and the swizzle: 1, 2 or 3 for 128, 64 or 32 bytes. */
    private static long describe(SharedTile tile, int low) {
        int panelWords = tile.layout.panelWords();
        long swizzle = 6L - Integer.numberOfTrailingZeros(panelWords);
        long stride = (long) CORE_LINES * panelWords / UNIT_WORDS;
        return swizzle << 62 | stride << Integer.SIZE | Integer.toUnsignedLong(low);
    }
}
