package dev.sugarcube.runtime.stream;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Command;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.events.HostEvent;
import java.time.Duration;
import java.util.Deque;
import java.util.LinkedList;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The batches in flight, from submission to retirement. One thread at a time waits on the driver: a platform thread
 * that needs a result does so itself, which spares it a hop, and else the poller does. Callers hold the lock.
 *
 * <p>A call in which the heap runs out throws, and leaves its work for the next.
 */
final class Timeline {
    private static final System.Logger LOGGER = System.getLogger("dev.sugarcube");
    private static final Duration WAIT_SLICE = Duration.ofSeconds(1);
    private static final int SLICES_BEFORE_PROBE = 5;
    private static final int MAX_FAILED_WAITS = 3;

    private final DeviceLock lock;
    private final Backend backend;
    private final Encoder encoder;
    private final Observers observers;
    private final Consumer<Task> retired;
    private final Condition progress;
    private final Runnable wakePoller;
    private final Runnable polled;

    /** Linked, since an {@code ArrayDeque} that cannot grow loses its elements. */
    @SuppressWarnings("JdkObsolete")
    private final Deque<Batch> inFlight = new LinkedList<>();

    /** Made while the heap has room. */
    private final SugarcubeException refusedWithoutHeap = refusal(new OutOfMemoryError("The Java heap is full"));

    private int largeBatches;
    private long submittedTicket;
    private long completedTicket;
    private boolean waitingOnDriver;
    private int idleSlices;
    private int failedWaits;

    Timeline(
            DeviceLock lock,
            Backend backend,
            Encoder encoder,
            Observers observers,
            Consumer<Task> retired,
            Runnable wakePoller,
            Runnable polled) {
        this.lock = lock;
        this.backend = backend;
        this.encoder = encoder;
        this.observers = observers;
        this.retired = retired;
        this.progress = lock.newCondition();
        this.wakePoller = wakePoller;
        this.polled = polled;
    }

    /** A driver's failure becomes the outcome of the batch's tasks. If this throws, they are as they were. */
    void submit(Batch batch) {
        inFlight.add(batch);
        batch.failure = lock.loss();
        long before = submittedTicket;
        boolean hasReachedDriver = false;
        try {
            List<Command> commands = batch.failure == null ? encoder.encode(batch) : List.of();
            if (!commands.isEmpty()) {
                HostEvent event = observers.events().begin(HostEvent.Kind.SUBMIT);
                LongSupplier send = () -> submittedTicket = backend.submit(commands);
                hasReachedDriver = true;
                observers.debugger().frame(send);
                event.end("", batch.tasks.size());
            }
        } catch (RuntimeException | Error e) {
            // With a new ticket the work is on its way, and only an observer has failed.
            if (submittedTicket == before) {
                if (e instanceof OutOfMemoryError && !(hasReachedDriver && backend.mayHaveSubmittedSome())) {
                    inFlight.removeLast();
                    encoder.forceBarrier();
                    encoder.recycle(batch, false);
                    throw e;
                }
                batch.failure = failureOf(e);
                encoder.withdraw(batch);
            }
        }
        batch.ticket = submittedTicket;
        batch.adoptTasks();
        largeBatches += batch.hasLargeTask ? 1 : 0;
    }

    private SugarcubeException failureOf(Throwable thrown) {
        try {
            return thrown instanceof DeviceLostException
                    ? lock.lose(String.valueOf(thrown.getMessage()))
                    : refusal(thrown);
        } catch (OutOfMemoryError _) {
            return refusedWithoutHeap;
        }
    }

    private static SugarcubeException refusal(Throwable thrown) {
        String message = "The driver refused queued work: " + thrown.getMessage()
                + "\nFix: write the arrays that it would have written again, and repeat it.";
        return thrown instanceof DeviceMemoryException
                ? new DeviceMemoryException(message)
                : new SugarcubeException(message, thrown);
    }

    boolean isIdle() {
        return inFlight.isEmpty();
    }

    /** How many of the batches in flight have a large task. */
    int largeBatches() {
        return largeBatches;
    }

    /** Whether there is something to wait for on the driver, and nobody does. */
    boolean needsPolling() {
        return !inFlight.isEmpty() && !waitingOnDriver;
    }

