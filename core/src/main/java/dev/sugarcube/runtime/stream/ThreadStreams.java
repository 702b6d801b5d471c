package dev.sugarcube.runtime.stream;

import dev.sugarcube.runtime.stream.StreamMode.Trial;
import org.jspecify.annotations.Nullable;

/** The stream that each thread's calls on one device go to. */
public final class ThreadStreams {
    @SuppressWarnings("ThreadLocalUsage") // Each device has streams of its own.
    private final ThreadLocal<TaskStream> assigned = ThreadLocal.withInitial(TaskStream::new);

    /** How many threads are on a trial's stream. While there is none, each use of an array is spared a look-up. */
    private volatile int tuningThreads;

    /** The calling thread's stream. */
    public TaskStream current() {
        return assigned.get().forCaller();
    }

    /** The calling thread's stream, for a handle that may outlast the class initializer that asks. */
    public TaskStream toKeep() {
        return assigned.get().toKeep();
    }

    /** The calling thread's stream, whatever class initializer is running. */
    public TaskStream assigned() {
        return assigned.get();
    }

    /** The trial that the calling thread's work is part of, if any. */
    public @Nullable Trial trial() {
        return tuningThreads > 0 && toKeep().mode() instanceof StreamMode.Tuning tuning ? tuning.trial() : null;
    }

    /**
     * Where a call on an explicit stream goes. A tuner's candidate must not reach the caller's arrays through any
     * stream.
     */
    public TaskStream resolve(TaskStream explicit) {
        TaskStream own = toKeep();
        return own.isTuning() ? own : explicit.forCaller();
    }

    /** Runs an action with the given stream as the calling thread's. */
    public void runOn(TaskStream stream, Runnable action) {
        TaskStream outer = assigned.get();
        boolean tunes = stream.isTuning();
        assigned.set(stream);
        if (tunes) {
            countTuning(1);
        }
        try {
            action.run();
        } finally {
            if (tunes) {
                countTuning(-1);
            }
            assigned.set(outer);
        }
    }

    private synchronized void countTuning(int change) {
        tuningThreads += change;
    }

    /** Drops the calling thread's stream. */
    public void forget() {
        assigned.remove();
    }
}
