package dev.sugarcube.runtime.stream;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.KernelFaultException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.ir.abi.FaultRecord;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Span;
import dev.sugarcube.runtime.fault.ElementSubset;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A launch or a transfer, from the moment it is queued until it has retired. Guarded by the device's lock. */
public abstract class Task {
    final Use[] uses;
    private final TaskKind work;

    @Nullable
    TaskStream stream;

    @Nullable
    TaskObserver observer;

    @Nullable
    Batch batch;

    @Nullable
    SugarcubeException outcome;

    boolean failedItself;

    @Nullable
    Consumer<Task> listener;

    protected Task(TaskKind work, Use... uses) {
        this.work = work;
        this.uses = uses;
    }

    /** A task without commands. */
    public static Task marker(String description, Use... uses) {
        return new Task(TaskKind.NONE, uses) {
            @Override
            public void encode(List<Command> out, @Nullable Span faultRecords) {}

            @Override
            public String toString() {
                return description;
            }
        };
    }

    /** Has an action run under the lock once the outcome is known. If the heap runs out in it, it runs again. */
    public final Task whenSettled(Consumer<Task> action) {
        listener = action;
        return this;
    }

    /**
     * Appends the commands, given as many zeroed {@link FaultRecord}s as the task asks for. Only here does it learn
     * where its allocations lie, since they may move until it is queued.
     */
    public abstract void encode(List<Command> out, @Nullable Span faultRecords);

    /** Like {@link #encode}, with each step timed. */
    public void encode(List<Command> out, @Nullable Span faultRecords, Tracer.BatchTrace trace) {
        trace.time(this, out, () -> encode(out, faultRecords));
    }

    protected final Use use(int position) {
        return uses[position];
    }

    protected final Use lastUse() {
        return uses[uses.length - 1];
    }

    public int faultRecords() {
        return 0;
    }

    /** The failure that a claimed record tells of. */
    protected SugarcubeException describeFault(int[] record) {
        throw new IllegalStateException(this + " cannot fault");
    }

    /**
     * All that the task may read through a use, if that is known to be less than its range. It is asked only if the
     * allocation has marks.
     */
    protected @Nullable ElementSubset readBy(int position) {
        return null;
    }

    /**
     * What the task is sure to have stored through a use that it does not overwrite. It is asked only if the allocation has marks.
     *
     * @param lastWord of the task's fault records, or zero if it has none
     */
    protected @Nullable ElementSubset storedBy(int position, int lastWord) {
        return null;
    }

    /** Called once the outcome is known and before that of any later task is, also for the steps of a replay. */
    protected void settled() {}

    /** Releases what the task holds. Called once, under the lock, when it has finished or failed. */
    public void retire() {}

    /** Whether the task stands for a graph, which holds its memory even if that is closed. */
    public boolean isReplay() {
        return false;
    }

    /** Whether the task takes the device longer than a submission takes the host. */
    protected boolean isLarge() {
        return false;
    }

    /** The tasks that this one runs, in order. */
    public List<Task> steps() {
        return List.of(this);
    }

    /** Whether the task needs nothing of the host, so that a graph can run it again. */
    public boolean isRecordable() {
        return work == TaskKind.COPY || work == TaskKind.CLEAR;
    }

    public final TaskKind work() {
        return work;
    }

    public int launches() {
        return work == TaskKind.LAUNCH ? 1 : 0;
    }

    /** How many bytes a transfer moves. */
    public long bytes() {
        return 0;
    }

    /** The kernel that the task runs, or whose plain array it transfers. */
    public @Nullable StackTraceElement kernel() {
        return null;
    }

    public final List<Use> uses() {
        return List.of(uses);
    }

    /** Whether a task that the scheduler has taken is still in a {@link Transaction}. */
    public final boolean isHeldBack() {
        return stream == null && batch == null;
    }

    /** Once retired: why its batch may not have run to its end, which may be a wait that failed and was tried again. */
    protected final @Nullable SugarcubeException batchFailure() {
        Batch own = requireNonNull(batch);
        return own.failure != null ? own.failure : own.failedWait;
    }

    public final boolean isSubmitted() {
        return batch != null;
    }

    /** Once submitted: whether its commands never reached the device. */
    public final boolean wasRefused() {
        return requireNonNull(batch).failure != null;
    }

    public final boolean hasRetired() {
        return batch != null && batch.retired;
    }

    /** Once retired: why the task's results are worthless, by its own failure or a marked input; else null. */
    public final @Nullable SugarcubeException outcome() {
        return outcome;
    }

    /** Once retired: the outcome, unless a marked input is its only cause. */
    public final @Nullable SugarcubeException failure() {
        return failedItself ? outcome : null;
    }

    /** Once retired: whether the task ran on good inputs, and one of its own items failed. */
    public final boolean faulted() {
        return failure() instanceof KernelFaultException;
    }

    /** The key of this task among an action's {@link KnownSteps}. */
    protected long step() {
        return KnownSteps.step(work(), uses.length == 0 ? 0 : uses[0].bytes());
    }
}
