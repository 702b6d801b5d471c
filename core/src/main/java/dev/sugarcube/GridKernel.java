package dev.sugarcube;

import java.io.Serializable;

/** The work of one item of {@link Launcher#launch}. It is serializable so that its code can be found. */
@FunctionalInterface
public interface GridKernel extends Serializable {
    void run(Item item);
}
