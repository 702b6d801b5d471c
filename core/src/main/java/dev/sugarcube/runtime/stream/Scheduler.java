package dev.sugarcube.runtime.stream;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.config.Log;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Span;
import dev.sugarcube.runtime.events.HostEvent;
import dev.sugarcube.runtime.events.HostEvents;
import dev.sugarcube.runtime.memory.Evacuation;
import dev.sugarcube.runtime.memory.Pools;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Queues the tasks of all of a device's streams, submits them in batches and waits for them. A launch runs on its
 * caller's thread; the one poller only submits what has waited too long and retires what nobody is waiting for.
 */
public final class Scheduler {
    private static final long MAX_IDLE_NANOS = 1_000_000;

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

    /** Threads that fail and end without a sync must not fill the heap. */
    private static final int MAX_FAILED_STREAMS = 16;

    private final Set<TaskStream> failedStreams = new LinkedHashSet<>();
    private final Gate gate;
    private final ReentrantLock lock;
    private final Condition work;
    private final Backend backend;
    private final Pools pools;
    private final Lifetimes lifetimes = new Lifetimes();
    private final Backlog backlog;
    private final Encoder encoder;
    private final Timeline timeline;
    private final Log log;
    private final HostEvents events;
    private final int batchSize;
    private int tasksSinceCheckpoint;
    private @Nullable Batch checkpoint;
    private @Nullable Batch previousCheckpoint;
    private boolean stopped;

    private Scheduler(Gate gate, Backend backend, Pools pools, Config config, Observers observers) {
        this.gate = gate;
        this.lock = gate.lock;
        this.work = lock.newCondition();
        this.backlog = new Backlog(config.get(Key.STREAMS), config.get(Key.SCHEDULING));
        this.encoder = new Encoder(pools, observers.tracer());
        this.backend = backend;
        this.pools = pools;
        this.log = observers.log();
        this.events = observers.events();
        this.batchSize = config.get(Key.BATCH_SIZE);
        this.timeline =
                new Timeline(gate, backend, encoder, observers, this::retire, this::wakePoller, this::submitLargeWork);
    }

    public static Scheduler start(Gate gate, Backend backend, Pools pools, Config config, Observers observers) {
        Scheduler scheduler = new Scheduler(gate, backend, pools, config, observers);
        Thread.ofPlatform()
                .name("sugarcube-poller")
                .daemon()
                .inheritInheritableThreadLocals(false)
                .start(scheduler::runPoller);
        return scheduler;
    }

    /**
     * Queues a task, or records it if the stream is capturing. If this throws, it did neither and the task will not
     * retire.
     *
     * @return whether it was queued
     */
    public boolean enqueue(TaskStream stream, Task task) {
        lock.lock();
        try {
            if (!task.isReplay()) {
                requireAtRest(task.uses);
            }
            gate.requireOpen();
            Recorder recorder = stream.recorder;
            if (recorder != null && task.isRecordable()) {
                recorder.record(task);
                return false;
            } else if (recorder != null) {
                refuseWhileRecording(stream, "The task \"" + task + "\"");
            }
            clearLazily(stream, task);
            add(stream, task);
            if (previousCheckpoint != null && !previousCheckpoint.retired) {
                timeline.await(previousCheckpoint);
            }
            return true;
        } finally {
            lock.unlock();
        }
    }

    /** Waits until no relocation is copying the allocations, and throws if the device or one of them is closed. */
    private void requireAtRest(Use... uses) {
        for (int i = 0; i < uses.length; i++) {
            gate.requireOpen();
            Allocation allocation = uses[i].allocation();
            if (allocation.closed) {
                throw allocation.closedError();
            }
            if (allocation.move != null) {
                timeline.await(requireNonNull(allocation.move.batch));
                // The lock was free meanwhile.
                i = -1;
            }
        }
    }

    /** If the stream is capturing, fails the capture and throws that what is named cannot be part of one. */
    public void refuseWhileRecording(TaskStream stream, String what) {
        if (stream.recorder != null) {
            throw failCapture(
                    stream,
                    new SugarcubeException(what + " cannot be captured in a graph, whose work runs"
                            + " only when it is replayed.\nFix: do that before the capture begins or after it ends."));
        }
    }

    /** Fails the stream's capture, if it has one, and returns the cause. */
    public RuntimeException failCapture(TaskStream stream, RuntimeException cause) {
        Recorder recorder = stream.recorder;
        if (recorder != null) {
            gate.run(() -> recorder.fail(cause));
        }
        return cause;
    }

