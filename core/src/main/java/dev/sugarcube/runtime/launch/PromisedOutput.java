package dev.sugarcube.runtime.launch;

import dev.sugarcube.Layout;
import dev.sugarcube.compiler.analysis.StridedSet;
import dev.sugarcube.runtime.array.ArrayView;
import dev.sugarcube.runtime.stream.Use;
import org.jspecify.annotations.Nullable;

/**
 * Elements that a launch is promised to overwrite if it writes their array at all.
 *
 * @param count if there is one, the launch overwrites only the first elements, and stores their number here
 */
public record PromisedOutput(
        ArrayView array, Layout layout, @Nullable ArrayView count) {
    /** Whether the use writes, and has all the elements in its range. */
    boolean isWrittenBy(Use use) {
        return writes(use, array, layout.leastIndex(), layout.requiredLength());
    }

    boolean isCountedBy(Use use) {
        return count != null && writes(use, count, 0, 1);
    }

    private static boolean writes(Use use, ArrayView view, long from, long to) {
        int size = view.element().bytes();
        return use.writes()
                && use.allocation() == view.allocation()
                && use.start() <= (view.offset() + from) * size
                && (view.offset() + to) * size <= use.end();
    }

    /** The elements, counted from the start of a use that writes them, given the number that the launch has stored. */
    StridedSet within(Use use, int counted) {
        StridedSet elements = StridedSet.of(
                array.offset() + layout.offset() - use.start() / array.element().bytes());
        for (int axis = 0; axis < layout.rank(); axis++) {
            int size = count == null ? layout.size(axis) : Math.min(layout.size(axis), counted);
            elements = elements.plus(StridedSet.multiples(layout.stride(axis), 0, size - 1L));
        }
        return elements;
    }
}
