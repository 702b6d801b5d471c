package dev.sugarcube;

import java.io.Serializable;

/** The work of one item of {@link Device#forEach(int, Kernel1D)}. It is serializable so that its code can be found. */
@FunctionalInterface
public interface Kernel1D extends Serializable {
    void run(int index);
}
