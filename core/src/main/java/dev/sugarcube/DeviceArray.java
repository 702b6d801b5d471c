package dev.sugarcube;

import dev.sugarcube.compiler.frontend.capture.DeviceView;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.abi.HostArrays;
import dev.sugarcube.runtime.array.ArrayTransfers;
import dev.sugarcube.runtime.array.ArrayView;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An array in a device's memory. In a kernel, {@code get}, {@code set} and {@code length} are plain accesses. On the
 * host every method is a transfer on the calling thread's stream, and is safe from any thread.
 *
 * <p>A read waits for the work that it depends on. It throws the stream's pending errors. It also throws for elements
 * that a failed launch may have written, or that were computed from such elements, until they are overwritten. A write
 * is seen by later launches only, and its source may be reused once it returns.
 */
public abstract sealed class DeviceArray implements AutoCloseable
        permits ByteArray,
                ShortArray,
                IntArray,
                LongArray,
                FloatArray,
                DoubleArray,
                HalfArray,
                BFloat16Array,
                Float8Array {
    private static final long FILLED_AT_ONCE = 1 << 30;

    final Device device;
    final ArrayView view;

    DeviceArray(Device device, ArrayView view) {
        this.device = device;
        this.view = view;
    }

    static @Nullable DeviceView viewOf(Object object) {
        if (object instanceof DeviceArray array) {
            return array.view;
        }
        return object instanceof IntParam param ? param.cell : object instanceof FloatParam param ? param.cell : null;
    }

    /**
     * The number of elements.
     *
     * @throws SugarcubeException if an int cannot hold it
     */
    public final int length() {
        if (view.length() > Integer.MAX_VALUE) {
            throw new SugarcubeException(
                    "The array has " + view.length() + " elements, more than an int or a Java array"
                            + " holds.\nFix: call longLength(), and read it in slices or into a MemorySegment.");
        }
        return (int) view.length();
    }

    /** The number of elements, also if it is over 2^31 - 1. */
    public final long longLength() {
        return view.length();
    }

    /**
     * A view of a range of this array. It is usable until it or the array that owns the memory is closed.
     *
     * @param offset the index of the first element
     * @param length the number of elements
     */
    public abstract DeviceArray slice(long offset, long length);

    /**
     * A view of this array's memory as bytes, in the host's byte order. Like a slice, it copies nothing and is usable until
     * it or the array that owns the memory is closed. A kernel that writes memory may see it as one type only.
     */
    public final ByteArray asBytes() {
        return new ByteArray(device, view.as(Element.BYTE));
    }

    /** Like {@link #asBytes}, as fp8 of the format E4M3. */
    public final Float8E4M3Array asFloat8E4M3s() {
        return new Float8E4M3Array(device, view.as(Element.BYTE));
    }

    /** Like {@link #asBytes}, as fp8 of the format E5M2. */
    public final Float8E5M2Array asFloat8E5M2s() {
        return new Float8E5M2Array(device, view.as(Element.BYTE));
    }

    /**
     * Like {@link #asBytes}, as shorts.
     *
     * @throws IllegalArgumentException unless this array starts and ends at a multiple of their size
     */
    public final ShortArray asShorts() {
        return new ShortArray(device, view.as(Element.SHORT));
    }

    /** Like {@link #asShorts}, as halves. */
    public final HalfArray asHalves() {
        return new HalfArray(device, view.as(Element.SHORT));
    }

    /** Like {@link #asShorts}, as bfloat16s. */
    public final BFloat16Array asBFloat16s() {
        return new BFloat16Array(device, view.as(Element.SHORT));
    }

    /** Like {@link #asShorts}, as ints. */
    public final IntArray asInts() {
        return new IntArray(device, view.as(Element.INT));
    }

    /** Like {@link #asShorts}, as longs. */
    public final LongArray asLongs() {
        return new LongArray(device, view.as(Element.LONG));
    }

    /** Like {@link #asShorts}, as floats. */
    public final FloatArray asFloats() {
        return new FloatArray(device, view.as(Element.FLOAT));
    }

    /** Like {@link #asShorts}, as doubles. */
    public final DoubleArray asDoubles() {
        return new DoubleArray(device, view.as(Element.DOUBLE));
    }

    /** Whether the two have an element in common, as slices of one array may. */
    public final boolean overlaps(DeviceArray other) {
        return view.overlaps(other.view);
    }

    /**
     * Overwrites this array with a segment of the same size, in the host's byte order. A new {@code ByteBuffer} is
     * big-endian: set its order to {@code ByteOrder.nativeOrder()} before you fill it, or go through a plain array.
     */
    public final void copyFrom(MemorySegment source) {
        ArrayTransfers.write(source, view);
    }

    /** Overwrites this array with another of the same type and length, which may overlap it or be on another device. */
    public final void copyFrom(DeviceArray source) {
        if (source.view.element() == view.element() && source.getClass() != getClass()) {
            throw new IllegalArgumentException(
                    "Cannot copy " + source + " into " + this + ": use arrays of one type, or convert with a kernel");
        }
        ArrayTransfers.copy(source.view, view);
    }

    /** Reads this array into a segment of the same size, in the host's byte order. */
    public final void copyTo(MemorySegment target) {
        ArrayTransfers.read(view, target);
    }

    /**
     * Waits for the work that is queued on this array, and returns its native buffer for another library to use.
     *
     * @throws SugarcubeException on {@code cpu}, which has no native memory
     */
    public final NativeBuffer nativeBuffer() {
        return new NativeBuffer(device.runtime, ArrayTransfers.lend(view));
    }

    /**
     * Frees the memory once the queued work is done with it; on a slice, closes only that slice. Closing twice does
     * nothing. An array that is not closed is freed when it becomes unreachable, or with its device.
     */
    @Override
    public final void close() {
        view.close();
    }

    @Override
    public final String toString() {
        return getClass().getSimpleName() + "[" + longLength() + "] on "
                + device.info().id();
    }

    final ArrayView element(long index) {
        return view.slice(Objects.checkIndex(index, longLength()), 1);
    }

    /** Launches a kernel over each part of the array, so that filling any length takes only int indices. */
    static <A extends DeviceArray> void fill(A array, BiFunction<Long, Long, A> slice, Function<A, Kernel1D> filler) {
        array.view.requireUsable();
        Runnable parts = () -> {
            for (long done = 0; done < array.longLength(); done += FILLED_AT_ONCE) {
                A part = slice.apply(done, Math.min(FILLED_AT_ONCE, array.longLength() - done));
                array.device.forEach(part.length(), filler.apply(part));
            }
        };
        if (array.longLength() > FILLED_AT_ONCE) {
            ArrayTransfers.writeInParts(array.view, parts);
        } else {
            parts.run();
        }
    }

    final <T> T read(ArrayView source, T target) {
        ArrayTransfers.read(source, HostArrays.segmentOf(target));
        return target;
    }

    final <T> CompletableFuture<T> readAsync(T target) {
        return ArrayTransfers.readAsync(
                device.runtime.arrays(), List.of(view), List.of(HostArrays.segmentOf(target)), target);
    }
}
