package dev.sugarcube.routines.tiles.computed;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.routines.tiles.common.PackedElements;
import dev.sugarcube.routines.tiles.common.TileHardware;
import java.util.function.IntUnaryOperator;

/**
 * Chunks of an array, at indices that a function gives.
 *
 * @param isAligned whether the array has a chunk, and starts where one can
 */
public record GatheredRuns(
        DeviceArray array,
        TiledMatrix.Indices indices,
        @Comptime int format,
        @Comptime int length,
        @Comptime boolean isAligned)
        implements Runs {
    private static final int WORDS = TileHardware.CHUNK_WORDS;

    @Override
    public int heldWords() {
        return WORDS;
    }

    /** Negative for zeros. */
    int indexOf(Run run) {
        int index = indices.indexOf(run.matrix(), run.line(), run.first());
        int end = array.length();
        // Only a test with a throw of its own can be proved.
        if (index > Math.max(end - length, -1)) {
            throw misplaced(index, end);
        }
        if ((index & (length - 1)) != 0 && index >= 0) {
            throw misplaced(index, end);
        }
        return index;
    }

    private IndexOutOfBoundsException misplaced(int index, int end) {
        return new IndexOutOfBoundsException("a run of a gathered matrix starts at " + index
                + ", but must start at a multiple of " + length + " and end within the array's length " + end);
    }

    @Override
    public void load(Run run, int[] held) {
        load(indexOf(run), held);
    }

    void load(int index, int[] held) {
        if (index < 0) {
            return;
        }
        if (isAligned && TileHardware.units() == MatrixUnits.Kind.COOPERATIVE) {
            TileHardware.loadWords(held, array, 0, index);
            return;
        }
        for (@Unroll int i = 0; i < WORDS; i++) {
            held[i] = PackedElements.assemble(
                    MatrixFormat.of(format), i, (next, part) -> PackedElements.load(array, index + next, part));
        }
    }

    @Override
    public IntUnaryOperator decode(Run run, int[] held, MatrixFormat format) {
        return word -> held[word];
    }

    /** Any element may be read. */
    void noteRead() {
        int any = Integer.MAX_VALUE;
        TileHardware.readTile(array, 0, 0, 0, any, 1, 0, 0, any, array.length(), 1);
    }
}
