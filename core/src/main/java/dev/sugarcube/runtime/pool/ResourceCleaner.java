package dev.sugarcube.runtime.pool;

import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.util.ArrayList;
import java.util.List;

/** Closes allocations, graphs and windows whose owners have become unreachable. */
public final class ResourceCleaner {
    private static final Cleaner CLEANER = Cleaner.create();

    /** A link in a ring, which unlike a table costs no more as it grows. */
    private final class Watch extends PhantomReference<Object> implements Runnable {
        private final Runnable close;
        private Watch previous = this;
        private Watch next = this;

        Watch(Object owner, Runnable close) {
            super(owner, null);
            this.close = close;
        }

        @Override
        public void run() {
            close.run();
            synchronized (ring) {
                previous.next = next;
                next.previous = previous;
                previous = this;
                next = this;
            }
        }
    }

    private final Watch ring = new Watch(this, () -> {});

    public ResourceCleaner() {}

    /** Cleaning the result runs the action at once. It may run twice, and must not refer to the owner. */
    public Cleaner.Cleanable register(Object owner, Runnable close) {
        Watch watch = new Watch(owner, close);
        synchronized (ring) {
            watch.previous = ring;
            watch.next = ring.next;
            ring.next.previous = watch;
            ring.next = watch;
        }
        return CLEANER.register(owner, watch);
    }

    /** Closes what has been forgotten by now, without waiting for the cleaner's thread to get to it. */
    public void collect() {
        // A forgotten array is tiny on the heap, so the collector has had no reason to find it.
        System.gc();
        List<Watch> forgotten = new ArrayList<>();
        synchronized (ring) {
            for (Watch watch = ring.next; watch != ring; watch = watch.next) {
                if (watch.refersTo(null)) {
                    forgotten.add(watch);
                }
            }
        }
        forgotten.forEach(Watch::run);
    }
}
