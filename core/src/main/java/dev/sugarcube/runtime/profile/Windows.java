package dev.sugarcube.runtime.profile;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.events.HostEvents;
import dev.sugarcube.runtime.memory.Allocator;
import dev.sugarcube.runtime.pool.Block;
import dev.sugarcube.runtime.stream.DeviceLock;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.TaskStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Opens and closes the profile windows of a device's streams. */
public record Windows(DeviceLock lock, Scheduler scheduler, Allocator allocator, QuerySets sets, HostEvents events) {
    public Window start(TaskStream stream) {
        Headroom.require();
        scheduler.refuseWhileRecording(stream, "Profiling");
        if (sets.needsIdleDevice()) {
            scheduler.queue().awaitAll();
        }
        try {
            Window onDevice = lock.<@Nullable Window>call(() -> {
                lock.requireOpen();
                scheduler.queue().flush();
                scheduler.errors().report(stream, null);
                QuerySets.Lease start = startFor(stream);
                return start == null ? null : open(stream, start);
            });
            if (onDevice != null) {
                return onDevice;
            }
        } catch (DeviceLostException e) {
            throw scheduler.queue().lose(e);
        }
        scheduler.queue().awaitAll();
        scheduler.errors().report(stream, null);
        return lock.call(() -> open(stream, null));
    }

    private QuerySets.@Nullable Lease startFor(TaskStream stream) {
        for (Window other : OpenWindows.of(stream)) {
            if (other.start != null && other.startedBy == null) {
                return other.start.retain();
            }
        }
        return sets.take();
    }

    private static Window open(TaskStream stream, QuerySets.@Nullable Lease start) {
        Window window = new Window(stream, start);
        OpenWindows.open(window);
        return window;
    }

    /** Submits the window's work and the reading of its time. If this throws, the window is as it was. */
    public Measurement end(Window window) {
        Headroom.require();
        lock.run(() -> requireEndable(window));
        Measurement measurement = new Measurement(window, scheduler);
        if (window.isOnDeviceClock()) {
            endOnDevice(window, measurement);
        } else {
            lock.run(() -> {
                requireEndable(window);
                OpenWindows.close(window);
            });
            scheduler.queue().awaitAll();
            long nanos = Math.max(1, System.nanoTime() - window.hostStart);
            lock.run(() -> settle(window, measurement, null, OptionalLong.of(nanos)));
        }
        return measurement;
    }

    private void endOnDevice(Window window, Measurement measurement) {
        if (sets.needsIdleDevice()) {
            scheduler.queue().awaitAll();
        }
        Block staging = allocator.takeHost(Storage.Kind.DOWNLOAD, ClockRead.stagingBytes(2));
        lock.run(() -> {
            try {
                requireEndable(window);
            } catch (RuntimeException e) {
                staging.release();
                throw e;
            }
            scheduler.queue().flush();
            OpenWindows.close(window);
            List<ClockRead.Slot> stamps = window.stamps();
            measurement.last = new ClockRead(
                    staging,
                    stamps,
                    false,
                    read -> settle(
                            window,
                            measurement,
                            read.unreadable(),
                            stamps.isEmpty() ? OptionalLong.empty() : sets.nanosBetween(read.ticks(0), read.ticks(1))));
            scheduler.queue().submitNow(new TaskStream(), measurement.last);
            // Whoever writes the slots next does so after this submission has read them.
            window.releaseQueries();
        });
    }

    private void requireEndable(Window window) {
        lock.requireOpen();
        if (!window.isOpen) {
            throw new SugarcubeException("The profile window is not open: it has been ended or abandoned, or its stream"
                    + " is closed.\nFix: end a window once, before closing it.");
        }
        scheduler.refuseWhileRecording(window.stream, "Profiling");
    }

    private void settle(
            Window window, Measurement measurement, @Nullable SugarcubeException unreadable, OptionalLong nanos) {
        SugarcubeException failure = window.failure != null ? window.failure : unreadable;
        if (failure != null) {
            measurement.time.completeExceptionally(failure);
        } else if (window.hasWork && nanos.isPresent()) {
            Duration time = Duration.ofNanos(nanos.getAsLong());
            measurement.time.complete(Optional.of(time));
            events.windowMeasured(time, window.isOnDeviceClock(), window.launches);
        } else {
            measurement.time.complete(Optional.empty());
        }
    }

    /** Does nothing to a window that is not open. */
    public void abandon(Window window) {
        lock.run(() -> {
            if (window.isOpen) {
                OpenWindows.close(window);
                window.releaseQueries();
            }
        });
    }

    public void abandonAll(TaskStream stream) {
        lock.run(() -> OpenWindows.of(stream).forEach(this::abandon));
    }
}
