package dev.sugarcube.runtime.memory;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.config.Log;
import dev.sugarcube.runtime.events.HostEvent;
import dev.sugarcube.runtime.events.HostEvents;
import dev.sugarcube.runtime.pool.Pools;
import dev.sugarcube.runtime.pool.RelocationPlan;
import dev.sugarcube.runtime.stream.DeviceLock;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.TaskStream;

/** Moves arrays out of outdated and sparse pages, so that those can be freed. */
public record Relocator(DeviceLock lock, Scheduler scheduler, Pools pools, HostEvents events, Log log) {
    /**
     * Relocates with one submission after all earlier work, and waits for it.
     *
     * @param outOfMemory whether memory has run out
     * @return whether anything has moved
     */
    boolean relocate(boolean outOfMemory) {
        try {
            return lock.call(() -> {
                lock.requireOpen();
                RelocationPlan plan = pools.planRelocation(outOfMemory);
                if (plan.moves().isEmpty()) {
                    plan.cancel();
                    return false;
                }
                run(new RelocationTask(plan, scheduler.queue()::forceBarrier));
                return true;
            });
        } catch (DeviceLostException e) {
            throw scheduler.queue().lose(e);
        }
    }

    private void run(RelocationTask task) {
        HostEvent event = events.begin(HostEvent.Kind.RELOCATE);
        TaskStream own = new TaskStream();
        task.begin();
        try {
            scheduler.queue().submitNow(own, task);
        } catch (RuntimeException | Error e) {
            task.cancel();
            throw e;
        }
        scheduler.await(task);
        // The task reports its own failure.
        var _ = scheduler.errors().take(own, null);
        task.report();
        event.end("", task.bytes());
        log.write(
                Log.Topic.MEMORY,
                Log.Level.BASIC,
                () -> "moved " + task.uses().size() + " arrays, " + task.bytes() + " bytes");
    }
}
