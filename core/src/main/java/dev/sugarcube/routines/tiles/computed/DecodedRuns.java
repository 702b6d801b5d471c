package dev.sugarcube.routines.tiles.computed;

import dev.sugarcube.Comptime;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.PackedElements;
import java.util.function.IntUnaryOperator;

/** Runs that the user's functions load and decode. */
public record DecodedRuns(
        TiledMatrix.Loader loader,
        TiledMatrix.Decoder decoder,
        @Comptime int length,
        @Comptime int heldWords) implements Runs {
    @Override
    public void load(Run run, int[] held) {
        loader.load(run.matrix(), run.line(), run.first(), held);
    }

    @Override
    public IntUnaryOperator decode(Run run, int[] held, MatrixFormat format) {
        float[] elements = new float[length];
        decoder.decode(held, elements);
        return word -> PackedElements.word(format, word, i -> elements[i]);
    }
}
