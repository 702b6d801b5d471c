package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;

/**
 * NVIDIA's units keep only about 14 bits of a sum of fp8 products, so a long one loses its later terms. They are given short
 * sums, which are then promoted: added to the accumulator as floats. Fast math leaves the whole sum to them.
 */
public final class ShortSums {
    /** The most terms in one. */
    public static final int DEPTH = 128;

    private ShortSums() {}

    public static boolean arePromoted(MatrixFormat format) {
        return format.isFloat8() && !TileHardware.allowsFastMath();
    }

    public static void clear(float[] partial) {
        for (@Unroll int i = 0; i < partial.length; i++) {
            partial[i] = 0;
        }
    }

    /** Adds so many to an accumulator's values, from one on. */
    public static void promote(float[] partial, int count, Sums sums, int first) {
        float[] values = sums.floats();
        for (@Unroll int i = 0; i < count; i++) {
            values[first + i] += partial[i];
        }
    }
}
