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
    private boolean hasWatchedTask;
    private int largeTasks;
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

    void add(TaskStream stream, Task task) {
        for (Use use : task.uses) {
            Allocation allocation = use.allocation();
            allocation.queuedOn = !allocation.queued.isIn(epoch) || allocation.queuedOn == stream ? stream : null;
            allocation.queued.add(epoch, use);
        }
        if (streams.isEmpty()) {
            startedAt = System.nanoTime();
        }
        if (stream.queued.isEmpty()) {
            streams.add(stream);
        }
        stream.queued.add(task);
        stream.queuedWeight += Math.max(1, task.launches());
        hasWatchedTask |= task.watcher != null;
        largeTasks += task.isLarge() ? 1 : 0;
    }

    List<Task> drain() {
        List<Task> tasks = new ArrayList<>();
        // A window's time must not take in what other streams have in the same batch.
        if (interleaves && streams.size() > 1 && !hasWatchedTask) {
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
        for (TaskStream stream : streams) {
            stream.queued.clear();
            stream.queuedWeight = 0;
        }
        hasWatchedTask = false;
        largeTasks = 0;
        streams.clear();
        epoch++;
        return tasks;
    }
}
