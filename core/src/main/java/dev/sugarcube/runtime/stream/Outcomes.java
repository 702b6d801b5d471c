package dev.sugarcube.runtime.stream;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.SugarcubeException;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Settles what became of the tasks of a finished batch. Batches come here in order, so a failure reaches all that was
 * computed from its outputs, although that work has run by now.
 */
final class Outcomes {
    private Outcomes() {}

    /** The function turns what a driver has thrown into the failure of the batch. */
    static void settle(Batch batch, Function<Throwable, SugarcubeException> failureOf) {
        FaultLog log = batch.faults;
        MemorySegment records = null;
        if (log != null && batch.failure == null) {
            try {
                records = log.downloaded();
                log.clean = true;
            } catch (RuntimeException | Error e) {
                batch.failure = failureOf.apply(e);
            }
        }
        int next = 0;
        for (Task task : batch.tasks) {
            int[] record = records != null && task.canFault() ? FaultLog.read(records, next++) : null;
            if (record != null) {
                requireNonNull(log).clean = false;
            }
            // A fault on garbage is only a symptom, so a marked input takes its place.
            SugarcubeException inherited = batch.failure == null ? markOn(task.uses) : null;
            SugarcubeException own = inherited != null || record == null ? batch.failure : task.describeFault(record);
            task.outcome = own != null ? own : inherited;
            task.failedItself = own != null;
            if (own != null
                    && !(own instanceof DeviceLostException)
                    && task.uses.length + (task.canFault() ? 1 : 0) > 0) {
                requireNonNull(task.stream).errors.add(own);
            }
            updateMarks(task);
        }
    }

    static @Nullable SugarcubeException markOn(Use... uses) {
        for (Use use : uses) {
            Marks marks = use.allocation().marks;
            SugarcubeException cause = marks != null && use.reads() ? marks.causeIn(use.start(), use.end()) : null;
            if (cause != null) {
                return cause;
            }
        }
        return null;
    }

    private static void updateMarks(Task task) {
        for (Use use : task.uses) {
            Allocation allocation = use.allocation();
            if (use.writes() && task.outcome != null) {
                allocation.marks = Objects.requireNonNullElseGet(allocation.marks, Marks::new);
                allocation.marks.mark(use.start(), use.end(), task.outcome);
            } else if (use.overwrites() && allocation.marks != null) {
                allocation.marks.clear(use.start(), use.end());
            }
        }
    }
}
