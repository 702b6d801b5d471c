package dev.sugarcube.driver.cpu;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Spreads a range of items over the cores. The calling thread works too. */
final class Workers implements AutoCloseable {
    /** Enough chunks for cores to even out items of unequal cost. */
    private static final int CHUNKS_PER_CORE = 16;

    /** About what it costs to wake another core. */
    private static final long SOLO_NANOS = 20_000;

    interface Body {
        void run(long from, long to);
    }

    private final int cores;
    private final ForkJoinPool helpers;

    Workers(int cores) {
        this.cores = cores;
        this.helpers = new ForkJoinPool(Math.max(1, cores - 1));
    }

    /**
     * Returns once all items have run.
     *
     * @param minChunk the fewest items that are worth a call
     * @param isLarge whether the work is known to be worth sharing; if not, that is decided by the clock
     */
    void run(long items, long minChunk, boolean isLarge, Body body) {
        long chunk = Math.ceilDiv(Math.ceilDiv(items, (long) cores * CHUNKS_PER_CORE), minChunk) * minChunk;
        long from = 0;
        for (long start = System.nanoTime();
                from < items && (cores == 1 || (!isLarge && System.nanoTime() - start < SOLO_NANOS));
                from += chunk) {
            body.run(from, Math.min(items, from + chunk));
        }
        if (from < items) {
            share(from, items, chunk, body);
        }
    }

    private void share(long first, long end, long chunk, Body body) {
        int chunks = (int) Math.ceilDiv(end - first, chunk);
        AtomicInteger next = new AtomicInteger();
        AtomicInteger unfinished = new AtomicInteger(chunks);
        AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
        CompletableFuture<Boolean> finished = new CompletableFuture<>();
        Runnable work = () -> {
            for (int i = next.getAndIncrement(); i < chunks; i = next.getAndIncrement()) {
                try {
                    body.run(first + i * chunk, Math.min(end, first + (i + 1) * chunk));
                } catch (RuntimeException | Error e) {
                    failure.set(e);
                }
                if (unfinished.decrementAndGet() == 0) {
                    finished.complete(true);
                }
            }
        };
        for (int i = 1; i < Math.min(cores, chunks); i++) {
            helpers.execute(work);
        }
        work.run();
        for (long start = System.nanoTime(); !finished.isDone() && System.nanoTime() - start < 5 * SOLO_NANOS; ) {
            Thread.onSpinWait();
        }
        finished.join();
        if (failure.get() != null) {
            throw new IllegalStateException("A kernel's code failed", failure.get());
        }
    }

    @Override
    public void close() {
        helpers.shutdown();
    }
}
