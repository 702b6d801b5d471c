package dev.sugarcube.driver.cuda;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Barrier;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Replay;
import dev.sugarcube.driver.Command.Resolve;
import dev.sugarcube.driver.Command.Stamp;
import dev.sugarcube.driver.Hazards;
import dev.sugarcube.driver.Span;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Spreads commands over lanes. Large transfers have one for each direction. Kernels of a submission that are linked by
 * their needs share a lane, since an event costs more than a brief kernel does, and those that are not run side by side.
 */
final class Planner {
    /** The lanes for kernels come first. The first of them takes the stamps, and other libraries' work. */
    static final int LANES = 6;

    private static final int KERNEL_LANES = 4;
    private static final int UPLOADS = 4;
    private static final int DOWNLOADS = 5;

    /** Such a transfer takes several times as long as an event. */
    private static final long LARGE_TRANSFER_BYTES = 1 << 20;

    /**
     * A command on its way to a lane. One that is a barrier does nothing, but all lanes wait for it. A resolve is for
     * the host, and gets none.
     */
    static final class Placed {
        final Command command;
        final Step step;
        int lane = -1;

        /** Leads to the first of the kernels that share a lane. */
        private Placed leader = this;

        private Placed(Command command, Step step) {
            this.command = command;
            this.step = step;
        }

        private boolean isKernel() {
            return command instanceof Dispatch || command instanceof Replay;
        }

        private Placed first() {
            while (leader.leader != leader) {
                leader = leader.leader;
            }
            return leader;
        }
    }

    private final List<Lane> lanes;
    private final Hazards<Step> hazards = new Hazards<>();
    private long steps;

    /** The last step that waits for all before it, and that all after it wait for. */
    private @Nullable Step fence;

    private boolean isFenceDue;

    Planner(List<Lane> lanes) {
        this.lanes = lanes;
    }

    /** The number of the newest step. */
    long newest() {
        return steps - 1;
    }

    void finishedUpTo(long number) {
        hazards.finishedUpTo(number);
    }

    /** Makes the next commands wait for all that is on the first lane's stream by then. */
    void fenceNext() {
        isFenceDue = true;
    }

    /** Returns steps with numbers in a row, which need only steps that have not finished, on other lanes. */
    List<Placed> plan(List<Command> commands) {
        List<Placed> plan = new ArrayList<>(commands.size());
        if (isFenceDue) {
            isFenceDue = false;
            add(new Barrier(), plan);
        }
        for (Command command : commands) {
            if (!(command instanceof Barrier)) {
                add(command, plan);
            }
        }
        int previous = -1;
        for (Placed placed : plan) {
            if (!(placed.command instanceof Resolve)) {
                place(placed, previous);
                previous = placed.lane < KERNEL_LANES ? placed.lane : previous;
            }
        }
        return plan;
    }

    private static boolean isFence(Command command) {
        return command instanceof Barrier || command instanceof Stamp;
    }

    private void add(Command command, List<Placed> plan) {
        Placed placed = new Placed(command, new Step(steps++));
        plan.add(placed);
        if (isFence(command)) {
            hazards.clear();
            return;
        }
        placed.step.findNeeds(command, hazards);
        if (!placed.isKernel()) {
            return;
        }
        long firstNumber = plan.getFirst().step.number;
        for (Step need : placed.step.needs) {
            Placed earlier = need.number < firstNumber ? null : plan.get((int) (need.number - firstNumber));
            if (earlier != null && earlier.isKernel()) {
                join(earlier.first(), placed.first());
            }
        }
    }

    private static void join(Placed a, Placed b) {
        if (a.step.number < b.step.number) {
            b.leader = a;
        } else {
            a.leader = b;
        }
    }

    private void place(Placed placed, int previous) {
        Step step = placed.step;
        if (isFence(placed.command)) {
            for (Lane lane : lanes) {
                if (hazards.isPending(lane.last)) {
                    step.needs.add(requireNonNull(lane.last));
                }
            }
            placed.lane = 0;
            fence = step;
        } else {
            if (hazards.isPending(fence)) {
                step.needs.add(requireNonNull(fence));
            }
            placed.lane = laneFor(placed, previous);
        }
        lanes.get(placed.lane).append(step);
    }

    private int laneFor(Placed placed, int previous) {
        if (placed.command instanceof Copy(Span from, Span to) && from.bytes() >= LARGE_TRANSFER_BYTES) {
            if (Memory.isOnHost(from) || Memory.isOnHost(to)) {
                return Memory.isOnHost(from) ? UPLOADS : DOWNLOADS;
            }
        }
        if (placed.first() != placed) {
            return placed.first().lane;
        }
        for (Step need : placed.step.needs) {
            int lane = lanes.indexOf(need.lane);
            if (lane < KERNEL_LANES && (need.isLast() || !placed.isKernel())) {
                return lane;
            }
        }
        return placed.isKernel() || previous < 0 ? freest() : previous;
    }

    /** The first idle lane, or else the one that has had nothing new for longest. */
    private int freest() {
        int freest = 0;
        long oldest = Long.MAX_VALUE;
        for (int i = 0; i < KERNEL_LANES; i++) {
            Step last = lanes.get(i).last;
            if (last == null || !hazards.isPending(last)) {
                return i;
            } else if (last.number < oldest) {
                oldest = last.number;
                freest = i;
            }
        }
        return freest;
    }
}
