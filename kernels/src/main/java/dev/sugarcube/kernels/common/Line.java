package dev.sugarcube.kernels.common;

import java.io.Serializable;

/** Evenly spaced elements of an array. A position counts along the line, and an index counts in the array. */
public record Line(int origin, int stride, int length) {
    /** Reads an element. */
    public interface Source<T> extends Serializable {
        T at(int index, int position);
    }

    public static Line of(int length) {
        return new Line(0, 1, length);
    }

    public int index(int position) {
        return origin + position * stride;
    }

    /** The index of a later position, in the form in which the compiler finds neighbours to access at once. */
    public int index(int position, int ahead) {
        return index(position) + ahead * stride;
    }
}
