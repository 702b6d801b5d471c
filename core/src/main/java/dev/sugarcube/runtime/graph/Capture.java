package dev.sugarcube.runtime.graph;

import dev.sugarcube.compiler.frontend.capture.CompiledInArray;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.ClassInitializers;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.StreamMode.TaskRecorder;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.Use;
import java.lang.ref.Cleaner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a stream has recorded, and the holds on its memory. Guarded by the device's lock. */
final class Capture implements TaskRecorder {
    final List<Task> steps = new ArrayList<>();
    final List<SetParam> params = new ArrayList<>();
    final Map<ParamCell, Allocation> cells = new HashMap<>();

    /** The allocations that were made meanwhile, with no first contents. */
    final List<Allocation> uninitialized = new ArrayList<>();

    /** What the steps have taken from plain arrays and lists. */
    final Set<CompiledInArray> compiledIn = new HashSet<>();

    @Nullable
    ReplayGuard guard;

    @Nullable
    Throwable failure;

    /** Discards the capture if its stream becomes unreachable. */
    Cleaner.@Nullable Cleanable watch;

    private final Scheduler scheduler;
    private final Set<Allocation> held = new HashSet<>();
    private final List<String> initializers = ClassInitializers.running();
    private boolean isOver;

    Capture(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    @Override
    public void record(Task task) {
        for (Use use : task.uses()) {
            if (!held.contains(use.allocation())) {
                // In this order a full heap can only keep memory, and never lets go of it twice.
                scheduler.lifetimes().hold(use.allocation());
                held.add(use.allocation());
            }
        }
        if (task instanceof SetParam set) {
            params.add(set);
            cells.putIfAbsent(set.param, set.cell);
        } else {
            steps.add(task);
        }
    }

    @Override
    public void fail(Throwable cause) {
        failure = failure == null ? cause : failure;
    }

    @Override
    public boolean isInterrupted() {
        return !initializers.containsAll(ClassInitializers.running());
    }

    /** Nobody can overwrite a closed temporary, so one replay's fault would otherwise spoil all later replays. */
    void renewTemporaries() {
        Use[] temporaries = uninitialized.stream()
                .filter(allocation -> allocation.isClosed() && held.contains(allocation))
                .map(Use::discarding)
                .toArray(Use[]::new);
        uninitialized.clear();
        if (temporaries.length > 0) {
            steps.addFirst(Task.marker("renew the temporaries", temporaries));
        }
    }

    void releaseMemory() {
        params.forEach(set -> scheduler.close(set.cell));
        held.forEach(scheduler.lifetimes()::release);
    }

    /** Takes note that its memory and its steps are now a graph's. */
    void handOver() {
        isOver = true;
        stopWatching();
    }

    private void stopWatching() {
        if (watch != null) {
            watch.clean();
        }
    }

    /** Ends a capture that makes no graph. Once it has ended either way, this does nothing. */
    void discard() {
        if (!isOver) {
            isOver = true;
            EncodedGraph.discard(steps);
            releaseMemory();
            stopWatching();
        }
    }
}
