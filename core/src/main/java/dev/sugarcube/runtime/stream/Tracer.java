package dev.sugarcube.runtime.stream;

import dev.sugarcube.driver.Command;
import java.util.List;

/** Times every task of a device. Calls come under the device's lock, and none throws. */
public interface Tracer {
    /** The timing of one batch. */
    interface BatchTrace {
        /** Runs the action, which appends the task's commands. */
        void time(Task task, List<Command> out, Runnable encode);

        /** Appends the last commands of the batch. */
        void finish(List<Command> out);

        /** Called once, when the batch retires. */
        void settle(boolean ran);
    }

    BatchTrace begin();
}
