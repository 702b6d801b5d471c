package dev.sugarcube.kernels.sort;

import java.util.function.IntPredicate;

/** Binary search, inside a kernel. */
public final class Bisection {
    private Bisection() {}

    /** The first index below a length that passes a test, or else the length. All indices after one that passes must pass. */
    public static int first(int length, IntPredicate test) {
        int low = 0;
        int high = length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            boolean passes = test.test(middle);
            high = passes ? middle : high;
            low = passes ? low : middle + 1;
        }
        return low;
    }
}
