package dev.sugarcube.kernels.common;

import dev.sugarcube.Unroll;
import java.util.function.IntFunction;

/** The values that one item holds. In a kernel each is a register, as long as it is named by a constant. */
public final class Registers<T> {
    private final Object[] values;

    /** Each value must be set before it is read. */
    public Registers(int count) {
        values = new Object[count];
    }

    public static <T> Registers<T> generate(int count, IntFunction<T> value) {
        Registers<T> registers = new Registers<>(count);
        registers.setAll(value);
        return registers;
    }

    public int count() {
        return values.length;
    }

    @SuppressWarnings("unchecked") // Only a T is ever stored.
    public T get(int slot) {
        return (T) values[slot];
    }

    public void set(int slot, T value) {
        values[slot] = value;
    }

    public void setAll(IntFunction<T> value) {
        for (@Unroll int slot = 0; slot < count(); slot++) {
            values[slot] = value.apply(slot);
        }
    }

    /** Combines a range in its order, as a balanced tree, which rounds less than a chain and waits less. */
    public T fold(int from, int to, Operator<T> combiner) {
        if (to - from == 1) {
            return get(from);
        }
        int middle = (from + to) / 2;
        return combiner.combine(fold(from, middle, combiner), fold(middle, to, combiner));
    }

    public T fold(Operator<T> combiner) {
        return fold(0, count(), combiner);
    }
}
