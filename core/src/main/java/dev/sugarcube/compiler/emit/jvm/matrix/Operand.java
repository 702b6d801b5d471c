package dev.sugarcube.compiler.emit.jvm.matrix;

import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.math.Float8s;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.function.IntToDoubleFunction;

/**
 * A matrix in a Java array. In an array of ints, which holds a tile's words, the offset and the strides still count
 * elements.
 *
 * @param format ignored for floats and doubles
 */
record Operand(Object array, MatrixFormat format, int offset, int rowStride, int columnStride) {
    /** Reading across so many lines at a time keeps them all in one set of the first-level cache. */
    private static final int STRIDED_PIECE = 8;

    private static final float[] BYTES = tabulate(bits -> (byte) bits);
    private static final float[] E4M3S = tabulate(bits -> Float8s.fromE4M3((byte) bits));
    private static final float[] E5M2S = tabulate(bits -> Float8s.fromE5M2((byte) bits));

    Operand transposed() {
        return new Operand(array, format, offset, columnStride, rowStride);
    }

    Operand from(int row, int column) {
        return new Operand(array, format, indexOf(row, column), rowStride, columnStride);
    }

    int indexOf(int row, int column) {
        return offset + row * rowStride + column * columnStride;
    }

    /** Copies a part to the top left of the lines, and widens its elements. */
    void copyTo(Lines lines, int top, int left, int rows, int columns) {
        int piece = columnStride <= rowStride || rows == 1 ? columns : STRIDED_PIECE;
        for (int column = 0; column < columns; column += piece) {
            int count = Math.min(piece, columns - column);
            for (int row = 0; row < rows; row++) {
                read(indexOf(top + row, left + column), count, lines.array(row), lines.start(row) + column);
            }
        }
    }

    private void read(int first, int count, Object to, int at) {
        if (columnStride == 1 && array.getClass() == to.getClass()) {
            System.arraycopy(array, first, to, at, count);
        } else if (array instanceof float[] floats) {
            read(floats, first, columnStride, count, (float[]) to, at);
        } else if (array instanceof double[] doubles) {
            read(doubles, first, columnStride, count, (double[]) to, at);
        } else if (array instanceof short[] shorts) {
            read(shorts, first, count, (float[]) to, at);
        } else if (array instanceof byte[] bytes) {
            read(bytes, first, count, (float[]) to, at);
        } else if (to instanceof double[] doubles) {
            read((int[]) array, first, count, doubles, at);
        } else {
            read((int[]) array, first, count, (float[]) to, at);
        }
    }

    private static void read(float[] from, int first, int stride, int count, float[] to, int at) {
        for (int i = 0; i < count; i++) {
            to[at + i] = from[first + i * stride];
        }
    }

    private static void read(double[] from, int first, int stride, int count, double[] to, int at) {
        for (int i = 0; i < count; i++) {
            to[at + i] = from[first + i * stride];
        }
    }

    private void read(short[] from, int first, int count, float[] to, int at) {
        if (columnStride == 1 && format == MatrixFormat.HALF) {
            // HotSpot vectorises only this form.
            for (int i = 0; i < count; i++) {
                to[at + i] = Float.float16ToFloat(from[first + i]);
            }
            return;
        }
        for (int i = 0; i < count; i++) {
            to[at + i] = widened(from[first + i * columnStride]);
        }
    }

    private void read(byte[] from, int first, int count, float[] to, int at) {
        float[] values = valuesOfBytes();
        for (int i = 0; i < count; i++) {
            to[at + i] = values[from[first + i * columnStride] & 0xFF];
        }
    }

    private void read(int[] words, int first, int count, double[] to, int at) {
        for (int i = 0, word = 2 * first; i < count; i++, word += 2 * columnStride) {
            to[at + i] = Double.longBitsToDouble(
                    (long) words[word + 1] << Integer.SIZE | Integer.toUnsignedLong(words[word]));
        }
    }

    private void read(int[] words, int first, int count, float[] to, int at) {
        if (format.bytes() == Byte.BYTES) {
            float[] values = valuesOfBytes();
            for (int i = 0, index = first; i < count; i++, index += columnStride) {
                to[at + i] = values[words[index >> 2] >>> (index * Byte.SIZE) & 0xFF];
            }
        } else if (format.isNarrow()) {
            for (int i = 0, index = first; i < count; i++, index += columnStride) {
                to[at + i] = widened((short) (words[index >> 1] >>> (index * Short.SIZE)));
            }
        } else if (columnStride == 1) {
            MemorySegment.copy(
                    MemorySegment.ofArray(words),
                    ValueLayout.JAVA_FLOAT_UNALIGNED,
                    (long) first * Float.BYTES,
                    to,
                    at,
                    count);
        } else {
            for (int i = 0; i < count; i++) {
                to[at + i] = Float.intBitsToFloat(words[first + i * columnStride]);
            }
        }
    }

    private float[] valuesOfBytes() {
        return format == MatrixFormat.BYTE ? BYTES : format == MatrixFormat.E4M3 ? E4M3S : E5M2S;
    }

    private static float[] tabulate(IntToDoubleFunction value) {
        float[] values = new float[1 << Byte.SIZE];
        for (int bits = 0; bits < values.length; bits++) {
            values[bits] = (float) value.applyAsDouble(bits);
        }
        return values;
    }

    private float widened(short bits) {
        return format == MatrixFormat.HALF ? Float.float16ToFloat(bits) : Float.intBitsToFloat(bits << Short.SIZE);
    }
}
