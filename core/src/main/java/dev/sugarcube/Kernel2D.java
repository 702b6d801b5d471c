package dev.sugarcube;

import java.io.Serializable;

/**
 * The work of one item of {@link Device#forEach(int, int, Kernel2D)}. It is serializable only because that lets
 * Sugarcube find a lambda's bytecode.
 */
@FunctionalInterface
public interface Kernel2D extends Serializable {
    void run(int column, int row);
}
