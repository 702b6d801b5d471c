package dev.sugarcube.runtime.graph;

import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.Recorder;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.Script;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.Use;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a stream has recorded, and the holds on its memory. Guarded by the device's lock. */
final class Capture implements Recorder {
    final List<Task> steps = new ArrayList<>();
    final List<SetParam> params = new ArrayList<>();
    final Map<ParamCell, Allocation> cells = new HashMap<>();

    /** The allocations that were made meanwhile, with no first contents. */
    final List<Allocation> uninitialized = new ArrayList<>();

    @Nullable
    RuntimeException failure;

    private final Scheduler scheduler;
    private final Set<Allocation> held = new HashSet<>();

    Capture(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    @Override
    public void record(Task task) {
        for (Use use : task.uses()) {
            if (held.add(use.allocation())) {
                scheduler.hold(use);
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
    public void fail(RuntimeException cause) {
        failure = failure == null ? cause : failure;
    }

    /** Nobody can overwrite a closed temporary, so one replay's fault would otherwise spoil all later replays. */
    void renewTemporaries() {
        Use[] temporaries = uninitialized.stream()
                .filter(allocation -> allocation.isClosed() && held.contains(allocation))
                .map(Use::discarding)
                .toArray(Use[]::new);
        uninitialized.clear();
        if (temporaries.length > 0) {
            steps.addFirst(Task.marker("renew the temporaries", _ -> {}, temporaries));
        }
    }

    void releaseMemory() {
        params.forEach(set -> scheduler.close(set.cell));
        held.forEach(scheduler::letGo);
    }

    /** Ends a capture that makes no graph. */
    void discard() {
        Script.discard(steps);
        releaseMemory();
    }
}
