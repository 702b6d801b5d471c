package dev.sugarcube.runtime.stream;

import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Barrier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Puts a barrier before each task that conflicts with one since the last barrier. Two tasks conflict if they use the same
 * bytes and one of them writes there.
 */
public final class BarrierPlacer {
    private static final Barrier BARRIER = new Barrier();

    private final Function<Allocation, Footprint> sinceBarrier;

    /** Counts barriers. A new epoch empties every footprint at once. */
    private long epoch;

    private boolean isForced;

    private BarrierPlacer(Function<Allocation, Footprint> sinceBarrier) {
        this.sinceBarrier = sinceBarrier;
    }

    /** For a device's one queue. The footprints are in the allocations, which spares each launch a look-up. */
    static BarrierPlacer forQueue() {
        return new BarrierPlacer(allocation -> allocation.sinceBarrier);
    }

    /** For the steps of a graph, which are ordered among themselves alone. */
    public static BarrierPlacer forGraph() {
        Map<Allocation, Footprint> footprints = new HashMap<>();
        return new BarrierPlacer(allocation -> footprints.computeIfAbsent(allocation, _ -> new Footprint()));
    }

    /** Appends a barrier if the task needs one, and takes note of its uses. Its own commands come next. */
    public void before(Task task, List<Command> out) {
        for (Use use : task.uses) {
            if ((isForced && use.bytes() > 0)
                    || sinceBarrier.apply(use.allocation()).conflicts(epoch, use)) {
                barrier(out);
                break;
            }
        }
        for (Use use : task.uses) {
            sinceBarrier.apply(use.allocation()).add(epoch, use);
        }
    }

    void barrier(List<Command> out) {
        out.add(BARRIER);
        isForced = false;
        epoch++;
    }

    /** Puts a barrier before the next task that uses memory, because what came before it is not known. */
    void force() {
        isForced = true;
    }
}
