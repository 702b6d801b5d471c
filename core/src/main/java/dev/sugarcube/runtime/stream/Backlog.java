package dev.sugarcube.runtime.stream;

import dev.sugarcube.config.Key;
import java.util.ArrayList;
import java.util.List;

/**
 * The tasks that have not been submitted, by stream. Tasks of different streams never conflict here, because the
 * backlog is drained before one that would, so any order that keeps each stream's own is right.
 */
final class Backlog {
    private final int maxStreams;
    private final boolean interleaves;
    private final List<TaskStream> streams = new ArrayList<>();
    private boolean hasObservedTask;
    private int largeTasks;
    private int size;
    private long epoch;
    private long startedAt;

    Backlog(int maxStreams, Key.Scheduling scheduling) {
        this.maxStreams = maxStreams;
        this.interleaves = scheduling == Key.Scheduling.INTERLEAVED;
    }

    boolean isEmpty() {
        return streams.isEmpty();
    }

    int largeTasks() {
        return largeTasks;
    }

    /** The {@link System#nanoTime} of the oldest task. */
    long startedAt() {
        return startedAt;
    }

    /** Whether the task can join the others without their being drained first. */
    boolean admits(TaskStream stream, Task task) {
        for (Use use : task.uses) {
            Allocation allocation = use.allocation();
            if (allocation.queuedOn != stream && allocation.queued.conflicts(epoch, use)) {
                return false;
            }
        }
        return !stream.queued.isEmpty() || streams.size() < maxStreams;
    }

    /** If the heap runs out, nothing has changed. */
    void add(TaskStream stream, Task task) {
        if (stream.queued.isEmpty()) {
            streams.add(stream);
        }
        try {
            stream.queued.add(task);
        } catch (OutOfMemoryError e) {
            if (stream.queued.isEmpty()) {
                streams.removeLast();
            }
            throw e;
        }
        for (Use use : task.uses) {
            Allocation allocation = use.allocation();
            allocation.queuedOn = !allocation.queued.isIn(epoch) || allocation.queuedOn == stream ? stream : null;
            allocation.queued.add(epoch, use);
        }
        if (size++ == 0) {
            startedAt = System.nanoTime();
        }
        stream.queuedWeight += Math.max(1, task.launches());
        hasObservedTask |= task.observer != null;
        largeTasks += task.isLarge() ? 1 : 0;
    }

    /** The tasks, in the order in which they are to run. */
    List<Task> inOrder() {
        List<Task> tasks = new ArrayList<>(size);
        // A window's time must not take in what other streams have in the same batch.
        if (interleaves && streams.size() > 1 && !hasObservedTask) {
            for (int turn = 0, before = -1; tasks.size() > before; turn++) {
                before = tasks.size();
                for (TaskStream stream : streams) {
                    if (turn < stream.queued.size()) {
                        tasks.add(stream.queued.get(turn));
                    }
                }
            }
        } else {
            streams.forEach(stream -> tasks.addAll(stream.queued));
        }
        return tasks;
    }

    /** It needs no heap. */
    void clear() {
        while (!streams.isEmpty()) {
            TaskStream stream = streams.removeLast();
            stream.queued.clear();
            stream.queuedWeight = 0;
        }
        hasObservedTask = false;
        largeTasks = 0;
        size = 0;
        epoch++;
    }
}
