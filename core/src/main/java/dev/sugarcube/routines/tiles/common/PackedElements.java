package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.BFloat16Array;
import dev.sugarcube.ByteMath;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.routines.math.Float8s;

/** Converts between numbers and the elements of a tile, which lie in words of 32 bits with the first in the low bits. */
public final class PackedElements {
    /** A sequence of floats. */
    public interface Floats {
        float get(int index);
    }

    /** The bits of a sequence of elements. Only a double has a second part, its upper half. */
    public interface Bits {
        int get(int index, int part);
    }

    private PackedElements() {}

    /** The bits of the nearest element, or of an integer as a cast gives it. The format is not that of doubles. */
    static int round(MatrixFormat format, float value) {
        if (format.isNarrow()) {
            return format == MatrixFormat.HALF ? Float.floatToFloat16(value) : BFloat16Array.toBits(value);
        }
        if (format.isFloat8()) {
            return format == MatrixFormat.E4M3 ? Float8s.toE4M3(value) : Float8s.toE5M2(value);
        }
        return format.sums() == MatrixFormat.INT ? (int) value : Float.floatToRawIntBits(value);
    }

    /** A part of the bits of any number as an element. */
    static int round(MatrixFormat format, Number value, int part) {
        if (format == MatrixFormat.DOUBLE) {
            return partOf(Double.doubleToRawLongBits(value.doubleValue()), part);
        }
        return format.sums() == MatrixFormat.INT ? value.intValue() : round(format, value.floatValue());
    }

    static void store(Source target, int index, Number value) {
        if (target.format() == MatrixFormat.DOUBLE) {
            TileHardware.store(target.array, index, Double.doubleToRawLongBits(value.doubleValue()));
        } else {
            TileHardware.store(target.array, index, round(target.format(), value, 0));
        }
    }

    /** A part of the bits of an array's element. */
    public static int load(DeviceArray array, int index, int part) {
        return array instanceof DoubleArray
                ? partOf(TileHardware.loadLong(array, index), part)
                : TileHardware.load(array, index);
    }

    private static int partOf(long bits, int part) {
        return (int) (bits >>> (part * Integer.SIZE));
    }

    /** Two floats as narrow elements. */
    public static int pack(MatrixFormat format, float low, float high) {
        MatrixUnits.Kind units = TileHardware.units();
        return units.isPtx() || (units == MatrixUnits.Kind.COOPERATIVE && format == MatrixFormat.HALF)
                ? TileHardware.pack(format.code(), low, high)
                : join(round(format, low), round(format, high));
    }

    /** One of the words that hold a sequence. */
    public static int word(MatrixFormat format, int word, Floats floats) {
        return format.isNarrow()
                ? pack(format, floats.get(2 * word), floats.get(2 * word + 1))
                : assemble(format, word, (index, part) -> round(format, floats.get(index), part));
    }

    /** The same from the elements' bits. */
    public static int assemble(MatrixFormat format, int word, Bits bits) {
        int first = format.elementsIn(word);
        if (format.bytes() == Byte.BYTES) {
            return ByteMath.pack(
                    bits.get(first, 0), bits.get(first + 1, 0), bits.get(first + 2, 0), bits.get(first + 3, 0));
        }
        return format.isNarrow()
                ? join(bits.get(first, 0), bits.get(first + 1, 0))
                : bits.get(first, format == MatrixFormat.DOUBLE ? word & 1 : 0);
    }

    public static int join(int low, int high) {
        return (low & 0xFFFF) | high << Short.SIZE;
    }

    /** The byte at an index, given the word that holds it. */
    static byte byteOf(int word, int index) {
        return (byte) (word >>> ((index & 3) * Byte.SIZE));
    }

    /** The same for an element that is summed as a float. */
    static float element(MatrixFormat format, int word, int index) {
        if (format.isFloat8()) {
            return format == MatrixFormat.E4M3
                    ? Float8s.fromE4M3(byteOf(word, index))
                    : Float8s.fromE5M2(byteOf(word, index));
        }
        if (!format.isNarrow()) {
            return Float.intBitsToFloat(word);
        }
        short bits = (short) (word >>> ((index & 1) * Short.SIZE));
        return format == MatrixFormat.HALF ? Float.float16ToFloat(bits) : BFloat16Array.fromBits(bits);
    }
}
