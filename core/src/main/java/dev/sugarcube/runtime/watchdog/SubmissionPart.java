package dev.sugarcube.runtime.watchdog;

import dev.sugarcube.driver.Command;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** As much of a {@link PacedSubmission} as goes to the driver in one submission. */
final class SubmissionPart {
    final PacedSubmission submission;
    final List<Command> commands = new ArrayList<>();
    final TimeEstimate estimate = new TimeEstimate();

    /** How long it should take, by what was known when it was cut. */
    long expectedNanos;

    /** If it is a slice of a launch, what takes note of its time. */
    @Nullable
    LongConsumer timedSlice;

    /** Whether it ends with a download of an indirect grid's counts, without which the submission cannot go on. */
    boolean readsCounts;

    /** The driver's ticket. */
    long ticket;

    long submittedAt;

    SubmissionPart(PacedSubmission submission) {
        this.submission = submission;
    }

    /** Learns from the most time that it can have taken. */
    void timed(long nanos) {
        if (timedSlice != null) {
            timedSlice.accept(nanos);
        } else {
            estimate.timed(nanos, nanos > expectedNanos);
        }
    }
}
