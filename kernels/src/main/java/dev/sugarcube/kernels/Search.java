package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.sort.Bisection;
import dev.sugarcube.kernels.sort.KeyOrder;
import dev.sugarcube.kernels.types.ElementType;

/**
 * Finds where values belong in a sorted array, as NumPy's {@code searchsorted} does.
 *
 * {@snippet :
 * Search.right(gpu, edges, samples, bins);
 * }
 *
 * <p>The order is that of a {@link Sort}, so -0.0 is less than 0.0, and NaNs are equal and greatest. Each value gets an
 * index from 0 to the sorted array's length, as an int or a long. That array is not checked: if it is out of order, the
 * indices are in range but meaningless.
 */
public final class Search {
    private Search() {}

    /** For each value, the first place in an ascending array where it could be inserted: before any equal elements. */
    public static <A extends DeviceArray> void left(Launcher on, A sorted, A values, DeviceArray indices) {
        left(on, sorted, values, indices, SortOrder.ASCENDING);
    }

    /** Like {@link #left(Launcher, DeviceArray, DeviceArray, DeviceArray)}, in an array of either order. */
    public static <A extends DeviceArray> void left(
            Launcher on, A sorted, A values, DeviceArray indices, SortOrder order) {
        search(on, new Arguments("Search.left"), sorted, values, indices, order, false);
    }

    /** For each value, the last place in an ascending array where it could be inserted: after any equal elements. */
    public static <A extends DeviceArray> void right(Launcher on, A sorted, A values, DeviceArray indices) {
        right(on, sorted, values, indices, SortOrder.ASCENDING);
    }

    /** Like {@link #right(Launcher, DeviceArray, DeviceArray, DeviceArray)}, in an array of either order. */
    public static <A extends DeviceArray> void right(
            Launcher on, A sorted, A values, DeviceArray indices, SortOrder order) {
        search(on, new Arguments("Search.right"), sorted, values, indices, order, true);
    }

    private static void search(
            Launcher on,
            Arguments arguments,
            DeviceArray sorted,
            DeviceArray values,
            DeviceArray indices,
            SortOrder direction,
            boolean passesEqual) {
        arguments.requireType("values", values, "sorted", sorted);
        arguments.requireIndices("indices", indices);
        arguments.requireLength("indices", indices, values.length(), "values has length " + values.length());
        arguments.requireApart("indices", indices, "sorted", sorted);
        arguments.requireApart("indices", indices, "values", values);
        KeyOrder order = KeyOrder.of(sorted, Sort.descends(direction));
        int length = sorted.length();
        on.unchecked().forEach(values.length(), i -> {
            long own = order.codeAt(values, i).longValue();
            ElementType.store(indices, i, Bisection.first(length, place -> {
                long other = order.codeAt(sorted, place).longValue();
                return other > own || (other == own && !passesEqual);
            }));
        });
    }
}
