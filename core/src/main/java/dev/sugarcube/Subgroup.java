package dev.sugarcube;

import dev.sugarcube.routines.values.WordSplitter;
import java.util.function.BinaryOperator;
import java.util.function.IntUnaryOperator;

/**
 * An item's view of its subgroup, or warp: items of one group with consecutive {@link Item#localIndex()}, which pass
 * values to each other without shared memory. It exists only inside the kernel, and costs nothing.
 *
 * <p>All items of a subgroup must make each call that passes values together; a kernel in which they might not is
 * refused. If {@link #size()} does not divide the group's size, the last subgroup's missing lanes are ignored. Floats
 * are combined in an order that depends on the size alone, so devices with the same subgroup size give the same bits.
 */
public final class Subgroup {
    private interface Passing<T> {
        T map(T value, IntUnaryOperator eachWord);
    }

    private final Item item;

    Subgroup(Item item) {
        this.item = item;
    }

    /** The number of lanes, which is {@link DeviceInfo#subgroupSize()} and a constant to the compiler. */
    public int size() {
        return item.subgroupSize();
    }

    /** The number of active lanes, which is less than {@link #size()} only in a group's last subgroup. */
    public int itemCount() {
        return isAlwaysFull() ? size() : Math.min(size(), item.groupSize() - index() * size());
    }

    /** This item's position in the subgroup. */
    public int lane() {
        return item.localIndex() & (size() - 1);
    }

    /**
     * The subgroup's position in the group. It is uniform in the subgroup, so a branch on it may contain subgroup
     * calls.
     */
    public int index() {
        return item.subgroupIndex();
    }

    /** The number of subgroups in the group, which is a constant to the compiler. */
    public int count() {
        return (item.groupSize() + size() - 1) / size();
    }

    /** Like {@link Item#barrier()}, for the subgroup. It needs {@link DeviceFeature#SUBGROUP_BARRIERS}. */
    public void barrier() {
        item.subgroupBarrier();
    }

    /** A mask in which bit {@code n} is set if lane {@code n} passes true. */
    public int ballot(boolean test) {
        return item.ballot(test);
    }

    /** Whether any item passes true. */
    public boolean any(boolean test) {
        return ballot(test) != 0;
    }

    /** Whether every item passes true. */
    public boolean all(boolean test) {
        return ballot(!test) == 0;
    }

    /**
     * Returns the value that the given lane passes, or this item's own if that lane is not active. Each item may name a
     * different lane.
     */
    public int shuffle(int value, int lane) {
        return item.shuffleWord(value, Integer.compareUnsigned(lane, itemCount()) < 0 ? lane : lane());
    }

    /** Like {@link #shuffle(int, int)}. */
    public long shuffle(long value, int lane) {
        return WordSplitter.map(value, word -> shuffle(word, lane));
    }

    /** Like {@link #shuffle(int, int)}. */
    public float shuffle(float value, int lane) {
        return WordSplitter.map(value, word -> shuffle(word, lane));
    }

    /** Like {@link #shuffle(int, int)}. */
    public double shuffle(double value, int lane) {
        return WordSplitter.map(value, word -> shuffle(word, lane));
    }

    /**
     * Gives every item the value that one of them passes. The result is uniform, so a branch on it may contain subgroup
     * calls.
     *
     * @param lane below {@link #itemCount()}, and the same for all
     */
    public int broadcast(int value, int lane) {
        return item.broadcastWordInSubgroup(value, Item.checkSource(lane, itemCount()));
    }

    /** Like {@link #broadcast(int, int)}. */
    public long broadcast(long value, int lane) {
        return WordSplitter.map(value, word -> broadcast(word, lane));
    }

    /** Like {@link #broadcast(int, int)}. */
    public float broadcast(float value, int lane) {
        return WordSplitter.map(value, word -> broadcast(word, lane));
    }

    /** Like {@link #broadcast(int, int)}. */
    public double broadcast(double value, int lane) {
        return WordSplitter.map(value, word -> broadcast(word, lane));
    }

    /** Gives every item the combination of all their values. */
    public int reduce(Reduction op, int value) {
        return this.<Integer>fold(value, op::apply, WordSplitter::map);
    }

    /** Like {@link #reduce(Reduction, int)}. */
    public long reduce(Reduction op, long value) {
        return this.<Long>fold(value, op::apply, WordSplitter::map);
    }