    @Nullable
    Batch newest() {
        return inFlight.peekLast();
    }

    /** Waits until the batch has retired. It keeps an interrupt for the caller to find afterwards. */
    void await(Batch batch) {
        int batches = inFlight.size();
        HostEvent event = batch.retired ? null : observers.events().begin(HostEvent.Kind.WAIT);
        try {
            while (!batch.retired) {
                // A native wait would pin a virtual thread's carrier.
                if (needsPolling() && !Thread.currentThread().isVirtual()) {
                    poll();
                } else {
                    wakePoller.run();
                    // The poller cannot get on without heap, and may have it only once this thread is thrown out.
                    Headroom.requireHeap();
                    progress.awaitUninterruptibly();
                }
            }
        } finally {
            wakePoller.run();
        }
        if (event != null) {
            event.end("", batches);
        }
    }

    /** Waits until no thread is inside the driver's wait. */
    void awaitQuiet() {
        while (waitingOnDriver) {
            progress.awaitUninterruptibly();
        }
    }

    /** Waits a while for the oldest batch, without the lock, and retires what has completed. */
    void poll() {
        try {
            if (!isOldestOver()) {
                Headroom.requireHeap();
                waitOnDriver();
            }
            retireCompleted();
        } finally {
            progress.signalAll();
        }
        polled.run();
    }

    private void waitOnDriver() {
        long ticket = inFlight.getFirst().ticket;
        boolean completed = false;
        Throwable thrown = null;
        waitingOnDriver = true;
        lock.unlock();
        try {
            completed = backend.await(ticket, WAIT_SLICE);
        } catch (OutOfMemoryError e) {
            throw e;
        } catch (RuntimeException | Error e) {
            thrown = e;
        } finally {
            lock.lock();
            waitingOnDriver = false;
        }
        if (completed) {
            completedTicket = ticket;
            idleSlices = 0;
            failedWaits = 0;
        } else if (thrown != null) {
            waitFailed(thrown);
        } else if (++idleSlices % SLICES_BEFORE_PROBE == 0) {
            probe();
        }
    }

    /** The work may still be running, so nothing retires; a device that cannot be waited for is as good as lost. */
    private void waitFailed(Throwable thrown) {
        if (thrown instanceof SugarcubeException failure
                && !(thrown instanceof DeviceLostException)
                && ++failedWaits < MAX_FAILED_WAITS) {
            LOGGER.log(System.Logger.Level.WARNING, "A wait for the device failed and is tried again", thrown);
            inFlight.forEach(batch -> batch.failedWait = failure);
        } else {
            lock.lose(thrown instanceof SugarcubeException ? String.valueOf(thrown.getMessage()) : thrown.toString());
        }
    }

    /** Some drivers never signal a lost device's fences, and tell of the loss only at the next submission. */
    private void probe() {
        try {
            backend.submit(List.of());
        } catch (DeviceLostException e) {
            lock.lose(String.valueOf(e.getMessage()));
        } catch (RuntimeException | Error e) {
            LOGGER.log(System.Logger.Level.WARNING, "A probe of the busy device failed", e);
        }
    }

    private boolean isOldestOver() {
        // The thread inside the driver may be running these very batches, as the cpu driver does.
        return !inFlight.isEmpty()
                && (inFlight.getFirst().ticket <= completedTicket || (lock.loss() != null && !waitingOnDriver));
    }

    /** Also called after a submission, and when another call has found the device lost. */
    void retireCompleted() {
        while (isOldestOver()) {
            Batch batch = inFlight.getFirst();
            Throwable refusal = backend.takeRefusal(batch.ticket);
            if (refusal != null) {
                batch.failure = failureOf(refusal);
                encoder.withdraw(batch);
            }
            batch.failure = lock.loss() != null ? lock.loss() : batch.failure;
            batch.propagation.settle(this::failureOf);
            encoder.recycle(batch, batch.failure == null);
            for (; batch.retiredTasks < batch.tasks.size(); batch.retiredTasks++) {
                retired.accept(batch.tasks.get(batch.retiredTasks));
            }
            inFlight.removeFirst();
            largeBatches -= batch.hasLargeTask ? 1 : 0;
            batch.retired = true;
            batch.tasks.clear();
            progress.signalAll();
        }
    }
}
