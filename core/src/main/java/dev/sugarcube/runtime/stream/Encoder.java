package dev.sugarcube.runtime.stream;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Span;
import dev.sugarcube.runtime.fault.FaultLog;
import dev.sugarcube.runtime.pool.Pools;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns batches into commands: those of their tasks, with barriers, timestamps and the fault log. */
final class Encoder {
    private static final int MIN_FAULT_RECORDS = 32;
    private static final int MAX_IDLE_FAULT_LOGS = 64;

    private final Pools pools;
    private final @Nullable Tracer tracer;
    private final Deque<FaultLog> idleLogs = new ArrayDeque<>(MAX_IDLE_FAULT_LOGS);
    private final BarrierPlacer barriers;

    Encoder(Backend backend, Pools pools, @Nullable Tracer tracer) {
        this.barriers = BarrierPlacer.forQueue(backend.needsBarriers());
        this.pools = pools;
        this.tracer = tracer;
    }

    /** Starts the next submission with a barrier, because what came before it on the queue is not known. */
    void forceBarrier() {
        barriers.force();
    }

    /** Takes note that none of a batch's commands will run, its barriers included. It needs no heap. */
    void withdraw(Batch batch) {
        forceBarrier();
        for (int i = 0; i < batch.tasks.size(); i++) {
            for (Use use : batch.tasks.get(i).uses) {
                use.allocation().missedWrite |= use.writes();
            }
        }
    }

    List<Command> encode(Batch batch) {
        List<Command> commands = new ArrayList<>(2 * batch.tasks.size());
        int faultable = 0;
        for (Task task : batch.tasks) {
            faultable += task.faultRecords();
        }
        FaultLog log = faultable == 0 ? null : faultLog(faultable);
        batch.faults = log;
        if (log != null && !log.isClean()) {
            commands.add(log.clear());
            barriers.barrier(commands);
        }
        Tracer.BatchTrace trace = tracer == null ? null : tracer.begin();
        batch.trace = trace;
        int records = 0;
        Task previousWork = null;
        for (Task task : batch.tasks) {
            if (task.work() != TaskKind.NONE) {
                changeObserver(previousWork, task, commands);
                previousWork = task;
            }
            barriers.before(task, commands);
            int count = task.faultRecords();
            Span own = log == null || count == 0 ? null : log.records(records, count);
            records += count;
            if (trace == null || task.work() == TaskKind.NONE || requireNonNull(task.stream).isInternal) {
                task.encode(commands, own);
            } else {
                task.encode(commands, own, trace);
            }
        }
        changeObserver(previousWork, null, commands);
        if (log != null) {
            log.setClean(false);
            barriers.barrier(commands);
            commands.add(log.download(records));
        }
        if (trace != null) {
            trace.finish(commands);
        }
        return commands;
    }

    private static void changeObserver(@Nullable Task last, @Nullable Task next, List<Command> commands) {
        if (last != null && next != null && last.observer == next.observer) {
            return;
        }
        if (last != null && last.observer != null) {
            last.observer.after(last, commands);
        }
        if (next != null && next.observer != null) {
            next.observer.before(next, commands);
        }
    }

    private FaultLog faultLog(int records) {
        FaultLog idle = idleLogs.poll();
        if (idle != null && idle.capacity >= records) {
            return idle;
        }
        if (idle != null) {
            idle.release();
        }
        int capacity = Math.max(records, MIN_FAULT_RECORDS);
        try {
            return new FaultLog(pools, capacity);
        } catch (DeviceMemoryException _) {
            // Failing here would spoil every output of the batch.
            pools.trim();
            return new FaultLog(pools, capacity);
        }
    }

    /** Gives back what a batch's commands took. Doing so again changes nothing. */
    void recycle(Batch batch, boolean ran) {
        FaultLog log = batch.faults;
        batch.faults = null;
        if (log != null) {
            recycle(log);
        }
        Tracer.BatchTrace trace = batch.trace;
        batch.trace = null;
        if (trace != null) {
            trace.settle(ran);
        }
    }

    private void recycle(FaultLog log) {
        if (idleLogs.size() < MAX_IDLE_FAULT_LOGS) {
            idleLogs.push(log);
        } else {
            log.release();
        }
    }

    /** Gives back the idle fault logs. */
    void trim() {
        idleLogs.forEach(FaultLog::release);
        idleLogs.clear();
    }
}
