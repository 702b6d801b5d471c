package dev.sugarcube.routines.values;

import java.util.function.IntUnaryOperator;

/** Applies an operation on 32-bit words, such as a GPU's shuffle, to a number of any type, one word at a time. */
public final class WordSplitter {
    private WordSplitter() {}

    public static int map(int value, IntUnaryOperator pass) {
        return pass.applyAsInt(value);
    }

    public static long map(long value, IntUnaryOperator pass) {
        return Integer.toUnsignedLong(pass.applyAsInt((int) value))
                | (long) pass.applyAsInt((int) (value >>> 32)) << 32;
    }

    public static float map(float value, IntUnaryOperator pass) {
        return Float.intBitsToFloat(pass.applyAsInt(Float.floatToRawIntBits(value)));
    }

    public static double map(double value, IntUnaryOperator pass) {
        return Double.longBitsToDouble(map(Double.doubleToRawLongBits(value), pass));
    }
}
