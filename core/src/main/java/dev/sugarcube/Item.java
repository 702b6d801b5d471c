package dev.sugarcube;

import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.routines.values.WordSplitter;
import dev.sugarcube.runtime.debug.HostGroups;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One item (a thread, in CUDA's terms) of a {@linkplain Launcher#launch launch on a grid}. It exists only inside the
 * kernel, and costs nothing.
 *
 * <p>Indices count from zero, along x first, then y, then z. All items of a group must call {@link #barrier()},
 * {@link #broadcast(int, int)} and the methods that make shared arrays together; a kernel in which they might not is
 * refused.
 */
public final class Item {
    // The compiler has an operation for each method that reads this field, and finds it by its name.
    private final HostGroups.Member host;

    Item(HostGroups.Member host) {
        this.host = host;
    }

    /** The position among all items: {@code groupIndex() * groupSize() + localIndex()}. */
    public int globalIndex() {
        return host.group() * groupSize() + host.index();
    }

    /** The position within the group. */
    public int localIndex() {
        return host.index();
    }

    /** The group's position among all groups. */
    public int groupIndex() {
        return host.group();
    }

    /** The number of items in each group, which is a constant to the compiler. */
    public int groupSize() {
        return groupSizeX() * groupSizeY() * groupSizeZ();
    }

    /** The number of groups. */
    public int groupCount() {
        return groupCountX() * groupCountY() * groupCountZ();
    }

    /** The position in the whole grid along x: {@code groupX() * groupSizeX() + localX()}. */
    public int globalX() {
        return isOnLine() ? globalIndex() : groupX() * groupSizeX() + localX();
    }

    /** Like {@link #globalX()}. */
    public int globalY() {
        return groupY() * groupSizeY() + localY();
    }

    /** Like {@link #globalX()}. */
    public int globalZ() {
        return groupZ() * groupSizeZ() + localZ();
    }

    /** The position within the group along x. */
    public int localX() {
        return groupSizeX() == groupSize() ? localIndex() : localIndex() % groupSizeX();
    }

    /** Like {@link #localX()}. */
    public int localY() {
        return groupSizeY() == 1
                ? 0
                : groupSizeZ() == 1 ? localIndex() / groupSizeX() : localIndex() / groupSizeX() % groupSizeY();
    }

    /** Like {@link #localX()}. */
    public int localZ() {
        return groupSizeZ() == 1 ? 0 : localIndex() / (groupSizeX() * groupSizeY());
    }

    /** The group's position along x. */
    public int groupX() {
        return groupAlong(0);
    }

    /** Like {@link #groupX()}. */
    public int groupY() {
        return groupAlong(1);
    }

    /** Like {@link #groupX()}. */
    public int groupZ() {
        return groupAlong(2);
    }

    /** The number of items in a group along x, which is a constant to the compiler. */
    public int groupSizeX() {
        return sizeAlong(0);
    }

    /** Like {@link #groupSizeX()}. */
    public int groupSizeY() {
        return sizeAlong(1);
    }

    /** Like {@link #groupSizeX()}. */
    public int groupSizeZ() {
        return sizeAlong(2);
    }

    /** The number of groups along x. */
    public int groupCountX() {
        return groupCountAlong(0);
    }

    /** Like {@link #groupCountX()}. */
    public int groupCountY() {
        return groupCountAlong(1);
    }

    /** Like {@link #groupCountX()}. */
    public int groupCountZ() {
        return groupCountAlong(2);
    }

    /**
     * A new array of zeros that the whole group shares. Its length must be computed only from constants, captured
     * values and the group's size. A kernel's shared arrays can together take up to
     * {@link DeviceInfo#maxSharedBytes()}.
     */
    public int[] sharedInts(int length) {
        return host.share(() -> new int[length]);
    }

    /** Like {@link #sharedInts}. */
    public long[] sharedLongs(int length) {
        return host.share(() -> new long[length]);
    }

    /** Like {@link #sharedInts}. */
    public float[] sharedFloats(int length) {
        return host.share(() -> new float[length]);
    }

    /** Like {@link #sharedInts}. */
    public double[] sharedDoubles(int length) {
        return host.share(() -> new double[length]);
    }

    /** Like {@link #sharedInts}, and each element takes four bytes. */
    public short[] sharedShorts(int length) {
        return host.share(() -> new short[length]);
    }

    /** Like {@link #sharedInts}, and each element takes four bytes. */
    public char[] sharedChars(int length) {
        return host.share(() -> new char[length]);
    }

    /** Like {@link #sharedInts}, and each element takes four bytes. */
    public byte[] sharedBytes(int length) {
        return host.share(() -> new byte[length]);
    }

    /** Like {@link #sharedInts}, and each element takes four bytes. */
    public boolean[] sharedBooleans(int length) {
        return host.share(() -> new boolean[length]);
    }

    /**
     * Like {@link #sharedInts}, for a class that a {@link RecordArray} takes. It starts with records whose numbers are all
     * zero, and cannot hold a null. Each number that the kernel uses takes four bytes, or eight.
     */
    public <T> T[] sharedRecords(Class<T> recordClass, int length) {
        return host.share(() -> RecordType.of(recordClass).zeros(length));
    }

    /**
     * Waits for the whole group. Afterwards every item sees what the group stored in shared and device arrays before
     * the barrier.
     */
    public void barrier() {
        host.meet(Scope.GROUP, 0);
    }

    /**
     * Gives every item of the group the value that one of them passes. The result is uniform, so a branch on it may
     * contain a barrier. The call itself is not a barrier.
     *
     * @param source that item's {@link #localIndex()}, which must be the same in all items
     */
    public int broadcast(int value, int source) {
        return broadcastWordInGroup(value, checkSource(source, groupSize()));
    }

    /** Like {@link #broadcast(int, int)}. */
    public long broadcast(long value, int source) {
        return WordSplitter.map(value, word -> broadcast(word, source));
    }

    /** Like {@link #broadcast(int, int)}. */
    public float broadcast(float value, int source) {
        return WordSplitter.map(value, word -> broadcast(word, source));
    }

    /** Like {@link #broadcast(int, int)}. */
    public double broadcast(double value, int source) {
        return WordSplitter.map(value, word -> broadcast(word, source));
    }

    /** The subgroup, or warp, that this item belongs to. */
    public Subgroup subgroup() {
        return new Subgroup(this);
    }

    static int checkSource(int source, int count) {
        if (Integer.compareUnsigned(source, count) >= 0) {
            throw new IndexOutOfBoundsException("cannot broadcast from item " + source + " of " + count);
        }
        // On a GPU, an item that has failed still takes part.
        return Math.max(0, Math.min(source, count - 1));
    }

    private boolean isOnLine() {
        return host.shape().counts() == Shape.Counts.LINE;
    }

    private int sizeAlong(int axis) {
        return axis == 0
                ? host.shape().sizeX()
                : axis == 1 ? host.shape().sizeY() : host.shape().sizeZ();
    }

    private int groupCountAlong(int axis) {
        return host.groupCountAlong(axis);
    }

    private int groupAlong(int axis) {
        int rest = host.group();
        for (int inner = 0; inner < axis; inner++) {
            rest /= groupCountAlong(inner);
        }
        return rest % groupCountAlong(axis);
    }

    private int broadcastWordInGroup(int word, int source) {
        return (Integer) host.meet(Scope.GROUP, word).get(source);
    }

    int subgroupSize() {
        return host.shape().subgroupSize();
    }

    int subgroupIndex() {
        return host.index() / subgroupSize();
    }

    int shuffleWord(int word, int lane) {
        return (Integer) host.meet(Scope.SUBGROUP, word).get(lane);
    }

    int broadcastWordInSubgroup(int word, int lane) {
        return (Integer) host.meet(Scope.SUBGROUP, word).get(lane);
    }

    int ballot(boolean test) {
        List<Object> tests = host.meet(Scope.SUBGROUP, test);
        return IntStream.range(0, tests.size())
                .map(lane -> (Boolean) tests.get(lane) ? 1 << lane : 0)
                .sum();
    }

    void subgroupBarrier() {
        host.meet(Scope.SUBGROUP, 0);
    }
}
