package dev.sugarcube;

import java.io.Serializable;

/**
 * The work of one item of {@link Launcher#launch}. It is serializable only because that lets Sugarcube find a lambda's
 * bytecode.
 */
@FunctionalInterface
public interface GridKernel extends Serializable {
    void run(Item item);
}
