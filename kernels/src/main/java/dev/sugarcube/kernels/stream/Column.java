package dev.sugarcube.kernels.stream;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.sort.MergeSort;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.Packing;
import java.util.List;
import java.util.Objects;

/** Elements in a device's memory. */
sealed interface Column<E> extends MergeSort.Slots<E> {
    record Numbers<E extends Number>(ElementType<E> type, DeviceArray array, int length) implements Column<E> {
        @Override
        public E get(int index) {
            return type.get(array, index);
        }

        @Override
        public void set(int index, E element) {
            type.set(array, index, element);
        }
    }

    record Words<E>(Packing<E> packing, IntArray words, int length) implements Column<E> {
        @Override
        public E get(int index) {
            return packing.read(words, index);
        }

        @Override
        public void set(int index, E element) {
            packing.write(words, index, element);
        }

        /** Assembling an element might run a user's lambda. */
        @Override
        public void copy(int index, MergeSort.Slots<E> source, int from) {
            for (@Unroll int which = 0; which < packing.words(); which++) {
                words.set(
                        index * packing.words() + which, ((Words<E>) source).words.get(from * packing.words() + which));
            }
        }
    }

    int length();

    void set(int index, E element);

    /** Takes an element from a column of the same packing. */
    @Override
    default void copy(int index, MergeSort.Slots<E> source, int from) {
        set(index, source.get(from));
    }

    /** Waits for the launches that write it, and throws their faults. */
    default void await(Launcher on) {
        if (length() > 0) {
            int[] word = new int[1];
            on.forEach(
                    1, _ -> word[0] = this instanceof Words<E> packed ? packed.words.get(0) : Objects.hashCode(get(0)));
        }
    }

    /** With any contents. */
    @SuppressWarnings("unchecked") // An element type packs its own numbers.
    static <E> Column<E> allocate(Scratch scratch, Packing<E> packing, int length) {
        if (packing instanceof ElementType<?> type) {
            return (Column<E>) new Numbers<>(type, scratch.array(type, length), length);
        }
        return words(scratch, packing, length);
    }

    static <E> Words<E> words(Scratch scratch, Packing<E> packing, int length) {
        long words = (long) length * packing.words();
        if (words > Integer.MAX_VALUE) {
            throw new SugarcubeException(
                    "A stream cannot hold " + length + " elements of " + Integer.BYTES * packing.words()
                            + " bytes at once.\nFix: keep under 8 GiB by filtering first, or by mapping to smaller elements.");
        }
        return new Words<>(packing, scratch.ints(words), length);
    }

    /** One column with the elements of all. A single part is its own result. */
    static <E> Column<E> join(Launcher on, Scratch scratch, Packing<E> packing, List<Column<E>> parts) {
        if (parts.size() == 1) {
            return parts.getFirst();
        }
        Column<E> whole =
                allocate(scratch, packing, parts.stream().map(Column::length).reduce(0, Math::addExact));
        int done = 0;
        for (Column<E> part : parts) {
            int start = done;
            on.forEach(part.length(), i -> whole.copy(start + i, part, i));
            done += part.length();
        }
        return whole;
    }
}
