package dev.sugarcube.runtime.stream;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The future of a read or a sync. Once it has taken a stream's errors it cannot be cancelled, which would lose them. */
public final class Promise<T extends @Nullable Object> extends CompletableFuture<T> {
    private final AtomicBoolean claimed = new AtomicBoolean();

    /** Whether the result is still wanted. If so, the caller must {@link #fulfil} this. */
    public boolean claim() {
        return !claimed.getAndSet(true) && !isDone();
    }

    /** Completes away from the device's lock and its poller, because users' callbacks may block or use the device. */
    public void fulfil(Supplier<T> result) {
        Thread.ofVirtual().name("sugarcube-future").start(() -> {
            try {
                complete(result.get());
            } catch (RuntimeException | Error e) {
                completeExceptionally(e);
            }
        });
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        if (!claimed.getAndSet(true)) {
            return super.cancel(mayInterruptIfRunning);
        }
        // A future is done when this returns, cancelled or not.
        handle((_, _) -> true).join();
        return isCancelled();
    }
}
