package dev.sugarcube.runtime.stream;

import dev.sugarcube.SugarcubeException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds back a thread's tasks, so that an action that throws halfway leaves no trace on the arrays that it was given.
 * Drafts nest. A call that must wait for its work, such as a read, has all that its thread holds back queued first.
 * A class initializer that the action sets off is no part of it.
 */
public final class Drafts {
    private final Gate gate;
    private final Lifetimes lifetimes;
    private final BiConsumer<TaskStream, Task> accept;

    @SuppressWarnings("ThreadLocalUsage") // Each device has drafts of its own.
    private final ThreadLocal<@Nullable Draft> current = new ThreadLocal<>();

    /** On all threads. While there is none, a launch is spared the look-up. */
    private final AtomicInteger count = new AtomicInteger();

    /** The action queues or records a task, under the lock. */
    Drafts(Gate gate, Lifetimes lifetimes, BiConsumer<TaskStream, Task> accept) {
        this.gate = gate;
        this.lifetimes = lifetimes;
        this.accept = accept;
    }

    /** The caller must {@link #fill} it and {@link #end} it. */
    public Draft begin(TaskStream stream, Habits habits) {
        Draft previous = current.get();
        Draft outer = previous == null || isInitializing(previous, Habits.step(habits, 0)) ? null : previous;
        Draft draft = new Draft(previous, outer, habits, stream.recorder != null);
        current.set(draft);
        count.incrementAndGet();
        return draft;
    }

    /** Runs the action of the thread's innermost draft. Its frame marks where on the stack the draft begins. */
    public void fill(IntConsumer action, int argument) {
        action.accept(argument);
    }

    /** Whether a step is that of a class initializer that the draft's action has set off. */
    private static boolean isInitializing(Draft draft, long step) {
        if (!draft.isWary && draft.habits.include(step)) {
            return false;
        } else if (isInitializing(draft)) {
            return true;
        }
        draft.habits.add(step);
        return false;
    }

    private static boolean isInitializing(Draft draft) {
        boolean found = ClassInitializers.isAnyRunningWithin(Drafts.class, "fill");
        draft.isWary |= found;
        return found;
    }

    /** Hands the tasks of the thread's innermost draft to the one around it, or else to their streams. */
    public void keep(Draft draft) {
        gate.run(() -> pass(draft));
    }

    /** Drops the tasks that have not been kept. */
    public void end(Draft draft) {
        current.set(draft.previous);
        count.decrementAndGet();
        gate.lock.lock();
        try {
            drop(draft);
        } finally {
            gate.lock.unlock();
        }
    }

    /** Runs an action whose tasks are not held back. They may overtake those that are. */
    public <T> T bypass(Supplier<T> action) {
        Draft draft = current.get();
        current.set(null);
        try {
            return action.get();
        } finally {
            current.set(draft);
        }
    }

    /** Whether the calling thread is holding back any task. */
    public boolean isHoldingTasks() {
        for (Draft draft = open(); draft != null; draft = draft.outer) {
            if (!draft.entries.isEmpty()) {
                return true;
            }
        }
        return false;
    }

    /** Queues all that the calling thread holds back, and holds back no more until it begins another draft. */
    public void commit() {
        Draft innermost = open();
        if (innermost != null && !isInitializing(innermost)) {
            gate.run(() -> {
                for (Draft draft = open(); draft != null; draft = draft.outer) {
                    pass(draft);
                }
            });
        }
    }

    /** Commits, if so many bytes wait only for the tasks that the calling thread holds back, and tells whether they do. */
    public boolean commitToFree(long bytes) {
        long awaited = 0;
        for (Draft draft = open(); draft != null && draft.isOpen && !draft.isCaptured; draft = draft.outer) {
            awaited += draft.awaitedBytes;
        }
        boolean frees = awaited > 0 && awaited >= bytes;
        if (frees) {
            commit();
        }
        return frees;
    }

