package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.Item;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;

/** Arrays of floats, ints or doubles, for the code that sums of every format share. In a kernel the boxes cost nothing. */
public final class SumArrays {
    private SumArrays() {}

    public static Object own(MatrixFormat format, int length) {
        if (format == MatrixFormat.FLOAT) {
            return TileHardware.ownFloats(length);
        }
        return format == MatrixFormat.INT ? TileHardware.ownWords(length) : TileHardware.ownDoubles(length);
    }

    /** Only for the CPU. */
    public static Object shared(Item item, MatrixFormat format, int length) {
        if (format == MatrixFormat.FLOAT) {
            return TileHardware.sharedFloats(item, length);
        }
        return format == MatrixFormat.INT
                ? TileHardware.sharedWords(item, length)
                : TileHardware.sharedDoubles(item, length);
    }

    public static Number get(Object array, int index) {
        if (array instanceof float[] floats) {
            return floats[index];
        }
        if (array instanceof int[] ints) {
            return ints[index];
        }
        return ((double[]) array)[index];
    }

    public static void set(Object array, int index, Number value) {
        if (array instanceof float[] floats) {
            floats[index] = value.floatValue();
        } else if (array instanceof int[] ints) {
            ints[index] = value.intValue();
        } else {
            ((double[]) array)[index] = value.doubleValue();
        }
    }
}
