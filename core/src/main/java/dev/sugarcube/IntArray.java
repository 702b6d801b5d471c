package dev.sugarcube;

import dev.sugarcube.runtime.array.ArrayTransfers;
import dev.sugarcube.runtime.array.ArrayView;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;

/** A {@link DeviceArray} of {@code int}. */
public final class IntArray extends DeviceArray {
    IntArray(Device device, ArrayView view) {
        super(device, view);
    }

    /** One element. On the host each call is a separate transfer, and slow. */
    public int get(int index) {
        return get((long) index);
    }

    /** Like {@link #get(int)}, with a {@code long} index. */
    public int get(long index) {
        return read(element(index), new int[1])[0];
    }

    /** Sets one element. On the host each call is a separate transfer, and slow. */
    public void set(int index, int value) {
        set((long) index, value);
    }

    /** Like {@link #set(int, int)}, with a {@code long} index. */
    public void set(long index, int value) {
        ArrayTransfers.write(MemorySegment.ofArray(new int[] {value}), element(index));
    }

    /** Sets every element to the value. The fill is queued, and the call does not wait for it. */
    public void fill(int value) {
        fill(this, this::slice, part -> i -> part.set(i, value));
    }

    /** Overwrites this array with one of the same length. */
    public void copyFrom(int[] source) {
        copyFrom(MemorySegment.ofArray(source));
    }

    /** Reads this array into one of the same length. */
    public void copyTo(int[] target) {
        copyTo(MemorySegment.ofArray(target));
    }

    /** Reads this array into a new one. */
    public int[] toArray() {
        return read(view, new int[length()]);
    }

    /** Like {@link #toArray()}, as a future of the contents at this point in the stream. */
    public CompletableFuture<int[]> toArrayAsync() {
        return readAsync(new int[length()]);
    }

    @Override
    public IntArray slice(long offset, long length) {
        return new IntArray(device, view.slice(offset, length));
    }
}
