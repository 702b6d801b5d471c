package dev.sugarcube.runtime.profile;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Resolve;
import dev.sugarcube.driver.Command.Stamp;
import dev.sugarcube.driver.QuerySet;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.runtime.pool.Block;
import dev.sugarcube.runtime.pool.Pools;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.Tracer;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Puts a timestamp on either side of every task. Neighbours share one, and no two tasks overlap. */
record DeviceTracer(QuerySets sets, Pools pools, Trace trace) implements Tracer {
    /** Tasks in a row, whose stamps fit one set. */
    private record Run(QuerySets.Lease lease, Block staging, List<Task> tasks) {
        Span stamps() {
            return staging.span().slice(0, (tasks.size() + 1L) * Long.BYTES);
        }
    }

    @Override
    public BatchTrace begin() {
        return new BatchTrace() {
            private final List<Run> runs = new ArrayList<>();
            private final List<Task> untimed = new ArrayList<>();

            @Override
            public void time(Task task, List<Command> out, Runnable encode) {
                Run run = runs.isEmpty() ? null : runs.getLast();
                if (run == null || run.tasks().size() == QuerySet.SLOTS - 1) {
                    run = untimed.isEmpty() ? newRun() : null;
                    if (run != null) {
                        runs.add(run);
                        out.add(new Stamp(run.lease().set, 0));
                    }
                }
                encode.run();
                (run == null ? untimed : run.tasks()).add(task);
                if (run != null) {
                    out.add(new Stamp(run.lease().set, run.tasks().size()));
                }
            }

            @Override
            public void finish(List<Command> out) {
                runs.forEach(run -> out.add(new Resolve(run.lease().set, 0, run.stamps())));
            }

            @Override
            public void settle(boolean ran) {
                for (Run run : runs) {
                    if (ran) {
                        report(run);
                    }
                    run.staging().release();
                    run.lease().release();
                }
                if (ran) {
                    untimed.forEach(task -> trace.ran(task, 0, 0, OptionalLong.empty()));
                }
            }
        };
    }

    /** Null if there are no means for one. The work matters more than its time. */
    private @Nullable Run newRun() {
        QuerySets.Lease lease = null;
        try {
            lease = sets.take();
            return lease == null
                    ? null
                    : new Run(
                            lease,
                            pools.takeHost(Storage.Kind.DOWNLOAD, QuerySet.SLOTS * Long.BYTES),
                            new ArrayList<>());
        } catch (SugarcubeException _) {
            if (lease != null) {
                lease.release();
            }
            return null;
        }
    }

    private void report(Run run) {
        long[] ticks;
        try {
            ticks = run.stamps().host().toArray(ValueLayout.JAVA_LONG_UNALIGNED);
        } catch (SugarcubeException _) {
            ticks = new long[QuerySet.SLOTS];
        }
        for (int i = 0; i < run.tasks().size(); i++) {
            trace.ran(run.tasks().get(i), ticks[i], ticks[i + 1], sets.nanosBetween(ticks[i], ticks[i + 1]));
        }
    }
}
