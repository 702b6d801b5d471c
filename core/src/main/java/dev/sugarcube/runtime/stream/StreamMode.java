package dev.sugarcube.runtime.stream;

/** What a stream does with the tasks that it is given. */
public sealed interface StreamMode {
    /** Tasks are queued for the device. */
    enum Running implements StreamMode {
        NORMAL,
        /** A capture has been prepared and has not begun. */
        WARMING_UP
    }

    /** Tasks are recorded for a graph, and do not run. */
    sealed interface Recording extends StreamMode {
        TaskRecorder recorder();
    }

    /** The graph is the user's. */
    record Capturing(TaskRecorder recorder) implements Recording {}

    /**
     * The graph is a tuner's candidate.
     *
     * @param replaced the stream whose place this one has taken on the tuning thread
     */
    record Tuning(TaskRecorder recorder, Trial trial, TaskStream replaced) implements Recording {}
}
