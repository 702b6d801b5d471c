package dev.sugarcube;

import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.launch.LaunchOptions;
import dev.sugarcube.runtime.stream.TaskStream;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An ordered queue of launches and transfers, with errors of its own. Each thread has one for each device, and
 * {@link Device#newStream()} makes more. Streams are cheap, and safe for use by any thread.
 *
 * <p>Streams need no events: every use of an array waits for the last write to it on any stream, and a write waits for
 * earlier reads.
 */
public final class DeviceStream extends Launcher implements AutoCloseable {
    private final Device device;
    private final TaskStream stream;
    private volatile boolean closed;

    DeviceStream(Device device, TaskStream stream) {
        super(device.runtime, LaunchOptions.DEFAULT);
        this.device = device;
        this.stream = stream;
    }

    @Override
    public Device device() {
        return device;
    }

    @Override
    TaskStream target() {
        if (closed) {
            throw new SugarcubeException("The stream is closed.\nFix: use a stream only until it is closed.");
        }
        return runtime.streams().resolve(stream);
    }

    /** Runs the action on the calling thread, with all its launches and transfers on this device going to this stream. */
    public void run(Runnable action) {
        runtime.streams().runOn(target(), action);
    }

    /** Submits the queued work without waiting for it, and throws any errors that this stream already has. */
    public void flush() {
        runtime.synchronizer().flush(target());
    }

    /** Waits for all earlier work, and throws this stream's first error. Later ones are its suppressed exceptions. */
    public void sync() {
        runtime.synchronizer().sync(target());
    }

    /** Like {@link #sync()}, as a future. */
    public CompletableFuture<@Nullable Void> syncAsync() {
        return runtime.synchronizer().syncAsync(target());
    }

    /**
     * Runs the body once, as {@link #run} does, and records its launches, copies and writes instead of queuing them.
     * The graph keeps the values that kernels capture, and the data that writes copy, as they are now.
     *
     * @throws SugarcubeException if the body reads, syncs, profiles, replays or launches over a plain Java array
     */
    public Graph capture(Runnable body) {
        Objects.requireNonNull(body);
        beginCapture();
        try {
            run(body);
            return endCapture();
        } catch (Throwable e) {
            runtime.graphs().abandon(stream.forCaller());
            throw e;
        }
    }

    /** An optional step before {@link #beginCapture()}. Launches between the two calls run normally, as a warm-up. */
    public void prepareCapture() {
        runtime.graphs().prepare(target());
    }

    /** From now on this stream records its work, as in {@link #capture}. */
    public void beginCapture() {
        runtime.graphs().begin(target());
    }

    /**
     * Stops recording.
     *
     * @throws SugarcubeException if a call has failed since {@link #beginCapture()}; the stream is usable again
     */
    public Graph endCapture() {
        Headroom.require();
        return new Graph(runtime, runtime.graphs().end(target()));
    }

    /** Runs the body, as {@link #run} does, and times the work that it queues. */
    public Profile profile(Runnable body) {
        try (ProfileWindow window = startProfile()) {
            run(body);
            return window.end();
        }
    }

    /** Starts to time this stream's work. If the stream already has errors, this throws them instead. */
    public ProfileWindow startProfile() {
        return new ProfileWindow(runtime, target());
    }

    /** The errors that have occurred so far and have not been thrown. This call does not clear them. */
    public List<SugarcubeException> errors() {
        Headroom.require();
        return runtime.scheduler().errors().peek(stream);
    }

    /**
     * Abandons any capture and profile windows, waits for the queued work and throws the errors that are left. Closing
     * twice does nothing.
     */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        Headroom.requireLesserStack();
        Headroom.requireHeap();
        closed = true;
        SugarcubeException errors = runtime.close(stream);
        if (errors != null) {
            throw errors;
        }
    }
}
