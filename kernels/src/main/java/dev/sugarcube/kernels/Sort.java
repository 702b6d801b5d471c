package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Kernel2D;
import dev.sugarcube.Launcher;
import dev.sugarcube.RecordArray;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.LambdaChecks;
import dev.sugarcube.kernels.sort.AxisSort;
import dev.sugarcube.kernels.sort.RecordSort;
import dev.sugarcube.kernels.sort.Sorter;
import java.util.Comparator;
import java.util.Objects;

/**
 * Sorts arrays of any type and the lines of tensors by radix, and records by a key or a comparator.
 *
 * {@snippet :
 * Sort.keys(gpu, x, x);
 * Sort.withIndices(gpu, scores, sorted, ranking);
 * Sort.withIndices(gpu, matrix, sortedRows, columns, 1, SortOrder.DESCENDING);
 * Sort.byKey(gpu, particles, particles, Particle::mass);
 * }
 *
 * <p>The ascending order is that of {@link java.util.Arrays#sort}: -0.0 comes before 0.0, and NaNs come last. In either
 * direction equal keys keep their order, all NaNs counting as equal, and every element keeps its bits. Outputs have the
 * shape of the keys, and may overlap the inputs. A call borrows about as much memory as its outputs have.
 */
public final class Sort {
    private Sort() {}

    /** Sorts the keys in ascending order. */
    public static <A extends DeviceArray> void keys(Launcher on, A keys, A sortedKeys) {
        keys(on, keys, sortedKeys, SortOrder.ASCENDING);
    }

    /** Sorts the keys. */
    public static <A extends DeviceArray> void keys(Launcher on, A keys, A sortedKeys, SortOrder order) {
        check(new Arguments("Sort.keys"), keys, sortedKeys);
        Sorter.sort(on, keys, sortedKeys, null, null, descends(order));
    }

    /** Sorts each line of a tensor along an axis. The output has the shape of the keys. */
    public static <A extends DeviceArray> void keys(
            Launcher on, Tensor<A> keys, Tensor<A> sortedKeys, int axis, SortOrder order) {
        new AxisSort(new Arguments("Sort.keys"), "keys", keys, "sortedKeys", sortedKeys, null, axis)
                .whole(on, descends(order));
    }

    /** Sorts the keys in ascending order, and moves each one's value with it. */
    public static <K extends DeviceArray, V extends DeviceArray> void pairs(
            Launcher on, K keys, V values, K sortedKeys, V sortedValues) {
        pairs(on, keys, values, sortedKeys, sortedValues, SortOrder.ASCENDING);
    }

    /** Sorts the keys, and moves each one's value with it. */
    public static <K extends DeviceArray, V extends DeviceArray> void pairs(
            Launcher on, K keys, V values, K sortedKeys, V sortedValues, SortOrder order) {
        Arguments arguments = new Arguments("Sort.pairs");
        check(arguments, keys, sortedKeys);
        requireBeside(arguments, "values", values, keys);
        requireBeside(arguments, "sortedValues", sortedValues, keys);
        arguments.requireType("sortedValues", sortedValues, "values", values);
        arguments.requireApart("sortedValues", sortedValues, "sortedKeys", sortedKeys);
        Sorter.sort(on, keys, sortedKeys, values, sortedValues, descends(order));
    }

    /**
     * Sorts the keys in ascending order, and tells the index that each had.
     *
     * @param indices ints or longs; gets for each sorted key its index among the keys
     */
    public static <A extends DeviceArray> void withIndices(Launcher on, A keys, A sortedKeys, DeviceArray indices) {
        withIndices(on, keys, sortedKeys, indices, SortOrder.ASCENDING);
    }

