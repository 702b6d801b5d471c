package dev.sugarcube.runtime.stream;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.stream.StreamMode.TaskRecorder;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds back a thread's tasks until it commits them, so that a tuner's candidate that throws halfway leaves its arrays
 * untouched. Transactions nest. A call that must wait for its work, such as a read, first commits all that its thread holds
 * back. The work of a class initializer that the action triggers is no part of the transaction.
 */
public final class Transactions {
    private final DeviceLock lock;
    private final Lifetimes lifetimes;
    private final BiConsumer<TaskStream, Task> accept;

    @SuppressWarnings("ThreadLocalUsage") // Each device has transactions of its own.
    private final ThreadLocal<@Nullable Transaction> current = new ThreadLocal<>();

    /** On all threads. While there is none, a launch is spared the look-up. */
    private final AtomicInteger count = new AtomicInteger();

    /** The action queues or records a task, under the lock. */
    Transactions(DeviceLock lock, Lifetimes lifetimes, BiConsumer<TaskStream, Task> accept) {
        this.lock = lock;
        this.lifetimes = lifetimes;
        this.accept = accept;
    }

    /** The caller must {@link #run} its action and must {@link #end} it. */
    public Transaction begin(TaskStream stream, KnownSteps knownSteps) {
        Transaction previous = current.get();
        Transaction outer =
                previous == null || isInitializing(previous, KnownSteps.step(knownSteps, 0)) ? null : previous;
        Transaction transaction = new Transaction(previous, outer, knownSteps, stream.isRecording());
        current.set(transaction);
        count.incrementAndGet();
        return transaction;
    }

    /** Runs the action of the thread's innermost transaction. Its frame marks where on the stack the transaction begins. */
    public void run(IntConsumer action, int argument) {
        action.accept(argument);
    }

    /** Whether a step is that of a class initializer that the transaction's action has set off. */
    private static boolean isInitializing(Transaction transaction, long step) {
        if (!transaction.checksEveryStep && transaction.knownSteps.include(step)) {
            return false;
        } else if (isInitializing(transaction)) {
            return true;
        }
        transaction.knownSteps.add(step);
        return false;
    }

    private static boolean isInitializing(Transaction transaction) {
        Headroom.requireLesserStack();
        boolean found = ClassInitializers.isAnyRunningWithin(Transactions.class, "run");
        transaction.checksEveryStep |= found;
        return found;
    }

    /** Hands the tasks of the thread's innermost transaction to the one around it, or else to their streams. */
    public void commit(Transaction transaction) {
        lock.run(() -> passOn(transaction));
    }

    /** Rolls back the tasks that have not been committed. */
    public void end(Transaction transaction) {
        current.set(transaction.previous);
        count.decrementAndGet();
        lock.lock();
        try {
            rollBack(transaction);
        } finally {
            lock.unlock();
        }
    }

    /** Runs an action whose tasks are not held back. They may overtake those that are. */
    public <T> T bypass(Supplier<T> action) {
        Transaction transaction = current.get();
        current.set(null);
        try {
            return action.get();
        } finally {
            current.set(transaction);
        }
    }

    /** Whether the calling thread is holding back any task. */
    public boolean isHoldingTasks() {
        for (Transaction transaction = open(); transaction != null; transaction = transaction.outer) {
            if (!transaction.entries.isEmpty()) {
                return true;
            }
        }
        return false;
    }

    /** Queues all that the calling thread holds back, and holds back no more until it begins another transaction. */
    public void commitEarly() {
        Transaction innermost = open();
        if (innermost != null && !isInitializing(innermost)) {
            lock.run(() -> {
                for (Transaction transaction = open(); transaction != null; transaction = transaction.outer) {
                    passOn(transaction);
                }
            });
        }
    }

    /** Commits, if so many bytes wait only for the tasks that the calling thread holds back, and tells whether they do. */
    public boolean commitToFree(long bytes) {
        long awaited = 0;
        for (Transaction transaction = open();
                transaction != null && transaction.isOpen && !transaction.isCaptured;
                transaction = transaction.outer) {
            awaited += transaction.awaitedBytes;
        }
        boolean frees = awaited > 0 && awaited >= bytes;
        if (frees) {
            commitEarly();
        }
        return frees;
    }

