package dev.sugarcube.runtime.stream;

import dev.sugarcube.SugarcubeException;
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

    Batch(List<Task> tasks) {
        this.tasks = tasks;
        for (Task task : tasks) {
            task.batch = this;
            hasLargeTask |= task.isLarge();
        }
    }
}
