package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.BFloat16Array;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;

/** Converts between floats and the elements of a tile, which lie one or two to a word of 32 bits. */
public final class PackedElements {
    private PackedElements() {}

    /** The bits of the nearest element. */
    static int round(MatrixFormat format, float value) {
        if (!format.isNarrow()) {
            return Float.floatToRawIntBits(value);
        }
        return format == MatrixFormat.HALF ? Float.floatToFloat16(value) : BFloat16Array.toBits(value);
    }

    /** Two floats as narrow elements. */
    public static int pack(MatrixFormat format, float low, float high) {
        return TileHardware.units().isPtx()
                ? TileHardware.pack(format.code(), low, high)
                : join(round(format, low), round(format, high));
    }

    /** A sequence of floats. */
    public interface Floats {
        float get(int index);
    }

    /** One of the words that hold a sequence. */
    public static int word(MatrixFormat format, int word, Floats floats) {
        return format.isNarrow()
                ? pack(format, floats.get(2 * word), floats.get(2 * word + 1))
                : round(format, floats.get(word));
    }

    public static int join(int low, int high) {
        return (low & 0xFFFF) | high << Short.SIZE;
    }

    /** The element at an index, given the word that holds it. */
    static float element(MatrixFormat format, int word, int index) {
        if (!format.isNarrow()) {
            return Float.intBitsToFloat(word);
        }
        short bits = (short) (word >>> ((index & 1) * Short.SIZE));
        return format == MatrixFormat.HALF ? Float.float16ToFloat(bits) : BFloat16Array.fromBits(bits);
    }
}
