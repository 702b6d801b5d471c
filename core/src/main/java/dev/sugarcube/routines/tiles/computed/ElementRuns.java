package dev.sugarcube.routines.tiles.computed;

import dev.sugarcube.Comptime;
import dev.sugarcube.Item;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.PackedElements;
import dev.sugarcube.routines.tiles.common.TileHardware;
import java.util.function.IntUnaryOperator;

/** Chunks whose elements a function gives one by one. */
public record ElementRuns(
        TiledMatrix.Elements elements,
        @Comptime int length,
        @Comptime boolean unrolls) implements Runs {
    /** The same with one copy of the function. */
    ElementRuns rolled() {
        return new ElementRuns(elements, length, false);
    }

    /** The size of one copy, which it measures on a call that never runs. */
    int bytecodes(Item item) {
        int before = TileHardware.inlined();
        int own = item.localIndex();
        if (own < 0) {
            var _ = elements.get(own, own, own);
        }
        return TileHardware.inlined() - before;
    }

    @Override
    public int heldWords() {
        return 0;
    }

    @Override
    public void load(Run run, int[] held) {}

    @Override
    public IntUnaryOperator decode(Run run, int[] held, MatrixFormat format) {
        // With nothing else between the calls, their loads of neighbours can become one.
        float[] values = new float[length];
        for (@Unroll int i = 0; unrolls && i < length; i++) {
            values[i] = element(run, i);
        }
        for (int i = 0; !unrolls && i < length; i++) {
            values[i] = element(run, i);
        }
        return word -> PackedElements.word(format, word, i -> values[i]);
    }

    /** A branch round each call would keep their loads from overlapping. */
    private float element(Run run, int i) {
        float value = elements.get(run.matrix(), run.line(), run.first() + Math.min(i, run.length() - 1));
        return Float.intBitsToFloat(TileHardware.ifBelow(i, run.length(), Float.floatToRawIntBits(value), 0));
    }
}
