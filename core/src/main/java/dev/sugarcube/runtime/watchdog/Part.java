package dev.sugarcube.runtime.watchdog;

import dev.sugarcube.driver.Command;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** As much of a {@link Job} as goes to the driver in one submission. */
final class Part {
    final Job job;
    final List<Command> commands = new ArrayList<>();
    final Estimate estimate = new Estimate();

    /** How long it should take, by what was known when it was cut. */
    long expectedNanos;

    /** If it is a slice of a launch, what takes note of its time. */
    @Nullable
    LongConsumer timedSlice;

    /** Whether it ends with a download of an indirect grid's counts, without which the job cannot go on. */
    boolean readsCounts;

    /** The driver's ticket. */
    long ticket;

    long submittedAt;

    Part(Job job) {
        this.job = job;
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
