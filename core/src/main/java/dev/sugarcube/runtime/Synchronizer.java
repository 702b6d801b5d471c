package dev.sugarcube.runtime;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.fault.ResultFuture;
import dev.sugarcube.runtime.stream.DeviceLock;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Flushes and syncs streams, which is where they report their errors. */
public record Synchronizer(String id, DeviceLock lock, Scheduler scheduler, Backend backend) {
    public void flush(TaskStream stream) {
        Headroom.require();
        lock.requireOpen();
        scheduler.queue().flush();
        scheduler.errors().report(stream, null);
    }

    public void sync(TaskStream stream) {
        Headroom.require();
        lock.requireOpen();
        scheduler.refuseWhileRecording(stream, "A sync");
        scheduler.queue().awaitAll();
        scheduler.errors().report(stream, validationError());
    }

    public CompletableFuture<@Nullable Void> syncAsync(TaskStream stream) {
        Headroom.require();
        scheduler.refuseWhileRecording(stream, "A sync");
        ResultFuture<@Nullable Void> future = new ResultFuture<>(() -> null, () -> {});
        // Other streams' tasks go first, so that the marker retires after them however streams are interleaved.
        scheduler.queue().flush();
        scheduler.enqueue(
                stream,
                Task.marker("sync").whenSettled(_ -> scheduler.errors().settle(future, stream, this::validationError)));
        scheduler.queue().flushQuietly();
        return future;
    }

    @Nullable
    SugarcubeException validationError() {
        List<String> messages = lock.call(backend::takeMessages);
        return messages.isEmpty()
                ? null
                : new SugarcubeException("The driver of " + id + " reports:\n" + String.join("\n", messages)
                        + "\nFix: this is a fault in Sugarcube or in the driver; please report it.");
    }
}
