package dev.sugarcube.runtime.stream;

import dev.sugarcube.KernelFaultException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Span;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A launch or a transfer, from the moment it is queued until it has retired. Guarded by the device's lock. */
public abstract class Task {
    final Use[] uses;

    @Nullable
    TaskStream stream;

    @Nullable
    Batch batch;

    @Nullable
    SugarcubeException outcome;

    boolean failedItself;

    protected Task(Use... uses) {
        this.uses = uses;
    }

    /** A task of fixed commands, which may be none. The action runs under the lock when the task retires. */
    public static Task of(String description, List<Command> commands, Consumer<Task> retired, Use... uses) {
        return new Task(uses) {
            @Override
            protected void encode(List<Command> out, @Nullable Span faultRecord) {
                out.addAll(commands);
            }

            @Override
            protected void retire() {
                retired.accept(this);
            }

            @Override
            public String toString() {
                return description;
            }
        };
    }

    /** Appends the commands. One that {@link #canFault} gets a zeroed {@link FaultRecord}. */
    protected abstract void encode(List<Command> out, @Nullable Span faultRecord);

    protected final Use lastUse() {
        return uses[uses.length - 1];
    }

    protected boolean canFault() {
        return false;
    }

    /** The failure that a claimed record tells of. */
    protected SugarcubeException describeFault(int[] record) {
        throw new IllegalStateException(this + " cannot fault");
    }

    /** Releases what the task holds. Called once, under the lock, when it has finished or failed. */
    protected abstract void retire();

    public final boolean isSubmitted() {
        return batch != null;
    }

    public final boolean hasRetired() {
        return batch != null && batch.retired;
    }

    /** Once retired: why the task's results are worthless, by its own failure or a marked input; else null. */
    public final @Nullable SugarcubeException outcome() {
        return outcome;
    }

    /** Once retired: whether the task ran on good inputs, and one of its own items failed. */
    public final boolean faulted() {
        return failedItself && outcome instanceof KernelFaultException;
    }
}
