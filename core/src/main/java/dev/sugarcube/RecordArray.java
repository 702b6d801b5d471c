package dev.sugarcube;

import dev.sugarcube.compiler.frontend.records.RecordLayout;
import dev.sugarcube.compiler.frontend.records.RecordLayout.Column;
import dev.sugarcube.compiler.ir.abi.HostArrays;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.array.ArrayTransfers;
import dev.sugarcube.runtime.array.ArrayView;
import dev.sugarcube.runtime.array.Columns;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * An array of records in a device's memory, with one column for each of their numbers. In a kernel, {@code get} and
 * {@code set} touch only the columns that the kernel uses or changes. On the host it is like a {@link DeviceArray}.
 *
 * {@snippet :
 * RecordArray<Particle> ps = gpu.records(particles);
 * gpu.forEach(ps.length(), i -> ps.set(i, ps.get(i).step(dt)));
 * Particle[] moved = ps.toArray();
 * }
 *
 * <p>It holds values: no null, and no identity. A record comes back with the numbers that it was stored with, and its
 * constructor does not run again.
 *
 * @param <T> a record class whose components are primitives, enums and other such records
 */
public final class RecordArray<T> implements AutoCloseable {
    private final Device device;
    private final RecordType<T> type;
    private final Columns views;

    /** The compiler reads these two. */
    private final RecordLayout layout;

    private final DeviceArray[] columns;

    RecordArray(Device device, RecordType<T> type, Columns views) {
        this.device = device;
        this.type = type;
        this.layout = type.layout;
        this.views = views;
        this.columns = views.all().stream().map(this::arrayOf).toArray(DeviceArray[]::new);
    }

    static <T> RecordArray<T> allocate(Device device, Class<T> recordClass, long length, boolean zeroed) {
        RecordType<T> type = RecordType.of(recordClass);
        var elements = type.layout.columns().stream().map(Column::element).toList();
        return new RecordArray<>(device, type, Columns.allocate(device.runtime.arrays(), elements, length, zeroed));
    }

    private DeviceArray arrayOf(ArrayView view) {
        return switch (view.element()) {
            case BOOLEAN, BYTE -> new ByteArray(device, view);
            case CHAR, SHORT -> new ShortArray(device, view);
            case INT -> new IntArray(device, view);
            case LONG -> new LongArray(device, view);
            case FLOAT -> new FloatArray(device, view);
            case DOUBLE -> new DoubleArray(device, view);
        };
    }

    public RecordType<T> type() {
        return type;
    }

    /**
     * The number of records.
     *
     * @throws SugarcubeException if an int cannot hold it
     */
    public int length() {
        return columns[0].length();
    }

    /** The number of records, also if it is over 2^31 - 1. */
    public long longLength() {
        return columns[0].longLength();
    }

    /** One record. On the host each call is a transfer for each column, and slow. */
    public T get(int index) {
        return get((long) index);
    }

    /** Like {@link #get(int)}, with a {@code long} index. */
    public T get(long index) {
        Object[] arrays =
                views.slice(Objects.checkIndex(index, longLength()), 1).read();
        return type.recordClass().cast(layout.unpackOne(arrays));
    }

    /**
     * Sets one record. On the host each call is a transfer for each column, and slow.
     *
     * @throws NullPointerException if the record or one of its components is null
     */
    public void set(int index, T record) {
        set((long) index, record);
    }

    /** Like {@link #set(int, Object)}, with a {@code long} index. */
    public void set(long index, T record) {
        views.slice(Objects.checkIndex(index, longLength()), 1).write(pack(new Object[] {record}));
    }

    /** Sets every element to the record. The fill is queued, and the call does not wait for it. */
    public void fill(T record) {
        Object[] values = pack(new Object[] {record});
        views.writeEach(column -> {
            switch (values[column]) {
                case byte[] value -> ((ByteArray) columns[column]).fill(value[0]);
                case short[] value -> ((ShortArray) columns[column]).fill(value[0]);
                case int[] value -> ((IntArray) columns[column]).fill(value[0]);
                case long[] value -> ((LongArray) columns[column]).fill(value[0]);
                case float[] value -> ((FloatArray) columns[column]).fill(value[0]);
                case Object value -> ((DoubleArray) columns[column]).fill(((double[]) value)[0]);
            }
        });
    }

