package dev.sugarcube.runtime.graph;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Barrier;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Command.Fill;
import dev.sugarcube.driver.Recording;
import dev.sugarcube.driver.Span;
import dev.sugarcube.runtime.fault.FaultLog;
import dev.sugarcube.runtime.pool.Block;
import dev.sugarcube.runtime.pool.Pools;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.BarrierPlacer;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskKind;
import dev.sugarcube.runtime.stream.Tracer;
import dev.sugarcube.runtime.stream.Use;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Recorded tasks, encoded once with the barriers that they need among themselves. Their allocations must be held for as
 * long as this is open. Guarded by the device's lock.
 */
public final class EncodedGraph {
    private static final Barrier BARRIER = new Barrier();

    private final List<Task> steps;
    private final Use[] uses;
    private final int faultRecords;
    private final int launches;
    private final List<List<Command>> commandsByStep = new ArrayList<>();

    /** The steps' commands hold its address, so each replay copies it to the log of its batch. */
    private final @Nullable Block faultLog;

    private final @Nullable Recording recording;
    private final List<Command> body;

    /**
     * If this throws, the steps are still the caller's to retire.
     *
     * @param inputs what is written just before each replay
     */
    public EncodedGraph(List<Task> steps, List<Use> inputs, Pools pools, Backend backend) {
        this.steps = steps;
        this.uses = merged(Stream.concat(inputs.stream(), steps.stream().flatMap(step -> step.uses().stream())));
        this.faultRecords = steps.stream().mapToInt(Task::faultRecords).sum();
        this.launches = steps.stream().mapToInt(Task::launches).sum();
        this.faultLog = faultRecords == 0 ? null : pools.takeFaultLog(faultRecords * FaultLog.RECORD_BYTES);
        try {
            List<Command> commands = encodeSteps(backend);
            this.recording = commands.isEmpty() ? null : backend.prebuild(commands);
            this.body = recording == null ? commands : List.of(new Command.Replay(recording));
        } catch (RuntimeException | Error e) {
            if (faultLog != null) {
                faultLog.release();
            }
            throw e;
        }
    }

    /**
     * One use for each allocation that covers all of its uses, so that ordering a replay costs no more for a longer
     * graph.
     */
    private static Use[] merged(Stream<Use> uses) {
        Map<Allocation, Use> merged = new LinkedHashMap<>();
        uses.forEach(use -> merged.merge(
                use.allocation(),
                use,
                (a, b) -> new Use(
                        a.allocation(),
                        Math.min(a.start(), b.start()),
                        Math.max(a.end(), b.end()),
                        a.reads() || b.reads(),
                        a.writes() || b.writes(),
                        false)));
        return merged.values().toArray(Use[]::new);
    }

    private List<Command> encodeSteps(Backend backend) {
        List<Command> commands = new ArrayList<>();
        BarrierPlacer barriers = BarrierPlacer.forGraph(backend.needsBarriers());
        int records = 0;
        for (Task step : steps) {
            barriers.before(step, commands);
            int start = commands.size();
            step.encode(commands, step.faultRecords() == 0 ? null : records(records, step.faultRecords()));
            records += step.faultRecords();
            commandsByStep.add(List.copyOf(commands.subList(start, commands.size())));
        }
        return commands;
    }

    private Span records(int first, int count) {
        return FaultLog.recordsIn(requireNonNull(faultLog), first, count);
    }

    /** A task that runs the tasks that write the inputs, and then the steps. The action runs when it retires. */
    Task replay(List<Task> setInputs, Runnable retired) {
        return new Replay(setInputs, retired);
    }

    /** Called once, when no replay is in flight. */
    void close() {
        if (recording != null) {
            recording.close();
        }
        if (faultLog != null) {
            faultLog.release();
        }
        discard(steps);
    }

    /** Releases what recorded tasks hold. */
    static void discard(List<Task> steps) {
        steps.forEach(Task::retire);
    }

    private final class Replay extends Task {
        private final List<Task> setInputs;
        private final Runnable retired;

        Replay(List<Task> setInputs, Runnable retired) {
            super(steps.isEmpty() ? TaskKind.NONE : TaskKind.REPLAY, EncodedGraph.this.uses);
            this.setInputs = setInputs;
            this.retired = retired;
        }

        @Override
        public void encode(List<Command> out, @Nullable Span batchRecords) {
            begin(out);
            out.addAll(body);
            end(out, batchRecords);
        }

        @Override
        public void encode(List<Command> out, @Nullable Span batchRecords, Tracer.BatchTrace trace) {
            begin(out);
            for (int i = 0; i < steps.size(); i++) {
                List<Command> commands = commandsByStep.get(i);
                if (steps.get(i).work() != TaskKind.NONE) {
                    out.add(BARRIER);
                    trace.time(steps.get(i), out, () -> out.addAll(commands));
                }
            }
            end(out, batchRecords);
        }

        private void begin(List<Command> out) {
            if (faultLog != null) {
                // An earlier replay may still be copying its records.
                out.add(BARRIER);
                out.add(new Fill(records(0, faultRecords), 0));
            }
            setInputs.forEach(task -> task.encode(out, null));
            if (faultLog != null || !setInputs.isEmpty()) {
                out.add(BARRIER);
            }
        }

        private void end(List<Command> out, @Nullable Span batchRecords) {
            if (batchRecords != null) {
                out.add(BARRIER);
                out.add(new Copy(records(0, faultRecords), batchRecords));
            }
        }

        @Override
        public int faultRecords() {
            return faultRecords;
        }

        @Override
        public boolean isReplay() {
            return true;
        }

        @Override
        public List<Task> steps() {
            return Stream.concat(setInputs.stream(), steps.stream()).toList();
        }

        @Override
        public int launches() {
            return launches;
        }

        @Override
        public void retire() {
            retired.run();
        }

        @Override
        public String toString() {
            return "replay " + steps.size() + " tasks";
        }
    }
}
