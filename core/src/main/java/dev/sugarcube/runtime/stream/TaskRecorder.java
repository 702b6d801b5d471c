package dev.sugarcube.runtime.stream;

/** Takes a stream's tasks in place of the queue. Calls come under the device's lock. */
public interface TaskRecorder {
    /** Takes a recordable task, none of whose allocations is closed or moving, and retires it in the end. */
    void record(Task task);

    /** Takes note that a call on the stream has failed, so that what is recorded is incomplete. */
    void fail(Throwable cause);

    /** Whether the calling thread is in a class initializer that began after the recording did. It needs no lock. */
    boolean isInterrupted();
}
