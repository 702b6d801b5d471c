package dev.sugarcube.runtime.transfer;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Copies host memory. One core cannot keep up with the bus, so a large copy is shared out. */
public final class HostCopy {
    private static final long PART_BYTES = 1 << 20;

    /** Never started; it only asks whether a segment is confined to its owner. */
    private static final Thread OTHER_THREAD =
            Thread.ofVirtual().inheritInheritableThreadLocals(false).unstarted(() -> {});

    private HostCopy() {}

    /** If a page cannot be had, as of a mapped file that was cut short, this throws and the target holds anything. */
    public static void copy(MemorySegment from, MemorySegment to) {
        long bytes = from.byteSize();
        if (bytes < 2 * PART_BYTES || !from.isAccessibleBy(OTHER_THREAD) || !to.isAccessibleBy(OTHER_THREAD)) {
            copy(from, to, 0, bytes);
            return;
        }
        // A failure must not leave parts running on staging memory that the caller then frees.
        AtomicInteger running = new AtomicInteger();
        AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
        try {
            IntStream.range(0, (int) Math.ceilDiv(bytes, PART_BYTES)).parallel().forEach(part -> {
                running.incrementAndGet();
                try {
                    if (failure.get() == null) {
                        copy(from, to, part * PART_BYTES, Math.min(PART_BYTES, bytes - part * PART_BYTES));
                    }
                } catch (RuntimeException | Error e) {
                    failure.set(e);
                } finally {
                    running.decrementAndGet();
                }
            });
        } catch (RuntimeException | Error e) {
            failure.set(e);
            while (running.get() > 0) {
                Thread.onSpinWait();
            }
        }
        Throwable thrown = failure.get();
        if (thrown instanceof Error error) {
            throw error;
        } else if (thrown != null) {
            throw (RuntimeException) thrown;
        }
    }

    private static void copy(MemorySegment from, MemorySegment to, long start, long bytes) {
        MemorySegment.copy(from, start, to, start, bytes);
        // HotSpot skips a copy that faults, and throws an InternalError at some later point: at the latest, when the
        // thread next returns from a native method.
        boolean _ = Thread.holdsLock(OTHER_THREAD);
    }
}
