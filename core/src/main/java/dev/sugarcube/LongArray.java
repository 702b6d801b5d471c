package dev.sugarcube;

import dev.sugarcube.runtime.array.ArrayTransfers;
import dev.sugarcube.runtime.array.ArrayView;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;

/** A {@link DeviceArray} of {@code long}. */
public final class LongArray extends DeviceArray {
    LongArray(Device device, ArrayView view) {
        super(device, view);
    }

    /** One element. On the host each call is a separate transfer, and slow. */
    public long get(int index) {
        return get((long) index);
    }

    /** Like {@link #get(int)}, with a {@code long} index. */
    public long get(long index) {
        return read(element(index), new long[1])[0];
    }

    /** Sets one element. On the host each call is a separate transfer, and slow. */
    public void set(int index, long value) {
        set((long) index, value);
    }

    /** Like {@link #set(int, long)}, with a {@code long} index. */
    public void set(long index, long value) {
        ArrayTransfers.write(MemorySegment.ofArray(new long[] {value}), element(index));
    }

    /** Sets every element to the value. The fill is queued, and the call does not wait for it. */
    public void fill(long value) {
        fill(this, this::slice, part -> i -> part.set(i, value));
    }

    /** Overwrites this array with one of the same length. */
    public void copyFrom(long[] source) {
        copyFrom(MemorySegment.ofArray(source));
    }

    /** Reads this array into one of the same length. */
    public void copyTo(long[] target) {
        copyTo(MemorySegment.ofArray(target));
    }

    /** Reads this array into a new one. */
    public long[] toArray() {
        return read(view, new long[length()]);
    }

    /** Like {@link #toArray()}, as a future of the contents at this point in the stream. */
    public CompletableFuture<long[]> toArrayAsync() {
        return readAsync(new long[length()]);
    }

    @Override
    public LongArray slice(long offset, long length) {
        return new LongArray(device, view.slice(offset, length));
    }
}