    /** Clears the zeros that the task would see. What it overwrites from the first uncleared byte on needs none. */
    private void clearLazily(TaskStream stream, Task task) {
        for (Use use : task.uses) {
            Allocation allocation = use.allocation();
            long from = allocation.unclearedFrom;
            long size = allocation.bytes();
            if (use.end() > from
                    && !(use.overwrites() && use.start() <= from && (use.end() == size || use.end() % 4 == 0))) {
                allocation.unclearedFrom = size;
                add(stream, Transfer.clear(allocation, from));
            }
        }
        for (Use use : task.uses) {
            use.allocation().unclearedFrom = Math.max(use.allocation().unclearedFrom, use.end());
        }
    }

    private void add(TaskStream stream, Task task) {
        if (!backlog.admits(stream, task)) {
            submit();
        }
        for (Use use : task.uses) {
            use.allocation().pins++;
        }
        task.stream = stream;
        task.watcher = task.work() == Work.NONE ? null : stream.watcher;
        if (task.watcher != null) {
            task.watcher.queued(task);
        }
        boolean first = backlog.isEmpty();
        backlog.add(stream, task);
        if (stream.queuedWeight >= batchSize || isLargeWorkDue()) {
            submit();
            wakePoller();
        } else if (first) {
            wakePoller();
        }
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
        Batch batch = new Batch(backlog.drain());
        if (log.isOn(Log.Topic.STREAMS, Log.Level.BASIC)) {
            boolean full = log.isOn(Log.Topic.STREAMS, Log.Level.FULL);
            log.write(
                    Log.Topic.STREAMS,
                    Log.Level.BASIC,
                    () -> "submitted " + batch.tasks.size() + " tasks" + (full ? ": " + batch.tasks : ""));
        }
        for (Task task : batch.tasks) {
            tasksSinceCheckpoint += Math.clamp(task.launches(), 1, MAX_THROTTLE_WEIGHT);
        }
        if (tasksSinceCheckpoint >= THROTTLE_TASKS) {
            tasksSinceCheckpoint = 0;
            previousCheckpoint = checkpoint;
            checkpoint = batch;
        }
        pools.tidy();
        timeline.submit(batch);
    }

    /** Submits a task of the runtime's own by itself, after all that is queued. It never waits, and never throws. */
    public void submitNow(Task task) {
        gate.run(() -> {
            submit();
            add(new TaskStream(), task);
            submit();
            wakePoller();
        });
    }

    /**
     * Empties outdated and sparse pages, with one submission after all earlier work, and waits for it.
     *
     * @param pressed whether memory has run out
     * @return whether anything has moved
     */
    public boolean relocate(boolean pressed) {
        return gate.call(() -> {
            gate.requireOpen();
            Evacuation plan = pools.planEvacuation(pressed);
            if (plan.moves().isEmpty()) {
                plan.cancel();
                return false;
            }
            HostEvent event = events.begin(HostEvent.Kind.RELOCATE);
            Relocation task = new Relocation(plan, encoder::forgetOrder);
            for (Use use : task.uses) {
                use.allocation().move = task;
            }
            submitNow(task);
            timeline.await(requireNonNull(task.batch));
            requireNonNull(task.stream).errors.take(null);
            task.report();
            event.end("", task.bytes());
            log.write(
                    Log.Topic.MEMORY,
                    Log.Level.BASIC,
                    () -> "moved " + task.uses.length + " arrays, " + task.bytes() + " bytes");
            return true;
        });
    }

    /** Gives back the memory that is kept for later batches. */
    public void trim() {
        gate.run(encoder::trim);
    }

    /** Submits all that is queued, without waiting. */
    public void flush() {
        gate.run(() -> {
            submit();
            wakePoller();
        });
    }

    /** Submits a queued task if need be, and waits until it has retired. */
    public void await(Task task) {
        gate.run(() -> {
            if (task.batch == null) {
                submit();
            }
            timeline.await(requireNonNull(task.batch));
        });
    }

    /** Waits until every task that is queued by now, on any stream, has retired. */
    public void awaitAll() {
        gate.run(() -> {
            submit();
            Batch newest = timeline.newest();
            if (newest != null) {
                timeline.await(newest);
            }
        });
    }

    /** Clears a stream's errors and returns them as one exception, to be thrown along with the call's own failure. */
    public @Nullable SugarcubeException takeErrors(TaskStream stream, @Nullable SugarcubeException own) {
        return gate.<@Nullable SugarcubeException>call(
                () -> stream.errors.take(gate.loss() != null ? gate.loss() : own));
    }

    /** Like {@link #takeErrors} for a device that has been closed, whose loss no longer matters. */
    public @Nullable SugarcubeException takeLastErrors(TaskStream stream, @Nullable SugarcubeException own) {
        return gate.<@Nullable SugarcubeException>call(() -> stream.errors.take(own));
    }

    /** Throws what {@link #takeErrors} returns, if anything. */
    public void report(TaskStream stream, @Nullable SugarcubeException own) {
        SugarcubeException errors = takeErrors(stream, own);
        if (errors != null) {
            throw errors;
        }
    }

