package dev.sugarcube;

import dev.sugarcube.compiler.frontend.records.RecordLayout;
import dev.sugarcube.compiler.frontend.records.RecordLayout.Column;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import java.lang.reflect.Array;
import java.util.List;
import java.util.function.IntUnaryOperator;

/**
 * A record class whose components are primitives, enums and other such records, seen as its numbers. With it one kernel
 * can move records of any class, as through a shuffle:
 *
 * {@snippet :
 * T other = type.fromWords(which -> subgroup.shuffle(type.word(own, which), lane));
 * }
 *
 * <p>A kernel may call {@link #of}, {@link #words}, {@link #word} and {@link #fromWords}, which cost nothing there.
 *
 * @param <T> the record class
 */
public final class RecordType<T> {
    private static final ClassValue<RecordType<?>> TYPES = new ClassValue<>() {
        @Override
        protected RecordType<?> computeValue(Class<?> type) {
            return new RecordType<>(type);
        }
    };

    final RecordLayout layout;
    private final Class<T> recordClass;

    private RecordType(Class<T> recordClass) {
        try {
            this.layout = RecordLayout.of(recordClass);
        } catch (Refusal refusal) {
            throw refusal.toArgumentError();
        }
        this.recordClass = recordClass;
    }

    /**
     * The type of a record class.
     *
     * @throws IllegalArgumentException that names the component, if the class cannot lie in columns
     */
    @SuppressWarnings("unchecked") // Each class has its own.
    public static <T> RecordType<T> of(Class<T> recordClass) {
        return (RecordType<T>) TYPES.get(recordClass);
    }

    public Class<T> recordClass() {
        return recordClass;
    }

    /** The name of each number, in the order of the components. One of a nested record is a path, such as {@code pos.x}. */
    public List<String> columnNames() {
        return layout.columns().stream().map(Column::name).toList();
    }

    /** How many ints hold a record: two for each long or double, and one for any other number. */
    public int words() {
        return layout.words();
    }

    /**
     * One of the ints that hold a record.
     *
     * @param which below {@link #words()}; in a kernel, a constant or the counter of an {@link Unroll} loop
     */
    public int word(T record, int which) {
        return layout.toWords(record)[which];
    }

    /**
     * The record that {@link #word} has taken apart. Its constructor does not run again.
     *
     * @param word is asked once for each word, in order
     */
    public T fromWords(IntUnaryOperator word) {
        return recordClass.cast(layout.fromWords(word));
    }

    @SuppressWarnings("unchecked") // It is an array of T.
    T[] newArray(int length) {
        return (T[]) Array.newInstance(recordClass, length);
    }

    T[] zeros(int length) {
        T[] records = newArray(length);
        layout.unpack(layout.newColumns(length), records, 0, length);
        return records;
    }

    @Override
    public String toString() {
        return recordClass.getSimpleName() + columnNames();
    }
}
