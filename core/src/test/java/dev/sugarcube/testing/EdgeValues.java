package dev.sugarcube.testing;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Values at which arithmetic tends to go wrong. Every call returns a new array. */
public final class EdgeValues {
    private EdgeValues() {}

    public static boolean[] booleans() {
        return new boolean[] {false, true};
    }

    public static byte[] bytes() {
        return new byte[] {0, 1, -1, 2, 7, -7, 8, 31, 32, 100, -100, 126, 127, -127, -128};
    }

    public static short[] shorts() {
        return new short[] {0, 1, -1, 3, -7, 16, 127, 128, -129, 255, 256, 20000, 32767, -32767, -32768};
    }

    public static char[] chars() {
        return new char[] {0, 1, 3, 16, 'A', 127, 128, 255, 256, 32767, 32768, 50000, 65534, 65535};
    }

    public static int[] ints() {
        return withNegations(LongStream.of(
                        0,
                        1,
                        2,
                        3,
                        7,
                        31,
                        32,
                        33,
                        63,
                        64,
                        127,
                        128,
                        255,
                        256,
                        32767,
                        32768,
                        65535,
                        65536,
                        46341,
                        16777217,
                        16777219,
                        0x12345678,
                        0x55555555,
                        1 << 30,
                        2147483583,
                        2147483584,
                        Integer.MAX_VALUE,
                        Integer.MIN_VALUE))
                .mapToInt(value -> (int) value)
                .distinct()
                .toArray();
    }

    public static long[] longs() {
        // Converted to float by way of double, this is rounded twice and comes out too small.
        long justAboveAFloatTie = (1L << 60) + (1L << 36) + 1;
        return withNegations(LongStream.of(
                        0,
                        1,
                        2,
                        3,
                        7,
                        31,
                        32,
                        33,
                        63,
                        64,
                        65,
                        255,
                        16777217,
                        Integer.MAX_VALUE,
                        1L << 31,
                        (1L << 32) - 1,
                        1L << 32,
                        (1L << 32) + 1,
                        3037000500L,
                        (1L << 53) + 1,
                        justAboveAFloatTie,
                        0x123456789abcdef0L,
                        1L << 62,
                        Long.MAX_VALUE,
                        Long.MIN_VALUE))
                .distinct()
                .toArray();
    }

    /** None is subnormal, though some of their products and quotients are. */
    public static float[] floats() {
        float[] positive = {
            0f,
            Float.MIN_NORMAL,
            1e-10f,
            0.1f,
            0.49999997f,
            0.5f,
            0.99999994f,
            1f,
            1.0000001f,
            1.5f,
            2f,
            2.5f,
            2.9f,
            3f,
            7f,
            127.5f,
            200f,
            65535.9f,
            8388607.5f,
            8388609f,
            0x1p24f,
            0x1.fffffep30f,
            0x1p31f,
            3e9f,
            0x1p32f,
            0x1.fffffep62f,
            0x1p63f,
            1e30f,
            Float.MAX_VALUE,
            Float.POSITIVE_INFINITY,
            Float.NaN
        };
        float[] all = Arrays.copyOf(positive, 2 * positive.length);
        for (int i = 0; i < positive.length; i++) {
            all[positive.length + i] = -positive[i];
        }
        return all;
    }

    /** None becomes subnormal when cast to float. */
    public static double[] doubles() {
        return Arrays.stream(new double[] {
                    0,
                    Double.MIN_VALUE,
                    Double.MIN_NORMAL,
                    1e-200,
                    1e-12,
                    0.1,
                    0.49999999999999994,
                    0.5,
                    0.7,
                    1,
                    1.0000000000000002,
                    0x1.000001p0,
                    0x1.0000010000001p0,
                    1.5,
                    2.5,
                    3,
                    7,
                    200.9,
                    2147483647.5,
                    0x1p31,
                    2147483649.0,
                    0x1.fffffffffffffp51,
                    0x1.0000000000001p52,
                    0x1.fffffffffffffp62,
                    0x1p63,
                    0x1.ffffffp127,
                    1e200,
                    Double.MAX_VALUE,
                    Double.POSITIVE_INFINITY,
                    Double.NaN
                })
                .flatMap(value -> Arrays.stream(new double[] {value, -value}))
                .toArray();
    }

    /** Returns the first members of all ordered pairs drawn from a primitive array. */
    public static <A> A lefts(A values) {
        int count = Array.getLength(values);
        return PlainJava.select(
                values,
                IntStream.range(0, count * count).map(pair -> pair / count).toArray());
    }

    /** Returns the second members, in the order of {@link #lefts}. */
    public static <A> A rights(A values) {
        int count = Array.getLength(values);
        return PlainJava.select(
                values,
                IntStream.range(0, count * count).map(pair -> pair % count).toArray());
    }

    private static LongStream withNegations(LongStream values) {
        return values.flatMap(value -> LongStream.of(value, -value));
    }
}
