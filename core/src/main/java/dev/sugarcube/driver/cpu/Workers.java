package dev.sugarcube.driver.cpu;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Spreads a range of items over the cores. The calling thread works too. */
final class Workers implements AutoCloseable {
    /** Enough chunks for cores to even out items of unequal cost. */
    private static final int CHUNKS_PER_CORE = 16;

    /** About what it costs to wake another core. */
    private static final long SOLO_NANOS = 20_000;

    /** A thread spins for this long before it sleeps. The next launch of a ready kernel or of a loop comes sooner. */
    private static final long LINGER_NANOS = 5 * SOLO_NANOS;

    private static final int CALLS_PER_THREAD = 4;

    interface Body {
        void run(long from, long to);
    }

    /**
     * Whether a kernel's last launch was worth sharing, which is assumed at first. A launch that waited for the clock to tell
     * would leave the other cores idle through the first of a few long items.
     */
    static final class History {
        private boolean wasLong = true;
    }

    private final int cores;
    private final ForkJoinPool helpers;

    private final Runnable help = this::help;

    /** The helpers that have been called, and have not left. */
    private final AtomicInteger awake = new AtomicInteger();

    private volatile @Nullable Chunks current;

    /** What has stopped a body halfway. Its items cannot run again, so nothing does. */
    private volatile @Nullable Throwable failure;

    Workers(int cores) {
        this.cores = cores;
        this.helpers = new ForkJoinPool(Math.max(1, cores - 1));
    }

    int cores() {
        return cores;
    }

    /**
     * Returns once all items have run. If it throws {@link OutOfMemoryError}, it may be called again: none runs twice.
     *
     * @param minChunk the fewest items that are worth a call
     * @param isLarge whether the work is known to be worth sharing; if not, the history and the clock decide
     * @param bodies makes a body for one thread
     */
    void run(long items, long minChunk, boolean isLarge, History history, Supplier<Body> bodies) {
        requireNoFailure();
        long chunk = Math.ceilDiv(Math.ceilDiv(items, (long) cores * CHUNKS_PER_CORE), minChunk) * minChunk;
        Body own = bodies.get();
        long from = 0;
        boolean isSolo = cores == 1 || items <= chunk;
        boolean startsSolo = !isLarge && !history.wasLong;
        long start = System.nanoTime();
        for (; from < items && (isSolo || (startsSolo && System.nanoTime() - start < SOLO_NANOS)); from += chunk) {
            run(own, from, Math.min(items, from + chunk));
        }
        if (!isSolo) {
            history.wasLong = from < items && share(from, items, chunk, own, bodies) >= SOLO_NANOS;
        }
        requireNoFailure();
    }

    private void run(Body body, long from, long to) {
        try {
            body.run(from, to);
        } catch (RuntimeException | Error e) {
            failure = e;
        }
    }

    private void requireNoFailure() {
        if (failure != null) {
            throw new IllegalStateException("A kernel's code failed", failure);
        }
    }

    /** Returns about how many nanoseconds the items would have taken one core. */
    private long share(long first, long end, long chunk, Body own, Supplier<Body> bodies) {
        Chunks chunks;
        try {
            chunks = new Chunks(first, end, chunk, bodies);
        } catch (OutOfMemoryError _) {
            run(own, first, end);
            return 0;
        }
        current = chunks;
        callHelpers();
        long start = System.nanoTime();
        int done = chunks.work(own);
        long nanos = System.nanoTime() - start;
        current = null;
        chunks.await();
        return done == 0 ? 0 : nanos / done * chunks.count;
    }

    /** Waking a thread is slow, so each wakes only a few, which wake more. */
    private void callHelpers() {
        Chunks chunks = current;
        for (int calls = 0; chunks != null && calls < CALLS_PER_THREAD; ) {
            int before = awake.get();
            if (before >= Math.min(cores, chunks.count) - 1 || !chunks.hasMore()) {
                return;
            }
            if (awake.compareAndSet(before, before + 1)) {
                try {
                    helpers.execute(help);
                    calls++;
                } catch (OutOfMemoryError | RejectedExecutionException _) {
                    // The launching thread does what no helper does.
                    awake.decrementAndGet();
                    return;
                }
            }
        }
    }

    private void help() {
        try {
            for (long idle = System.nanoTime(); System.nanoTime() - idle < LINGER_NANOS; Thread.onSpinWait()) {
                Chunks chunks = current;
                if (chunks != null && chunks.hasMore()) {
                    callHelpers();
                    var _ = chunks.work(chunks.bodies.get());
                    idle = System.nanoTime();
                }
            }
        } catch (OutOfMemoryError _) {
            // It has taken no part.
            return;
        } finally {
            awake.decrementAndGet();
        }
        // A launch may just have counted on this thread.
        callHelpers();
    }

    /** A range that threads take parts of. The thread that made it needs no heap to work or to wait. */
    private final class Chunks {
        private final long first;
        private final long end;
        private final long size;
        private final int count;
        private final Supplier<Body> bodies;
        private final AtomicInteger next = new AtomicInteger();
        private final AtomicInteger unfinished;
        private final Semaphore finished = new Semaphore(0);

        Chunks(long first, long end, long size, Supplier<Body> bodies) {
            this.first = first;
            this.end = end;
            this.size = size;
            this.count = (int) Math.ceilDiv(end - first, size);
            this.bodies = bodies;
            this.unfinished = new AtomicInteger(count);
        }

        boolean hasMore() {
            return next.get() < count;
        }

        /** Returns how many chunks it has run. */
        int work(Body body) {
            int done = 0;
            for (int i = next.getAndIncrement(); i < count; i = next.getAndIncrement()) {
                run(body, first + i * size, Math.min(end, first + (i + 1) * size));
                done++;
            }
            if (done > 0 && unfinished.addAndGet(-done) == 0) {
                finished.release();
            }
            return done;
        }

        void await() {
            for (long start = System.nanoTime(); unfinished.get() > 0 && System.nanoTime() - start < LINGER_NANOS; ) {
                Thread.onSpinWait();
            }
            if (unfinished.get() > 0) {
                finished.acquireUninterruptibly();
            }
        }
    }

    @Override
    public void close() {
        helpers.shutdown();
    }
}
