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
import dev.sugarcube.runtime.events.HostEvent;
import dev.sugarcube.runtime.events.HostEvents;
import dev.sugarcube.runtime.fault.ErrorQueue;
import dev.sugarcube.runtime.fault.UnreportedErrors;
import dev.sugarcube.runtime.memory.RelocationTask;
import dev.sugarcube.runtime.pool.Pools;
import dev.sugarcube.runtime.pool.RelocationPlan;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.locks.Condition;
import org.jspecify.annotations.Nullable;

/**
 * Queues the tasks of all of a device's streams, submits them in batches and waits for them. A launch runs on its
 * caller's thread; the one poller only submits what has waited too long and retires what nobody is waiting for.
 *
 * <p>The heap may run out anywhere. A task is then either not queued, and its call throws, or queued for good: what
 * could not be submitted or retired stays where it is until the poller or another call gets further.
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

    private static final int MAX_HEAP_PAUSES = 20;

    private final DeviceLock lock;

    private final Condition work;
    private final Backend backend;
    private final Pools pools;
    private final Lifetimes lifetimes = new Lifetimes();
    private final Transactions transactions;
    private final Backlog backlog;
    private final Encoder encoder;
    private final Timeline timeline;
    private final Log log;
    private final HostEvents events;
    private final UnreportedErrors unreported;
    private final int batchSize;
    private int tasksSinceCheckpoint;
    private @Nullable Batch checkpoint;
    private @Nullable Batch previousCheckpoint;
    private @Nullable Spoiler spoilers;
    private boolean stopped;

    private Scheduler(DeviceLock lock, Backend backend, Pools pools, Config config, Observers observers) {
        this.lock = lock;

        this.work = lock.newCondition();
        this.transactions = new Transactions(lock, lifetimes, this::accept);
        this.backlog = new Backlog(config.get(Key.STREAMS), config.get(Key.SCHEDULING));
        this.encoder = new Encoder(pools, observers.tracer());
        this.backend = backend;
        this.pools = pools;
        this.log = observers.log();
        this.events = observers.events();
        this.unreported = observers.unreported();
        this.batchSize = config.get(Key.BATCH_SIZE);
        this.timeline =
                new Timeline(lock, backend, encoder, observers, this::retire, this::wakePoller, this::submitLargeWork);
    }

    public static Scheduler start(DeviceLock lock, Backend backend, Pools pools, Config config, Observers observers) {
        Scheduler scheduler = new Scheduler(lock, backend, pools, config, observers);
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
     * @return whether it was queued, or will be if the thread keeps its {@link Transaction}
     */
    public boolean enqueue(TaskStream stream, Task task) {
        lock.lock();
        try {
            if (!task.isReplay()) {
                requireAtRest(task.uses);
            }
            lock.requireOpen();
            return transactions.withhold(stream, task) ? stream.recorder == null : accept(stream, task);
        } finally {
            lock.unlock();
        }
    }

    private boolean accept(TaskStream stream, Task task) {
        TaskRecorder recorder = stream.recorder;
        if (recorder != null && task.isRecordable()) {
            recorder.record(task);
            return false;
        } else if (recorder != null) {
            refuseWhileRecording(stream, "The task \"" + task + "\"");
        }
        addSpoilers();
        clearLazily(stream, task);
        add(stream, task);
        for (Use use : task.uses) {
            use.allocation().unclearedFrom = Math.max(use.allocation().unclearedFrom, use.end());
            use.allocation().writesQueued += use.writes() ? 1 : 0;
        }
        throttle();
        return true;
    }

    private void throttle() {
        try {
            if (previousCheckpoint != null && !previousCheckpoint.retired) {
                timeline.await(previousCheckpoint);
            }
        } catch (RuntimeException | Error _) {
            // The task is queued, so its call must not throw. The next one waits instead.
        }
    }

    /** Runs an action that writes a range with several tasks. If it throws after queuing one, the range is spoilt. */
    public void writeInParts(TaskStream stream, Use target, Runnable action) {
        Spoiler spoiler = new Spoiler(stream, target);
        int before = lock.call(() -> target.allocation().writesQueued);
        try {
            action.run();
        } catch (RuntimeException | Error e) {
            lock.lock();
            try {
                if (target.allocation().writesQueued != before) {
                    // Queuing it takes heap, so that is left to the next task, which is the first that could tell.
                    spoiler.cause.initCause(e);
                    spoiler.next = spoilers;
                    spoilers = spoiler;
                }
                Transaction transaction = transactions.open();
                if (transaction != null) {
                    transaction.isTorn = true;
                }
                failCapture(stream, e);
            } finally {
                lock.unlock();
            }
            throw e;
        }
    }

    private void addSpoilers() {
        for (; spoilers != null; spoilers = spoilers.next) {
            if (!spoilers.lastUse().allocation().isLeaving()) {
                add(spoilers.writer, spoilers);
            }
        }
    }

    /** Waits until no relocation is copying the allocations, and throws if the device or one of them is closed. */
    private void requireAtRest(Use... uses) {
        for (int i = 0; i < uses.length; i++) {
            lock.requireOpen();
            Allocation allocation = uses[i].allocation();
            if (allocation.closed) {
                throw allocation.closedError();
            }
            if (allocation.move != null) {
                await(allocation.move);
                // The lock was free meanwhile.
                i = -1;
            }
        }
    }

    /**
     * Comes before a call that cannot be put off. If the stream is capturing, it fails the capture and throws that what
     * is named cannot be part of one.
     */
    public void refuseWhileRecording(TaskStream stream, String what) {
        transactions.commit();
        if (stream.recorder != null) {
            throw failCapture(
                    stream,
                    new SugarcubeException(what + " cannot be captured in a graph, whose work runs"
                            + " only when it is replayed.\nFix: do that before the capture begins or after it ends."));
        }
    }

    /** Fails the stream's capture, if it has one, and returns the cause. */
    public <T extends Throwable> T failCapture(TaskStream stream, T cause) {
        lock.lock();
        try {
            TaskRecorder recorder = stream.recorder;
            Transaction transaction = transactions.open();
            if (transaction != null) {
                transaction.failure =
                        transaction.failure != null ? transaction.failure : new Transaction.Failure(stream, cause);
            } else if (recorder != null) {
                recorder.fail(cause);
            }
            return cause;
        } finally {
            lock.unlock();
        }
    }

    /** Clears the zeros that the task would see. What it overwrites from the first uncleared byte on needs none. */
    private void clearLazily(TaskStream stream, Task task) {
        for (Use use : task.uses) {
            Allocation allocation = use.allocation();
            long from = allocation.unclearedFrom;
            long size = allocation.bytes();
            if (use.end() > from
                    && !(use.overwrites() && use.start() <= from && (use.end() == size || use.end() % 4 == 0))) {
                add(stream, TransferTask.clearLate(allocation, from));
                allocation.unclearedFrom = size;
            }
        }
    }

    /** If this throws, the task is not queued. */
    private void add(TaskStream stream, Task task) {
        if (!backlog.admits(stream, task)) {
            submit();
        }
        task.stream = stream;
        task.observer = task.work() == TaskKind.NONE ? null : stream.observer;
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

    /** For a call whose work is queued, and which must therefore not throw. */
    private void submitOrLeaveToPoller() {
        try {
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
        pools.tidy();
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
    public void submitNow(Task task) {
        lock.run(() -> submitAlone(new TaskStream(), task));
    }

    private void submitAlone(TaskStream own, Task task) {
        flush();
        add(own, task);
        submitOrLeaveToPoller();
    }

    /**
     * Empties outdated and sparse pages, with one submission after all earlier work, and waits for it.
     *
     * @param pressed whether memory has run out
     * @return whether anything has moved
     */
    public boolean relocate(boolean pressed) {
        return lock.call(() -> {
            lock.requireOpen();
            RelocationPlan plan = pools.planRelocation(pressed);
            if (plan.moves().isEmpty()) {
                plan.cancel();
                return false;
            }
            HostEvent event = events.begin(HostEvent.Kind.RELOCATE);
            TaskStream own = new TaskStream();
            RelocationTask task = new RelocationTask(plan, encoder::forgetOrder);
            for (Use use : task.uses) {
                use.allocation().move = task;
            }
            try {
                submitAlone(own, task);
            } catch (RuntimeException | Error e) {
                for (Use use : task.uses) {
                    use.allocation().move = null;
                }
                plan.cancel();
                throw e;
            }
            await(task);
            own.errors.take(null);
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
        lock.run(encoder::trim);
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
    public void hasten() {
        lock.lock();
        try {
            submitOrLeaveToPoller();
        } finally {
            lock.unlock();
        }
    }

    /** Submits a queued task if need be, and waits until it has retired. */
    public void await(Task task) {
        lock.run(() -> {
            if (isHeldBack(task)) {
                transactions.commit();
            }
            if (task.batch == null) {
                submit();
            }
            timeline.await(requireNonNull(task.batch));
        });
    }

    /** Whether a task that {@link #enqueue} has taken is still in a {@link Transaction}. The caller holds the lock. */
    public boolean isHeldBack(Task task) {
        return task.stream == null && task.batch == null;
    }

    /** Like {@link #await} for a task that uses the caller's own memory, so that giving up is the last resort. */
    public void awaitDespiteFullHeap(Task task) {
        for (int pauses = 0; ; pauses++) {
            try {
                await(task);
                return;
            } catch (OutOfMemoryError e) {
                if (pauses == MAX_HEAP_PAUSES) {
                    throw e;
                }
                Headroom.awaitHeap();
            }
        }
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

    /** Clears a stream's errors and returns them as one exception, to be thrown along with the call's own failure. */
    public @Nullable SugarcubeException takeErrors(TaskStream stream, @Nullable SugarcubeException own) {
        return lock.<@Nullable SugarcubeException>call(
                () -> stream.errors.take(lock.loss() != null ? lock.loss() : own));
    }

    /** Like {@link #takeErrors} for a device that has been closed, whose loss no longer matters. */
    public @Nullable SugarcubeException takeLastErrors(TaskStream stream, @Nullable SugarcubeException own) {
        return lock.<@Nullable SugarcubeException>call(() -> stream.errors.take(own));
    }

    /** Throws what {@link #takeErrors} returns, if anything. */
    public void report(TaskStream stream, @Nullable SugarcubeException own) {
        SugarcubeException errors = takeErrors(stream, own);
        if (errors != null) {
            throw errors;
        }
    }

    public List<SugarcubeException> peekErrors(TaskStream stream) {
        return lock.call(stream.errors::peek);
    }

    /** Tells the scheduler that a call outside it has found the device lost, and returns the exception to throw. */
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

    /** Whether any of the bytes that a use reads are known by now to hold the results of failed work. */
    public boolean isMarked(Use use) {
        return lock.call(() -> FailurePropagation.markOn(use) != null);
    }

    /** Keeps an open allocation alive and in place until {@link #letGo}. */
    public void hold(Use use) {
        lock.run(() -> {
            requireAtRest(use);
            use.allocation().holds++;
        });
    }

    /** Like {@link #hold}, for a task that is being recorded. The caller holds the lock. */
    public void holdRecorded(Allocation allocation) {
        allocation.holds++;
    }

    public void letGo(Allocation allocation) {
        lock.run(() -> lifetimes.letGo(allocation));
    }

    /** Ends the hold of a native handle, whose user may have queued work that the scheduler cannot see. */
    public void takeBack(Allocation allocation) {
        lock.run(() -> {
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
        lock.lock();
        try {
            if (!allocation.closed) {
                lifetimes.close(allocation);
                transactions.closed(allocation);
            }
        } catch (OutOfMemoryError _) {
            // It is closed, and its memory goes with the device. This may be the end of a call whose work is queued.
        } finally {
            lock.unlock();
        }
    }

    /** The memory that waiting for queued work would free. The caller holds the lock. */
    public long awaitedBytes() {
        return lifetimes.awaitedBytes();
    }

    public Transactions transactions() {
        return transactions;
    }

    public UnreportedErrors unreported() {
        return unreported;
    }

    /** If this throws, it is called again. */
    private void retire(Task task) {
        TaskStream stream = requireNonNull(task.stream);
        if (task.failedItself && !stream.isInternal) {
            unreported.watch(stream, stream.errors);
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
            warn(e);
        }
        for (Use use : task.uses) {
            try {
                lifetimes.unpin(use.allocation());
            } catch (RuntimeException | Error e) {
                warn(e);
            }
        }
    }

    /** For what has no caller to be thrown to. */
    private static void warn(Throwable thrown) {
        try {
            if (!(thrown instanceof OutOfMemoryError)) {
                System.getLogger("dev.sugarcube")
                        .log(System.Logger.Level.WARNING, "A device's housekeeping has failed", thrown);
            }
        } catch (RuntimeException | Error _) {
            // The logger may be what has failed.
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
                try {
                    pollOrSubmit();
                } catch (RuntimeException | Error e) {
                    warn(e);
                    pause(Headroom.HEAP_PAUSE_NANOS);
                }
            }
        } finally {
            lock.unlock();
        }
    }

    @SuppressWarnings("WaitNotInLoop") // The loop is the poller's.
    private void pollOrSubmit() {
        if (timeline.needsPolling()) {
            timeline.poll();
        } else if (timeline.isIdle() && !backlog.isEmpty()) {
            long remaining = backlog.startedAt() + MAX_IDLE_NANOS - System.nanoTime();
            if (remaining <= 0) {
                submit();
            } else {
                pause(remaining);
            }
        } else {
            work.awaitUninterruptibly();
        }
    }

    @SuppressWarnings("WaitNotInLoop") // The loop is the poller's.
    private void pause(long nanos) {
        try {
            long _ = work.awaitNanos(nanos);
        } catch (InterruptedException | OutOfMemoryError _) {
            // Only closing the device ends the poller.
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
            stopped = true;
            work.signal();
        });
    }
}
