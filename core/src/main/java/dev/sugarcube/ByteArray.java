package dev.sugarcube;

import dev.sugarcube.runtime.array.ArrayTransfers;
import dev.sugarcube.runtime.array.ArrayView;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;

/** A {@link DeviceArray} of {@code byte}. */
public final class ByteArray extends DeviceArray {
    ByteArray(Device device, ArrayView view) {
        super(device, view);
    }

    /** One element. On the host each call is a separate transfer, and slow. */
    public byte get(int index) {
        return get((long) index);
    }

    /** Like {@link #get(int)}, with a {@code long} index. */
    public byte get(long index) {
        return read(element(index), new byte[1])[0];
    }

    /** Sets one element. On the host each call is a separate transfer, and slow. */
    public void set(int index, byte value) {
        set((long) index, value);
    }

    /** Like {@link #set(int, byte)}, with a {@code long} index. */
    public void set(long index, byte value) {
        ArrayTransfers.write(MemorySegment.ofArray(new byte[] {value}), element(index));
    }

    /** Sets every element to the value. The fill is queued, and the call does not wait for it. */
    public void fill(byte value) {
        fill(this, this::slice, part -> i -> part.set(i, value));
    }

    /** Overwrites this array with one of the same length. */
    public void copyFrom(byte[] source) {
        copyFrom(MemorySegment.ofArray(source));
    }

    /** Reads this array into one of the same length. */
    public void copyTo(byte[] target) {
        copyTo(MemorySegment.ofArray(target));
    }

    /** Reads this array into a new one. */
    public byte[] toArray() {
        return read(view, new byte[length()]);
    }

    /** Like {@link #toArray()}, as a future of the contents at this point in the stream. */
    public CompletableFuture<byte[]> toArrayAsync() {
        return readAsync(new byte[length()]);
    }

    @Override
    public ByteArray slice(long offset, long length) {
        return new ByteArray(device, view.slice(offset, length));
    }
}
