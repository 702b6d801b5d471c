package dev.sugarcube.kernels;

import dev.sugarcube.Unroll;
import java.util.function.IntFunction;

/** The values that one item holds. In a kernel each is a register, as long as it is named by a constant. */
final class Registers<T> {
    private final Object[] values;

    /** Each value must be set before it is read. */
    Registers(int count) {
        values = new Object[count];
    }

    static <T> Registers<T> generate(int count, IntFunction<T> value) {
        Registers<T> registers = new Registers<>(count);
        registers.setAll(value);
        return registers;
    }

    int count() {
        return values.length;
    }

    @SuppressWarnings("unchecked") // Only a T is ever stored.
    T get(int slot) {
        return (T) values[slot];
    }

    void set(int slot, T value) {
        values[slot] = value;
    }

    void setAll(IntFunction<T> value) {
        for (@Unroll int slot = 0; slot < count(); slot++) {
            values[slot] = value.apply(slot);
        }
    }

    /** Combines a range in its order, as a balanced tree, which rounds less than a chain and waits less. */
    T fold(int from, int to, Operator<T> combiner) {
        if (to - from == 1) {
            return get(from);
        }
        int middle = (from + to) / 2;
        return combiner.combine(fold(from, middle, combiner), fold(middle, to, combiner));
    }

    T fold(Operator<T> combiner) {
        return fold(0, count(), combiner);
    }
}
