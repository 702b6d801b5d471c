package dev.sugarcube.runtime.profile;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.fault.ErrorQueue;
import dev.sugarcube.runtime.fault.ResultFuture;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.Task;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a closed window has found. The time is known once its last task has retired. */
public final class Measurement {
    private final Window window;
    private final Scheduler scheduler;

    /** It completes under the device's lock, so no user's callback may depend on it directly. */
    final CompletableFuture<Optional<Duration>> time = new CompletableFuture<>();

    @Nullable
    Task last;

    Measurement(Window window, Scheduler scheduler) {
        this.window = window;
        this.scheduler = scheduler;
    }

    public Optional<Duration> await() {
        Headroom.require();
        if (last != null) {
            scheduler.await(last);
        }
        return result();
    }

    public CompletableFuture<Optional<Duration>> future() {
        Headroom.require();
        ResultFuture<Optional<Duration>> future = new ResultFuture<>(this::await, () -> {});
        future.fulfil();
        return future;
    }

    private Optional<Duration> result() {
        if (time.isCompletedExceptionally()) {
            throw ErrorQueue.rethrowable((SugarcubeException) time.exceptionNow());
        }
        return time.getNow(Optional.empty());
    }

    public boolean isOnDeviceClock() {
        return window.isOnDeviceClock();
    }

    public long launches() {
        return window.launches;
    }

    public long transferredBytes() {
        return window.transferredBytes;
    }
}
