package dev.sugarcube;

import java.io.Serializable;

/**
 * The work of one item of {@link Device#forEach(int, int, int, Kernel3D)}. It is serializable only because that lets
 * Sugarcube find a lambda's bytecode.
 */
@FunctionalInterface
public interface Kernel3D extends Serializable {
    void run(int x, int y, int z);
}
