package dev.sugarcube.kernels.types;

import dev.sugarcube.BFloat16Array;
import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.Float8E4M3Array;
import dev.sugarcube.Float8E5M2Array;
import dev.sugarcube.FloatArray;
import dev.sugarcube.HalfArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.LongArray;
import dev.sugarcube.ShortArray;

/**
 * The type of a device array's elements: how they are stored, and the arithmetic that they are computed in. It lets an
 * algorithm be written once for all types. In a kernel the classes are known, so the calls and the boxes cost nothing.
 *
 * @param <T> what the elements are computed in: ints for bytes and shorts, and floats for halves, bfloat16s and fp8
 */
public sealed interface ElementType<T extends Number> extends Packing<T> permits LongType, SumType {
    static ElementType<?> of(DeviceArray array) {
        return switch (array) {
            case ByteArray _ -> new IntType.Bytes();
            case ShortArray _ -> new IntType.Shorts();
            case IntArray _ -> new IntType();
            case LongArray _ -> new LongType();
            case HalfArray _ -> new FloatType.Halves();
            case BFloat16Array _ -> new FloatType.BFloat16s();
            case Float8E4M3Array _ -> new Float8Type.E4M3();
            case Float8E5M2Array _ -> new Float8Type.E5M2();
            case FloatArray _ -> new FloatType();
            case DoubleArray _ -> new DoubleType();
        };
    }

    static SumType<Integer> ints() {
        return new IntType();
    }

    /** Ints of four signed bytes each, whose product is their dot product. */
    static SumType<Integer> packedBytes() {
        return new IntType.PackedBytes();
    }

    static ElementType<Long> longs() {
        return new LongType();
    }

    static RealType<Float> floats() {
        return new FloatType();
    }

    static RealType<Float> halves() {
        return new FloatType.Halves();
    }

    static RealType<Double> doubles() {
        return new DoubleType();
    }

    /** Reads from an array of any type, and casts to this. */
    default T load(DeviceArray array, int index) {
        return cast(of(array).get(array, index));
    }

    /** Writes to an array of any type. */
    static void store(DeviceArray array, int index, Number value) {
        of(array).set(array, index, value);
    }

    /** Like {@link #getBits}, for an array of any type. */
    static Number loadBits(DeviceArray array, int index) {
        return of(array).getBits(array, index);
    }

    static void storeBits(DeviceArray array, int index, Number bits) {
        of(array).setBits(array, index, bits);
    }

    /** The size of an element in an array. */
    int bytes();

    default int bits() {
        return bytes() * Byte.SIZE;
    }

    /** An array of this type, with any contents. */
    DeviceArray allocate(Device device, long length);

    /** Reads from an array of this type. */
    T get(DeviceArray array, int index);

    /** Casts to an element, and writes to an array of this type. */
    void set(DeviceArray array, int index, Number value);

    /** The element's bits as a signed integer, for moving it unchanged. */
    default Number getBits(DeviceArray array, int index) {
        return get(array, index);
    }

    default void setBits(DeviceArray array, int index, Number bits) {
        set(array, index, bits);
    }

    /** The type that holds what {@link #getBits} gives. */
    default ElementType<?> bitsType() {
        return bytes() == Long.BYTES ? longs() : ints();
    }

    /** Whether the other is this type, or an int, long, float or double that Java would widen this to. */
    default boolean widensTo(ElementType<?> other) {
        return getClass() == other.getClass() || (other.bytes() >= Integer.BYTES && rank() <= other.rank());
    }

    /** Int, long, float and double, in that order. */
    private int rank() {
        return words() + (this instanceof RealType ? 2 : 0);
    }

    /** What no element exceeds. */
    default T greatest() {
        return cast(Double.POSITIVE_INFINITY);
    }

    default T least() {
        return cast(Double.NEGATIVE_INFINITY);
    }

    T cast(Number number);

    default T zero() {
        return cast(0);
    }

    T plus(T a, T b);

    T min(T a, T b);

    T max(T a, T b);

    boolean isLess(T a, T b);

    default boolean isNaN(T a) {
        return false;
    }
}
