package dev.sugarcube.runtime.watchdog;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.lower.groups.GridSlices;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Barrier;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Groups;
import dev.sugarcube.driver.Command.Replay;
import dev.sugarcube.driver.Span;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A submission of the runtime's, which is cut into parts that each stay clear of the watchdog. */
final class PacedSubmission {
    private static final Barrier BARRIER = new Barrier();

    /** A slice of the size that a launch starts with samples the grid in so many places. */
    private static final int RUNS_PER_SLICE = 32;

    final long ticket;
    private final Deque<Command> rest;
    private final Watchdog watchdog;
    private final int maxGroups;
    private final Supplier<Span> countsOnHost;

    /** The counts of the next command, if it is an indirect dispatch and they have been read. */
    private Groups.@Nullable Counted counts;

    /** The groups of the next command, if it is a dispatch that has been cut. */
    private GridSlices.@Nullable Line line;

    private long nextPlace;

    PacedSubmission(
            long ticket, List<Command> commands, Watchdog watchdog, int maxGroups, Supplier<Span> countsOnHost) {
        this.ticket = ticket;
        this.rest = new ArrayDeque<>(commands);
        this.watchdog = watchdog;
        this.maxGroups = maxGroups;
        this.countsOnHost = countsOnHost;
    }

    boolean isDone() {
        return rest.isEmpty();
    }

    /** Gives what the last part has downloaded. */
    void countsAre(int[] axes) {
        counts = new Groups.Counted(axes[0], axes[1], axes[2]);
    }

    SubmissionPart cut() {
        SubmissionPart part = new SubmissionPart(this);
        boolean hasRoom = true;
        while (hasRoom && !rest.isEmpty()) {
            hasRoom = switch (rest.getFirst()) {
                case Dispatch dispatch -> takeDispatch(part, dispatch);
                case Replay(PacedRecording recording) -> takeReplay(part, recording);
                case Command other -> takeOther(part, other);
            };
        }
        return part;
    }

    /** Moves the next command to the part, in the form that the driver takes, if it fits. */
    private boolean take(SubmissionPart part, Command forDriver, long nanos) {
        if (nanos > 0 && part.expectedNanos > 0 && part.expectedNanos + nanos > watchdog.targetNanos()) {
            return false;
        }
        part.commands.add(forDriver);
        part.expectedNanos += nanos;
        dropNext();
        return true;
    }

    private void dropNext() {
        rest.removeFirst();
        counts = null;
        line = null;
    }

    private boolean takeOther(SubmissionPart part, Command command) {
        boolean fits = take(part, command, TimeEstimate.transferNanos(command));
        if (fits) {
            part.estimate.addTransfer(command);
        }
        return fits;
    }

    private boolean takeReplay(SubmissionPart part, PacedRecording recording) {
        long nanos = recording.estimate().nanos();
        if (nanos > watchdog.targetNanos()) {
            dropNext();
            recording.commands().reversed().forEach(rest::addFirst);
            return true;
        }
        boolean fits = take(part, new Replay(recording.prebuilt()), nanos);
        if (fits) {
            part.estimate.add(recording.estimate());
        }
        return fits;
    }

    private boolean takeDispatch(SubmissionPart part, Dispatch dispatch) {
        if (counts == null && SlicedPipeline.needsCountsOnHost(dispatch)) {
            part.commands.add(BARRIER);
            part.commands.add(new Copy(((Groups.Indirect) dispatch.groups()).counts(), countsOnHost.get()));
            part.readsCounts = true;
            return false;
        }
        Groups grid = counts != null ? counts : dispatch.groups();
        long groups = SlicedPipeline.groupsOf(grid);
        if (groups == 0) {
            dropNext();
            return true;
        }
        KernelTiming timing = SlicedPipeline.of(dispatch).timingOf(dispatch.scalars(), groups, watchdog);
        if (line == null && groups <= timing.sliceGroups()) {
            boolean fits = take(part, SlicedPipeline.whole(dispatch), Math.max(1, timing.nanos(groups)));
            if (fits) {
                part.estimate.add(timing, groups);
            }
            return fits;
        }
        if (part.expectedNanos == 0) {
            takeSlice(part, dispatch, (Groups.Counted) grid, timing);
        }
        return false;
    }

    private void takeSlice(SubmissionPart part, Dispatch dispatch, Groups.Counted grid, KernelTiming timing) {
        SlicedPipeline pipeline = SlicedPipeline.of(dispatch);
        if (line == null) {
            line = pipeline.slices.lineUp(grid.x(), grid.y(), grid.z(), timing.sliceGroups() / RUNS_PER_SLICE);
            nextPlace = 0;
        }
        GridSlices.Line order = requireNonNull(line);
        double groupsPerPlace = (double) order.groups() / order.length();
        // An indirect dispatch keeps its own grid, so a slice can have no more places than that has groups.
        long mostPlaces = Math.min(order.groups(), (long) maxGroups * maxGroups);
        long wanted = Math.clamp((long) (timing.sliceGroups() / groupsPerPlace), 1, mostPlaces);
        int places = (int) Math.min(wanted, order.length() - nextPlace);
        int rows = Math.ceilDiv(places, maxGroups);
        part.commands.add(dispatch.with(
                pipeline.loaded,
                pipeline.slices.slice(dispatch.scalars(), order, nextPlace, places),
                counts != null ? dispatch.groups() : new Groups.Counted(Math.ceilDiv(places, rows), rows, 1)));
        part.commands.add(BARRIER);
        long groups = Math.max(1, Math.round(places * groupsPerPlace));
        part.estimate.add(timing, groups);
        part.expectedNanos = timing.nanos(groups);
        part.timedSlice = nanos -> timing.timedSlice(groups, nanos, places < wanted);
        nextPlace += places;
        if (nextPlace == order.length()) {
            dropNext();
        }
    }
}
