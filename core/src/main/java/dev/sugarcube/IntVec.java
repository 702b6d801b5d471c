package dev.sugarcube;

import dev.sugarcube.routines.values.Lanes;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** From 2 to 16 ints, otherwise like a {@link FloatVec}. */
public final class IntVec {
    private final Lanes<Integer> lanes;

    private IntVec(Lanes<Integer> lanes) {
        this.lanes = lanes;
    }

    /** A vector of two lanes. */
    public static IntVec of(int x, int y) {
        return generate(2, lane -> lane == 0 ? x : y);
    }

    /** A vector of three lanes. */
    public static IntVec of(int x, int y, int z) {
        return new IntVec(new Lanes<>(x, of(y, z).lanes));
    }

    /** A vector of four lanes. */
    public static IntVec of(int x, int y, int z, int w) {
        return new IntVec(new Lanes<>(x, of(y, z, w).lanes));
    }

    /** A vector with one value in every lane. */
    public static IntVec filled(int length, int value) {
        return generate(length, _ -> value);
    }

    /**
     * A vector whose lanes a function computes.
     *
     * @param lane gives the value for a lane's index, and is called in order from zero
     */
    public static IntVec generate(int length, IntFunction<Integer> lane) {
        return new IntVec(Lanes.generate(length, lane));
    }

    /**
     * Loads {@code length} elements, starting at {@code index}. They take one wide load if the compiler can see that
     * the index is a multiple of 2 or 4, as in {@code 4 * i}.
     *
     * @throws IndexOutOfBoundsException if any is outside the array; in a kernel that is a fault
     */
    public static IntVec load(IntArray array, int index, int length) {
        return new IntVec(Lanes.load(array::get, index, length));
    }

    /** Stores the lanes, starting at {@code index}. If any would be outside the array, nothing is stored. */
    public void store(IntArray array, int index) {
        lanes.store(array::get, (at, value) -> array.set(at, value), index);
    }

    /** Like {@link #load(IntArray, int, int)}, from shorts. */
    public static IntVec load(ShortArray array, int index, int length) {
        return new IntVec(Lanes.load(at -> (int) array.get(at), index, length));
    }

    /** Like {@link #store(IntArray, int)}, to shorts, narrowing as a cast does. */
    public void store(ShortArray array, int index) {
        lanes.store(at -> (int) array.get(at), (at, value) -> array.set(at, value.shortValue()), index);
    }

    /** Like {@link #load(IntArray, int, int)}, from bytes. */
    public static IntVec load(ByteArray array, int index, int length) {
        return new IntVec(Lanes.load(at -> (int) array.get(at), index, length));
    }

    /** Like {@link #store(IntArray, int)}, to bytes, narrowing as a cast does. */
    public void store(ByteArray array, int index) {
        lanes.store(at -> (int) array.get(at), (at, value) -> array.set(at, value.byteValue()), index);
    }

    /** Like {@link #load(IntArray, int, int)}, from a plain, local or shared array. */
    public static IntVec load(int[] array, int index, int length) {
        return new IntVec(Lanes.load(at -> array[at], index, length));
    }

    /** Like {@link #store(IntArray, int)}, to a plain, local or shared array. */
    public void store(int[] array, int index) {
        lanes.store(at -> array[at], (at, value) -> array[at] = value, index);
    }

    /** The number of lanes. */
    public int length() {
        return lanes.length();
    }

    /** One lane, counted from zero. */
    public int get(int lane) {
        return lanes.get(lane);
    }

    /** This vector with one lane replaced. */
    public IntVec with(int lane, int value) {
        return new IntVec(lanes.with(lane, value));
    }

    /** The sums, lane by lane. */
    public IntVec plus(IntVec other) {
        return zip(other, (a, b) -> a + b);
    }

    /** The sums of each lane and a number. */
    public IntVec plus(int value) {
        return map(a -> a + value);
    }

    /** The differences, lane by lane. */
    public IntVec minus(IntVec other) {
        return zip(other, (a, b) -> a - b);
    }

    /** The differences of each lane and a number. */
    public IntVec minus(int value) {
        return map(a -> a - value);
    }

    /** The products, lane by lane. */
    public IntVec times(IntVec other) {
        return zip(other, (a, b) -> a * b);
    }

    /** The products of each lane and a number. */
    public IntVec times(int value) {
        return map(a -> a * value);
    }

    /** The quotients, lane by lane. */
    public IntVec dividedBy(IntVec other) {
        return zip(other, (a, b) -> a / b);
    }

    /** The quotients of each lane and a number. */
    public IntVec dividedBy(int value) {
        return map(a -> a / value);
    }

    /** The operator's result for each lane. */
    public IntVec map(UnaryOperator<Integer> operator) {
        return new IntVec(lanes.map(operator));
    }

    /** The operator's result for each pair of lanes, as in {@code a.zip(b, Math::max)}. */
    public IntVec zip(IntVec other, BinaryOperator<Integer> operator) {
        return new IntVec(lanes.zip(other.lanes, operator));
    }

    /** Combines the lanes from the first to the last. */
    public int reduce(BinaryOperator<Integer> operator) {
        return lanes.reduce(operator);
    }

    /** Adds the lanes from the first to the last. */
    public int sum() {
        return reduce(Integer::sum);
    }

    /** The same as {@code times(other).sum()}. */
    public int dot(IntVec other) {
        return times(other).sum();
    }

    /** Compares the lanes as {@link Integer#equals} does. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof IntVec vector && lanes.equals(vector.lanes);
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
