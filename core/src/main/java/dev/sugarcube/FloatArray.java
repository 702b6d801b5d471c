package dev.sugarcube;

import dev.sugarcube.runtime.array.ArrayTransfers;
import dev.sugarcube.runtime.array.ArrayView;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;

/** A {@link DeviceArray} of {@code float}. */
public final class FloatArray extends DeviceArray {
    FloatArray(Device device, ArrayView view) {
        super(device, view);
    }

    /** One element. On the host each call is a separate transfer, and slow. */
    public float get(int index) {
        return get((long) index);
    }

    /** Like {@link #get(int)}, with a {@code long} index. */
    public float get(long index) {
        return read(element(index), new float[1])[0];
    }

    /** Sets one element. On the host each call is a separate transfer, and slow. */
    public void set(int index, float value) {
        set((long) index, value);
    }

    /** Like {@link #set(int, float)}, with a {@code long} index. */
    public void set(long index, float value) {
        ArrayTransfers.write(MemorySegment.ofArray(new float[] {value}), element(index));
    }

    /** Sets every element to the value. The fill is queued, and the call does not wait for it. */
    public void fill(float value) {
        fill(this, this::slice, part -> i -> part.set(i, value));
    }

    /** Overwrites this array with one of the same length. */
    public void copyFrom(float[] source) {
        copyFrom(MemorySegment.ofArray(source));
    }

    /** Reads this array into one of the same length. */
    public void copyTo(float[] target) {
        copyTo(MemorySegment.ofArray(target));
    }

    /** Reads this array into a new one. */
    public float[] toArray() {
        return read(view, new float[length()]);
    }

    /** Like {@link #toArray()}, as a future of the contents at this point in the stream. */
    public CompletableFuture<float[]> toArrayAsync() {
        return readAsync(new float[length()]);
    }

    @Override
    public FloatArray slice(long offset, long length) {
        return new FloatArray(device, view.slice(offset, length));
    }
}
