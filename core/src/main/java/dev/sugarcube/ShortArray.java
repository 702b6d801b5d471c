package dev.sugarcube;

import dev.sugarcube.runtime.array.ArrayTransfers;
import dev.sugarcube.runtime.array.ArrayView;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;

/** A {@link DeviceArray} of {@code short}. */
public final class ShortArray extends DeviceArray {
    ShortArray(Device device, ArrayView view) {
        super(device, view);
    }

    /** One element. On the host each call is a separate transfer, and slow. */
    public short get(int index) {
        return get((long) index);
    }

    /** Like {@link #get(int)}, with a {@code long} index. */
    public short get(long index) {
        return read(element(index), new short[1])[0];
    }

    /** Sets one element. On the host each call is a separate transfer, and slow. */
    public void set(int index, short value) {
        set((long) index, value);
    }

    /** Like {@link #set(int, short)}, with a {@code long} index. */
    public void set(long index, short value) {
        ArrayTransfers.write(MemorySegment.ofArray(new short[] {value}), element(index));
    }

    /** Sets every element to the value. The fill is queued, and the call does not wait for it. */
    public void fill(short value) {
        fill(this, this::slice, part -> i -> part.set(i, value));
    }

    /** Overwrites this array with one of the same length. */
    public void copyFrom(short[] source) {
        copyFrom(MemorySegment.ofArray(source));
    }

    /** Reads this array into one of the same length. */
    public void copyTo(short[] target) {
        copyTo(MemorySegment.ofArray(target));
    }

    /** Reads this array into a new one. */
    public short[] toArray() {
        return read(view, new short[length()]);
    }

    /** Like {@link #toArray()}, as a future of the contents at this point in the stream. */
    public CompletableFuture<short[]> toArrayAsync() {
        return readAsync(new short[length()]);
    }

    @Override
    public ShortArray slice(long offset, long length) {
        return new ShortArray(device, view.slice(offset, length));
    }
}