    /** Takes note that the calling thread has closed an allocation. The caller holds the lock. */
    void closed(Allocation allocation) {
        Draft draft = allocation.holds > 0 ? open() : null;
        if (draft != null) {
            draft.awaitedBytes += allocation.bytes();
        }
    }

    /** Takes note of a new allocation, whose contents the calling thread's draft need not protect. */
    public Allocation made(Allocation allocation) {
        Draft draft = open();
        if (draft != null && !isInitializing(draft, Habits.step(Allocation.class, allocation.bytes()))) {
            draft.made.add(allocation);
        }
        return allocation;
    }

    /** The calling thread's draft, if it has one that takes tasks. */
    @Nullable
    Draft open() {
        Draft draft = count.get() == 0 ? null : current.get();
        return draft != null && draft.isOpen ? draft : null;
    }

    /** Returns whether the task has been held back. The caller holds the lock, and its allocations are at rest. */
    boolean withhold(TaskStream stream, Task task) {
        Draft draft = open();
        if (draft == null
                || (stream.isInternal && stream.rehearsal == null)
                || isHarmless(task, draft)
                || isInitializing(draft, task.step())) {
            return false;
        }
        if (!canWait(task)) {
            commit();
            return false;
        }
        draft.entries.add(new Draft.Entry(stream, task));
        draft.awaitedBytes += task.work() == Work.WRITE ? task.bytes() : 0;
        for (Use use : task.uses) {
            use.allocation().holds++;
        }
        return true;
    }

    /** Such as the setting of a parameter, whose cell a capture must take over whatever becomes of the launch. */
    private static boolean isHarmless(Task task, Draft draft) {
        for (Use use : task.uses) {
            if (use.allocation().holds > 0 || !draft.made.contains(use.allocation())) {
                return false;
            }
        }
        return task.uses.length > 0 && task.faultRecords() == 0;
    }

    private static boolean canWait(Task task) {
        for (Use use : task.uses) {
            // Its owner may free it as soon as the array is closed.
            if (use.allocation().isBorrowed()) {
                return false;
            }
        }
        return task.isRecordable() || task.work() == Work.WRITE;
    }

    private void pass(Draft draft) {
        if (!draft.isOpen) {
            return;
        }
        gate.requireOpen();
        Draft.Failure failure = draft.failure;
        if (failure != null && draft.isTorn) {
            throw new SugarcubeException(
                    "A write has failed partway: " + failure.cause() + "\nFix: let that exception end the action.",
                    failure.cause());
        }
        Draft outer = draft.outer;
        if (outer != null && outer.isOpen) {
            outer.made.addAll(draft.made);
            outer.entries.addAll(draft.entries);
            outer.awaitedBytes += draft.awaitedBytes;
            outer.failure = outer.failure != null ? outer.failure : failure;
            draft.entries.clear();
            draft.isOpen = false;
            return;
        }
        draft.isOpen = false;
        Recorder recorder = failure == null ? null : failure.stream().recorder;
        if (failure != null && recorder != null) {
            recorder.fail(failure.cause());
        }
        while (!draft.entries.isEmpty()) {
            Draft.Entry entry = draft.entries.getFirst();
            accept.accept(entry.stream(), entry.task());
            draft.entries.removeFirst();
            letGo(entry.task());
        }
    }

    private void drop(Draft draft) {
        while (!draft.entries.isEmpty()) {
            Task task = draft.entries.removeLast().task();
            for (Use use : task.uses) {
                // An array that the action has kept would lack its contents.
                if (use.writes() && !use.allocation().closed && draft.made.contains(use.allocation())) {
                    use.allocation().endTrial();
                    lifetimes.close(use.allocation());
                }
            }
            task.retire();
            letGo(task);
        }
    }

    private void letGo(Task task) {
        for (Use use : task.uses) {
            lifetimes.letGo(use.allocation());
        }
    }
}
