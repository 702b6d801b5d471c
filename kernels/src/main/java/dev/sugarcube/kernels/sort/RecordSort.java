package dev.sugarcube.kernels.sort;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelEffects;
import dev.sugarcube.Launcher;
import dev.sugarcube.RecordArray;
import dev.sugarcube.kernels.common.Gather;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.types.ElementType;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Sorts the indices of some records, and then moves each record once. The arrays have one length, which is not zero. */
public final class RecordSort {
    /** By {@link #kindOf}. */
    private static final List<ElementType<?>> KEY_TYPES =
            List.of(ElementType.ints(), ElementType.longs(), ElementType.floats(), ElementType.doubles());

    private record Indices<T>(RecordArray<T> records, IntArray indices) implements MergeSort.Slots<T> {
        @Override
        public T get(int index) {
            return records.get(Gather.indexAt(indices, index));
        }

        @Override
        public void copy(int index, MergeSort.Slots<T> source, int from) {
            indices.set(index, ((Indices<T>) source).indices.get(from));
        }
    }

    private RecordSort() {}

    public static <T> void byComparator(
            Launcher on, RecordArray<T> in, RecordArray<T> out, Comparator<? super T> order) {
        int length = in.length();
        try (Scratch scratch = new Scratch(on)) {
            IntArray indices = scratch.ints(length);
            on.forEach(length, i -> indices.set(i, i));
            Indices<T> sorted = MergeSort.sort(
                    on, length, new Indices<>(in, indices), new Indices<>(in, scratch.ints(length)), order);
            Gather.all(on, in, sorted.indices(), out);
        }
    }

    /** Sorts by radix, or returns false if no array has the order of the keys. */
    public static <T> boolean byNumber(Launcher on, RecordArray<T> in, RecordArray<T> out, Line.Source<Object> key) {
        int length = in.length();
        try (Scratch scratch = new Scratch(on)) {
            Optional<ElementType<?>> type = typeOf(on, scratch, length, key);
            if (type.isPresent()) {
                DeviceArray keys = scratch.array(type.get(), length);
                IntArray indices = scratch.ints(length);
                on.forEach(length, i -> ElementType.store(keys, i, numberOf(key.at(i, i))));
                RadixSort.sort(on, keys, scratch.like(keys, length), null, indices);
                Gather.all(on, in, indices, out);
            }
            return type.isPresent();
        }
    }

    /** The compiler knows the key's class, and so which element a kernel would store to. */
    private static Optional<ElementType<?>> typeOf(Launcher on, Scratch scratch, int length, Line.Source<Object> key) {
        IntArray kinds = scratch.ints(KEY_TYPES.size() + 1L);
        KernelEffects effects = on.effectsOf(length, 1, (i, _) -> kinds.set(kindOf(key.at(i, i)), 0));
        int[] possible = IntStream.range(0, kinds.length())
                .filter(kind -> effects.mayWrite(kinds.slice(kind, 1)))
                .toArray();
        return possible.length == 1 && possible[0] < KEY_TYPES.size()
                ? Optional.of(KEY_TYPES.get(possible[0]))
                : Optional.empty();
    }

    private static int kindOf(Object key) {
        return switch (key) {
            case Integer _, Short _, Byte _, Character _, Boolean _, Enum<?> _ -> 0;
            case Long _ -> 1;
            case Float _ -> 2;
            case Double _ -> 3;
            default -> 4;
        };
    }

    @SuppressWarnings("EnumOrdinal") // That is an enum's natural order.
    private static Number numberOf(Object key) {
        return switch (key) {
            case Character character -> (int) character;
            case Boolean truth -> truth ? 1 : 0;
            case Enum<?> constant -> constant.ordinal();
            default -> (Number) key;
        };
    }
}
