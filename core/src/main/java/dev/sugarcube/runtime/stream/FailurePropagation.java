package dev.sugarcube.runtime.stream;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.fault.ElementSubset;
import dev.sugarcube.runtime.fault.FailedRanges;
import dev.sugarcube.runtime.fault.FaultLog;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides the outcome of each task of a finished batch, and marks the outputs of those that have failed or have read marked
 * inputs. Batches come here in order, so a failure reaches all that was computed from it, although that work has run by now.
 */
final class FailurePropagation {
    private final Batch batch;

    /** The progress: the task, its step and their first fault records, and whether that step has its outcome. */
    private int position;

    private int step;
    private int taskRecord;
    private int stepRecord;
    private boolean isDecided;
    private boolean hasFaults;

    FailurePropagation(Batch batch) {
        this.batch = batch;
    }

    /**
     * If the heap runs out, another call goes on from there.
     *
     * @param failureOf turns what a driver has thrown into the failure of the batch
     */
    void settle(Function<Throwable, SugarcubeException> failureOf) {
        FaultLog log = batch.faults;
        MemorySegment records = null;
        if (log != null && batch.failure == null) {
            try {
                records = log.downloaded();
            } catch (OutOfMemoryError e) {
                throw e;
            } catch (RuntimeException | Error e) {
                batch.failure = failureOf.apply(e);
            }
        }
        for (; position < batch.tasks.size(); position++) {
            Task task = batch.tasks.get(position);
            if (!task.isReplay()) {
                settle(task, requireNonNull(task.stream), records, taskRecord);
            } else if (step > 0
                    || isDecided
                    || batch.failure != null
                    || hasMarks(task)
                    || isAnyClaimed(records, taskRecord, task.faultRecords())) {
                settleSteps(task, records);
            }
            taskRecord += task.faultRecords();
        }
        if (log != null && records != null) {
            log.setClean(!hasFaults);
        }
    }

    private void settleSteps(Task replay, @Nullable MemorySegment records) {
        for (List<Task> steps = replay.steps(); step < steps.size(); step++) {
            Task task = steps.get(step);
            settle(task, requireNonNull(replay.stream), records, taskRecord + stepRecord);
            stepRecord += task.faultRecords();
            if (task.outcome != null && !replay.failedItself) {
                replay.outcome = task.outcome;
                replay.failedItself = task.failedItself;
            }
        }
        step = 0;
        stepRecord = 0;
    }

    private void settle(Task task, TaskStream stream, @Nullable MemorySegment records, int index) {
        if (!isDecided) {
            decide(task, records != null && task.faultRecords() > 0 ? FaultLog.read(records, index) : null);
            isDecided = true;
        }
        SugarcubeException own = task.failure();
        if (own != null && !(own instanceof DeviceLostException) && task.uses.length + task.faultRecords() > 0) {
            stream.errors.add(own);
        }
        updateMarks(task, records, index);
        task.settled();
        isDecided = false;
    }

    private void decide(Task task, int @Nullable [] record) {
        hasFaults |= record != null;
        // A fault on garbage is only a symptom, so a marked input takes its place.
        SugarcubeException inherited = task instanceof FailedWriteTask failedWrite
                ? failedWrite.cause
                : batch.failure == null ? markOnInputs(task) : null;
        SugarcubeException own = inherited != null || record == null ? batch.failure : task.describeFault(record);
        task.outcome = own != null ? own : inherited;
        task.failedItself = own != null;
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

    static @Nullable SugarcubeException markedCause(Use... uses) {
        for (Use use : uses) {
            FailedRanges marks = use.allocation().marks;
            SugarcubeException cause = marks != null && use.reads() ? marks.causeIn(use.start(), use.end()) : null;
            if (cause != null) {
                return cause;
            }
        }
        return null;
    }

    private static @Nullable SugarcubeException markOnInputs(Task task) {
        for (int i = 0; i < task.uses.length; i++) {
            FailedRanges marks = task.uses[i].allocation().marks;
            SugarcubeException cause = marks == null ? null : markOnInput(task, i, marks);
            if (cause != null) {
                return cause;
            }
        }
        return null;
    }

    private static @Nullable SugarcubeException markOnInput(Task task, int position, FailedRanges marks) {
        SugarcubeException inRange = markedCause(task.uses[position]);
        @Nullable SugarcubeException[] cause = {inRange};
        if (inRange != null) {
            refine(task, () -> {
                ElementSubset read = task.readBy(position);
                cause[0] = read == null ? inRange : marks.causeIn(read);
            });
        }
        return cause[0];
    }

    private static void updateMarks(Task task, @Nullable MemorySegment records, int firstRecord) {
        for (int i = 0; i < task.uses.length; i++) {
            Use use = task.uses[i];
            Allocation allocation = use.allocation();
            FailedRanges marks = allocation.marks;
            if (use.writes() && task.outcome != null) {
                allocation.marks = Objects.requireNonNullElseGet(marks, FailedRanges::new);
                allocation.marks.mark(use.start(), use.end(), task.outcome);
            } else if (marks != null) {
                if (use.overwrites()) {
                    marks.clear(use.start(), use.end());
                } else if (use.writes() && marks.causeIn(use.start(), use.end()) != null) {
                    boolean hasRecords = task.faultRecords() > 0;
                    int end = firstRecord + task.faultRecords();
                    clearStored(task, i, marks, records != null && hasRecords ? FaultLog.wordBefore(records, end) : 0);
                }
                allocation.marks = marks.isEmpty() ? null : marks;
            }
        }
    }

    private static void clearStored(Task task, int position, FailedRanges marks, int lastWord) {
        refine(task, () -> {
            ElementSubset stored = task.storedBy(position, lastWord);
            if (stored != null) {
                marks.clear(stored);
            }
        });
    }

    /** Runs an analysis that can only remove marks. Other tasks are waiting, so one that fails leaves them on. */
    private static void refine(Task task, Runnable analysis) {
        try {
            Headroom.withAmpleStack(() -> {
                analysis.run();
                return true;
            });
        } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
            System.getLogger("dev.sugarcube")
                    .log(
                            System.Logger.Level.WARNING,
                            "The elements that \"" + task
                                    + "\" has used could not be found, so its outputs may stay spoilt",
                            e);
        }
    }
}