    public List<SugarcubeException> peekErrors(TaskStream stream) {
        return gate.call(stream.errors::peek);
    }

    /** Tells the scheduler that a call outside it has found the device lost, and returns the exception to throw. */
    public SugarcubeException lose(DeviceLostException reason) {
        return gate.call(() -> {
            DeviceLostException first = gate.lose(String.valueOf(reason.getMessage()));
            submit();
            timeline.retireCompleted();
            return Errors.rethrowable(first);
        });
    }

    /** The host's view of staging or pinned memory. */
    public MemorySegment map(Span span) {
        try {
            return gate.call(span::host);
        } catch (DeviceLostException e) {
            throw lose(e);
        }
    }

    /** Whether any of the bytes that a use reads are known by now to hold the results of failed work. */
    public boolean isMarked(Use use) {
        return gate.call(() -> Outcomes.markOn(use) != null);
    }

    /** Keeps an open allocation alive and in place until {@link #letGo}. */
    public void hold(Use use) {
        gate.run(() -> {
            requireAtRest(use);
            use.allocation().holds++;
        });
    }

    public void letGo(Allocation allocation) {
        gate.run(() -> lifetimes.letGo(allocation));
    }

    /** Ends the hold of a native handle, whose user may have queued work that the scheduler cannot see. */
    public void takeBack(Allocation allocation) {
        gate.run(() -> {
            followForeignWork();
            lifetimes.letGo(allocation);
        });
    }

    /** Orders later work after what other libraries have queued on the device's handles. The caller holds the lock. */
    public void followForeignWork() {
        encoder.forgetOrder();
        backend.followForeignWork();
    }

    /** Frees an allocation as soon as nothing needs it. Closing it again does nothing. */
    public void close(Allocation allocation) {
        gate.run(() -> lifetimes.close(allocation));
    }

    /** The memory that waiting for queued work would free. The caller holds the lock. */
    public long awaitedBytes() {
        return lifetimes.awaitedBytes();
    }

    /** Logs the failures that a closed device's streams still have, since a thread's stream can no longer throw them. */
    public void warnOfErrorsLeft() {
        List<SugarcubeException> left = gate.call(() -> {
            List<SugarcubeException> errors = failedStreams.stream()
                    .flatMap(stream -> stream.errors.peek().stream().limit(1))
                    .toList();
            failedStreams.clear();
            return errors;
        });
        for (SugarcubeException error : left) {
            System.getLogger("dev.sugarcube")
                    .log(
                            System.Logger.Level.WARNING,
                            "A device was closed with an error that another stream never threw: " + error.getMessage());
        }
    }

    private void retire(Task task) {
        if (task.failedItself) {
            failedStreams.removeIf(stream -> stream.errors.isEmpty());
            if (failedStreams.size() < MAX_FAILED_STREAMS) {
                failedStreams.add(requireNonNull(task.stream));
            }
        }
        if (task.watcher != null) {
            task.watcher.retired(task);
        }
        task.retire();
        for (Use use : task.uses) {
            lifetimes.unpin(use.allocation());
        }
    }

    private void wakePoller() {
        if (timeline.needsPolling() || (timeline.isIdle() && !backlog.isEmpty())) {
            work.signal();
        }
    }

    private void runPoller() {
        lock.lock();
        try {
            while (!stopped) {
                if (timeline.needsPolling()) {
                    timeline.poll();
                } else if (timeline.isIdle() && !backlog.isEmpty()) {
                    submitWhenDue();
                } else {
                    work.awaitUninterruptibly();
                }
            }
        } finally {
            lock.unlock();
        }
    }

    @SuppressWarnings("WaitNotInLoop") // The loop is the poller's.
    private void submitWhenDue() {
        long remaining = backlog.startedAt() + MAX_IDLE_NANOS - System.nanoTime();
        try {
            if (remaining <= 0) {
                submit();
            } else {
                long _ = work.awaitNanos(remaining);
            }
        } catch (InterruptedException _) {
            // Only closing the device ends the poller.
        }
    }

    /**
     * Turns away new work, and returns once all earlier work has retired and no thread is using the device.
     *
     * @param abandon whether the JVM is exiting, so that tasks that have not been submitted fail instead of running
     */
    public void stop(boolean abandon) {
        gate.run(() -> {
            gate.shut(abandon);
            if (abandon && !backlog.isEmpty()) {
                Batch dropped = new Batch(backlog.drain());
                dropped.failure = new SugarcubeException("The work was dropped because the JVM is exiting.");
                timeline.submit(dropped);
            }
        });
        awaitAll();
        gate.run(() -> {
            gate.awaitEmpty();
            timeline.awaitQuiet();
            stopped = true;
            work.signal();
        });
    }
}
