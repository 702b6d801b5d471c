package dev.sugarcube;

import java.io.Serializable;

/**
 * The work of one item of {@link Device#forEach(int, Kernel1D)}. It is serializable only because that lets Sugarcube
 * find a lambda's bytecode.
 */
@FunctionalInterface
public interface Kernel1D extends Serializable {
    void run(int index);
}
