package dev.sugarcube.driver.cpu;

import dev.sugarcube.driver.QuerySet;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Timestamps from the host's clock, which is the cpu device's own. */
final class HostQuerySet implements QuerySet {
    /** A timestamp of zero stands for none, and the JVM's clock may pass through it. */
    private static final long ORIGIN = System.nanoTime() - 1;

    private final long[] ticks = new long[SLOTS];

    void stamp(int slot) {
        ticks[slot] = System.nanoTime() - ORIGIN;
    }

    void resolve(int first, int count, MemorySegment to) {
        MemorySegment.copy(ticks, first, to, ValueLayout.JAVA_LONG_UNALIGNED, 0, count);
    }

    @Override
    public void close() {}
}
