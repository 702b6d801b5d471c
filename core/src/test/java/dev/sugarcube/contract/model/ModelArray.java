package dev.sugarcube.contract.model;

import dev.sugarcube.IntArray;
import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntUnaryOperator;

/** A device array beside what it must hold if every step takes effect in the order in which it was issued. */
final class ModelArray {
    static final int LENGTH = 48;

    /** Held while a step is issued, so that the order of steps on this array is known. */
    final Lock lock = new ReentrantLock();

    private final int[] values = new int[LENGTH];
    private final BitSet spoilt = new BitSet();
    private IntArray actual;
    private ModelGraph graph;

    /** Some elements of an array. */
    record Range(ModelArray array, int start, int length) {
        IntArray actual() {
            return length == LENGTH ? array.actual : array.actual.slice(start, length);
        }

        int[] values() {
            return Arrays.copyOfRange(array.values, start, start + length);
        }

        boolean isSpoilt() {
            return !array.spoilt.get(start, start + length).isEmpty();
        }

        boolean overlaps(Range other) {
            return array == other.array && start < other.start + other.length && other.start < start + length;
        }

        void expect(IntUnaryOperator value, boolean spoilt) {
            for (int i = 0; i < length; i++) {
                array.values[start + i] = value.applyAsInt(i);
            }
            array.spoilt.set(start, start + length, spoilt);
        }
    }

    ModelArray(IntArray zeros) {
        actual = zeros;
    }

    Range whole() {
        return new Range(this, 0, LENGTH);
    }

    /** Closes the array, whatever is queued on it, and goes on with another. */
    void replaceWith(IntArray zeros) {
        actual.close();
        if (graph != null) {
            graph.isOrphan = true;
        }
        actual = zeros;
        whole().expect(_ -> 0, false);
    }

    /** Closes the array's graph, whatever replays are queued, and goes on with another or none. */
    void setGraph(ModelGraph next) {
        if (graph != null) {
            graph.close();
        }
        graph = next;
    }

    void replay(Step.Operands on) {
        if (graph != null) {
            graph.replay(on);
        }
    }

    void close() {
        setGraph(null);
        actual.close();
    }
}
