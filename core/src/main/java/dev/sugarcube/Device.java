package dev.sugarcube;

import dev.sugarcube.compiler.Specializer;
import dev.sugarcube.compiler.frontend.Programs;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.abi.Extent;
import dev.sugarcube.compiler.ir.abi.HostArrays;
import dev.sugarcube.config.Config;
import dev.sugarcube.devices.OpenDevices;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.DeviceRuntime;
import dev.sugarcube.runtime.array.ArrayTransfers;
import dev.sugarcube.runtime.array.ArrayView;
import dev.sugarcube.runtime.launch.LaunchOptions;
import dev.sugarcube.runtime.stream.TaskStream;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An open GPU, or the CPU. Every method is safe from any thread, and none can be interrupted: the thread's interrupt
 * flag stays set. Launches and transfers go to the calling thread's own {@linkplain #stream() stream}.
 *
 * <p>An allocation throws {@link DeviceMemoryException} if it does not fit even after all unused memory has been freed.
 */
public final class Device extends Launcher implements AutoCloseable {
    private static final Programs<Specializer> PROGRAMS = new Programs<>(DeviceArray::viewOf, Specializer::new);

    private final DeviceInfo info;

    private Device(DeviceInfo info, DeviceRuntime runtime) {
        super(runtime, LaunchOptions.DEFAULT);
        this.info = info;
    }

    static Device open(DeviceInfo info, Config config) {
        initializeEarlyClasses();
        DeviceRuntime runtime = DeviceRuntime.open(info.id(), info.adapter(), PROGRAMS, config);
        // The cpu device holds nothing native, so at an exit only a profile needs it closed.
        OpenDevices.add(runtime, !info.driver().equals("cpu") || runtime.isProfiled());
        return new Device(info.limitedTo(runtime.matrixUnits()), runtime);
    }

    /**
     * Calls use these classes before their {@link Headroom} check, and a class whose initializer overflows the stack is
     * unusable for good.
     */
    private static void initializeEarlyClasses() {
        var _ = List.of(
                Element.INT,
                Shape.LINE,
                Extent.UNKNOWN,
                DeviceFeature.LONG,
                Profile.Clock.HOST,
                Duration.ZERO,
                HostArrays.segmentOf(new int[0]));
    }

    public DeviceInfo info() {
        return info;
    }

    @Override
    public Device device() {
        return this;
    }

    @Override
    TaskStream target() {
        return runtime.stream();
    }

    /** The stream that the calling thread's launches and transfers go to. */
    public DeviceStream stream() {
        return new DeviceStream(this, runtime.streams().toKeep());
    }

    /** Creates a stream that belongs to no thread. */
    public DeviceStream newStream() {
        runtime.lock().requireOpen();
        return new DeviceStream(this, new TaskStream());
    }

    /**
     * Submits the queued work without waiting for it, and throws any errors that the calling thread's stream already
     * has.
     */
    public void flush() {
        runtime.synchronizer().flush(target());
    }

    /**
     * Waits for all streams, and throws the first error of the calling thread's stream. Later ones are its suppressed
     * exceptions.
     */
    public void sync() {
        runtime.synchronizer().sync(target());
    }

    /** Like {@link #sync()}, as a future. */
    public CompletableFuture<@Nullable Void> syncAsync() {
        return runtime.synchronizer().syncAsync(target());
    }

    /** {@linkplain DeviceStream#capture Captures} the body's work on the calling thread's stream. */
    public Graph capture(Runnable body) {
        return stream().capture(body);
    }

    /** Runs the body, and times the work that it queues on the calling thread's stream. */
    public Profile profile(Runnable body) {
        return stream().profile(body);
    }

    /** Starts to time the work on the calling thread's stream. */
    public ProfileWindow startProfile() {
        return stream().startProfile();
    }

    public MemoryUsage memory() {
        return new MemoryUsage(runtime.usage());
    }

    /**
     * Waits for the queued work, compacts the memory pools, and returns all unused memory to the driver. Arrays keep
     * their contents, even if this throws.
     *
     * @throws SugarcubeException if the calling thread's stream is capturing
     */
    public void cleanup() {
        runtime.cleanup(target());
    }

    /** Opens a scope for long-lived arrays on the calling thread's stream. */
    public PersistentScope persistentScope() {
        runtime.lock().requireOpen();
        return new PersistentScope(target());
    }

