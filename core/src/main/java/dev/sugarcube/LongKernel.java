package dev.sugarcube;

import java.io.Serializable;

/** The work of one item of {@link Device#forEachLong}. It is serializable so that its code can be found. */
@FunctionalInterface
public interface LongKernel extends Serializable {
    void run(long index);
}
