package dev.sugarcube.runtime.stream;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.runtime.fault.ResultFuture;
import dev.sugarcube.runtime.fault.UnreportedErrors;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Hands the errors that a device's streams have queued to the calls that report them. */
public final class StreamErrors {
    private final DeviceLock lock;
    private final UnreportedErrors unreported;

    StreamErrors(DeviceLock lock, UnreportedErrors unreported) {
        this.lock = lock;
        this.unreported = unreported;
    }

    /** Clears a stream's errors and returns them as one exception, to be thrown along with the call's own failure. */
    public @Nullable SugarcubeException take(TaskStream stream, @Nullable SugarcubeException own) {
        return lock.<@Nullable SugarcubeException>call(
                () -> stream.errors.take(lock.loss() != null ? lock.loss() : own));
    }

    /** Like {@link #take} for a device that has been closed, whose loss no longer matters. */
    public @Nullable SugarcubeException takeAfterClose(TaskStream stream, @Nullable SugarcubeException own) {
        return lock.<@Nullable SugarcubeException>call(() -> stream.errors.take(own));
    }

    /** Throws what {@link #take} returns, if anything. */
    public void report(TaskStream stream, @Nullable SugarcubeException own) {
        SugarcubeException errors = take(stream, own);
        if (errors != null) {
            throw errors;
        }
    }

    public List<SugarcubeException> peek(TaskStream stream) {
        return lock.call(stream.errors::peek);
    }

    /** Whether any of the bytes that a use reads are known by now to hold the results of failed work. */
    public boolean isMarked(Use use) {
        return lock.call(() -> FailurePropagation.markedCause(use) != null);
    }

    /** Sets the bits of the marked elements, of so many bytes each, that a use reads, and returns the cause of one. */
    public @Nullable SugarcubeException findMarked(Use use, int size, BitSet elements) {
        return lock.<@Nullable SugarcubeException>call(() -> {
            if (use.allocation().marks != null) {
                use.allocation().marks.addTo(elements, use.start(), use.end(), size);
            }
            return FailurePropagation.markedCause(use);
        });
    }

    /** Completes a future with the stream's errors, if there are any. The caller holds the lock. */
    public void settle(ResultFuture<?> future, TaskStream stream, Supplier<@Nullable SugarcubeException> own) {
        future.settle(() -> take(stream, own.get()), unreported);
    }

    /** Prints the errors that no call has thrown. It needs no lock. */
    public void printUnreported() {
        unreported.printAll();
    }
}
