package dev.sugarcube.testing;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs parts of a test on several threads. */
public final class Threads {
    private Threads() {}

    /** Runs tasks 0 to {@code count - 1}, each on its own thread, starting them together. */
    public static void race(int count, IntConsumer task) {
        var start = new Phaser(count);
        share(count, count, index -> {
            start.arriveAndAwaitAdvance();
            task.accept(index);
        });
    }

    /** Shares tasks 0 to {@code count - 1} among the threads, waits for all, and fails if any did. */
    public static void share(int threads, int count, IntConsumer task) {
        try (ExecutorService pool = Executors.newFixedThreadPool(threads)) {
            CompletableFuture.allOf(IntStream.range(0, count)
                            .mapToObj(index -> CompletableFuture.runAsync(() -> task.accept(index), pool))
                            .toArray(CompletableFuture<?>[]::new))
                    .join();
        }
    }
}