    /** Takes note that the calling thread has closed an allocation. The caller holds the lock. */
    void closed(Allocation allocation) {
        Transaction transaction = allocation.holds > 0 ? open() : null;
        if (transaction != null) {
            transaction.awaitedBytes += allocation.bytes();
        }
    }

    /** Takes note of a new allocation, whose contents the calling thread's transaction need not protect. */
    public Allocation made(Allocation allocation) {
        Transaction transaction = open();
        if (transaction != null
                && !isInitializing(transaction, KnownSteps.step(Allocation.class, allocation.bytes()))) {
            transaction.made.add(allocation);
        }
        return allocation;
    }

    /** The calling thread's transaction, if it has one that takes tasks. */
    @Nullable
    Transaction open() {
        Transaction transaction = count.get() == 0 ? null : current.get();
        return transaction != null && transaction.isOpen ? transaction : null;
    }

    /** Returns whether the task has been held back. The caller holds the lock, and its allocations are at rest. */
    boolean holdBack(TaskStream stream, Task task) {
        Transaction transaction = open();
        if (transaction == null
                || (stream.isInternal && !stream.isTuning())
                || touchesOnlyOwnMemory(task, transaction)
                || isInitializing(transaction, task.step())) {
            return false;
        }
        if (!canBeHeldBack(task)) {
            commitEarly();
            return false;
        }
        transaction.entries.add(new Transaction.Entry(stream, task));
        transaction.awaitedBytes += task.work() == TaskKind.WRITE ? task.bytes() : 0;
        for (Use use : task.uses) {
            use.allocation().holds++;
        }
        return true;
    }

    /**
     * Such a task needs no rollback. One sets a parameter, whose cell a capture must take over even if the launch
     * fails.
     */
    private static boolean touchesOnlyOwnMemory(Task task, Transaction transaction) {
        for (Use use : task.uses) {
            if (use.allocation().holds > 0 || !transaction.made.contains(use.allocation())) {
                return false;
            }
        }
        return task.uses.length > 0 && task.faultRecords() == 0;
    }

    private static boolean canBeHeldBack(Task task) {
        for (Use use : task.uses) {
            // Its owner may free it as soon as the array is closed.
            if (use.allocation().isBorrowed()) {
                return false;
            }
        }
        return task.isRecordable() || task.work() == TaskKind.WRITE;
    }

    private void passOn(Transaction transaction) {
        if (!transaction.isOpen) {
            return;
        }
        lock.requireOpen();
        Transaction.Failure failure = transaction.failure;
        if (failure != null && transaction.hasPartialWrite) {
            throw new SugarcubeException(
                    "A write has failed partway: " + failure.cause() + "\nFix: let that exception end the action.",
                    failure.cause());
        }
        Transaction outer = transaction.outer;
        if (outer != null && outer.isOpen) {
            outer.made.addAll(transaction.made);
            outer.entries.addAll(transaction.entries);
            outer.awaitedBytes += transaction.awaitedBytes;
            outer.failure = outer.failure != null ? outer.failure : failure;
            transaction.entries.clear();
            transaction.isOpen = false;
            return;
        }
        transaction.isOpen = false;
        TaskRecorder recorder = failure == null ? null : failure.stream().recorder();
        if (failure != null && recorder != null) {
            recorder.fail(failure.cause());
        }
        while (!transaction.entries.isEmpty()) {
            Transaction.Entry entry = transaction.entries.getFirst();
            accept.accept(entry.stream(), entry.task());
            transaction.entries.removeFirst();
            release(entry.task());
        }
    }

    private void rollBack(Transaction transaction) {
        while (!transaction.entries.isEmpty()) {
            Task task = transaction.entries.removeLast().task();
            for (Use use : task.uses) {
                // An array that the action has kept would lack its contents.
                if (use.writes() && !use.allocation().closed && transaction.made.contains(use.allocation())) {
                    use.allocation().endTrial();
                    lifetimes.close(use.allocation());
                }
            }
            task.retire();
            release(task);
        }
    }

    private void release(Task task) {
        for (Use use : task.uses) {
            lifetimes.release(use.allocation());
        }
    }
}
