package dev.sugarcube.kernels.stream;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.sort.RadixSort;
import java.util.Comparator;
import java.util.function.BiFunction;

/** The stage {@code sorted}: a radix sort of numbers, and a stable merge sort of objects. */
final class Sorting {
    /** The places of the output that an item merges, after two binary searches. */
    private static final int GPU_SHARE = 8;

    private static final int CPU_SHARE = 1 << 10;

    /** Merges each two neighbouring sorted runs of a width. */
    private record Merge<E>(Column<E> in, Column<E> out, Comparator<E> order, int width, int share)
            implements Kernel1D {
        @Override
        public void run(int item) {
            int from = item * share;
            int to = from + Math.min(share, in.length() - from);
            int left = from - from % width - (from / width % 2) * width;
            int right = left + Math.min(width, in.length() - left);
            int end = right + Math.min(width, in.length() - right);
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
            while (low < high) {
                int middle = (low + high) >>> 1;
                if (precedes(right + (place - middle - 1), middle)) {
                    high = middle;
                } else {
                    low = middle + 1;
                }
            }
            return low;
        }

        private boolean precedes(int later, int earlier) {
            return order.compare(in.get(later), in.get(earlier)) < 0;
        }
    }

    private Sorting() {}

    static <N extends Number> Pipe<N> numbers(Pipe<N> pipe) {
        return sorted(pipe, (column, _) -> {
            DeviceArray keys = ((Column.Numbers<?>) column).array();
            RadixSort.sort(pipe.on(), keys, keys, null, null);
            return column;
        });
    }

    static <E> Pipe<E> objects(Pipe<E> pipe, Comparator<E> order) {
        return sorted(pipe, (column, scratch) -> {
            int length = column.length();
            int most = pipe.on().device().info().runsInJvm() ? CPU_SHARE : GPU_SHARE;
            Column<E> in = column;
            Column<E> out = Column.allocate(scratch, pipe.packing().get(), length);
            for (long width = 1; width < length; width *= 2) {
                int share = (int) Math.min(2 * width, most);
                pipe.on().forEach(Math.ceilDiv(length, share), new Merge<>(in, out, order, (int) width, share));
                Column<E> merged = out;
                out = in;
                in = merged;
            }
            return in;
        });
    }

    private static <E> Pipe<E> sorted(Pipe<E> pipe, BiFunction<Column<E>, Scratch, Column<E>> sort) {
        return pipe.stored(demand -> {
            if (demand.onlyCounts()) {
                return pipe.dense().open(demand);
            }
            Scratch scratch = new Scratch(pipe.on());
            Cell<Boolean> isDone = new Cell<>(false);
            return Cursor.of(
                    () -> {
                        if (isDone.value) {
                            return null;
                        }
                        isDone.value = true;
                        return Batch.of(sort.apply(pipe.gather(scratch), scratch));
                    },
                    scratch::close);
        });
    }
}
