package dev.sugarcube.kernels;

import java.io.Serializable;

/**
 * Gives a value for an index, inside a kernel. It may capture whatever a kernel may. It can be called in any order and
 * more than once for an index, so one that writes an array is refused, and so is one that reads the outputs of the call
 * that takes it.
 *
 * @param <T> a box or a record, which costs nothing in a kernel
 */
@FunctionalInterface
public interface IndexFunction<T> extends Serializable {
    /** The value for an index. */
    T at(int index);
}
