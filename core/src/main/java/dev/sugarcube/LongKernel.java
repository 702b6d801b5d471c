package dev.sugarcube;

import java.io.Serializable;

/**
 * The work of one item of {@link Device#forEachLong}. It is serializable only because that lets Sugarcube find a
 * lambda's bytecode.
 */
@FunctionalInterface
public interface LongKernel extends Serializable {
    void run(long index);
}
