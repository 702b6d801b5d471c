package dev.sugarcube;

import dev.sugarcube.runtime.array.ArrayTransfers;
import dev.sugarcube.runtime.array.ArrayView;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;

/**
 * A {@link DeviceArray} of IEEE 754's 16-bit floats, with 11 bits of precision up to 65,504. They are read and written as
 * {@code float}, rounded as {@link Float#floatToFloat16} does, on every device.
 * A {@link MemorySegment} that is copied to or from it holds the bits, two bytes for each element.
 */
public final class HalfArray extends DeviceArray {
    HalfArray(Device device, ArrayView view) {
        super(device, view);
    }

    /** One element, exactly. On the host each call is a separate transfer, and slow. */
    public float get(int index) {
        return Float.float16ToFloat(getBits(index));
    }

    /** Like {@link #get(int)}, with a {@code long} index. */
    public float get(long index) {
        return Float.float16ToFloat(getBits(index));
    }

    /** Sets one element to the nearest half. On the host each call is a separate transfer, and slow. */
    public void set(int index, float value) {
        setBits(index, Float.floatToFloat16(value));
    }

    /** Like {@link #set(int, float)}, with a {@code long} index. */
    public void set(long index, float value) {
        setBits(index, Float.floatToFloat16(value));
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
        short bits = Float.floatToFloat16(value);
        fill(this, this::slice, part -> i -> part.setBits(i, bits));
    }

    /** Overwrites this array with the rounded elements of one of the same length. */
    public void copyFrom(float[] source) {
        short[] bits = new short[source.length];
        for (int i = 0; i < bits.length; i++) {
            bits[i] = Float.floatToFloat16(source[i]);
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
    public HalfArray slice(long offset, long length) {
        return new HalfArray(device, view.slice(offset, length));
    }

    private static float[] widen(short[] bits, float[] target) {
        for (int i = 0; i < bits.length; i++) {
            target[i] = Float.float16ToFloat(bits[i]);
        }
        return target;
    }
}