    /**
     * Overwrites this array with one of the same length.
     *
     * @throws NullPointerException if a record or one of its components is null. Nothing is written then.
     */
    public void copyFrom(T[] source) {
        requireLength(source.length);
        views.write(pack(source));
    }

    /** Overwrites this array with another of the same class and length, which may overlap it or be on another device. */
    public void copyFrom(RecordArray<T> source) {
        if (source.type != type || source.longLength() != longLength()) {
            throw new IllegalArgumentException("Cannot copy " + source + " into " + this
                    + ": use arrays of one record class, and slice the longer one");
        }
        views.writeEach(column -> columns[column].copyFrom(source.columns[column]));
    }

    /** Reads this array into one of the same length. */
    public void copyTo(T[] target) {
        requireLength(target.length);
        layout.unpack(views.read(), target, 0, target.length);
    }

    /** Reads this array into a new one. */
    public T[] toArray() {
        T[] records = type.newArray(length());
        copyTo(records);
        return records;
    }

    /** Like {@link #toArray()}, as a future of the contents at this point in the stream. */
    public CompletableFuture<T[]> toArrayAsync() {
        T[] records = type.newArray(length());
        Object[] arrays = layout.newColumns(records.length);
        List<MemorySegment> targets =
                Arrays.stream(arrays).map(HostArrays::segmentOf).toList();
        return ArrayTransfers.readAsync(device.runtime.arrays(), views.all(), targets, arrays)
                .thenApply(read -> {
                    layout.unpack(read, records, 0, records.length);
                    return records;
                });
    }

    /**
     * A view of a range of this array. It is usable until it or the array that owns the memory is closed.
     *
     * @param offset the index of the first record
     * @param length the number of records
     */
    public RecordArray<T> slice(long offset, long length) {
        return new RecordArray<>(device, type, views.slice(offset, length));
    }

    /** Whether the two have a record in common, as slices of one array may. */
    public boolean overlaps(RecordArray<?> other) {
        return columns[0].overlaps(other.columns[0]);
    }

    /**
     * Lends one number of every record as a plain device array, with no copy. Like a slice, it is usable until it or the
     * array that owns the memory is closed.
     *
     * @param <A> the type of the array
     * @param name one of {@link RecordType#columnNames()}, such as {@code "mass"} or {@code "pos.x"}
     * @param arrayType such as {@code FloatArray.class}. A boolean lies in a {@link ByteArray}, in which all but zero is
     *     true, a char in a {@link ShortArray}, and an enum's ordinal in an {@link IntArray}.
     */
    public <A extends DeviceArray> A column(String name, Class<A> arrayType) {
        DeviceArray column = column(name);
        if (!arrayType.isInstance(column)) {
            String own = column.getClass().getSimpleName();
            throw new IllegalArgumentException("The column " + name + " of " + this + " is no "
                    + arrayType.getSimpleName() + ".\nFix: ask for " + own + ".class.");
        }
        return arrayType.cast(column);
    }

    /** Like {@link #column(String, Class)}, for a caller that takes an array of any type. */
    public DeviceArray column(String name) {
        int index = type.columnNames().indexOf(Objects.requireNonNull(name));
        if (index < 0) {
            throw new IllegalArgumentException(
                    this + " has no column " + name + ".\nFix: name one of " + type.columnNames() + ".");
        }
        return lend(index);
    }

    /** Lends every column, in the order of {@link RecordType#columnNames()}. */
    public List<DeviceArray> columns() {
        return IntStream.range(0, columns.length).mapToObj(this::lend).toList();
    }

    private DeviceArray lend(int column) {
        return columns[column].slice(0, longLength());
    }

    /**
     * Frees the memory once the queued work is done with it; on a slice, closes only that slice. Closing twice does
     * nothing. An array that is not closed is freed when it becomes unreachable, or with its device.
     */
    @Override
    public void close() {
        views.close();
    }

    @Override
    public String toString() {
        return "RecordArray<" + type.recordClass().getSimpleName() + ">[" + longLength() + "] on "
                + device.info().id();
    }

    private Object[] pack(Object[] records) {
        Headroom.require();
        Object[] arrays = layout.newColumns(records.length);
        layout.pack(records, 0, records.length, arrays);
        return arrays;
    }

    private void requireLength(int onHost) {
        if (onHost != longLength()) {
            throw new IllegalArgumentException("The device array has " + longLength()
                    + " records and the host's side has " + onHost + ": slice the longer one");
        }
    }
}
