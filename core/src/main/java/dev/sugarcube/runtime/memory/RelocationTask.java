package dev.sugarcube.runtime.memory;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Span;
import dev.sugarcube.runtime.fault.ErrorQueue;
import dev.sugarcube.runtime.pool.RelocationPlan;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.Batch;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskKind;
import dev.sugarcube.runtime.stream.Use;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The copies of an relocation, which it commits once they are known to have run. */
public final class RelocationTask extends Task {
    private final RelocationPlan plan;
    private final Runnable moved;
    private @Nullable SugarcubeException cause;

    /** The action runs if they have moved. */
    public RelocationTask(RelocationPlan plan, Runnable moved) {
        super(
                TaskKind.COPY,
                plan.moves().stream().map(RelocationTask::contentsOf).toArray(Use[]::new));
        this.plan = plan;
        this.moved = moved;
    }

    /** Zeros that have not been cleared yet are cleared in the new place. */
    private static Use contentsOf(RelocationPlan.Move move) {
        Allocation allocation = (Allocation) move.occupant();
        return Use.reading(allocation, 0, allocation.unclearedFrom);
    }

    @Override
    public void encode(List<Command> out, @Nullable Span faultRecords) {
        for (int i = 0; i < uses.length; i++) {
            RelocationPlan.Move move = plan.moves().get(i);
            // Drivers copy whole words fastest, and blocks are padded.
            long bytes = Math.ceilDiv(uses[i].bytes(), Integer.BYTES) * Integer.BYTES;
            if (bytes > 0) {
                out.add(new Copy(
                        move.from().span().slice(0, bytes), move.to().span().slice(0, bytes)));
            }
        }
    }

    @Override
    public void retire() {
        Batch own = requireNonNull(batch);
        cause = own.failure != null ? own.failure : own.failedWait;
        for (Use use : uses) {
            use.allocation().move = null;
        }
        if (cause == null) {
            plan.commit();
            moved.run();
        } else {
            plan.cancel();
        }
    }

    /** Once retired: throws if nothing has moved. */
    public void report() {
        if (cause instanceof DeviceLostException) {
            throw ErrorQueue.rethrowable(cause);
        }
        if (cause != null) {
            Throwable reason = Objects.requireNonNullElse(cause.getCause(), cause);
            throw new SugarcubeException(
                    "Arrays could not be moved to free memory, and are intact where they were: "
                            + String.valueOf(reason.getMessage())
                                    .lines()
                                    .findFirst()
                                    .orElse("") + "\nFix: try again.",
                    cause);
        }
    }

    @Override
    public long bytes() {
        return Arrays.stream(uses).mapToLong(Use::bytes).sum();
    }

    @Override
    public String toString() {
        return "relocate " + uses.length + " arrays";
    }
}
