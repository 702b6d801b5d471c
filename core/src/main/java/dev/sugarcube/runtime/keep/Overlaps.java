package dev.sugarcube.runtime.keep;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.frontend.pack.Segment;
import java.lang.foreign.MemorySegment;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps kernels from stale views of kept memory. A scope keeps objects, so each segment, buffer and array has a twin of its
 * own, even where they share their bytes on the host.
 */
final class Overlaps {
    private final IdentityHashMap<Object, Kept> byHost;
    private final Set<Kept> segments = new LinkedHashSet<>();

    Overlaps(IdentityHashMap<Object, Kept> byHost) {
        this.byHost = byHost;
    }

    void add(Kept kept) {
        if (Contents.isMemory(kept.host)) {
            segments.add(kept);
        }
    }

    void remove(Kept kept) {
        if (Contents.isMemory(kept.host)) {
            segments.remove(kept);
        }
    }

    /** Refuses an object whose memory is also kept as another, unless it is kept too and no kernel has written that other. */
    void requireFresh(Object object) {
        boolean isArray = !Contents.isMemory(object);
        MemorySegment memory = isArray && segments.isEmpty() ? null : Segment.memoryIfAny(object);
        if (memory == null) {
            return;
        }
        boolean isKept = byHost.containsKey(object);
        if (Stream.concat(segments.stream(), isArray ? Stream.empty() : arraysThatMayHold(memory))
                .anyMatch(other -> other.host != object && overlap(memory, other) && (!isKept || other.isWritten()))) {
            throw new SugarcubeException(
                    "A kernel cannot use "
                            + (isArray ? "an array" : "a segment or a buffer")
                            + " whose memory is kept as another object: the two would not see each other's changes.\n"
                            + "Fix: keep and capture the same array, segment or buffer, and add a slice's offset to the indices.");
        }
    }

    /** A read-only segment hides its array. */
    private Stream<Kept> arraysThatMayHold(MemorySegment memory) {
        if (memory.isNative()) {
            return Stream.empty();
        }
        return memory.heapBase()
                .map(array -> Stream.ofNullable(byHost.get(array)))
                .orElseGet(() -> byHost.values().stream());
    }

    private static boolean overlap(MemorySegment memory, Kept other) {
        @Nullable MemorySegment theirs = Segment.memoryIfAny(other.host);
        return theirs != null && memory.asOverlappingSlice(theirs).isPresent();
    }
}
