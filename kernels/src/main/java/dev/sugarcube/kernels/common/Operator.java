package dev.sugarcube.kernels.common;

import java.io.Serializable;

/** Makes one value of two. It is serializable so that the compiler can find a lambda's code. */
public interface Operator<T> extends Serializable {
    T combine(T left, T right);
}
