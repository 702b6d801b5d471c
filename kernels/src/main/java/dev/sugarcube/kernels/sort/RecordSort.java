package dev.sugarcube.kernels.sort;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.RecordArray;
import dev.sugarcube.kernels.common.Gather;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.types.ElementType;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sorts the indices of some records, and then moves each record once. The arrays have one length, which is not zero. */
public final class RecordSort {
    /** For each box, the type that has its natural order. */
    private static final Map<Class<?>, ElementType<?>> KEY_TYPES = Map.of(
            Boolean.class, ElementType.ints(),
            Byte.class, ElementType.ints(),
            Short.class, ElementType.ints(),
            Character.class, ElementType.ints(),
            Integer.class, ElementType.ints(),
            Long.class, ElementType.longs(),
            Float.class, ElementType.floats(),
            Double.class, ElementType.doubles());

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
    public static <T> boolean byNumber(
            Launcher on, RecordArray<T> in, RecordArray<T> out, Line.Source<Object> key, boolean descends) {
        ElementType<?> type = typeOf(on.classesOf(note -> note.accept(key.at(0, 0))));
        if (type == null) {
            return false;
        }
        int length = in.length();
        try (Scratch scratch = new Scratch(on)) {
            DeviceArray keys = scratch.array(type, length);
            IntArray indices = scratch.ints(length);
            on.forEach(length, i -> ElementType.store(keys, i, numberOf(key.at(i, i))));
            Sorter.sort(on, keys, scratch.like(keys, length), null, indices, descends);
            Gather.all(on, in, indices, out);
        }
        return true;
    }

    /** An enum's constants with bodies have classes of their own. */
    private static @Nullable ElementType<?> typeOf(Set<Class<?>> classes) {
        if (classes.stream().allMatch(Enum.class::isAssignableFrom)) {
            return ElementType.ints();
        }
        return classes.size() == 1 ? KEY_TYPES.get(classes.iterator().next()) : null;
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
