package dev.sugarcube;

import dev.sugarcube.routines.values.Lanes;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * From 2 to 16 floats. Immutable. In a kernel it costs nothing: its lanes are registers, its length is a
 * {@link Comptime} constant, and it is loaded and stored up to 16 bytes at a time.
 *
 * {@snippet :
 * gpu.forEach(n / 4, i -> FloatVec.load(x, 4 * i, 4).times(k).map(FloatMath::exp).store(y, 4 * i));
 * }
 *
 * <p>Each lane gets Java's answer. A length outside 2 to 16, or an operation on vectors of different lengths, throws
 * {@link IllegalArgumentException}, which in a kernel is a fault.
 */
public final class FloatVec {
    private final Lanes<Float> lanes;

    private FloatVec(Lanes<Float> lanes) {
        this.lanes = lanes;
    }

    /** A vector of two lanes. */
    public static FloatVec of(float x, float y) {
        return generate(2, lane -> lane == 0 ? x : y);
    }

    /** A vector of three lanes. */
    public static FloatVec of(float x, float y, float z) {
        return new FloatVec(new Lanes<>(x, of(y, z).lanes));
    }

    /** A vector of four lanes. */
    public static FloatVec of(float x, float y, float z, float w) {
        return new FloatVec(new Lanes<>(x, of(y, z, w).lanes));
    }

    /** A vector with one value in every lane. */
    public static FloatVec filled(int length, float value) {
        return generate(length, _ -> value);
    }

    /**
     * A vector whose lanes a function computes.
     *
     * @param lane gives the value for a lane's index, and is called in order from zero
     */
    public static FloatVec generate(int length, IntFunction<Float> lane) {
        return new FloatVec(Lanes.generate(length, lane));
    }

    /**
     * Loads {@code length} elements, starting at {@code index}. They take one wide load if the compiler can see that
     * the index is a multiple of 2 or 4, as in {@code 4 * i}.
     *
     * @throws IndexOutOfBoundsException if any is outside the array; in a kernel that is a fault
     */
    public static FloatVec load(FloatArray array, int index, int length) {
        return new FloatVec(Lanes.load(array::get, index, length));
    }

    /** Stores the lanes, starting at {@code index}. If any would be outside the array, nothing is stored. */
    public void store(FloatArray array, int index) {
        lanes.store(array::get, (at, value) -> array.set(at, value), index);
    }

    /** Like {@link #load(FloatArray, int, int)}, from halves. */
    public static FloatVec load(HalfArray array, int index, int length) {
        return new FloatVec(Lanes.load(array::get, index, length));
    }

    /** Like {@link #store(FloatArray, int)}, to halves, rounding. */
    public void store(HalfArray array, int index) {
        lanes.store(array::get, (at, value) -> array.set(at, value), index);
    }

    /** Like {@link #load(FloatArray, int, int)}, from bfloat16s. */
    public static FloatVec load(BFloat16Array array, int index, int length) {
        return new FloatVec(Lanes.load(array::get, index, length));
    }

    /** Like {@link #store(FloatArray, int)}, to bfloat16s, rounding. */
    public void store(BFloat16Array array, int index) {
        lanes.store(array::get, (at, value) -> array.set(at, value), index);
    }

    /** Like {@link #load(FloatArray, int, int)}, from fp8. */
    public static FloatVec load(Float8Array array, int index, int length) {
        return new FloatVec(Lanes.load(array::get, index, length));
    }

    /** Like {@link #store(FloatArray, int)}, to fp8, rounding. */
    public void store(Float8Array array, int index) {
        lanes.store(array::get, (at, value) -> array.set(at, value), index);
    }

    /** Like {@link #load(FloatArray, int, int)}, from a plain, local or shared array. */
    public static FloatVec load(float[] array, int index, int length) {
        return new FloatVec(Lanes.load(at -> array[at], index, length));
    }

    /** Like {@link #store(FloatArray, int)}, to a plain, local or shared array. */
    public void store(float[] array, int index) {
        lanes.store(at -> array[at], (at, value) -> array[at] = value, index);
    }

    /** The number of lanes. */
    public int length() {
        return lanes.length();
    }

    /** One lane, counted from zero. */
    public float get(int lane) {
        return lanes.get(lane);
    }

    /** This vector with one lane replaced. */
    public FloatVec with(int lane, float value) {
        return new FloatVec(lanes.with(lane, value));
    }

    /** The sums, lane by lane. */
    public FloatVec plus(FloatVec other) {
        return zip(other, (a, b) -> a + b);
    }

    /** The sums of each lane and a number. */
    public FloatVec plus(float value) {
        return map(a -> a + value);
    }

    /** The differences, lane by lane. */
    public FloatVec minus(FloatVec other) {
        return zip(other, (a, b) -> a - b);
    }

    /** The differences of each lane and a number. */
    public FloatVec minus(float value) {
        return map(a -> a - value);
    }

    /** The products, lane by lane. */
    public FloatVec times(FloatVec other) {
        return zip(other, (a, b) -> a * b);
    }

    /** The products of each lane and a number. */
    public FloatVec times(float value) {
        return map(a -> a * value);
    }

    /** The quotients, lane by lane. */
    public FloatVec dividedBy(FloatVec other) {
        return zip(other, (a, b) -> a / b);
    }

    /** The quotients of each lane and a number. */
    public FloatVec dividedBy(float value) {
        return map(a -> a / value);
    }

    /** {@link Math#fma} of this, the factor and the addend, lane by lane. */
    public FloatVec fma(FloatVec factor, FloatVec addend) {
        lanes.requireLengthOf(factor.lanes);
        lanes.requireLengthOf(addend.lanes);
        return generate(length(), lane -> Math.fma(get(lane), factor.get(lane), addend.get(lane)));
    }

    /** The operator's result for each lane. */
    public FloatVec map(UnaryOperator<Float> operator) {
        return new FloatVec(lanes.map(operator));
    }

    /** The operator's result for each pair of lanes, as in {@code a.zip(b, Math::max)}. */
    public FloatVec zip(FloatVec other, BinaryOperator<Float> operator) {
        return new FloatVec(lanes.zip(other.lanes, operator));
    }

    /** Combines the lanes from the first to the last. */
    public float reduce(BinaryOperator<Float> operator) {
        return lanes.reduce(operator);
    }

    /** Adds the lanes from the first to the last. */
    public float sum() {
        return reduce(Float::sum);
    }

    /** The same as {@code times(other).sum()}. */
    public float dot(FloatVec other) {
        return times(other).sum();
    }

    /** Compares the lanes as {@link Float#equals} does. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof FloatVec vector && lanes.equals(vector.lanes);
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
