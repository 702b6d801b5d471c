package dev.sugarcube.runtime.stream;

import dev.sugarcube.driver.Command;
import java.util.List;

/**
 * Follows the tasks that a stream queues while it has this observer, as profile windows do. Calls come under the
 * device's lock.
 */
public interface TaskObserver {
    void queued(Task task);

    /** Appends commands before the watched tasks of a batch, which no other work comes between. */
    void before(Task first, List<Command> out);

    void after(Task last, List<Command> out);

    void retired(Task task);
}
