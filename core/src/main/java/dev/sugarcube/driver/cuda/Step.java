package dev.sugarcube.driver.cuda;

import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Hazards;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A command's place in the order of a device's work, or of a graph's. */
final class Step implements Hazards.Step<Step> {
    private static final Comparator<Step> LATEST_FIRST = (a, b) -> Long.compare(b.number, a.number);

    final long number;

    /** The earlier steps that must finish first. Emptied once the step is issued, so that they can be collected. */
    final List<Step> needs = new ArrayList<>(2);

    @Nullable
    Lane lane;

    /** In a stream, an event that comes with or after this step; in a graph, its node. */
    long handle;

    Step(long number) {
        this.number = number;
    }

    @Override
    public long number() {
        return number;
    }

    @Override
    public void dependOn(Step earlier) {
        // In a chain, each argument leads to the same step.
        if (needs.isEmpty() || needs.getLast() != earlier) {
            needs.add(earlier);
        }
    }

    /** Finds its needs, the latest first, from the exact addresses that its command touches. */
    void findNeeds(Command command, Hazards<Step> hazards) {
        Accesses.forEach(command, (span, writes) -> {
            long start = Memory.addressOf(span);
            hazards.touch(this, start, start + span.bytes(), writes);
        });
        if (needs.size() > 1) {
            needs.sort(LATEST_FIRST);
        }
    }

    /** Whether nothing has been put on its lane after it. */
    boolean isLast() {
        return lane != null && lane.last == this;
    }
}
