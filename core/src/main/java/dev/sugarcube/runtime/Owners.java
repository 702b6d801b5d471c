package dev.sugarcube.runtime;

import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.Scheduler;
import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Closes the allocations of a device whose owners have become unreachable. */
final class Owners {
    private static final Cleaner CLEANER = Cleaner.create();

    private final Scheduler scheduler;
    private final Map<Allocation, PhantomReference<ArrayView>> open = new ConcurrentHashMap<>();

    Owners(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** Cleaning the result closes the allocation at once. */
    Cleaner.Cleanable register(ArrayView owner, Allocation allocation) {
        open.put(allocation, new PhantomReference<>(owner, null));
        return CLEANER.register(owner, () -> close(allocation));
    }

    /** Closes what has been forgotten by now, without waiting for the cleaner's thread to get to it. */
    void collect() {
        // A forgotten array is tiny on the heap, so the collector has had no reason to find it.
        System.gc();
        open.forEach((allocation, owner) -> {
            if (owner.refersTo(null)) {
                close(allocation);
            }
        });
    }

    private void close(Allocation allocation) {
        scheduler.close(allocation);
        open.remove(allocation);
    }
}
