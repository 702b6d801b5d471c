package dev.sugarcube.runtime.stream;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Completes futures away from the device's lock and its poller, because users' callbacks may block or use the device. */
public final class Futures {
    private Futures() {}

    public static <T extends @Nullable Object> void complete(CompletableFuture<T> future, Supplier<T> result) {
        Thread.ofVirtual().name("sugarcube-future").start(() -> {
            try {
                future.complete(result.get());
            } catch (RuntimeException | Error e) {
                future.completeExceptionally(e);
            }
        });
    }
}
