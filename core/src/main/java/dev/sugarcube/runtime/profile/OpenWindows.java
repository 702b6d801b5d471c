package dev.sugarcube.runtime.profile;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Stamp;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskKind;
import dev.sugarcube.runtime.stream.TaskObserver;
import dev.sugarcube.runtime.stream.TaskStream;
import java.util.List;
import java.util.stream.Stream;

/** The windows that were open on a stream when a task was queued, the oldest first. They share one end stamp. */
final class OpenWindows implements TaskObserver {
    private final List<Window> windows;

    private OpenWindows(List<Window> windows) {
        this.windows = windows;
    }

    static List<Window> of(TaskStream stream) {
        return stream.observer() instanceof OpenWindows open ? open.windows : List.of();
    }

    static void open(Window window) {
        set(
                window.stream,
                Stream.concat(of(window.stream).stream(), Stream.of(window)).toList());
    }

    static void close(Window window) {
        window.isOpen = false;
        set(
                window.stream,
                of(window.stream).stream().filter(other -> other.isOpen).toList());
    }

    private static void set(TaskStream stream, List<Window> windows) {
        stream.setObserver(windows.isEmpty() ? null : new OpenWindows(windows));
    }

    @Override
    public void queued(Task task) {
        for (Window window : windows) {
            window.hasWork |= task.bytes() > 0 || task.work() == TaskKind.LAUNCH || task.work() == TaskKind.REPLAY;
            window.launches += task.launches();
            window.transferredBytes += task.work().crossesToHost() ? task.bytes() : 0;
        }
    }

    @Override
    public void before(Task first, List<Command> out) {
        QuerySets.Lease stamped = null;
        for (Window window : windows) {
            if (window.isOpen
                    && window.start != null
                    && (window.startedBy == null || !window.startedBy.isSubmitted())) {
                window.startedBy = first;
                if (window.start != stamped) {
                    stamped = window.start;
                    out.add(new Stamp(stamped.usedBy(first), Window.START));
                }
            }
        }
    }

    @Override
    public void after(Task last, List<Command> out) {
        List<Window> timed = windows.stream()
                .filter(window -> window.isOpen && window.isOnDeviceClock())
                .toList();
        if (!timed.isEmpty()) {
            QuerySets.Lease lease = requireNonNull(timed.getLast().start);
            out.add(new Stamp(lease.usedBy(last), Window.END));
            timed.forEach(window -> window.endsAt(lease, last));
        }
    }

    @Override
    public void retired(Task task) {
        for (Window window : windows) {
            window.failure = window.failure != null ? window.failure : task.failure();
        }
    }
}
