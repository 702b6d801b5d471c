package dev.sugarcube.compiler.frontend.pack;

import java.lang.reflect.Array;
import java.util.function.IntPredicate;

/** Copies and compares arrays of any primitive type. */
public final class PlainArrays {
    private PlainArrays() {}

    public static Object copyOf(Object array) {
        int length = Array.getLength(array);
        Object copy = Array.newInstance(array.getClass().getComponentType(), length);
        System.arraycopy(array, 0, copy, 0, length);
        return copy;
    }

    /** Tells the indices at which two arrays of one type have other bits. */
    public static IntPredicate differences(Object now, Object earlier) {
        return switch (now) {
            case boolean[] a -> i -> a[i] != ((boolean[]) earlier)[i];
            case byte[] a -> i -> a[i] != ((byte[]) earlier)[i];
            case short[] a -> i -> a[i] != ((short[]) earlier)[i];
            case char[] a -> i -> a[i] != ((char[]) earlier)[i];
            case int[] a -> i -> a[i] != ((int[]) earlier)[i];
            case long[] a -> i -> a[i] != ((long[]) earlier)[i];
            case float[] a -> i -> Float.floatToRawIntBits(a[i]) != Float.floatToRawIntBits(((float[]) earlier)[i]);
            case double[] a ->
                i -> Double.doubleToRawLongBits(a[i]) != Double.doubleToRawLongBits(((double[]) earlier)[i]);
            default -> throw new IllegalArgumentException("Not an array of primitives: " + now);
        };
    }

    /** Copies to a row those elements of a longer array, from {@code first} on, whose indices there pass the test. */
    public static void copyWhere(IntPredicate test, Object source, int first, Object row) {
        forEachRun(
                test,
                first,
                first + Array.getLength(row),
                (from, to) -> System.arraycopy(source, from, row, from - first, to - from));
    }

    /** Gives each run of indices that pass the test to an action. */
    static void forEachRun(IntPredicate test, int from, int to, Chunks.Loop action) {
        for (int end = from; end < to; end++) {
            int start = end;
            while (end < to && test.test(end)) {
                end++;
            }
            if (end > start) {
                action.run(start, end);
            }
        }
    }
}
