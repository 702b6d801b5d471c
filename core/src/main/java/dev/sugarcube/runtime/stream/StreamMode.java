package dev.sugarcube.runtime.stream;

import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;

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

    /** Takes a stream's tasks in place of the queue. Calls come under the device's lock. */
    interface TaskRecorder {
        /** Takes a recordable task, none of whose allocations is closed or moving, and retires it in the end. */
        void record(Task task);

        /** Takes note that a call on the stream has failed, so that what is recorded is incomplete. */
        void fail(Throwable cause);

        /** Whether the calling thread is in a class initializer that began after the recording did. It needs no lock. */
        boolean isInterrupted();
    }

    /** Intercepts the work of a tuner's candidate while its stream records it. Only the tuning thread calls this. */
    interface Trial {
        /** Takes note of a launch, and returns whether it is to be compiled and, if it can be, recorded. */
        boolean admit(Kernel kernel, boolean isRecordable);

        /** Takes note of an allocation that the work has made for itself. */
        void made(Allocation allocation);

        /** The use to record in place of one that the work has asked for. */
        Use redirect(Use use, Element element);
    }
}
