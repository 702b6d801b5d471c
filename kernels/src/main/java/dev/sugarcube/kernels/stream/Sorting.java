package dev.sugarcube.kernels.stream;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.sort.MergeSort;
import dev.sugarcube.kernels.sort.Sorter;
import java.util.Comparator;
import java.util.function.BiFunction;

/** The stage {@code sorted}: a radix sort of numbers, and a stable merge sort of objects. */
final class Sorting {
    private Sorting() {}

    static <N extends Number> Pipe<N> numbers(Pipe<N> pipe) {
        return sorted(pipe, (column, _) -> {
            DeviceArray keys = ((Column.Numbers<?>) column).array();
            Sorter.sort(pipe.on(), keys, keys, null, null);
            return column;
        });
    }

    static <E> Pipe<E> objects(Pipe<E> pipe, Comparator<E> order) {
        return sorted(pipe, (column, scratch) -> {
            Column<E> spare = Column.allocate(scratch, pipe.packing().get(), column.length());
            return MergeSort.sort(pipe.on(), column.length(), column, spare, order);
        });
    }

    private static <E> Pipe<E> sorted(Pipe<E> pipe, BiFunction<Column<E>, Scratch, Column<E>> sort) {
        return pipe.stored(demand -> {
            if (demand.onlyCounts()) {
                return pipe.dense().open(demand);
            }
            Scratch scratch = new Scratch(pipe.on());
            Cell<Boolean> isDone = new Cell<>(false);
            return Cursor.of(
                    () -> {
                        if (isDone.value) {
                            return null;
                        }
                        isDone.value = true;
                        Column<E> sorted = sort.apply(pipe.gather(scratch), scratch);
                        // If all elements are skipped, no later launch would throw the faults.
                        sorted.await(pipe.on());
                        return Batch.of(sorted);
                    },
                    scratch::close);
        });
    }
}