    /** Like {@link #reduce(Reduction, int)}. */
    public float reduce(Reduction op, float value) {
        return this.<Float>fold(value, op::apply, WordSplitter::map);
    }

    /** Like {@link #reduce(Reduction, int)}. */
    public double reduce(Reduction op, double value) {
        return this.<Double>fold(value, op::apply, WordSplitter::map);
    }

    /** Combines the values of the lanes up to and including this item's. */
    public int inclusiveScan(Reduction op, int value) {
        return this.<Integer>scan(value, op::apply, WordSplitter::map);
    }

    /** Like {@link #inclusiveScan(Reduction, int)}. */
    public long inclusiveScan(Reduction op, long value) {
        return this.<Long>scan(value, op::apply, WordSplitter::map);
    }

    /** Like {@link #inclusiveScan(Reduction, int)}. */
    public float inclusiveScan(Reduction op, float value) {
        return this.<Float>scan(value, op::apply, WordSplitter::map);
    }

    /** Like {@link #inclusiveScan(Reduction, int)}. */
    public double inclusiveScan(Reduction op, double value) {
        return this.<Double>scan(value, op::apply, WordSplitter::map);
    }

    /**
     * Combines the values of the lanes before this item's. The first lane gets the identity, such as zero for a sum.
     */
    public int exclusiveScan(Reduction op, int value) {
        return this.<Integer>shiftUp(
                inclusiveScan(op, value),
                op.identity(0, 1, Integer.MIN_VALUE, Integer.MAX_VALUE, -1),
                WordSplitter::map);
    }

    /** Like {@link #exclusiveScan(Reduction, int)}. */
    public long exclusiveScan(Reduction op, long value) {
        return this.<Long>shiftUp(
                inclusiveScan(op, value), op.identity(0L, 1L, Long.MIN_VALUE, Long.MAX_VALUE, -1L), WordSplitter::map);
    }

    /** Like {@link #exclusiveScan(Reduction, int)}. */
    public float exclusiveScan(Reduction op, float value) {
        return this.<Float>shiftUp(
                inclusiveScan(op, value),
                op.identity(0f, 1f, Float.NEGATIVE_INFINITY, Float.POSITIVE_INFINITY, Float.NaN),
                WordSplitter::map);
    }

    /** Like {@link #exclusiveScan(Reduction, int)}. */
    public double exclusiveScan(Reduction op, double value) {
        return this.<Double>shiftUp(
                inclusiveScan(op, value),
                op.identity(0d, 1d, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, Double.NaN),
                WordSplitter::map);
    }

    /** Folds the upper half of the lanes onto the lower, until the first has it all. */
    private <T> T fold(T value, BinaryOperator<T> op, Passing<T> passing) {
        T total = value;
        for (@Unroll int distance = span() / 2; distance > 0; distance /= 2) {
            // What the upper lanes compute is never used, so it is enough for them to name a lane that exists.
            int partner = isAlwaysFull() ? lane() ^ distance : lane() + distance;
            T other = from(isAlwaysFull() ? partner : Math.min(partner, itemCount() - 1), total, passing);
            if (isAlwaysFull() || partner < itemCount()) {
                total = op.apply(total, other);
            }
        }
        return passing.map(total, word -> item.broadcastWordInSubgroup(word, 0));
    }

    private <T> T scan(T value, BinaryOperator<T> op, Passing<T> passing) {
        T total = value;
        for (@Unroll int distance = 1; distance < span(); distance *= 2) {
            T earlier = from(Math.max(lane() - distance, 0), total, passing);
            if (lane() >= distance) {
                total = op.apply(earlier, total);
            }
        }
        return total;
    }

    private <T> T shiftUp(T value, T first, Passing<T> passing) {
        T previous = from(Math.max(lane() - 1, 0), value, passing);
        return lane() == 0 ? first : previous;
    }

    private <T> T from(int lane, T value, Passing<T> passing) {
        return passing.map(value, word -> item.shuffleWord(word, lane));
    }

    /** The most active lanes in any subgroup, rounded up to a power of two. */
    private int span() {
        return Math.min(size(), Integer.highestOneBit(2 * item.groupSize() - 1));
    }

    private boolean isAlwaysFull() {
        return item.groupSize() % size() == 0;
    }
}
