package dev.sugarcube.runtime.stream;

import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The tasks that one thread has asked for and may yet roll back. Only that thread uses it. */
public final class Transaction {
    record Entry(TaskStream stream, Task task) {}

    /** What has failed a call, and will fail that stream's capture unless the transaction is rolled back. */
    record Failure(TaskStream stream, Throwable cause) {}

    /** The thread's transaction before this one, which is also {@link #outer} unless a class initializer lies between. */
    final @Nullable Transaction previous;

    final @Nullable Transaction outer;
    final KnownSteps knownSteps;

    /** Whether the tasks go to a capture, which keeps their memory. */
    final boolean isCaptured;

    /** Linked, since an {@code ArrayDeque} that cannot grow loses its elements. */
    @SuppressWarnings("JdkObsolete")
    final Deque<Entry> entries = new LinkedList<>();

    /** The allocations that the thread has made meanwhile. */
    final Set<Allocation> made = new HashSet<>();

    @Nullable
    Failure failure;

    /** Whether the tasks hold only a part of a write. */
    boolean hasPartialWrite;

    /** The staging and the closed arrays that would be freed once the tasks had run. */
    long awaitedBytes;

    boolean isOpen = true;

    /** Whether even a known step may be a class initializer's. */
    boolean checksEveryStep;

    Transaction(
            @Nullable Transaction previous, @Nullable Transaction outer, KnownSteps knownSteps, boolean isCaptured) {
        this.previous = previous;
        this.outer = outer;
        this.knownSteps = knownSteps;
        this.isCaptured = isCaptured;
        this.checksEveryStep = isCaptured;
    }

    /** False once a call that could not be put off has had its tasks queued. */
    public boolean canRollBack() {
        return isOpen;
    }

    /** Whether one of its launches has a check that could not be proved. */
    public boolean canFault() {
        for (Entry entry : entries) {
            if (entry.task().faultRecords() > 0) {
                return true;
            }
        }
        return false;
    }
}
