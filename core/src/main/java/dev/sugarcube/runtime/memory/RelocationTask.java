package dev.sugarcube.runtime.memory;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Span;
import dev.sugarcube.runtime.fault.ErrorQueue;
import dev.sugarcube.runtime.pool.RelocationPlan;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskKind;
import dev.sugarcube.runtime.stream.Use;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The copies of an relocation, which it commits once they are known to have run. */
final class RelocationTask extends Task {
    private final RelocationPlan plan;
    private final Runnable moved;
    private @Nullable SugarcubeException cause;

    /** The action runs if they have moved. */
    RelocationTask(RelocationPlan plan, Runnable moved) {
        super(
                TaskKind.COPY,
                plan.moves().stream()
                        .map(move -> ((Allocation) move.occupant()).contents())
                        .toArray(Use[]::new));
        this.plan = plan;
        this.moved = moved;
    }

    @Override
    public void encode(List<Command> out, @Nullable Span faultRecords) {
        for (int i = 0; i < plan.moves().size(); i++) {
            RelocationPlan.Move move = plan.moves().get(i);
            // Drivers copy whole words fastest, and blocks are padded.
            long bytes = Math.ceilDiv(use(i).bytes(), Integer.BYTES) * Integer.BYTES;
            if (bytes > 0) {
                out.add(new Copy(
                        move.from().span().slice(0, bytes), move.to().span().slice(0, bytes)));
            }
        }
    }

    @Override
    public void retire() {
        cause = batchFailure();
        if (cause == null) {
            setMoves(null);
            plan.commit();
            moved.run();
        } else {
            cancel();
        }
    }

    /** Makes other tasks on the allocations wait until this one has retired or is cancelled. */
    void begin() {
        setMoves(this);
    }

    void cancel() {
        setMoves(null);
        plan.cancel();
    }

    private void setMoves(@Nullable Task move) {
        for (int i = 0; i < plan.moves().size(); i++) {
            use(i).allocation().setMove(move);
        }
    }

    /** Once retired: throws if nothing has moved. */
    void report() {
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
        return uses().stream().mapToLong(Use::bytes).sum();
    }

    @Override
    public String toString() {
        return "relocate " + plan.moves().size() + " arrays";
    }
}
