package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.Item;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;

/** The sizes that every device takes, so that a kernel which compiles on one compiles on all. */
public final class TileRules {
    static final int GROUP_STEP = 32;
    static final int SIDE_STEP = 16;
    static final int BYTE_DEPTH_STEP = 32;
    static final int MAX_SIDE = 256;
    static final int MAX_STAGES = 8;
    static final int MAX_SUMS = 32_768;
    static final int MAX_SUMS_PER_ITEM = 128;

    private TileRules() {}

    public static void requireTile(Item item, int rows, int columns) {
        together();
        if (item.groupSize() % GROUP_STEP != 0) {
            TileHardware.refuse(
                    "Tiles need a group whose size is a multiple of " + GROUP_STEP + ", not " + item.groupSize(),
                    "launch groups of 128 or 256 items.");
        }
        if (!isSide(rows) || !isSide(columns)) {
            TileHardware.refuse(
                    "A tile cannot be " + rows + " x " + columns + ": each side is a multiple of " + SIDE_STEP
                            + ", up to " + MAX_SIDE,
                    "round the size up; what lies past a matrix's edges reads as zeros and is not stored.");
        }
    }

    private static boolean isSide(int length) {
        return length > 0 && length <= MAX_SIDE && length % SIDE_STEP == 0;
    }

    public static void requireStages(int stages) {
        if (stages < 1 || stages > MAX_STAGES) {
            TileHardware.refuse(
                    "A pipeline has from 1 to " + MAX_STAGES + " stages, not " + stages, "take 3 or 4 if they fit.");
        }
    }

    public static void requireAccumulator(Item item, MatrixFormat format, int rows, int columns) {
        requireTile(item, rows, columns);
        int items = item.groupSize();
        if (rows % (items / 2) != 0) {
            TileHardware.refuse(
                    "An accumulator in a group of " + items + " items needs a multiple of " + items / 2 + " rows, not "
                            + rows,
                    "give it more rows, or launch smaller groups.");
        }
        int most = Math.min(MAX_SUMS, MAX_SUMS_PER_ITEM * items) / format.wordsIn(1);
        if (rows * columns > most) {
            TileHardware.refuse(
                    "An accumulator of " + rows + " x " + columns + " is too large: a group of " + items
                            + " items holds " + most + " elements",
                    "make it smaller, or launch larger groups.");
        }
    }

    public static void requireProduct(Sums sums, int rows, int depth, SharedTile right) {
        together();
        if (rows != sums.rows() || depth != right.rows() || right.columns() != sums.columns()) {
            TileHardware.refuse(
                    "An accumulator of " + sums.rows() + " x " + sums.columns() + " cannot take the product of " + rows
                            + " x " + depth + " and " + right.rows() + " x " + right.columns(),
                    "multiply m x k by k x n into m x n; transposed() exchanges a tile's sides.");
        }
        MatrixFormat format = right.format();
        if (format.sums() != sums.format() || format == MatrixFormat.INT) {
            TileHardware.refuse(
                    "An accumulator of " + sums.format() + " cannot take a product of tiles of " + format,
                    "sum bytes in an AccumulatorOfInts, doubles in an AccumulatorOfDoubles, and other floating-point formats in an Accumulator. Ints can only be stored.");
        }
        if (format.bytes() == Byte.BYTES && depth % BYTE_DEPTH_STEP != 0) {
            TileHardware.refuse(
                    "A product of " + format + " cannot have a depth of " + depth + ", only a multiple of "
                            + BYTE_DEPTH_STEP,
                    "round the depth up; what lies past a matrix's edges reads as zeros.");
        }
    }

    public static void requireSameFormat(MatrixFormat left, MatrixFormat right) {
        if (left != right && !(left.isFloat8() && right.isFloat8())) {
            TileHardware.refuse(
                    "A tile of " + left + " cannot be multiplied by one of " + right,
                    "convert one of the matrices first.");
        }
    }

    static void requireSameSize(Sums first, Sums second) {
        if (first.rows() != second.rows() || first.columns() != second.columns()) {
            TileHardware.refuse(
                    "An accumulator of " + first.rows() + " x " + first.columns() + " cannot be zipped with one of "
                            + second.rows() + " x " + second.columns(),
                    "give the accumulators the same size.");
        }
    }

    public static void requireSameRows(int first, int second) {
        if (first != second) {
            TileHardware.refuse(
                    "Values for " + first + " rows cannot be combined with " + second + " rows",
                    "give the accumulators the same number of rows.");
        }
    }

    public static void requireWholeRuns(int lineLength, int runLength) {
        if (lineLength % runLength != 0) {
            TileHardware.refuse(
                    "A tile's side of " + lineLength + " cannot be made of runs of " + runLength,
                    "make that side a multiple of the runs' length.");
        }
    }

    public static Source requireArray(MatrixBatch target) {
        if (!(target instanceof Source)) {
            TileHardware.refuse(
                    "A tile cannot be stored in a matrix that comes from a function",
                    "store it in a TiledMatrix of a tensor, or pass its elements on with forEach.");
        }
        return (Source) target;
    }

    static void requireDistinctElements(Source target) {
        if (target.repeatsElements) {
            TileHardware.refuse(
                    "A tile cannot be stored in a matrix whose layout repeats elements",
                    "give its tensor strides under which no two positions meet.");
        }
    }

    /** Refuses a call that only part of a group may make, also where this device would not mind. */
    static void together() {
        TileHardware.agree(0, 0, 0);
    }
}
