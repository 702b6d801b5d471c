package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.LongArray;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.sort.RadixSort;

/**
 * Sorts arrays of any type in ascending order, by radix.
 *
 * {@snippet :
 * Sort.keys(gpu, x, x);
 * Sort.withIndices(gpu, scores, sorted, ranking);
 * }
 *
 * <p>The order is that of {@link java.util.Arrays#sort}: -0.0 comes before 0.0, and NaNs come last. Equal keys keep
 * their order, all NaNs counting as equal, and every element keeps its bits. Outputs have the length of the keys, and
 * may overlap the inputs. A call borrows about as much memory as its outputs have.
 */
public final class Sort {
    private Sort() {}

    /** Sorts the keys. */
    public static <A extends DeviceArray> void keys(Launcher on, A keys, A sortedKeys) {
        check(new Arguments("Sort.keys"), keys, sortedKeys);
        RadixSort.sort(on, keys, sortedKeys, null, null);
    }

    /** Sorts the keys, and moves each one's value with it. */
    public static <K extends DeviceArray, V extends DeviceArray> void pairs(
            Launcher on, K keys, V values, K sortedKeys, V sortedValues) {
        Arguments arguments = new Arguments("Sort.pairs");
        check(arguments, keys, sortedKeys);
        requireBeside(arguments, "values", values, keys);
        requireBeside(arguments, "sortedValues", sortedValues, keys);
        arguments.requireType("sortedValues", sortedValues, "values", values);
        arguments.requireApart("sortedValues", sortedValues, "sortedKeys", sortedKeys);
        RadixSort.sort(on, keys, sortedKeys, values, sortedValues);
    }

    /**
     * Sorts the keys, and tells the index that each had.
     *
     * @param indices ints or longs; gets for each sorted key its index among the keys
     */
    public static <A extends DeviceArray> void withIndices(Launcher on, A keys, A sortedKeys, DeviceArray indices) {
        Arguments arguments = new Arguments("Sort.withIndices");
        check(arguments, keys, sortedKeys);
        requireBeside(arguments, "indices", indices, keys);
        if (!(indices instanceof IntArray || indices instanceof LongArray)) {
            throw arguments.refusal("indices is " + indices, "pass ints or longs");
        }
        arguments.requireApart("indices", indices, "sortedKeys", sortedKeys);
        RadixSort.sort(on, keys, sortedKeys, null, indices);
    }

    private static void check(Arguments arguments, DeviceArray keys, DeviceArray sortedKeys) {
        arguments.requireType("sortedKeys", sortedKeys, "keys", keys);
        requireBeside(arguments, "sortedKeys", sortedKeys, keys);
    }

    private static void requireBeside(Arguments arguments, String name, DeviceArray array, DeviceArray keys) {
        arguments.requireLength(name, array, keys.length(), "keys has length " + keys.length());
    }
}
