package dev.sugarcube.kernels.stream;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.RecordArray;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.stream.PipeStream.Lifetime;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.Packing;
import dev.sugarcube.kernels.types.RecordPacking;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The starts of streams. */
public final class Sources {
    /** The compiler packs a list of this length into columns. */
    private static final int MIN_PACKED = 65;

    private Sources() {}

    public static IntStream ints(Launcher on, int first, long count) {
        return new IntPipe(range(on, first, count), Lifetime.create(), true);
    }

    static Pipe<Integer> range(Launcher on, int first, long count) {
        return Pipe.of(on, ElementType.ints(), List.of(new Batch<>(Math.max(count, 0), Batch.WIDEST, (from, _, _) -> {
            int start = (int) (first + from);
            return Emitter.of(position -> start + position);
        })));
    }

    /** The longest ranges have more numbers than a long can count, and so take several batches. */
    public static LongStream longs(Launcher on, long first, long last, boolean isEmpty) {
        List<Batch<Long>> batches = new ArrayList<>();
        boolean isDone = isEmpty;
        for (long next = first; !isDone; next += Long.MAX_VALUE) {
            long origin = next;
            isDone = Long.compareUnsigned(last - next, Long.MAX_VALUE) < 0;
            batches.add(new Batch<>(isDone ? last - next + 1 : Long.MAX_VALUE, Batch.WIDEST, (from, _, _) -> {
                long start = origin + from;
                return Emitter.of(position -> start + position);
            }));
        }
        return new LongPipe(Pipe.of(on, ElementType.longs(), batches), Lifetime.create(), true);
    }

    public static IntStream ints(Launcher on, Object array) {
        return new IntPipe(numbers(on, ElementType.ints(), array), Lifetime.create(), false);
    }

    public static LongStream longs(Launcher on, Object array) {
        return new LongPipe(numbers(on, ElementType.longs(), array), Lifetime.create(), false);
    }

    public static DoubleStream doubles(Launcher on, Object array) {
        return new DoublePipe(numbers(on, ElementType.doubles(), array), Lifetime.create(), false);
    }

    /** @param array plain or on the device */
    private static <N extends Number> Pipe<N> numbers(Launcher on, ElementType<N> type, Object array) {
        if (array instanceof DeviceArray elements) {
            Batch.Loader<N> slices = (from, count, _) -> read(type, elements.slice(from, count));
            return Pipe.of(on, type, List.of(new Batch<>(elements.longLength(), Batch.WIDEST, slices)));
        }
        Batch<N> captured = new Batch<>(Array.getLength(array), Batch.WIDEST, (from, _, _) -> {
            int first = (int) from;
            return Emitter.of(position -> type.cast(get(array, first + position)));
        });
        // A window at a time, so that the array need not fit the device and an early end spares the rest.
        Batch<N> uploaded = new Batch<>(
                captured.size(),
                Batch.widestStored(on, type),
                (from, count, scratch) -> read(type, upload(array, from, count, scratch)));
        return Pipe.of(on, type, List.of())
                .stored(_ -> Cursor.of(
                        List.of(on.device().info().runsInJvm() || on.device().keeps(array) ? captured : uploaded)));
    }

    private static <N extends Number> Emitter<N> read(ElementType<N> type, DeviceArray array) {
        return Emitter.of(position -> type.load(array, position));
    }

    private static Number get(Object array, int index) {
        return switch (array) {
            case int[] ints -> Integer.valueOf(ints[index]);
            case long[] longs -> Long.valueOf(longs[index]);
            case float[] floats -> Float.valueOf(floats[index]);
            default -> (Number) ((double[]) array)[index];
        };
    }

    private static DeviceArray upload(Object array, long from, int count, Scratch scratch) {
        Pair<ElementType<?>, MemorySegment> typed = switch (array) {
            case int[] ints -> new Pair<>(ElementType.ints(), MemorySegment.ofArray(ints));
            case long[] longs -> new Pair<>(ElementType.longs(), MemorySegment.ofArray(longs));
            case float[] floats -> new Pair<>(ElementType.floats(), MemorySegment.ofArray(floats));
            default -> new Pair<>(ElementType.doubles(), MemorySegment.ofArray((double[]) array));
        };
        long bytes = typed.first().bytes();
        DeviceArray copy = scratch.array(typed.first(), count);
        copy.copyFrom(typed.second().asSlice(from * bytes, count * bytes));
        return copy;
    }

    public static <T> Stream<T> records(Launcher on, RecordArray<T> array) {
        Batch<Traced<T>> batch = new Batch<>(array.longLength(), Batch.WIDEST, (from, count, _) -> {
            RecordArray<T> window = array.slice(from, count);
            return Emitter.of(position -> Traced.of(window.get(position)));
        });
        Packing<Traced<T>> packing = Traced.byValue(new RecordPacking<>(array.type()));
        return new ObjectPipe<>(Pipe.of(on, packing, List.of(batch)), Lifetime.create());
    }

    /** The host's objects, which are stored as their indices, and so keep their identity. */
    public static <T> Stream<T> objects(Launcher on, Object container, List<T> list) {
        Cell<List<T>> elements = new Cell<>(list);
        int[] size = {0};
        IntFunction<Traced<T>> at = i -> new Traced<>(i, elements.value.get(i));
        Packing<Traced<T>> packing = Packings.converted(
                ElementType.ints(), traced -> (Integer) Objects.requireNonNull(traced.origin()), at::apply);
        Pipe<Integer> indices =
                range(on, 0, 0).stored(demand -> range(on, 0, size[0]).open(demand));
        return new ObjectPipe<>(indices.map(at::apply, packing), Lifetime.create(() -> {
            @SuppressWarnings("unchecked") // Kernels store only what the container can hold.
            List<T> kept = (List<T>) on.device().keptElementsOf(container);
            List<T> seen = kept != null ? kept : list instanceof RandomAccess ? list : new ArrayList<>(list);
            size[0] = seen.size();
            elements.value = padded(seen);
        }));
    }

    /** A kernel is specialized on each object of a short list, so one that compares two would have code for each pair. */
    private static <T> List<T> padded(List<T> list) {
        if (list.size() >= MIN_PACKED) {
            return list;
        }
        List<T> padded = new ArrayList<>(list);
        padded.addAll(Collections.nCopies(MIN_PACKED - list.size(), null));
        return padded;
    }
}
