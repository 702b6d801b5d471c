package dev.sugarcube.runtime.profile;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stretch of a stream's work that is being timed. Guarded by the device's lock. */
public final class Window {
    /** Where a lease's set holds the start of its windows, and the end of the stream's work so far. */
    static final int START = 0;

    static final int END = 1;

    final TaskStream stream;

    /** Null if the host's clock times the window. */
    final QuerySets.@Nullable Lease start;

    final long hostStart = System.nanoTime();

    /** The tasks whose submissions have carried the two stamps. */
    @Nullable
    Task startedBy;

    @Nullable
    Task endedBy;

    QuerySets.@Nullable Lease end;

    boolean isOpen = true;
    boolean hasWork;
    long launches;
    long transferredBytes;

    @Nullable
    SugarcubeException failure;

    Window(TaskStream stream, QuerySets.@Nullable Lease start) {
        this.stream = stream;
        this.start = start;
    }

    boolean isOnDeviceClock() {
        return start != null;
    }

    void endsAt(QuerySets.Lease lease, Task task) {
        lease.retain();
        if (end != null) {
            end.release();
        }
        end = lease;
        endedBy = task;
    }

    /** The two stamps, or none if one has not reached the device. Waiting for such a one would never end. */
    List<ClockRead.Slot> stamps() {
        return start == null
                        || end == null
                        || startedBy == null
                        || endedBy == null
                        || startedBy.wasRefused()
                        || endedBy.wasRefused()
                ? List.of()
                : List.of(new ClockRead.Slot(start, START), new ClockRead.Slot(end, END));
    }

    void releaseQueries() {
        if (start != null) {
            start.release();
        }
        if (end != null) {
            end.release();
        }
    }
}
