package dev.sugarcube.runtime.events;

/** Something that a host thread has begun to do for a device. One that fails is never ended. */
public interface HostEvent {
    /** Each names what the amount of its events counts. */
    enum Kind {
        /** Items. */
        LAUNCH,
        /** Kernels. */
        COMPILE,
        /** Launches. */
        REPLAY,
        /** Tasks. */
        SUBMIT,
        /** Batches in flight. */
        WAIT,
        /** Bytes of a new page. */
        RESERVE,
        /** Bytes copied. */
        RELOCATE
    }

    /** The subject's text is made only if someone listens. */
    void end(Object subject, long amount);
}
