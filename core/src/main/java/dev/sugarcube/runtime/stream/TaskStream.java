package dev.sugarcube.runtime.stream;

import dev.sugarcube.runtime.fault.ErrorQueue;
import dev.sugarcube.runtime.stream.StreamMode.TaskRecorder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** An ordered sequence of tasks, with errors of its own. It owns nothing native. Guarded by the device's lock. */
public final class TaskStream {
    final List<Task> queued = new ArrayList<>();
    final ErrorQueue errors;

    /** Whether the runtime made the stream for work of its own, which is no part of a trace. */
    final boolean isInternal;

    /** How much the queued tasks count toward a batch. */
    int queuedWeight;

    private final AtomicInteger persistentScopes = new AtomicInteger();
    private volatile StreamMode mode = StreamMode.Running.NORMAL;
    private @Nullable TaskObserver observer;

    /** Runs the work of class initializers while this stream captures. */
    private @Nullable TaskStream sideStream;

    public TaskStream() {
        this(false, new ErrorQueue());
    }

    private TaskStream(boolean isInternal, ErrorQueue errors) {
        this.errors = errors;
        this.isInternal = isInternal;
    }

    public static TaskStream internal() {
        return new TaskStream(true, new ErrorQueue());
    }

    /** The mode may be read without the lock. */
    public StreamMode mode() {
        return mode;
    }

    public void setMode(StreamMode mode) {
        this.mode = mode;
    }

    public boolean isRecording() {
        return !(mode instanceof StreamMode.Running);
    }

    public boolean isTuning() {
        return mode instanceof StreamMode.Tuning;
    }

    /** Null unless the stream is recording. */
    public @Nullable TaskRecorder recorder() {
        // On the launch path, a test for a final class is cheaper than a failing test for an interface.
        StreamMode current = mode;
        return current instanceof StreamMode.Running ? null : ((StreamMode.Recording) current).recorder();
    }

    public @Nullable TaskObserver observer() {
        return observer;
    }

    public void setObserver(@Nullable TaskObserver observer) {
        this.observer = observer;
    }

    public void openPersistentScope() {
        persistentScopes.incrementAndGet();
    }

    public void closePersistentScope() {
        persistentScopes.decrementAndGet();
    }

    public boolean isInPersistentScope() {
        return persistentScopes.get() > 0;
    }

    /** This stream, or the one that runs the work of a class initializer that has interrupted its recording. */
    public TaskStream forCaller() {
        TaskRecorder recorder = recorder();
        if (recorder == null || !recorder.isInterrupted()) {
            return this;
        }
        return (mode instanceof StreamMode.Tuning tuning ? tuning.replaced() : sideStream()).forCaller();
    }

    /** Like {@link #forCaller} for a stream that the caller may keep: it steps out of trials, but not out of captures. */
    TaskStream toKeep() {
        return mode instanceof StreamMode.Tuning tuning && tuning.recorder().isInterrupted()
                ? tuning.replaced().toKeep()
                : this;
    }

    private synchronized TaskStream sideStream() {
        if (sideStream == null) {
            sideStream = new TaskStream(isInternal, errors);
        }
        return sideStream;
    }
}
