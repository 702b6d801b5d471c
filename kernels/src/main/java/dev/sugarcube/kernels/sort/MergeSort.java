package dev.sugarcube.kernels.sort;

import dev.sugarcube.Kernel1D;
import dev.sugarcube.Launcher;
import java.util.Comparator;

/** A stable sort by a comparator. Each launch merges every two neighbouring sorted runs, and so doubles their width. */
public record MergeSort<E>(Slots<E> in, Slots<E> out, Comparator<? super E> order, int length, int width, int share)
        implements Kernel1D {
    /** Elements in a device's memory. */
    public interface Slots<E> {
        E get(int index);

        /** Takes an element from others of this class. */
        void copy(int index, Slots<E> source, int from);
    }

    /** The places of the output that an item merges, after two binary searches. */
    private static final int GPU_SHARE = 8;

    private static final int CPU_SHARE = 1 << 10;

    /** Returns that one of the two which has the result. */
    public static <E, S extends Slots<E>> S sort(
            Launcher on, int length, S elements, S spare, Comparator<? super E> order) {
        int most = on.device().info().runsInJvm() ? CPU_SHARE : GPU_SHARE;
        S in = elements;
        S out = spare;
        for (long width = 1; width < length; width *= 2) {
            int share = (int) Math.min(2 * width, most);
            on.forEach(Math.ceilDiv(length, share), new MergeSort<>(in, out, order, length, (int) width, share));
            S merged = out;
            out = in;
            in = merged;
        }
        return in;
    }

    @Override
    public void run(int item) {
        int from = item * share;
        int to = from + Math.min(share, length - from);
        int left = from - from % width - (from / width % 2) * width;
        int right = left + Math.min(width, length - left);
        int end = right + Math.min(width, length - right);
        int a = firstLeft(left, right, end, from);
        int aEnd = firstLeft(left, right, end, to);
        int b = right + (from - a);
        int bEnd = right + (to - aEnd);
        if (aEnd < a || bEnd < b) {
            throw new IllegalArgumentException("Comparison method violates its general contract!");
        }
        for (int place = from; place < to; place++) {
            boolean takesRight = a == aEnd || (b < bEnd && precedes(b, a));
            out.copy(place, in, takesRight ? b++ : a++);
        }
    }

    /** The first index of the left run whose element goes to a place or after it. */
    private int firstLeft(int left, int right, int end, int place) {
        int low = Math.max(left, place - (end - right));
        int high = Math.min(place, right);
        return low + Bisection.first(high - low, step -> precedes(right + (place - low - step - 1), low + step));
    }

    private boolean precedes(int later, int earlier) {
        return order.compare(in.get(later), in.get(earlier)) < 0;
    }
}
