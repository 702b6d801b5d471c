package dev.sugarcube;

import dev.sugarcube.runtime.array.ArrayTransfers;
import dev.sugarcube.runtime.array.ArrayView;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;

/**
 * A {@link DeviceArray} of bfloat16, which is the upper half of a {@code float}: it has the same range, and 8 bits of
 * precision. Elements are read and written as {@code float}, rounded to nearest with ties to even, on every device. A
 * {@link MemorySegment} that is copied to or from it holds the bits, two bytes for each element.
 */
public final class BFloat16Array extends DeviceArray {
    BFloat16Array(Device device, ArrayView view) {
        super(device, view);
    }

    /** One element, exactly. On the host each call is a separate transfer, and slow. */
    public float get(int index) {
        return fromBits(getBits(index));
    }

    /** Like {@link #get(int)}, with a {@code long} index. */
    public float get(long index) {
        return fromBits(getBits(index));
    }

    /** Sets one element to the nearest bfloat16. On the host each call is a separate transfer, and slow. */
    public void set(int index, float value) {
        setBits(index, toBits(value));
    }

    /** Like {@link #set(int, float)}, with a {@code long} index. */
    public void set(long index, float value) {
        setBits(index, toBits(value));
    }

    /** The bits of one element. */
    public short getBits(long index) {
        return read(element(index), new short[1])[0];
    }

    /** Sets the bits of one element. */
    public void setBits(long index, short bits) {
        ArrayTransfers.write(MemorySegment.ofArray(new short[] {bits}), element(index));
    }

    /** Sets every element to the value. The fill is queued, and the call does not wait for it. */
    public void fill(float value) {
        short bits = toBits(value);
        fill(this, this::slice, part -> i -> part.setBits(i, bits));
    }

    /** Overwrites this array with the rounded elements of one of the same length. */
    public void copyFrom(float[] source) {
        short[] bits = new short[source.length];
        for (int i = 0; i < bits.length; i++) {
            bits[i] = toBits(source[i]);
        }
        copyFrom(MemorySegment.ofArray(bits));
    }

    /** Reads this array into one of the same length. */
    public void copyTo(float[] target) {
        widen(read(view, new short[target.length]), target);
    }

    /** Reads this array into a new one. */
    public float[] toArray() {
        return widen(read(view, new short[length()]), new float[length()]);
    }

    /** Like {@link #toArray()}, as a future of the contents at this point in the stream. */
    public CompletableFuture<float[]> toArrayAsync() {
        return readAsync(new short[length()]).thenApply(bits -> widen(bits, new float[bits.length]));
    }

    @Override
    public BFloat16Array slice(long offset, long length) {
        return new BFloat16Array(device, view.slice(offset, length));
    }

    /** The float that the bits of a bfloat16 stand for. */
    public static float fromBits(short bits) {
        return Float.intBitsToFloat(bits << 16);
    }

    /** The bits of the nearest bfloat16. A NaN gives a NaN. */
    public static short toBits(float value) {
        int bits = Float.floatToRawIntBits(value);
        int rounded = bits + 0x7fff + ((bits >> 16) & 1);
        return (short) (((bits & Integer.MAX_VALUE) > 0x7f80_0000 ? 0x7fc0_0000 : rounded) >> 16);
    }

    private static float[] widen(short[] bits, float[] target) {
        for (int i = 0; i < bits.length; i++) {
            target[i] = fromBits(bits[i]);
        }
        return target;
    }
}
