package dev.sugarcube.routines.tiles;

import dev.sugarcube.BFloat16Array;
import dev.sugarcube.compiler.ir.MatrixFormat;

/** Elements in words of 32 bits. */
final class Words {
    private Words() {}

    /** The bits of the nearest element. */
    static int round(MatrixFormat format, float value) {
        if (!format.isNarrow()) {
            return Float.floatToRawIntBits(value);
        }
        return format == MatrixFormat.HALF ? Float.floatToFloat16(value) : BFloat16Array.toBits(value);
    }

    /** Two floats as narrow elements. */
    static int pack(MatrixFormat format, float low, float high) {
        return TileHardware.units().isPtx()
                ? TileHardware.pack(format.code(), low, high)
                : join(round(format, low), round(format, high));
    }

    static int join(int low, int high) {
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

    static boolean isBelow(int index, int length) {
        return Integer.compareUnsigned(index, length) < 0;
    }

    /** The quotient of a number that is not negative and a constant, which is a shift if that allows. */
    static int over(int number, int divisor) {
        return Integer.bitCount(divisor) == 1 ? number >>> Integer.numberOfTrailingZeros(divisor) : number / divisor;
    }

    /** The remainder that goes with {@link #over}. */
    static int within(int number, int divisor) {
        return Integer.bitCount(divisor) == 1 ? number & (divisor - 1) : number % divisor;
    }
}
