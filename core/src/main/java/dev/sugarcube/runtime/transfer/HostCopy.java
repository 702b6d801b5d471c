package dev.sugarcube.runtime.transfer;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Copies host memory. One core cannot keep up with the bus, so a large copy is shared out. */
final class HostCopy {
    private static final long PART_BYTES = 1 << 20;

    /** Never started; it only asks whether a segment is confined to its owner. */
    private static final Thread STRANGER =
            Thread.ofVirtual().inheritInheritableThreadLocals(false).unstarted(() -> {});

    private HostCopy() {}

    static void copy(MemorySegment from, MemorySegment to) {
        long bytes = from.byteSize();
        if (bytes < 2 * PART_BYTES || !from.isAccessibleBy(STRANGER) || !to.isAccessibleBy(STRANGER)) {
            to.copyFrom(from);
            return;
        }
        // A part that throws must not leave others running on staging memory that its caller then frees.
        AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
        IntStream.range(0, (int) Math.ceilDiv(bytes, PART_BYTES)).parallel().forEach(part -> {
            long start = part * PART_BYTES;
            try {
                MemorySegment.copy(from, start, to, start, Math.min(PART_BYTES, bytes - start));
            } catch (RuntimeException e) {
                failure.set(e);
            }
        });
        RuntimeException thrown = failure.get();
        if (thrown != null) {
            throw thrown;
        }
    }
}
