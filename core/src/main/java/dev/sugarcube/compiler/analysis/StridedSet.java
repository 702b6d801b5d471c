package dev.sugarcube.compiler.analysis;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The sums of a first index and one multiple of each axis's stride, as the elements of a tensor are. Arithmetic that
 * leaves the range of a long throws.
 *
 * @param axes by rising stride
 */
public record StridedSet(long first, List<Axis> axes) implements Runs {
    /** The multiples of a positive stride from zero up to {@code count - 1}. */
    public record Axis(long stride, long count) {}

    public static final StridedSet EMPTY = new StridedSet(0, List.of(new Axis(1, 0)));

    /** Finding an index is a knapsack problem, which the strides of real tensors settle in a few steps. */
    private static final int MAX_SEARCH_STEPS = 10_000;

    public static StridedSet of(long index) {
        return new StridedSet(index, List.of());
    }

    /** The multiples of any stride, from {@code low} times it to {@code high} times it. */
    public static StridedSet multiples(long stride, long low, long high) {
        if (low > high) {
            return EMPTY;
        }
        long first = Math.multiplyExact(stride, stride < 0 ? high : low);
        long count = Math.incrementExact(Math.subtractExact(high, low));
        return stride == 0 || count == 1
                ? of(first)
                : new StridedSet(first, List.of(new Axis(Math.absExact(stride), count)));
    }

    public static StridedSet range(long from, long to) {
        return multiples(1, from, to - 1);
    }

    boolean isEmpty() {
        return equals(EMPTY);
    }

    long last() {
        return Math.addExact(first, reachOf(axes.size()));
    }

    /** The largest offset that the first axes add up to. */
    private long reachOf(int count) {
        long reach = 0;
        for (Axis axis : axes.subList(0, count)) {
            reach = Math.addExact(reach, Math.multiplyExact(axis.stride(), axis.count() - 1));
        }
        return reach;
    }

    /** Every sum of an index of each. */
    public StridedSet plus(StridedSet other) {
        if (isEmpty() || other.isEmpty()) {
            return EMPTY;
        }
        List<Axis> all = new ArrayList<>(axes);
        all.addAll(other.axes);
        all.sort(Comparator.comparingLong(Axis::stride));
        List<Axis> joined = new ArrayList<>();
        for (Axis axis : all) {
            Axis inner = joined.isEmpty() ? null : joined.getLast();
            if (inner != null
                    && axis.stride() % inner.stride() == 0
                    && axis.stride() / inner.stride() <= inner.count()) {
                long more = Math.multiplyExact(axis.count() - 1, axis.stride() / inner.stride());
                joined.set(joined.size() - 1, new Axis(inner.stride(), Math.addExact(inner.count(), more)));
            } else {
                joined.add(axis);
            }
        }
        return new StridedSet(Math.addExact(first, other.first), List.copyOf(joined));
    }

    StridedSet times(long factor) {
        StridedSet product = of(Math.multiplyExact(first, factor));
        for (Axis axis : axes) {
            product = product.plus(multiples(Math.multiplyExact(axis.stride(), factor), 0, axis.count() - 1));
        }
        return product;
    }

    /** Whether the two may have an index in common. Only a false answer is a proof. */
    public boolean mayMeet(StridedSet other) {
        StridedSet differences = plus(other.times(-1));
        return !differences.isEmpty() && differences.mayReach(-differences.first, differences.axes.size(), new int[1]);
    }

    /** Whether the first axes may add up to a distance. */
    private boolean mayReach(long distance, int count, int[] steps) {
        if (count == 0) {
            return distance == 0;
        }
        Axis axis = axes.get(count - 1);
        long most = Math.min(axis.count() - 1, Math.floorDiv(distance, axis.stride()));
        for (long i = Math.max(0, Math.ceilDiv(distance - reachOf(count - 1), axis.stride())); i <= most; i++) {
            if (++steps[0] > MAX_SEARCH_STEPS || mayReach(distance - i * axis.stride(), count - 1, steps)) {
                return true;
            }
        }
        return false;
    }

    /** A set that has all of this one's indices below a length, and no more runs than that length. */
    public StridedSet within(long length) {
        double runs = 1;
        for (Axis axis : axes) {
            runs *= axis.stride() == 1 ? 1 : (double) axis.count();
        }
        return runs <= length ? this : range(Math.max(first, 0), Math.min(last() + 1, length));
    }

    @Override
    public boolean allMatch(Test test) {
        return isEmpty() || allMatch(test, first, axes.size() - 1);
    }

    private boolean allMatch(Test test, long start, int outermost) {
        if (outermost < 0) {
            return test.passes(start, start + 1);
        }
        Axis axis = axes.get(outermost);
        if (axis.stride() == 1) {
            return test.passes(start, start + axis.count());
        }
        for (long i = 0; i < axis.count(); i++) {
            if (!allMatch(test, start + i * axis.stride(), outermost - 1)) {
                return false;
            }
        }
        return true;
    }
}
