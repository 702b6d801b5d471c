package dev.sugarcube.routines.tiles.cooperative;

import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.Indices;
import dev.sugarcube.routines.tiles.common.SharedTile;
import dev.sugarcube.routines.tiles.common.SumStores;
import dev.sugarcube.routines.tiles.common.TileHardware;

/** The product by cooperative matrices. Each subgroup loads the factors of its own block. */
public final class CooperativeProduct {
    private CooperativeProduct() {}

    public static boolean takes(SharedTile left, SharedTile right) {
        return FragmentFacts.multiply(right.format().code())
                && hasWholeChunks(left, FragmentFacts.rows())
                && hasWholeChunks(right.transposed(), FragmentFacts.columns());
    }

    /** Whether each subgroup can make its own left factors of an accumulator. */
    public static boolean takes(CooperativeSums left, SharedTile right) {
        left.useRows();
        MatrixFormat format = right.format();
        return format.isNarrow()
                && FragmentFacts.multiply(format.code())
                && left.block.neighbours() == 1
                && depthOf(right) % FragmentFacts.columns() == 0;
    }

    /** A fragment must start at a chunk. Its depth is always whole chunks, and that is along the tile's rows. */
    private static boolean hasWholeChunks(SharedTile tile, int side) {
        return !tile.isColumnMajor || tile.format().wordsIn(side) % TileHardware.CHUNK_WORDS == 0;
    }

    private static int depthOf(SharedTile tile) {
        return FragmentFacts.depthOf(tile.format().code());
    }

    public static void multiplyAdd(CooperativeSums sums, SharedTile left, SharedTile right) {
        float[] lefts = TileHardware.ownFloats(sums.block.down());
        int first = chunks(left.indexOf(sums.block.row(), 0));
        for (@Unroll int depth = 0; depth < right.rows(); depth += depthOf(right)) {
            for (@Unroll int i = 0; i < sums.block.down(); i++) {
                load(lefts, i, TileHardware.LEFT, left, first + chunks(left.offsetOf(i * FragmentFacts.rows(), depth)));
            }
            multiplyStep(sums, lefts, 0, right, depth);
        }
    }

    public static void multiplyAdd(CooperativeSums sums, CooperativeSums left, SharedTile right) {
        int steps = right.rows() / depthOf(right);
        float[] lefts = TileHardware.ownFloats(steps * sums.block.down());
        for (@Unroll int i = 0; i < lefts.length; i++) {
            convert(lefts, i, right.format(), left, i % sums.block.down(), i / sums.block.down());
        }
        multiplyAdd(sums, lefts, right);
    }

    public static void multiplyAdd(CooperativeSums sums, HeldTile left, SharedTile right) {
        multiplyAdd(sums, left.fragments, right);
    }

    /** Takes the left factors from registers, one step of depth after another. */
    private static void multiplyAdd(CooperativeSums sums, float[] lefts, SharedTile right) {
        SharedTile.prepare(sums.item, right, right);
        for (@Unroll int step = 0; step < right.rows() / depthOf(right); step++) {
            multiplyStep(sums, lefts, step * sums.block.down(), right, step * depthOf(right));
        }
        SharedTile.finishReads(sums.item, right, right);
    }

    private static void multiplyStep(CooperativeSums sums, float[] lefts, int firstLeft, SharedTile right, int depth) {
        float[] rights = TileHardware.ownFloats(1);
        int first = chunks(right.indexOf(0, sums.block.column()));
        for (@Unroll int j = 0; j < sums.block.across(); j++) {
            load(
                    rights,
                    0,
                    TileHardware.RIGHT,
                    right,
                    first + chunks(right.offsetOf(depth, j * FragmentFacts.columns())));
            for (@Unroll int i = 0; i < sums.block.down(); i++) {
                TileHardware.multiplyFragments(
                        sums.values,
                        lefts,
                        rights,
                        right.format().code(),
                        i * sums.block.across() + j,
                        firstLeft + i,
                        0);
            }
        }
    }

    /** Rounds the sums of one row of fragments, over one step of depth, to a left factor. */
    private static void convert(
            float[] lefts, int index, MatrixFormat format, CooperativeSums from, int row, int step) {
        if (FragmentFacts.convertTo(format.code())) {
            TileHardware.convertFragment(lefts, from.floats(), index, format.code(), row * from.block.across() + step);
            return;
        }
        Staging staging = new Staging(from.item, format, false);
        int columns = FragmentFacts.depthOf(format.code()) / FragmentFacts.columns() * from.columnsEach;
        staging.pass(lefts, index, () -> {
            for (@Unroll int i = 0; i < from.rowsEach; i++) {
                for (@Unroll int j = 0; j < columns; j++) {
                    int word = staging.indexOf(from.rowOf(i) - from.block.row(), format.wordsIn(from.columnOf(j)));
                    int value = from.valueAt(row * from.rowsEach + i, step * columns + j);
                    SumStores.shareWord(from, format, value, staging.memory, word);
                }
            }
        });
    }

    private static void load(float[] into, int index, int use, SharedTile tile, int chunk) {
        int stride = chunks(tile.layout.paddedLineWords());
        TileHardware.loadFragment(
                into, tile.memory, index, tile.format().code(), use, chunk, stride, tile.isColumnMajor);
    }

    private static int chunks(int words) {
        return Indices.divide(words, TileHardware.CHUNK_WORDS);
    }
}
