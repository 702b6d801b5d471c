package dev.sugarcube.runtime.stream;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.config.Config;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.pool.Pools;
import dev.sugarcube.runtime.stream.StreamMode.TaskRecorder;
import org.jspecify.annotations.Nullable;

/**
 * Takes the tasks of all of a device's streams, on their callers' threads, and passes each to the thread's {@link
 * Transaction}, to its stream's recorder or to the {@link BatchQueue}.
 *
 * <p>The heap may run out anywhere. A task is then either not queued, and its call throws, or queued for good.
 */
public final class Scheduler {
    private static final int MAX_HEAP_PAUSES = 20;

    private final DeviceLock lock;
    private final Lifetimes lifetimes;
    private final Transactions transactions;
    private final BatchQueue queue;
    private final StreamErrors errors;

    /** The first of a linked list of those that have yet to be queued. */
    private @Nullable FailedWriteTask failedWrites;

    /** Starts the device's poller thread. */
    public Scheduler(DeviceLock lock, Backend backend, Pools pools, Config config, Observers observers) {
        this.lock = lock;
        this.lifetimes = new Lifetimes(lock);
        this.transactions = new Transactions(lock, lifetimes, this::accept);
        this.errors = new StreamErrors(lock, observers.unreported());
        this.queue = BatchQueue.start(lock, backend, pools, lifetimes, config, observers);
    }

    /**
     * Queues a task, or records it if the stream is capturing. If this throws, it did neither and the task will not
     * retire.
     *
     * @return whether it was queued, or will be if the thread commits its {@link Transaction}
     */
    public boolean enqueue(TaskStream stream, Task task) {
        lock.lock();
        try {
            if (!task.isReplay()) {
                requireStable(task.uses);
            }
            lock.requireOpen();
            return transactions.holdBack(stream, task) ? !stream.isRecording() : accept(stream, task);
        } finally {
            lock.unlock();
        }
    }

    private boolean accept(TaskStream stream, Task task) {
        TaskRecorder recorder = stream.recorder();
        if (recorder != null && task.isRecordable()) {
            recorder.record(task);
            return false;
        } else if (recorder != null) {
            refuseWhileRecording(stream, "The task \"" + task + "\"");
        }
        queueFailedWrites();
        clearLazily(stream, task);
        queue.add(stream, task);
        for (Use use : task.uses) {
            use.allocation().unclearedFrom = Math.max(use.allocation().unclearedFrom, use.end());
            use.allocation().writesQueued += use.writes() ? 1 : 0;
        }
        queue.throttle();
        return true;
    }

    /** New arrays are zeroed lazily: only when a task could see bytes that nothing has written yet. */
    private void clearLazily(TaskStream stream, Task task) {
        for (Use use : task.uses) {
            Allocation allocation = use.allocation();
            long from = allocation.unclearedFrom;
            long size = allocation.bytes();
            if (use.end() > from
                    && !(use.overwrites() && use.start() <= from && (use.end() == size || use.end() % 4 == 0))) {
                queue.add(stream, TransferTask.clearLate(allocation, from));
                allocation.unclearedFrom = size;
            }
        }
    }

    /** Waits until no relocation is copying the allocations, and throws if the device or one of them is closed. */
    private void requireStable(Use... uses) {
        for (int i = 0; i < uses.length; i++) {
            lock.requireOpen();
            Allocation allocation = uses[i].allocation();
            if (allocation.closed) {
                throw allocation.closedError();
            }
            if (allocation.move != null) {
                Headroom.requireLesserStack();
                await(allocation.move);
                // The lock was free meanwhile.
                i = -1;
            }
        }
    }

    /** Runs an action that writes a range with several tasks. If it throws after queuing one, the range is spoilt. */
    public void writeInParts(TaskStream stream, Use target, Runnable action) {
        FailedWriteTask failedWrite = new FailedWriteTask(stream, target);
        int before = lock.call(() -> target.allocation().writesQueued);
        try {
            action.run();
        } catch (RuntimeException | Error e) {
            lock.lock();
            try {
                if (target.allocation().writesQueued != before) {
                    // Queuing it takes heap, so that is left to the next task, which is the first that could tell.
                    failedWrite.cause.initCause(e);
                    failedWrite.next = failedWrites;
                    failedWrites = failedWrite;
                }
                Transaction transaction = transactions.open();
                if (transaction != null) {
                    transaction.hasPartialWrite = true;
                }
                failCapture(stream, e);
            } finally {
                lock.unlock();
            }
            throw e;
        }
    }

    private void queueFailedWrites() {
        for (; failedWrites != null; failedWrites = failedWrites.next) {
            if (!failedWrites.lastUse().allocation().isAwaitingRelease()) {
                queue.add(failedWrites.writer, failedWrites);
            }
        }
    }

    /**
     * Precedes a call that needs its work to run now. It commits the thread's transactions, and if the stream is
     * recording, fails the capture and throws.
     *
     * @param what the call's name in the message
     */
    public void refuseWhileRecording(TaskStream stream, String what) {
        transactions.commitEarly();
        if (stream.isRecording()) {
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
            TaskRecorder recorder = stream.recorder();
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

    /** Submits a queued task if need be, and waits until it has retired. */
    public void await(Task task) {
        lock.run(() -> {
            if (task.isHeldBack()) {
                transactions.commitEarly();
            }
            queue.await(task);
        });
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

    /** Keeps an open allocation alive and in place until {@link Lifetimes#release}. */
    public void hold(Use use) {
        lock.run(() -> {
            requireStable(use);
            use.allocation().holds++;
        });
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

    public BatchQueue queue() {
        return queue;
    }

    public Lifetimes lifetimes() {
        return lifetimes;
    }

    public Transactions transactions() {
        return transactions;
    }

    public StreamErrors errors() {
        return errors;
    }
}