    /**
     * Leaves Java data on this device until the scope closes: plain arrays, objects, lists and maps, with all that they
     * lead to. Launches that use only those and device arrays copy nothing, return at once, and can be captured in a graph.
     * Meanwhile the host and the kernels have {@linkplain KeepScope separate copies}.
     *
     * @throws NullPointerException if an argument is null
     * @throws IllegalArgumentException if an argument is of a class that cannot be kept, such as a counter
     * @throws DeviceMemoryException if the data do not fit
     * @throws SugarcubeException if the calling thread's stream is capturing
     */
    public KeepScope keep(Object data, Object... more) {
        List<Object> roots = new ArrayList<>();
        roots.add(data);
        // Java passes a last argument such as a double[][] in place of the array that it would make.
        if (more != null && more.getClass() == Object[].class) {
            Collections.addAll(roots, more);
        } else {
            roots.add(more);
        }
        return new KeepScope(runtime.scopes().open(roots));
    }

    /** Whether an open scope {@linkplain #keep keeps} a plain array or an object, so that kernels see another copy than the host. */
    public boolean keeps(Object data) {
        return runtime.scopes().keeps(Objects.requireNonNull(data));
    }

    /**
     * The elements that kernels now see in an array or a list of objects, for a library that uses them on both sides.
     *
     * @return null unless it is {@linkplain #keep kept}
     * @throws IllegalArgumentException if it is neither
     */
    public @Nullable List<?> keptElementsOf(Object container) {
        if (!(container instanceof Object[] || container instanceof List)) {
            throw new IllegalArgumentException(
                    "Not an array of objects or a list: " + container.getClass().getTypeName());
        }
        return runtime.scopes().keptElements(container);
    }

    /**
     * Reads several arrays with one submission. The future gives a segment for each, in order, with the array's
     * contents at this point in the stream. The garbage collector frees them.
     */
    public CompletableFuture<List<MemorySegment>> readAsync(DeviceArray... arrays) {
        Headroom.require();
        List<ArrayView> views = Arrays.stream(arrays).map(array -> array.view).toList();
        List<MemorySegment> targets = views.stream()
                .map(view -> MemorySegment.ofArray(new long[Math.toIntExact(Math.ceilDiv(view.bytes(), Long.BYTES))])
                        .asSlice(0, view.bytes()))
                .toList();
        return ArrayTransfers.readAsync(runtime.arrays(), views, targets, targets);
    }

    /**
     * Allocates zeroed, page-locked host memory, which this device can copy without a staging buffer.
     *
     * @throws SugarcubeException if the device lacks {@link DeviceFeature#PINNED_MEMORY}
     */
    public PinnedMemory pinnedMemory(long bytes) {
        Headroom.require();
        if (bytes < 0) {
            throw new IllegalArgumentException("A size cannot be negative: " + bytes);
        }
        if (!runtime.limits().pinsHostMemory()) {
            throw new SugarcubeException("The device " + info.id() + " has no pinned memory.\n"
                    + "Fix: look for PINNED_MEMORY in info().features(), and use any other segment without it.");
        }
        return new PinnedMemory(runtime.pinned().allocate(bytes));
    }

    /**
     * The driver's own handles of this device, by name, to go with {@link DeviceArray#nativeBuffer()}. They are valid
     * until the device is closed. Use the native queue only while Sugarcube has no work queued on this device.
     *
     * <p>On {@code cuda} they are {@code device}, {@code context} (the primary one) and {@code stream}, which may be
     * used at any time. Kernels that are launched after a {@link NativeBuffer} is closed run after the work on that
     * stream.
     */
    public Map<String, Long> nativeHandles() {
        return runtime.handles();
    }

    /**
     * An array in device memory that another CUDA library has allocated, with no copy. Launches see what was queued on
     * the {@linkplain #nativeHandles() stream} before this call; finish other work on the memory first.
     *
     * <p>That library still owns the memory. It may free it once this array, and every graph and native buffer that
     * uses it, is closed. Closing the array waits for the queued work.
     *
     * @param <T> the type of the array
     * @param type such as {@code FloatArray.class}
     * @param address a {@code CUdeviceptr} on this device
     * @param length the number of elements, not of bytes
     * @throws IllegalArgumentException if the elements are not all in one such allocation, or overlap an open array
     * @throws SugarcubeException on any driver but {@code cuda}
     */
    public <T extends DeviceArray> T wrap(Class<T> type, long address, long length) {
        Function<Element, ArrayView> borrow = element -> runtime.arrays().borrow(element, address, length);
        Map<Class<?>, Supplier<DeviceArray>> makers = Map.of(
                ByteArray.class,
                () -> new ByteArray(this, borrow.apply(Element.BYTE)),
                ShortArray.class,
                () -> new ShortArray(this, borrow.apply(Element.SHORT)),
                IntArray.class,
                () -> new IntArray(this, borrow.apply(Element.INT)),
                LongArray.class,
                () -> new LongArray(this, borrow.apply(Element.LONG)),
                FloatArray.class,
                () -> new FloatArray(this, borrow.apply(Element.FLOAT)),
                DoubleArray.class,
                () -> new DoubleArray(this, borrow.apply(Element.DOUBLE)),
                HalfArray.class,
                () -> new HalfArray(this, borrow.apply(Element.SHORT)),
                BFloat16Array.class,
                () -> new BFloat16Array(this, borrow.apply(Element.SHORT)),
                Float8E4M3Array.class,
                () -> new Float8E4M3Array(this, borrow.apply(Element.BYTE)),
                Float8E5M2Array.class,
                () -> new Float8E5M2Array(this, borrow.apply(Element.BYTE)));
        Supplier<DeviceArray> maker = makers.get(type);
        if (maker == null) {
            throw new IllegalArgumentException("Name one type of array, such as FloatArray.class, not " + type);
        }
        return type.cast(maker.get());
    }

