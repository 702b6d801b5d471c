package dev.sugarcube;

import java.util.function.IntUnaryOperator;

/** Passes a number through something that takes 32 bits at a time, as a GPU's shuffles do. */
final class Words {
    private Words() {}

    static int map(int value, IntUnaryOperator pass) {
        return pass.applyAsInt(value);
    }

    static long map(long value, IntUnaryOperator pass) {
        return Integer.toUnsignedLong(pass.applyAsInt((int) value))
                | (long) pass.applyAsInt((int) (value >>> 32)) << 32;
    }

    static float map(float value, IntUnaryOperator pass) {
        return Float.intBitsToFloat(pass.applyAsInt(Float.floatToRawIntBits(value)));
    }

    static double map(double value, IntUnaryOperator pass) {
        return Double.longBitsToDouble(map(Double.doubleToRawLongBits(value), pass));
    }
}
