package dev.sugarcube.runtime.watchdog;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.runtime.stream.DeviceLock;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;

/**
 * Submits the parts of paced submissions to a driver, and times them. Few parts are in flight, so that later ones are sized
 * by how long earlier ones took; the thread that waits submits the rest. All but {@link #await} is under the device's lock.
 */
final class PacedQueue {
    /** One part runs, and one covers the next submission. Brief ones may be as many as take that long. */
    private static final int PARTS_AHEAD = 2;

    /** A wait polls this many times during a part, which bounds when the next one can have started. */
    private static final int POLLS_PER_PART = 4;

    private static final long MIN_POLL_NANOS = 1_000_000;

    private final Backend driver;
    private final Watchdog watchdog;
    private final int maxGroups;
    private final DeviceLock lock;
    private final Deque<PacedSubmission> waiting = new ConcurrentLinkedDeque<>();
    private final Deque<SubmissionPart> inFlight = new ConcurrentLinkedDeque<>();

    /** Made once, since feeding must not fail for lack of heap outside a step. */
    private final Runnable submitNextPart = this::submitNextPart;

    private long nanosInFlight;
    private long tickets;
    private @Nullable Storage counts;

    /** The oldest part in flight did not start before this. */
    private long earliestStart = System.nanoTime();

    /** When the oldest part in flight was last seen unfinished. Only the thread that waits uses it. */
    private long seenRunning = earliestStart;

    /** The part that finished last, if it took long. Some drivers let the work that they have reset count as finished. */
    private @Nullable Slow lastSlow;

    /**
     * Why the driver has refused a part after its submission had a ticket. That submission has failed, and all that
     * waited behind it.
     */
    private @Nullable Throwable refusal;

    private record Slow(SubmissionPart part, long nanos) {}

    PacedQueue(Backend driver, Watchdog watchdog, int maxGroups, DeviceLock lock) {
        this.driver = driver;
        this.watchdog = watchdog;
        this.maxGroups = maxGroups;
        this.lock = lock;
    }

    long submit(List<Command> commands) {
        try {
            if (commands.isEmpty()) {
                // It asks whether the device is lost, so it must not wait for its turn.
                driver.submit(commands);
            } else if (refusal != null) {
                throw refusal instanceof SugarcubeException known ? known : new SugarcubeException(refusal.toString());
            } else {
                start(new PacedSubmission(tickets + 1, commands, watchdog, maxGroups, this::countsOnHost));
            }
            return ++tickets;
        } catch (DeviceLostException e) {
            throw explain(e);
        }
    }

    /** If this throws anything but a loss, the submission is forgotten. */
    private void start(PacedSubmission submission) {
        waiting.add(submission);
        if (waiting.getFirst() == submission && hasRoom()) {
            try {
                submitNextPart();
            } catch (RuntimeException | Error e) {
                waiting.clear();
                throw e;
            }
            feed();
        }
    }

    private boolean hasRoom() {
        SubmissionPart newest = inFlight.peekLast();
        return newest == null
                || (!newest.readsCounts
                        && (newest == inFlight.peekFirst() || nanosInFlight < PARTS_AHEAD * watchdog.targetNanos()));
    }

    private void submitNextPart() {
        SubmissionPart part = waiting.getFirst().cut();
        part.submittedAt = System.nanoTime();
        // Adding it takes heap, which must not run out once the driver has it.
        inFlight.add(part);
        try {
            part.ticket = driver.submit(part.commands);
        } catch (RuntimeException | Error e) {
            inFlight.removeLast();
            throw e;
        }
        nanosInFlight += part.expectedNanos;
        if (part.submission.isDone()) {
            waiting.removeFirst();
        }
    }

    private void feed() {
        while (refusal == null && !waiting.isEmpty() && hasRoom()) {
            step(submitNextPart);
        }
    }

    /** Does something for the first submission that waits, whose caller has gone. */
    private void step(Runnable action) {
        try {
            action.run();
        } catch (DeviceLostException e) {
            throw e;
        } catch (RuntimeException | Error e) {
            refusal = e;
        }
    }

