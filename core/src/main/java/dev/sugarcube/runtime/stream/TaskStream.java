package dev.sugarcube.runtime.stream;

import dev.sugarcube.runtime.fault.ErrorQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** An ordered line of tasks, with errors of its own. It owns nothing native. Guarded by the device's lock. */
public final class TaskStream {
    final List<Task> queued = new ArrayList<>();
    final ErrorQueue errors;

    /** Whether the runtime made the stream for work of its own, which is no part of a trace. */
    final boolean isInternal;

    /** How much the queued tasks count toward a batch. */
    int queuedWeight;

    /** How many persistent scopes are open. */
    public final AtomicInteger persistentScopes = new AtomicInteger();

    /** Whether a capture has been prepared and has not begun. */
    public boolean isPrepared;

    /** May be read without the lock. */
    public volatile @Nullable TaskRecorder recorder;

    public @Nullable TaskObserver observer;

    public @Nullable Trial trial;

    /** Takes the work of class initializers while this stream records. */
    private @Nullable TaskStream aside;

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

    /** Makes the recording a trial, for which this stream has taken the place of the thread's own. */
    public synchronized void rehearse(Trial trial, TaskStream own) {
        this.trial = trial;
        this.aside = own;
    }

    /** This stream, or the one that runs the work of a class initializer that has interrupted its recording. */
    public TaskStream forCaller() {
        return isInterrupted() ? aside().forCaller() : this;
    }

    /** Like {@link #forCaller} for a stream that the caller may keep, so it leaves only trials behind. */
    public TaskStream toKeep() {
        return trial != null && isInterrupted() ? aside().toKeep() : this;
    }

    private boolean isInterrupted() {
        TaskRecorder current = recorder;
        return current != null && current.isInterrupted();
    }

    private synchronized TaskStream aside() {
        if (aside == null) {
            aside = new TaskStream(isInternal, errors);
        }
        return aside;
    }
}
