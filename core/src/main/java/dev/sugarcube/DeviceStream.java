package dev.sugarcube;

import dev.sugarcube.runtime.DeviceRuntime;
import dev.sugarcube.runtime.LaunchMode;
import dev.sugarcube.runtime.stream.TaskStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An ordered line of launches and transfers, with errors of its own. Each thread has one for each device, and {@link
 * Device#newStream()} makes more. Streams are light, and safe for use by any thread.
 *
 * <p>Streams need no events: every use of an array follows the last write of it on any stream, and a write follows
 * earlier reads.
 */
public final class DeviceStream extends Launcher implements AutoCloseable {
    private final TaskStream stream;
    private volatile boolean closed;

    DeviceStream(DeviceRuntime runtime, TaskStream stream) {
        super(runtime, LaunchMode.DEFAULT);
        this.stream = stream;
    }

    @Override
    TaskStream target() {
        if (closed) {
            throw new SugarcubeException("The stream is closed.\nFix: use a stream only until it is closed.");
        }
        return stream;
    }

    /** Runs the action on the calling thread, with all its launches and transfers on this device going to this stream. */
    public void run(Runnable action) {
        runtime.runOn(target(), action);
    }

    /** Submits the queued work without waiting for it, and throws this stream's errors that are known by now. */
    public void flush() {
        runtime.flush(target());
    }

    /** Waits for all earlier work, and throws this stream's errors: the first, with the others suppressed. */
    public void sync() {
        runtime.sync(target());
    }

    /** Like {@link #sync()}, as a future. */
    public CompletableFuture<@Nullable Void> syncAsync() {
        return runtime.syncAsync(target());
    }

    /** The errors that are known by now and have not been thrown. They stay queued. */
    public List<SugarcubeException> errors() {
        return runtime.scheduler().peekErrors(stream);
    }

    /** Waits for the queued work and throws the errors that are left. Closing twice does nothing. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        runtime.scheduler().awaitAll();
        SugarcubeException errors = runtime.scheduler().takeLastErrors(stream, null);
        if (errors != null) {
            throw errors;
        }
    }
}
