package dev.sugarcube.routines.values;

import dev.sugarcube.Comptime;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The lanes of a vector, as a linked list. In a kernel the list and its boxes are replaced by scalars, so each lane is a
 * register, and the compiler merges the accesses to neighbouring elements.
 */
public record Lanes<T>(T first, @Nullable Lanes<T> rest) {
    private static final int MIN_LENGTH = 2;
    private static final int MAX_LENGTH = 16;

    /** Sets an element of an array. */
    public interface Setter<T> {
        void set(int index, T value);
    }

    public static <T> Lanes<T> generate(@Comptime int length, IntFunction<T> lane) {
        return range(0, checked(length), lane);
    }

    public static <T> Lanes<T> load(IntFunction<T> getter, int index, @Comptime int length) {
        requireInBounds(getter, index, checked(length));
        return range(0, length, lane -> getter.apply(index + lane));
    }

    private static int checked(int length) {
        if (length < MIN_LENGTH || length > MAX_LENGTH) {
            throw new IllegalArgumentException(
                    "A vector has from " + MIN_LENGTH + " to " + MAX_LENGTH + " lanes, not " + length);
        }
        return length;
    }

    private static <T> Lanes<T> range(int from, int to, IntFunction<T> lane) {
        return new Lanes<>(lane.apply(from), from + 1 == to ? null : range(from + 1, to, lane));
    }

    /** A kernel keeps only these reads' bounds checks. They imply those of the other lanes, which would prevent merging. */
    @SuppressWarnings("ReturnValueIgnored")
    private static void requireInBounds(IntFunction<?> getter, int index, int length) {
        getter.apply(index);
        getter.apply(index + length - 1);
    }

    public void store(IntFunction<T> getter, Setter<T> setter, int index) {
        requireInBounds(getter, index, length());
        storeFrom(setter, index, 0);
    }

    private void storeFrom(Setter<T> setter, int index, int lane) {
        setter.set(index + lane, first);
        if (rest != null) {
            rest.storeFrom(setter, index, lane + 1);
        }
    }

    public int length() {
        return rest == null ? 1 : 1 + rest.length();
    }

    public T get(int lane) {
        return at(Objects.checkIndex(lane, length()));
    }

    private T at(int lane) {
        return rest == null || lane == 0 ? first : rest.at(lane - 1);
    }

    public Lanes<T> with(int lane, T value) {
        Objects.checkIndex(lane, length());
        return withFrom(0, lane, value);
    }

    private Lanes<T> withFrom(int own, int lane, T value) {
        return new Lanes<>(own == lane ? value : first, rest == null ? null : rest.withFrom(own + 1, lane, value));
    }

    public Lanes<T> map(UnaryOperator<T> operator) {
        return new Lanes<>(operator.apply(first), rest == null ? null : rest.map(operator));
    }

    public Lanes<T> zip(Lanes<T> other, BinaryOperator<T> operator) {
        requireLengthOf(other);
        return pairUp(other, operator);
    }

    /** Recurses on the lists, since the compiler knows where they end even when {@link #length} depends on the data. */
    private Lanes<T> pairUp(Lanes<T> other, BinaryOperator<T> operator) {
        T value = operator.apply(first, other.first);
        return new Lanes<>(value, rest == null || other.rest == null ? null : rest.pairUp(other.rest, operator));
    }

    public void requireLengthOf(Lanes<T> other) {
        if (length() != other.length()) {
            throw new IllegalArgumentException(
                    "Cannot combine vectors of " + length() + " and " + other.length() + " lanes");
        }
    }

    public T reduce(BinaryOperator<T> operator) {
        return rest == null ? first : rest.fold(first, operator);
    }

    private T fold(T sofar, BinaryOperator<T> operator) {
        T next = operator.apply(sofar, first);
        return rest == null ? next : rest.fold(next, operator);
    }

    @Override
    public String toString() {
        return "[" + joined() + "]";
    }

    /** Uses string concatenation, the only way in which a kernel can build text. */
    private String joined() {
        return rest == null ? String.valueOf(first) : first + ", " + rest.joined();
    }
}
