package dev.sugarcube.testing;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Replay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongUnaryOperator;

/**
 * Makes a fake device's submissions last as long as a test says that their groups take, and resets the device when one
 * passes the limit. It judges by those times, so the machine's load cannot set it off.
 */
public final class FakeWatchdog {
    private final DriverCalls calls;
    private final Duration limit;
    private final List<Duration> durations = new ArrayList<>();
    private final List<Long> ends = new ArrayList<>();
    private LongUnaryOperator nanosOfGroup = _ -> 0;
    private long firstReset = Long.MAX_VALUE;

    FakeWatchdog(DriverCalls calls, Duration limit) {
        this.calls = calls;
        this.limit = limit;
    }

    /** From now on each group takes so long, one after another. */
    public void groupsTake(Duration each) {
        groupsTake(_ -> each.toNanos());
    }

    /** The same, with the nanoseconds for each group's index. */
    public synchronized void groupsTake(LongUnaryOperator nanos) {
        nanosOfGroup = nanos;
    }

    /** How long each submission so far takes. */
    public synchronized List<Duration> durations() {
        return List.copyOf(durations);
    }

    synchronized void submitted(List<Command> commands) {
        long nanos = nanosOf(commands);
        durations.add(Duration.ofNanos(nanos));
        long now = System.nanoTime();
        long start = ends.isEmpty() || ends.getLast() - now < 0 ? now : ends.getLast();
        ends.add(start + Math.min(nanos, limit.toNanos()));
        firstReset = nanos > limit.toNanos() ? Math.min(firstReset, ends.size()) : firstReset;
    }

    private long nanosOf(List<Command> commands) {
        return commands.stream()
                .mapToLong(command -> switch (command) {
                    case Dispatch dispatch ->
                        FakeSlice.groupsOf(dispatch).map(nanosOfGroup).sum();
                    case Replay(FakeRecording recording) -> nanosOf(recording.commands);
                    default -> 0;
                })
                .sum();
    }

    /** Waits until a submission's time has passed, or the timeout has, and tells which. */
    boolean await(long ticket, Duration timeout) {
        long end;
        boolean isReset;
        synchronized (this) {
            isReset = firstReset <= ticket;
            end = ends.get((int) Math.min(ticket, firstReset) - 1);
        }
        long deadline = System.nanoTime() + timeout.toNanos();
        for (long now = System.nanoTime(); now - end < 0; now = System.nanoTime()) {
            if (now - deadline >= 0) {
                return false;
            }
            LockSupport.parkNanos(Math.min(end - now, deadline - now));
        }
        if (isReset) {
            calls.loseSilently();
            throw new DeviceLostException("the GPU was reset");
        }
        return true;
    }
}
