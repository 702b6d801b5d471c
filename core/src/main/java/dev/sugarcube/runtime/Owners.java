package dev.sugarcube.runtime;

import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Closes the allocations and graphs of a device whose owners have become unreachable. */
public final class Owners {
    private static final Cleaner CLEANER = Cleaner.create();

    private final Map<PhantomReference<Object>, Runnable> open = new ConcurrentHashMap<>();

    Owners() {}

    /** Cleaning the result runs the action at once. It may run twice, and must not refer to the owner. */
    public Cleaner.Cleanable register(Object owner, Runnable close) {
        PhantomReference<Object> watch = new PhantomReference<>(owner, null);
        open.put(watch, close);
        return CLEANER.register(owner, () -> close(watch, close));
    }

    /** Closes what has been forgotten by now, without waiting for the cleaner's thread to get to it. */
    void collect() {
        // A forgotten array is tiny on the heap, so the collector has had no reason to find it.
        System.gc();
        open.forEach((watch, close) -> {
            if (watch.refersTo(null)) {
                close(watch, close);
            }
        });
    }

    private void close(PhantomReference<Object> watch, Runnable close) {
        close.run();
        open.remove(watch);
    }
}
