package dev.sugarcube;

import dev.sugarcube.routines.values.Lanes;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** From 2 to 16 longs, otherwise like a {@link FloatVec}. */
public final class LongVec {
    private final Lanes<Long> lanes;

    private LongVec(Lanes<Long> lanes) {
        this.lanes = lanes;
    }

    /** A vector of two lanes. */
    public static LongVec of(long x, long y) {
        return generate(2, lane -> lane == 0 ? x : y);
    }

    /** A vector of three lanes. */
    public static LongVec of(long x, long y, long z) {
        return new LongVec(new Lanes<>(x, of(y, z).lanes));
    }

    /** A vector of four lanes. */
    public static LongVec of(long x, long y, long z, long w) {
        return new LongVec(new Lanes<>(x, of(y, z, w).lanes));
    }

    /** A vector with one value in every lane. */
    public static LongVec filled(int length, long value) {
        return generate(length, _ -> value);
    }

    /**
     * A vector whose lanes a function computes.
     *
     * @param lane gives the value for a lane's index, and is called in order from zero
     */
    public static LongVec generate(int length, IntFunction<Long> lane) {
        return new LongVec(Lanes.generate(length, lane));
    }

    /**
     * Loads {@code length} elements, starting at {@code index}. They take one wide load if the compiler can see that
     * the index is a multiple of 2 or 4, as in {@code 4 * i}.
     *
     * @throws IndexOutOfBoundsException if any is outside the array; in a kernel that is a fault
     */
    public static LongVec load(LongArray array, int index, int length) {
        return new LongVec(Lanes.load(array::get, index, length));
    }

    /** Stores the lanes, starting at {@code index}. If any would be outside the array, nothing is stored. */
    public void store(LongArray array, int index) {
        lanes.store(array::get, (at, value) -> array.set(at, value), index);
    }

    /** Like {@link #load(LongArray, int, int)}, from a plain, local or shared array. */
    public static LongVec load(long[] array, int index, int length) {
        return new LongVec(Lanes.load(at -> array[at], index, length));
    }

    /** Like {@link #store(LongArray, int)}, to a plain, local or shared array. */
    public void store(long[] array, int index) {
        lanes.store(at -> array[at], (at, value) -> array[at] = value, index);
    }

    /** The number of lanes. */
    public int length() {
        return lanes.length();
    }

    /** One lane, counted from zero. */
    public long get(int lane) {
        return lanes.get(lane);
    }

    /** This vector with one lane replaced. */
    public LongVec with(int lane, long value) {
        return new LongVec(lanes.with(lane, value));
    }

    /** The sums, lane by lane. */
    public LongVec plus(LongVec other) {
        return zip(other, (a, b) -> a + b);
    }

    /** The sums of each lane and a number. */
    public LongVec plus(long value) {
        return map(a -> a + value);
    }

    /** The differences, lane by lane. */
    public LongVec minus(LongVec other) {
        return zip(other, (a, b) -> a - b);
    }

    /** The differences of each lane and a number. */
    public LongVec minus(long value) {
        return map(a -> a - value);
    }

    /** The products, lane by lane. */
    public LongVec times(LongVec other) {
        return zip(other, (a, b) -> a * b);
    }

    /** The products of each lane and a number. */
    public LongVec times(long value) {
        return map(a -> a * value);
    }

    /** The quotients, lane by lane. */
    public LongVec dividedBy(LongVec other) {
        return zip(other, (a, b) -> a / b);
    }

    /** The quotients of each lane and a number. */
    public LongVec dividedBy(long value) {
        return map(a -> a / value);
    }

    /** The operator's result for each lane. */
    public LongVec map(UnaryOperator<Long> operator) {
        return new LongVec(lanes.map(operator));
    }

    /** The operator's result for each pair of lanes, as in {@code a.zip(b, Math::max)}. */
    public LongVec zip(LongVec other, BinaryOperator<Long> operator) {
        return new LongVec(lanes.zip(other.lanes, operator));
    }

    /** Combines the lanes from the first to the last. */
    public long reduce(BinaryOperator<Long> operator) {
        return lanes.reduce(operator);
    }

    /** Adds the lanes from the first to the last. */
    public long sum() {
        return reduce(Long::sum);
    }

    /** The same as {@code times(other).sum()}. */
    public long dot(LongVec other) {
        return times(other).sum();
    }

    /** Compares the lanes as {@link Long#equals} does. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LongVec vector && lanes.equals(vector.lanes);
    }

    @Override
    public int hashCode() {
        return lanes.hashCode();
    }

    /** As in {@code "[1, 2]"}. */
    @Override
    public String toString() {
        return lanes.toString();
    }
}
