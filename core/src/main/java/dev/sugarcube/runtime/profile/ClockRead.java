package dev.sugarcube.runtime.profile;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Resolve;
import dev.sugarcube.driver.Command.Stamp;
import dev.sugarcube.driver.QuerySet;
import dev.sugarcube.driver.Span;
import dev.sugarcube.runtime.pool.Block;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskKind;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A task that brings some timestamps to the host. It owns its staging block. */
final class ClockRead extends Task {
    record Slot(QuerySets.Lease lease, int index) {}

    private final Block staging;
    private final List<Slot> slots;
    private final boolean stampsFirst;
    private final Consumer<ClockRead> retired;
    private final long[] ticks;
    private @Nullable SugarcubeException unreadable;

    /** With {@code stampsFirst} it reads the present time, and else what earlier submissions have written. */
    ClockRead(Block staging, List<Slot> slots, boolean stampsFirst, Consumer<ClockRead> retired) {
        super(TaskKind.NONE);
        this.staging = staging;
        this.slots = slots;
        this.stampsFirst = stampsFirst;
        this.retired = retired;
        this.ticks = new long[slots.size()];
    }

    static long stagingBytes(int slots) {
        return (long) slots * Block.ALIGNMENT;
    }

    private Span placeOf(int slot) {
        return staging.span().slice(stagingBytes(slot), Long.BYTES);
    }

    @Override
    public void encode(List<Command> out, @Nullable Span faultRecords) {
        for (int i = 0; i < slots.size(); i++) {
            QuerySet set = slots.get(i).lease().usedBy(this);
            if (stampsFirst) {
                out.add(new Stamp(set, slots.get(i).index()));
            }
            out.add(new Resolve(set, slots.get(i).index(), placeOf(i)));
        }
    }

    @Override
    public void retire() {
        try {
            unreadable = failure();
            for (int i = 0; unreadable == null && i < ticks.length; i++) {
                ticks[i] = placeOf(i).host().get(ValueLayout.JAVA_LONG_UNALIGNED, 0);
            }
        } catch (SugarcubeException e) {
            unreadable = e;
        } finally {
            staging.release();
        }
        retired.accept(this);
    }

    /** Once retired: why there are no timestamps, or null. */
    @Nullable
    SugarcubeException unreadable() {
        return unreadable;
    }

    long ticks(int slot) {
        return ticks[slot];
    }

    @Override
    public String toString() {
        return "read the clock";
    }
}
