package dev.sugarcube.runtime.graph;

/** Looks after memory of a graph's that others may take away or leave stale. */
public interface ReplayGuard {
    /** Makes that memory ready and runs the action, which queues a replay, or else throws. */
    void replay(Runnable queue);
}
