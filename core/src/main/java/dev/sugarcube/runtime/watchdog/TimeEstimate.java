package dev.sugarcube.runtime.watchdog;

import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Command.Fill;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What some commands have the device do, and so how long they should take. */
final class TimeEstimate {
    /** About what a laptop's memory and a narrow bus reach. */
    private static final int BYTES_PER_NANO = 8;

    private final Map<KernelTiming, Long> groups = new LinkedHashMap<>();
    private long transferNanos;

    /** Zero for a command that is no transfer. */
    static long transferNanos(Command command) {
        long bytes = command instanceof Copy copy
                ? copy.to().bytes()
                : command instanceof Fill fill ? fill.span().bytes() : 0;
        return bytes / BYTES_PER_NANO;
    }

    void add(KernelTiming timing, long count) {
        groups.merge(timing, count, Long::sum);
    }

    void addTransfer(Command command) {
        transferNanos += transferNanos(command);
    }

    void add(TimeEstimate other) {
        other.groups.forEach(this::add);
        transferNanos += other.transferNanos;
    }

    long nanos() {
        long nanos = transferNanos;
        for (Map.Entry<KernelTiming, Long> share : groups.entrySet()) {
            nanos += share.getKey().nanos(share.getValue());
        }
        return nanos;
    }

    /** Tells the kernels' timings how long the commands took. */
    void timed(long nanos, boolean overran) {
        groups.forEach((timing, count) -> timing.timedWhole(count, nanos, overran));
    }

    List<String> kernels() {
        return groups.keySet().stream().map(timing -> timing.kernel).distinct().toList();
    }
}
