package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.BFloat16Array;
import dev.sugarcube.ByteArray;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.Float8E4M3Array;
import dev.sugarcube.Float8E5M2Array;
import dev.sugarcube.FloatArray;
import dev.sugarcube.HalfArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.LongArray;
import dev.sugarcube.ShortArray;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import org.jspecify.annotations.Nullable;

/** Which format the matrices in an array have. */
public final class Formats {
    private Formats() {}

    /** Null if they have none. */
    public static @Nullable MatrixFormat of(DeviceArray array) {
        return switch (array) {
            case HalfArray _ -> MatrixFormat.HALF;
            case BFloat16Array _ -> MatrixFormat.BFLOAT16;
            case FloatArray _ -> MatrixFormat.FLOAT;
            case Float8E4M3Array _ -> MatrixFormat.E4M3;
            case Float8E5M2Array _ -> MatrixFormat.E5M2;
            case ByteArray _ -> MatrixFormat.BYTE;
            case IntArray _ -> MatrixFormat.INT;
            case DoubleArray _ -> MatrixFormat.DOUBLE;
            case ShortArray _, LongArray _ -> null;
        };
    }
}
