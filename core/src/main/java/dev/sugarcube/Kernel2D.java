package dev.sugarcube;

import java.io.Serializable;

/**
 * The work of one item of {@link Device#forEach(int, int, Kernel2D)}. It is serializable so that its code can be found.
 */
@FunctionalInterface
public interface Kernel2D extends Serializable {
    void run(int column, int row);
}