    /**
     * Sorts the keys, and tells the index that each had.
     *
     * @param indices ints or longs; gets for each sorted key its index among the keys
     */
    public static <A extends DeviceArray> void withIndices(
            Launcher on, A keys, A sortedKeys, DeviceArray indices, SortOrder order) {
        Arguments arguments = new Arguments("Sort.withIndices");
        check(arguments, keys, sortedKeys);
        requireBeside(arguments, "indices", indices, keys);
        arguments.requireIndices("indices", indices);
        arguments.requireApart("indices", indices, "sortedKeys", sortedKeys);
        Sorter.sort(on, keys, sortedKeys, null, indices, descends(order));
    }

    /**
     * Sorts each line of a tensor along an axis, and tells the position that each key had in its line. The outputs have the shape of
     * the keys.
     *
     * @param indices ints or longs
     */
    public static <A extends DeviceArray> void withIndices(
            Launcher on, Tensor<A> keys, Tensor<A> sortedKeys, Tensor<?> indices, int axis, SortOrder order) {
        Objects.requireNonNull(indices, "indices");
        new AxisSort(new Arguments("Sort.withIndices"), "keys", keys, "sortedKeys", sortedKeys, indices, axis)
                .whole(on, descends(order));
    }

    /** Like {@link #byKey(Launcher, RecordArray, RecordArray, SortKey, SortOrder)}, in ascending order. */
    public static <T, K extends Comparable<? super K>> void byKey(
            Launcher on, RecordArray<T> in, RecordArray<T> out, SortKey<? super T, K> key) {
        byKey(on, in, out, key, SortOrder.ASCENDING);
    }

    /**
     * Sorts records by the natural order of a key. Those with equal keys keep their order. A key that is a box or an enum
     * is sorted by radix, and any other as {@link #by} does.
     *
     * @param out has the length of the input, and may overlap it
     */
    public static <T, K extends Comparable<? super K>> void byKey(
            Launcher on, RecordArray<T> in, RecordArray<T> out, SortKey<? super T, K> key, SortOrder order) {
        Objects.requireNonNull(key, "key");
        boolean descends = descends(order);
        if (check(on, new Arguments("Sort.byKey"), in, out, "key", (i, _) -> key.of(in.get(i)))
                && !RecordSort.byNumber(on, in, out, (i, _) -> key.of(in.get(i)), descends)) {
            Comparator<T> ascending = (a, b) -> key.of(a).compareTo(key.of(b));
            RecordSort.byComparator(on, in, out, descends ? (a, b) -> ascending.compare(b, a) : ascending);
        }
    }

    /**
     * Sorts records by a comparator, with a merge sort. Those that it finds equal keep their order.
     *
     * @param out has the length of the input, and may overlap it
     * @param order runs inside a kernel, and may not write an array
     */
    public static <T> void by(Launcher on, RecordArray<T> in, RecordArray<T> out, Comparator<? super T> order) {
        Objects.requireNonNull(order, "order");
        if (check(on, new Arguments("Sort.by"), in, out, "order", (i, _) -> order.compare(in.get(i), in.get(0)))) {
            RecordSort.byComparator(on, in, out, order);
        }
    }

    /** Returns whether there is anything to sort. The lambda is done before the output is written, so it may read that. */
    private static boolean check(
            Launcher on, Arguments arguments, RecordArray<?> in, RecordArray<?> out, String name, Kernel2D lambda) {
        arguments.requireLike(out, in);
        new LambdaChecks(on, arguments).requireNoWrites(name, on.effectsOf(in.length(), 1, lambda));
        return in.length() > 0;
    }

    static boolean descends(SortOrder order) {
        return Objects.requireNonNull(order, "order") == SortOrder.DESCENDING;
    }

    private static void check(Arguments arguments, DeviceArray keys, DeviceArray sortedKeys) {
        arguments.requireType("sortedKeys", sortedKeys, "keys", keys);
        requireBeside(arguments, "sortedKeys", sortedKeys, keys);
    }

    private static void requireBeside(Arguments arguments, String name, DeviceArray array, DeviceArray keys) {
        arguments.requireLength(name, array, keys.length(), "keys has length " + keys.length());
    }
}
