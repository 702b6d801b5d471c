package dev.sugarcube.kernels;

import java.io.Serializable;

/**
 * Gives the key by which a record is sorted, inside a kernel. It may capture whatever a kernel may, but one that writes an
 * array is refused.
 *
 * @param <T> the record class
 * @param <K> a box or an enum, which costs nothing in a kernel, or anything else that a kernel can compare
 */
@FunctionalInterface
public interface SortKey<T, K extends Comparable<? super K>> extends Serializable {
    /** The key of a record. */
    K of(T record);
}
