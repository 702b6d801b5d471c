package dev.sugarcube.runtime.stream;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.config.Log;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Span;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.fault.ErrorQueue;
import dev.sugarcube.runtime.pool.Pools;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Gathers queued tasks into batches, decides when to submit one, and releases the tasks when it has finished. What could
 * not be submitted or retired for lack of heap stays where it is, until the {@link Poller} or another call gets further.
 */
public final class BatchQueue {
    /** The host gets at most about twice this many tasks ahead of the device. */
    private static final int THROTTLE_TASKS = 512;

    /** A long replay counts as this many tasks at most, so that several can be in flight. */
    private static final int MAX_THROTTLE_WEIGHT = 32;

    /**
     * Large tasks are submitted at once until so many batches of them are in flight: one that runs, and one that covers
     * the next submission. Then they gather, if the device pauses between submissions.
     */
    private static final int LARGE_BATCHES_AHEAD = 2;

    /** Few, because a system's watchdog may time a whole submission, and a read waits for all of one. */
    private static final int MAX_LARGE_TASKS = 4;

    private final DeviceLock lock;
    private final Backend backend;
    private final Pools pools;
    private final Lifetimes lifetimes;
    private final Observers observers;
    private final Backlog backlog;
    private final Encoder encoder;
    private final Timeline timeline;
    private final Poller poller;
    private final int batchSize;
    private int tasksSinceCheckpoint;
    private @Nullable Batch checkpoint;
    private @Nullable Batch previousCheckpoint;

    private BatchQueue(
            DeviceLock lock, Backend backend, Pools pools, Lifetimes lifetimes, Config config, Observers observers) {
        this.lock = lock;
        this.backend = backend;
        this.pools = pools;
        this.lifetimes = lifetimes;
        this.observers = observers;
        this.batchSize = config.get(Key.BATCH_SIZE);
        this.backlog = new Backlog(config.get(Key.STREAMS), config.get(Key.SCHEDULING));
        this.encoder = new Encoder(backend, pools, observers.tracer());
        this.timeline =
                new Timeline(lock, backend, encoder, observers, this::retire, this::wakePoller, this::submitLargeWork);
        this.poller = new Poller(lock, timeline, backlog, this::submit);
    }

    static BatchQueue start(
            DeviceLock lock, Backend backend, Pools pools, Lifetimes lifetimes, Config config, Observers observers) {
        BatchQueue queue = new BatchQueue(lock, backend, pools, lifetimes, config, observers);
        Thread.ofPlatform()
                .name("sugarcube-poller")
                .daemon()
                .inheritInheritableThreadLocals(false)
                .start(queue.poller);
        return queue;
    }

    /** If this throws, the task is not queued. */
    void add(TaskStream stream, Task task) {
        if (!backlog.admits(stream, task)) {
            Headroom.requireLesserStack();
            submit();
        }
        task.stream = stream;
        task.observer = task.work() == TaskKind.NONE ? null : stream.observer();
        if (task.observer != null) {
            task.observer.queued(task);
        }
        boolean first = backlog.isEmpty();
        backlog.add(stream, task);
        for (Use use : task.uses) {
            use.allocation().pins++;
        }
        if (stream.queuedWeight >= batchSize || isLargeWorkDue()) {
            submitOrLeaveToPoller();
        } else if (first) {
            wakePoller();
        }
    }

    /** Keeps the host from getting too far ahead of the device. */
    void throttle() {
        try {
            if (previousCheckpoint != null && !previousCheckpoint.retired) {
                Headroom.requireLesserStack();
                timeline.await(previousCheckpoint);
            }
        } catch (RuntimeException | Error _) {
            // The task is queued, so its call must not throw. The next one waits instead.
        }
    }

    /** For a call whose work is queued, and which must therefore not throw. */
    private void submitOrLeaveToPoller() {
        try {
            Headroom.requireLesserStack();
            submit();
        } catch (RuntimeException | Error _) {
            // The work is still queued, or in flight.
        }
        wakePoller();
    }

    private boolean isLargeWorkDue() {
        boolean gathers = backend.pausesBetweenSubmissions() && timeline.largeBatches() >= LARGE_BATCHES_AHEAD;
        return backlog.largeTasks() >= (gathers ? MAX_LARGE_TASKS : 1);
    }

    private void submitLargeWork() {
        if (isLargeWorkDue()) {
            submit();
        }
    }

