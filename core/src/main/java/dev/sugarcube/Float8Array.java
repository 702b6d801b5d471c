package dev.sugarcube;

import dev.sugarcube.routines.math.Float8s;
import dev.sugarcube.runtime.array.ArrayTransfers;
import dev.sugarcube.runtime.array.ArrayView;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;

/**
 * A {@link DeviceArray} of floating-point numbers of eight bits (fp8). Elements are read and written as {@code float}, rounded
 * to nearest with ties to even, on every device. A {@link MemorySegment} that is copied to or from it holds the bits, one byte
 * for each element.
 */
public abstract sealed class Float8Array extends DeviceArray permits Float8E4M3Array, Float8E5M2Array {
    Float8Array(Device device, ArrayView view) {
        super(device, view);
    }

    /** One element, exactly. On the host each call is a separate transfer, and slow. */
    public final float get(int index) {
        return widen(this, getBits(index));
    }

    /** Like {@link #get(int)}, with a {@code long} index. */
    public final float get(long index) {
        return widen(this, getBits(index));
    }

    /** Sets one element to the nearest number of the format. On the host each call is a separate transfer, and slow. */
    public final void set(int index, float value) {
        setBits(index, round(this, value));
    }

    /** Like {@link #set(int, float)}, with a {@code long} index. */
    public final void set(long index, float value) {
        setBits(index, round(this, value));
    }

    /** The bits of one element. */
    public final byte getBits(long index) {
        return read(element(index), new byte[1])[0];
    }

    /** Sets the bits of one element. */
    public final void setBits(long index, byte bits) {
        ArrayTransfers.write(MemorySegment.ofArray(new byte[] {bits}), element(index));
    }

    /** Sets every element to the value. The fill is queued, and the call does not wait for it. */
    public final void fill(float value) {
        byte bits = round(this, value);
        fill(this, this::slice, part -> i -> part.setBits(i, bits));
    }

    /** Overwrites this array with the rounded elements of one of the same length. */
    public final void copyFrom(float[] source) {
        byte[] bits = new byte[source.length];
        for (int i = 0; i < bits.length; i++) {
            bits[i] = round(this, source[i]);
        }
        copyFrom(MemorySegment.ofArray(bits));
    }

    /** Reads this array into one of the same length. */
    public final void copyTo(float[] target) {
        widenAll(read(view, new byte[target.length]), target);
    }

    /** Reads this array into a new one. */
    public final float[] toArray() {
        return widenAll(read(view, new byte[length()]), new float[length()]);
    }

    /** Like {@link #toArray()}, as a future of the contents at this point in the stream. */
    public final CompletableFuture<float[]> toArrayAsync() {
        return readAsync(new byte[length()]).thenApply(bits -> widenAll(bits, new float[bits.length]));
    }

    @Override
    public abstract Float8Array slice(long offset, long length);

    /** This and the next are static, since a kernel may call only the accessors of a captured array. */
    private static float widen(Float8Array array, byte bits) {
        return array instanceof Float8E4M3Array ? Float8s.fromE4M3(bits) : Float8s.fromE5M2(bits);
    }

    private static byte round(Float8Array array, float value) {
        return array instanceof Float8E4M3Array ? Float8s.toE4M3(value) : Float8s.toE5M2(value);
    }

    private float[] widenAll(byte[] bits, float[] target) {
        for (int i = 0; i < bits.length; i++) {
            target[i] = widen(this, bits[i]);
        }
        return target;
    }
}
