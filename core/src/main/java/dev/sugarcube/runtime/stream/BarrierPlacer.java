package dev.sugarcube.runtime.stream;

import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Barrier;
import dev.sugarcube.driver.Hazards;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Puts a barrier before each task that depends on one since the last barrier, unless the driver needs none. */
public final class BarrierPlacer {
    private static final Barrier BARRIER = new Barrier();

    /** Accesses are remembered until the next barrier, so a run of independent tasks, such as reads, must have an end. */
    static final int MAX_TASKS_BETWEEN_BARRIERS = 1024;

    /** A barrier on each side of a task with more uses, such as a large replay, costs less than looking them up. */
    static final int MAX_TRACKED_USES = 256;

    static final class Step implements Hazards.Step<Step> {
        private final long number;
        private boolean needsBarrier;

        private Step(long number) {
            this.number = number;
        }

        @Override
        public long number() {
            return number;
        }

        @Override
        public void dependOn(Step earlier) {
            needsBarrier = true;
        }
    }

    private final boolean isNeeded;
    private final Function<Allocation, Hazards<Step>> hazardsOf;
    private long steps;
    private long lastBeforeBarrier = -1;
    private boolean isForced;

    private BarrierPlacer(boolean isNeeded, Function<Allocation, Hazards<Step>> hazardsOf) {
        this.isNeeded = isNeeded;
        this.hazardsOf = hazardsOf;
    }

    /** For a device's one queue. The hazards are in the allocations, which spares each launch a look-up. */
    static BarrierPlacer forQueue(boolean isNeeded) {
        return new BarrierPlacer(isNeeded, Allocation::hazards);
    }

    /** For the steps of a graph, which are ordered among themselves alone. */
    public static BarrierPlacer forGraph(boolean isNeeded) {
        Map<Allocation, Hazards<Step>> hazards = new HashMap<>();
        return new BarrierPlacer(isNeeded, allocation -> hazards.computeIfAbsent(allocation, _ -> new Hazards<>()));
    }

    /** Appends a barrier if the task needs one, and takes note of its uses. Its own commands come next. */
    public void before(Task task, List<Command> out) {
        if (!isNeeded) {
            return;
        }
        if (task.uses.length > MAX_TRACKED_USES) {
            barrier(out);
            steps++;
            force();
            return;
        }
        isForced |= steps - lastBeforeBarrier > MAX_TASKS_BETWEEN_BARRIERS;
        Step step = new Step(steps);
        for (Use use : task.uses) {
            step.needsBarrier |= isForced && use.bytes() > 0;
            if (use.reads() || use.writes()) {
                Hazards<Step> hazards = hazardsOf.apply(use.allocation());
                hazards.finishedUpTo(lastBeforeBarrier);
                hazards.touch(step, use.start(), use.end(), use.writes());
            }
        }
        if (step.needsBarrier) {
            barrier(out);
        }
        steps++;
    }

    void barrier(List<Command> out) {
        out.add(BARRIER);
        isForced = false;
        lastBeforeBarrier = steps - 1;
    }

    /** Puts a barrier before the next task that uses memory, because what came before it is not known. */
    void force() {
        isForced = true;
    }
}
