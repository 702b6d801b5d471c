package dev.sugarcube;

import dev.sugarcube.runtime.array.ArrayTransfers;
import dev.sugarcube.runtime.array.ArrayView;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;

/** A {@link DeviceArray} of {@code double}. */
public final class DoubleArray extends DeviceArray {
    DoubleArray(Device device, ArrayView view) {
        super(device, view);
    }

    /** One element. On the host each call is a separate transfer, and slow. */
    public double get(int index) {
        return get((long) index);
    }

    /** Like {@link #get(int)}, with a {@code long} index. */
    public double get(long index) {
        return read(element(index), new double[1])[0];
    }

    /** Sets one element. On the host each call is a separate transfer, and slow. */
    public void set(int index, double value) {
        set((long) index, value);
    }

    /** Like {@link #set(int, double)}, with a {@code long} index. */
    public void set(long index, double value) {
        ArrayTransfers.write(MemorySegment.ofArray(new double[] {value}), element(index));
    }

    /** Sets every element to the value. The fill is queued, and the call does not wait for it. */
    public void fill(double value) {
        fill(this, this::slice, part -> i -> part.set(i, value));
    }

    /** Overwrites this array with one of the same length. */
    public void copyFrom(double[] source) {
        copyFrom(MemorySegment.ofArray(source));
    }

    /** Reads this array into one of the same length. */
    public void copyTo(double[] target) {
        copyTo(MemorySegment.ofArray(target));
    }

    /** Reads this array into a new one. */
    public double[] toArray() {
        return read(view, new double[length()]);
    }

    /** Like {@link #toArray()}, as a future of the contents at this point in the stream. */
    public CompletableFuture<double[]> toArrayAsync() {
        return readAsync(new double[length()]);
    }

    @Override
    public DoubleArray slice(long offset, long length) {
        return new DoubleArray(device, view.slice(offset, length));
    }
}