    private void submit() {
        if (backlog.isEmpty()) {
            return;
        }
        Headroom.requireHeap();
        Batch batch = new Batch(backlog.inOrder());
        pools.freeLongIdle();
        timeline.submit(batch);
        backlog.clear();
        for (Task task : batch.tasks) {
            tasksSinceCheckpoint += Math.clamp(task.launches(), 1, MAX_THROTTLE_WEIGHT);
        }
        if (tasksSinceCheckpoint >= THROTTLE_TASKS) {
            tasksSinceCheckpoint = 0;
            previousCheckpoint = checkpoint;
            checkpoint = batch;
        }
        Log log = observers.log();
        if (log.isOn(Log.Topic.STREAMS, Log.Level.BASIC)) {
            boolean full = log.isOn(Log.Topic.STREAMS, Log.Level.FULL);
            log.write(
                    Log.Topic.STREAMS,
                    Log.Level.BASIC,
                    () -> "submitted " + batch.tasks.size() + " tasks" + (full ? ": " + batch.tasks : ""));
        }
        timeline.retireCompleted();
    }

    /**
     * Submits a task of the runtime's own by itself, after all that is queued. It never waits. If it throws, the task is
     * not queued.
     */
    public void submitNow(TaskStream own, Task task) {
        lock.run(() -> {
            flush();
            add(own, task);
            submitOrLeaveToPoller();
        });
    }

    /** Submits all that is queued, without waiting. */
    public void flush() {
        lock.run(() -> {
            try {
                submit();
            } finally {
                wakePoller();
            }
        });
    }

    /** Like {@link #flush}, for a call that must not throw because its work is queued. */
    public void flushQuietly() {
        lock.lock();
        try {
            submitOrLeaveToPoller();
        } finally {
            lock.unlock();
        }
    }

    /** Submits a queued task if need be, and waits until it has retired. The caller holds the lock. */
    void await(Task task) {
        if (task.batch == null) {
            submit();
        }
        timeline.await(requireNonNull(task.batch));
    }

    /** Waits until every task that is queued by now, on any stream, has retired. */
    public void awaitAll() {
        lock.run(() -> {
            submit();
            Batch newest = timeline.newest();
            if (newest != null) {
                timeline.await(newest);
            }
        });
    }

    /** Takes note that another call has found the device lost, and returns the exception to throw. */
    public SugarcubeException lose(DeviceLostException reason) {
        return lock.call(() -> {
            DeviceLostException first = lock.lose(String.valueOf(reason.getMessage()));
            submit();
            timeline.retireCompleted();
            return ErrorQueue.rethrowable(first);
        });
    }

    /** The host's view of staging or pinned memory. */
    public MemorySegment map(Span span) {
        try {
            return lock.call(span::host);
        } catch (DeviceLostException e) {
            throw lose(e);
        }
    }

    /** Gives back the memory that is kept for later batches. */
    public void trim() {
        lock.run(encoder::trim);
    }

    /** Puts a barrier before later work, after memory has changed hands. The caller holds the lock. */
    public void forceBarrier() {
        encoder.forceBarrier();
    }

    /** Orders later work after what other libraries have queued on the device's handles. The caller holds the lock. */
    public void followForeignWork() {
        encoder.forceBarrier();
        backend.followForeignWork();
    }

    /** If this throws, it is called again. */
    private void retire(Task task) {
        TaskStream stream = requireNonNull(task.stream);
        if (task.failedItself && !stream.isInternal) {
            observers.unreported().watch(stream, stream.errors);
        }
        if (task.observer != null) {
            task.observer.retired(task);
        }
        if (task.listener != null) {
            task.listener.accept(task);
        }
        // A task that is still referred to must keep neither its stream nor its future reachable.
        task.stream = null;
        task.listener = null;
        try {
            task.retire();
        } catch (RuntimeException | Error e) {
            // Releasing twice would be worse than keeping some memory until the device closes.
            Poller.warn(e);
        }
        for (Use use : task.uses) {
            try {
                lifetimes.unpin(use.allocation());
            } catch (RuntimeException | Error e) {
                Poller.warn(e);
            }
        }
    }

    /**
     * Turns away new work, and returns once all earlier work has retired and no thread is using the device.
     *
     * @param exiting whether the reason is that the JVM is exiting
     */
    public void stop(boolean exiting) {
        lock.run(() -> lock.close(exiting));
        awaitAll();
        lock.run(() -> {
            lock.awaitUnused();
            timeline.awaitQuiet();
            poller.stop();
        });
    }

    private void wakePoller() {
        poller.wake();
    }
}