    /** Allocates a device array with a copy of the values. */
    public ByteArray bytes(byte[] values) {
        return filled(uninitializedBytes(values.length), MemorySegment.ofArray(values));
    }

    /** Allocates a device array of zeros. */
    public ByteArray bytes(long length) {
        return new ByteArray(this, runtime.arrays().allocate(Element.BYTE, length, true));
    }

    /** Allocates a device array with undefined contents, which may be those of a closed array. */
    public ByteArray uninitializedBytes(long length) {
        return new ByteArray(this, runtime.arrays().allocate(Element.BYTE, length, false));
    }

    /** Allocates a device array with a copy of the values. */
    public ShortArray shorts(short[] values) {
        return filled(uninitializedShorts(values.length), MemorySegment.ofArray(values));
    }

    /** Allocates a device array of zeros. */
    public ShortArray shorts(long length) {
        return new ShortArray(this, runtime.arrays().allocate(Element.SHORT, length, true));
    }

    /** Allocates a device array with undefined contents, which may be those of a closed array. */
    public ShortArray uninitializedShorts(long length) {
        return new ShortArray(this, runtime.arrays().allocate(Element.SHORT, length, false));
    }

    /** Allocates a device array with a copy of the values. */
    public IntArray ints(int[] values) {
        return filled(uninitializedInts(values.length), MemorySegment.ofArray(values));
    }

    /** Allocates a device array of zeros. */
    public IntArray ints(long length) {
        return new IntArray(this, runtime.arrays().allocate(Element.INT, length, true));
    }

    /** Allocates a device array with undefined contents, which may be those of a closed array. */
    public IntArray uninitializedInts(long length) {
        return new IntArray(this, runtime.arrays().allocate(Element.INT, length, false));
    }

    /** Allocates a device array with a copy of the values. */
    public LongArray longs(long[] values) {
        return filled(uninitializedLongs(values.length), MemorySegment.ofArray(values));
    }

    /** Allocates a device array of zeros. */
    public LongArray longs(long length) {
        return new LongArray(this, runtime.arrays().allocate(Element.LONG, length, true));
    }

    /** Allocates a device array with undefined contents, which may be those of a closed array. */
    public LongArray uninitializedLongs(long length) {
        return new LongArray(this, runtime.arrays().allocate(Element.LONG, length, false));
    }

    /** Allocates a device array with a copy of the values. */
    public FloatArray floats(float[] values) {
        return filled(uninitializedFloats(values.length), MemorySegment.ofArray(values));
    }

    /** Allocates a device array of zeros. */
    public FloatArray floats(long length) {
        return new FloatArray(this, runtime.arrays().allocate(Element.FLOAT, length, true));
    }

    /** Allocates a device array with undefined contents, which may be those of a closed array. */
    public FloatArray uninitializedFloats(long length) {
        return new FloatArray(this, runtime.arrays().allocate(Element.FLOAT, length, false));
    }

    /** Allocates a device array with a copy of the values. */
    public DoubleArray doubles(double[] values) {
        return filled(uninitializedDoubles(values.length), MemorySegment.ofArray(values));
    }

    /** Allocates a device array of zeros. */
    public DoubleArray doubles(long length) {
        return new DoubleArray(this, runtime.arrays().allocate(Element.DOUBLE, length, true));
    }

    /** Allocates a device array with undefined contents, which may be those of a closed array. */
    public DoubleArray uninitializedDoubles(long length) {
        return new DoubleArray(this, runtime.arrays().allocate(Element.DOUBLE, length, false));
    }

    /** Allocates a device array with the values, rounded to 16 bits. */
    public HalfArray halves(float[] values) {
        return filled(uninitializedHalves(values.length), array -> array.copyFrom(values));
    }

