package dev.sugarcube.kernels;

import java.io.Serializable;

/**
 * Makes one value of two, inside a kernel. The boxes cost nothing there. One that writes an array or reads the call's
 * output is refused. One that uses no array is first tried on the host with a few numbers, and refused if it breaks a law
 * that the call needs.
 *
 * @param <T> {@link Integer}, {@link Long}, {@link Float}, {@link Double} or a record class
 */
@FunctionalInterface
public interface Combiner<T> extends Serializable {
    /** Combines two values, either of which may be a partial result. In a scan, and with records, the left one is the earlier. */
    T combine(T left, T right);
}