    /**
     * Later submissions were encoded to follow the refused one, so none is taken until the runtime has heard of them
     * all.
     */
    @Nullable
    Throwable takeRefusal(long ticket) {
        Throwable cause = refusal;
        if (cause == null || waiting.getFirst().ticket != ticket) {
            return null;
        }
        waiting.removeFirst();
        refusal = waiting.isEmpty() ? null : cause;
        return cause;
    }

    private Span countsOnHost() {
        if (counts == null) {
            counts = driver.allocate(Storage.Kind.DOWNLOAD, Element.INT, Storage.LEAST_BYTES);
        }
        return new Span(counts, 0, 3 * Integer.BYTES);
    }

    boolean await(long ticket, Duration timeout) {
        long deadline = System.nanoTime() + timeout.toNanos();
        try {
            for (SubmissionPart part = inFlight.peekFirst();
                    part != null && part.submission.ticket <= ticket;
                    part = inFlight.peekFirst()) {
                if (!awaitPart(part, deadline)) {
                    return false;
                }
                long end = System.nanoTime();
                lock.run(() -> finishOldest(end));
            }
        } catch (DeviceLostException e) {
            throw lock.call(() -> explain(e));
        }
        return true;
    }

    private boolean awaitPart(SubmissionPart part, long deadline) {
        long longestPoll = Math.max(MIN_POLL_NANOS, watchdog.targetNanos() / POLLS_PER_PART);
        for (long poll = 0; ; poll = Math.clamp(deadline - System.nanoTime(), 0, longestPoll)) {
            long start = System.nanoTime();
            if (driver.await(part.ticket, Duration.ofNanos(poll))) {
                return true;
            }
            long now = System.nanoTime();
            seenRunning = Math.min(start + poll, now);
            if (now - deadline >= 0) {
                return false;
            }
        }
    }

    private void finishOldest(long end) {
        SubmissionPart part = inFlight.getFirst();
        long nanos = runningTime(part, end);
        part.timed(nanos);
        lastSlow = nanos > watchdog.limitNanos() / 2 ? new Slow(part, nanos) : null;
        if (part.readsCounts) {
            step(() -> part.submission.countsAre(countsOnHost().host().toArray(ValueLayout.JAVA_INT_UNALIGNED)));
        }
        // A wait in which the heap has run out until here can be tried again.
        inFlight.removeFirst();
        nanosInFlight -= part.expectedNanos;
        earliestStart = seenRunning;
        feed();
    }

    /** Never less than the true time, however late this thread has looked. */
    private long runningTime(SubmissionPart part, long now) {
        return Math.max(1, Math.min(now - part.submittedAt, now - earliestStart));
    }

    /** Names the watchdog as the cause of a loss that comes after a long submission. */
    private DeviceLostException explain(DeviceLostException loss) {
        SubmissionPart oldest = inFlight.peekFirst();
        long nanos = oldest == null ? 0 : runningTime(oldest, System.nanoTime());
        Slow slow = oldest != null && nanos > watchdog.limitNanos() / 4 ? new Slow(oldest, nanos) : lastSlow;
        if (slow == null || slow.part().estimate.kernels().isEmpty()) {
            return loss;
        }
        String[] reasonAndFix = requireNonNull(loss.getMessage()).split("\nFix: ", 2);
        return new DeviceLostException(reasonAndFix[0]
                + "\nThe system's watchdog resets a GPU whose submission runs too long, and one had spent "
                + String.format(Locale.ROOT, "%.1f", slow.nanos() / 1e9) + " s in "
                + String.join(", ", slow.part().estimate.kernels())
                + ". Launches are cut between groups, but an item cannot be cut."
                + "\nFix: give each item less to do, as by spreading a long loop over several launches. Then "
                + (reasonAndFix.length > 1 ? reasonAndFix[1] : DeviceLock.REOPEN));
    }

    /** Frees the staging for counts, unless it is in use. */
    void trim() {
        SubmissionPart newest = inFlight.peekLast();
        if (newest == null || !newest.readsCounts) {
            close();
        }
    }

    void close() {
        if (counts != null) {
            counts.close();
            counts = null;
        }
    }
}
