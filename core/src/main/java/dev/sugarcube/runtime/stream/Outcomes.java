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
            if (!task.isReplay()) {
                settle(task, requireNonNull(task.stream), batch, records, next);
            } else if (batch.failure != null || hasMarks(task) || isAnyClaimed(records, next, task.faultRecords())) {
                settleSteps(task, batch, records, next);
            }
            next += task.faultRecords();
        }
    }

    private static void settleSteps(Task replay, Batch batch, @Nullable MemorySegment records, int first) {
        int next = first;
        for (Task step : replay.steps()) {
            settle(step, requireNonNull(replay.stream), batch, records, next);
            next += step.faultRecords();
            if (step.outcome != null && !replay.failedItself) {
                replay.outcome = step.outcome;
                replay.failedItself = step.failedItself;
            }
        }
    }

    private static void settle(Task task, TaskStream stream, Batch batch, @Nullable MemorySegment records, int index) {
        int[] record = records != null && task.faultRecords() > 0 ? FaultLog.read(records, index) : null;
        if (record != null) {
            requireNonNull(batch.faults).clean = false;
        }
        // A fault on garbage is only a symptom, so a marked input takes its place.
        SugarcubeException inherited = batch.failure == null ? markOn(task.uses) : null;
        SugarcubeException own = inherited != null || record == null ? batch.failure : task.describeFault(record);
        task.outcome = own != null ? own : inherited;
        task.failedItself = own != null;
        if (own != null && !(own instanceof DeviceLostException) && task.uses.length + task.faultRecords() > 0) {
            stream.errors.add(own);
        }
        updateMarks(task);
    }

    private static boolean hasMarks(Task task) {
        for (Use use : task.uses) {
            if (use.allocation().marks != null) {
                return true;
            }
        }
        return false;
    }

    private static boolean isAnyClaimed(@Nullable MemorySegment records, int first, int count) {
        for (int i = first; records != null && i < first + count; i++) {
            if (FaultLog.read(records, i) != null) {
                return true;
            }
        }
        return false;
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
                allocation.marks = allocation.marks.isEmpty() ? null : allocation.marks;
            }
        }
    }
}
