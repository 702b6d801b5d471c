package dev.sugarcube.runtime.memory;

import dev.sugarcube.driver.Span;

/** Memory that a pool has handed out. It starts at a multiple of {@link #ALIGNMENT}. */
public record Block(Span span, Pool pool) {
    /** Meets every driver's demands on the offset of a binding or a copy. */
    public static final int ALIGNMENT = 256;

    public static long align(long bytes) {
        return Math.ceilDiv(Math.max(bytes, 1), ALIGNMENT) * ALIGNMENT;
    }

    /** Gives the memory back, once. The caller holds the device's lock. */
    public void release() {
        pool.give(span);
    }
}
