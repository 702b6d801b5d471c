package dev.sugarcube.routines.tiles.computed;

import dev.sugarcube.Comptime;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.PackedElements;
import dev.sugarcube.routines.tiles.common.TileHardware;

/** Chunks whose elements a function gives one by one. */
public record ElementRuns(
        TiledMatrix.Elements elements, @Comptime int length) implements Runs {
    @Override
    public int heldWords() {
        return 0;
    }

    @Override
    public void load(Run run, int[] held) {}

    @Override
    public int decode(Run run, int[] held, MatrixFormat format, int word) {
        return PackedElements.word(format, word, i -> element(run, i));
    }

    /** A branch round each call would keep their loads from overlapping. */
    private float element(Run run, int i) {
        float value = elements.get(run.matrix(), run.line(), run.first() + Math.min(i, run.length() - 1));
        return Float.intBitsToFloat(TileHardware.ifBelow(i, run.length(), Float.floatToRawIntBits(value), 0));
    }
}