    /** Allocates a device array of zeros. */
    public HalfArray halves(long length) {
        return new HalfArray(this, runtime.arrays().allocate(Element.SHORT, length, true));
    }

    /** Allocates a device array with undefined contents, which may be those of a closed array. */
    public HalfArray uninitializedHalves(long length) {
        return new HalfArray(this, runtime.arrays().allocate(Element.SHORT, length, false));
    }

    /** Allocates a device array with the values, rounded to 16 bits. */
    public BFloat16Array bfloat16s(float[] values) {
        return filled(uninitializedBFloat16s(values.length), array -> array.copyFrom(values));
    }

    /** Allocates a device array of zeros. */
    public BFloat16Array bfloat16s(long length) {
        return new BFloat16Array(this, runtime.arrays().allocate(Element.SHORT, length, true));
    }

    /** Allocates a device array with undefined contents, which may be those of a closed array. */
    public BFloat16Array uninitializedBFloat16s(long length) {
        return new BFloat16Array(this, runtime.arrays().allocate(Element.SHORT, length, false));
    }

    /** Allocates a device array with the values, rounded to 8 bits. */
    public Float8E4M3Array float8E4M3s(float[] values) {
        return filled(uninitializedFloat8E4M3s(values.length), array -> array.copyFrom(values));
    }

    /** Allocates a device array of zeros. */
    public Float8E4M3Array float8E4M3s(long length) {
        return new Float8E4M3Array(this, runtime.arrays().allocate(Element.BYTE, length, true));
    }

    /** Allocates a device array with undefined contents, which may be those of a closed array. */
    public Float8E4M3Array uninitializedFloat8E4M3s(long length) {
        return new Float8E4M3Array(this, runtime.arrays().allocate(Element.BYTE, length, false));
    }

    /** Allocates a device array with the values, rounded to 8 bits. */
    public Float8E5M2Array float8E5M2s(float[] values) {
        return filled(uninitializedFloat8E5M2s(values.length), array -> array.copyFrom(values));
    }

    /** Allocates a device array of zeros. */
    public Float8E5M2Array float8E5M2s(long length) {
        return new Float8E5M2Array(this, runtime.arrays().allocate(Element.BYTE, length, true));
    }

    /** Allocates a device array with undefined contents, which may be those of a closed array. */
    public Float8E5M2Array uninitializedFloat8E5M2s(long length) {
        return new Float8E5M2Array(this, runtime.arrays().allocate(Element.BYTE, length, false));
    }

    /**
     * Allocates a device array with a copy of the records.
     *
     * @throws IllegalArgumentException unless the array's class is that of a record of primitives, enums and such records
     * @throws NullPointerException if a record or one of its components is null
     */
    public <T> RecordArray<T> records(T[] values) {
        @SuppressWarnings("unchecked") // A record class has no subclass.
        Class<T> recordClass = (Class<T>) values.getClass().getComponentType();
        RecordArray<T> array = uninitializedRecords(recordClass, values.length);
        try {
            array.copyFrom(values);
            return array;
        } catch (RuntimeException | Error e) {
            array.close();
            throw e;
        }
    }

    /**
     * Allocates a device array of records whose numbers are zero, whose booleans are false, and whose enums are their first
     * constants.
     *
     * @throws IllegalArgumentException unless the class is a record of primitives, enums and such records
     */
    public <T> RecordArray<T> records(Class<T> recordClass, long length) {
        return RecordArray.allocate(this, recordClass, length, true);
    }

    /** Like {@link #records(Class, long)}, with undefined contents, which may be those of a closed array. */
    public <T> RecordArray<T> uninitializedRecords(Class<T> recordClass, long length) {
        return RecordArray.allocate(this, recordClass, length, false);
    }

    private static <T extends DeviceArray> T filled(T array, MemorySegment values) {
        return filled(array, empty -> empty.copyFrom(values));
    }

    private static <T extends DeviceArray> T filled(T array, Consumer<T> fill) {
        try {
            fill.accept(array);
            return array;
        } catch (RuntimeException e) {
            array.close();
            throw e;
        }
    }

    /**
     * Closes the open {@linkplain #keep scopes}, finishes the queued work, frees all arrays, and throws the errors that the calling thread's stream still has.
     * Those of other streams are logged. Closing twice does nothing. As the JVM exits, the work of a device that is still
     * open is finished and its errors are printed.
     */
    @Override
    public void close() {
        SugarcubeException errors = runtime.close(false);
        runtime.scheduler().errors().printUnreported();
        OpenDevices.remove(runtime);
        if (errors != null) {
            throw errors;
        }
    }

    @Override
    public String toString() {
        return info.toString();
    }
}
