package dev.sugarcube.runtime.profile;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.driver.QuerySet;
import dev.sugarcube.driver.Timestamps;
import dev.sugarcube.runtime.stream.Task;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A device's query sets, which are reused and stay within one budget. Guarded by the device's lock. */
public final class QuerySets {
    /** A set that goes back to the others when its last user releases it. Submissions in flight may still write it. */
    final class Lease {
        final QuerySet set;
        private int users;
        private @Nullable Task lastUse;

        private Lease(QuerySet set) {
            this.set = set;
        }

        /** Takes note that the set is in the commands of a task that is being submitted. */
        QuerySet usedBy(Task task) {
            lastUse = task;
            return set;
        }

        Lease retain() {
            users++;
            return this;
        }

        void release() {
            if (--users == 0) {
                idle.push(this);
            }
        }
    }

    private final @Nullable Timestamps clock;
    private final int budget;
    private final Set<Lease> all = new HashSet<>();
    private final Deque<Lease> idle = new ArrayDeque<>();

    public QuerySets(@Nullable Timestamps clock, Config config) {
        this.clock = clock;
        this.budget = clock == null ? 0 : Math.min(clock.maxSets(), config.get(Key.QUERY_BUDGET));
    }

    /** Null if the device has no clock or the budget is spent. */
    @Nullable
    Lease take() {
        if (idle.isEmpty() && clock != null && all.size() < budget) {
            idle.push(new Lease(clock.newSet().get()));
            all.add(idle.getFirst());
        }
        return idle.isEmpty() ? null : idle.pop().retain();
    }

    boolean needsIdleDevice() {
        return clock != null && clock.needsIdleDevice();
    }

    /** The time between two timestamps in nanoseconds, if they tell one. */
    OptionalLong nanosBetween(long start, long end) {
        return start == 0 || end - start <= 0 ? OptionalLong.empty() : OptionalLong.of(Math.max(1, nanos(end - start)));
    }

    long nanos(long ticks) {
        return Math.round(ticks * requireNonNull(clock).nanosPerTick());
    }

    /** Closes the sets that nothing needs. */
    public void trim() {
        for (Lease lease : List.copyOf(idle)) {
            if (lease.lastUse == null || lease.lastUse.hasRetired()) {
                idle.remove(lease);
                close(lease);
            }
        }
    }

    private void close(Lease lease) {
        if (all.remove(lease)) {
            lease.set.close();
        }
    }

    /** Called as the device closes, when nothing is in flight. */
    public void close() {
        List.copyOf(all).forEach(this::close);
    }
}
