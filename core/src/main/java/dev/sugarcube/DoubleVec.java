package dev.sugarcube;

import dev.sugarcube.routines.values.Lanes;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** From 2 to 16 doubles, otherwise like a {@link FloatVec}. */
public final class DoubleVec {
    private final Lanes<Double> lanes;

    private DoubleVec(Lanes<Double> lanes) {
        this.lanes = lanes;
    }

    /** A vector of two lanes. */
    public static DoubleVec of(double x, double y) {
        return generate(2, lane -> lane == 0 ? x : y);
    }

    /** A vector of three lanes. */
    public static DoubleVec of(double x, double y, double z) {
        return new DoubleVec(new Lanes<>(x, of(y, z).lanes));
    }

    /** A vector of four lanes. */
    public static DoubleVec of(double x, double y, double z, double w) {
        return new DoubleVec(new Lanes<>(x, of(y, z, w).lanes));
    }

    /** A vector with one value in every lane. */
    public static DoubleVec filled(int length, double value) {
        return generate(length, _ -> value);
    }

    /**
     * A vector whose lanes a function computes.
     *
     * @param lane gives the value for a lane's index, and is called in order from zero
     */
    public static DoubleVec generate(int length, IntFunction<Double> lane) {
        return new DoubleVec(Lanes.generate(length, lane));
    }

    /**
     * Loads {@code length} elements, starting at {@code index}. They take one wide load if the compiler can see that
     * the index is a multiple of 2 or 4, as in {@code 4 * i}.
     *
     * @throws IndexOutOfBoundsException if any is outside the array; in a kernel that is a fault
     */
    public static DoubleVec load(DoubleArray array, int index, int length) {
        return new DoubleVec(Lanes.load(array::get, index, length));
    }

    /** Stores the lanes, starting at {@code index}. If any would be outside the array, nothing is stored. */
    public void store(DoubleArray array, int index) {
        lanes.store(array::get, (at, value) -> array.set(at, value), index);
    }

    /** Like {@link #load(DoubleArray, int, int)}, from a plain, local or shared array. */
    public static DoubleVec load(double[] array, int index, int length) {
        return new DoubleVec(Lanes.load(at -> array[at], index, length));
    }

    /** Like {@link #store(DoubleArray, int)}, to a plain, local or shared array. */
    public void store(double[] array, int index) {
        lanes.store(at -> array[at], (at, value) -> array[at] = value, index);
    }

    /** The number of lanes. */
    public int length() {
        return lanes.length();
    }

    /** One lane, counted from zero. */
    public double get(int lane) {
        return lanes.get(lane);
    }

    /** This vector with one lane replaced. */
    public DoubleVec with(int lane, double value) {
        return new DoubleVec(lanes.with(lane, value));
    }

    /** The sums, lane by lane. */
    public DoubleVec plus(DoubleVec other) {
        return zip(other, (a, b) -> a + b);
    }

    /** The sums of each lane and a number. */
    public DoubleVec plus(double value) {
        return map(a -> a + value);
    }

    /** The differences, lane by lane. */
    public DoubleVec minus(DoubleVec other) {
        return zip(other, (a, b) -> a - b);
    }

    /** The differences of each lane and a number. */
    public DoubleVec minus(double value) {
        return map(a -> a - value);
    }

    /** The products, lane by lane. */
    public DoubleVec times(DoubleVec other) {
        return zip(other, (a, b) -> a * b);
    }

    /** The products of each lane and a number. */
    public DoubleVec times(double value) {
        return map(a -> a * value);
    }

    /** The quotients, lane by lane. */
    public DoubleVec dividedBy(DoubleVec other) {
        return zip(other, (a, b) -> a / b);
    }

    /** The quotients of each lane and a number. */
    public DoubleVec dividedBy(double value) {
        return map(a -> a / value);
    }

    /** {@link Math#fma} of this, the factor and the addend, lane by lane. */
    public DoubleVec fma(DoubleVec factor, DoubleVec addend) {
        lanes.requireLengthOf(factor.lanes);
        lanes.requireLengthOf(addend.lanes);
        return generate(length(), lane -> Math.fma(get(lane), factor.get(lane), addend.get(lane)));
    }

    /** The operator's result for each lane. */
    public DoubleVec map(UnaryOperator<Double> operator) {
        return new DoubleVec(lanes.map(operator));
    }

    /** The operator's result for each pair of lanes, as in {@code a.zip(b, Math::max)}. */
    public DoubleVec zip(DoubleVec other, BinaryOperator<Double> operator) {
        return new DoubleVec(lanes.zip(other.lanes, operator));
    }

    /** Combines the lanes from the first to the last. */
    public double reduce(BinaryOperator<Double> operator) {
        return lanes.reduce(operator);
    }

    /** Adds the lanes from the first to the last. */
    public double sum() {
        return reduce(Double::sum);
    }

    /** The same as {@code times(other).sum()}. */
    public double dot(DoubleVec other) {
        return times(other).sum();
    }

    /** Compares the lanes as {@link Double#equals} does. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DoubleVec vector && lanes.equals(vector.lanes);
    }

    @Override
    public int hashCode() {
        return lanes.hashCode();
    }

    /** As in {@code "[1.0, 2.0]"}. */
    @Override
    public String toString() {
        return lanes.toString();
    }
}
