package dev.sugarcube.runtime.stream;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.runtime.fault.FaultLog;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tasks of one submission, in the order in which they take effect. */
final class Batch {
    final List<Task> tasks;

    /** The batch is complete once this ticket is. One that reached no driver has the ticket of the batch before it. */
    long ticket;

    @Nullable
    FaultLog faults;

    /** Why none of the tasks ran. */
    @Nullable
    SugarcubeException failure;

    /** A wait that failed while the batch was in flight, and was tried again. */
    @Nullable
    SugarcubeException failedWait;

    Tracer.@Nullable BatchTrace trace;

    boolean hasLargeTask;
    boolean retired;

    /** How far its retirement has got, which goes on from there if the heap runs out. */
    final FailurePropagation propagation = new FailurePropagation(this);

    int retiredTasks;

    Batch(List<Task> tasks) {
        this.tasks = tasks;
    }

    /** Tells the tasks that they are submitted. It needs no heap. */
    void adoptTasks() {
        for (int i = 0; i < tasks.size(); i++) {
            tasks.get(i).batch = this;
            hasLargeTask |= tasks.get(i).isLarge();
        }
    }
}
