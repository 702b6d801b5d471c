package dev.sugarcube.runtime.profile;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.runtime.events.HostEvents;
import dev.sugarcube.runtime.pool.Block;
import dev.sugarcube.runtime.pool.Pools;
import dev.sugarcube.runtime.stream.DeviceLock;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.Tracer;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the {@code profile} setting turns on: it traces a device from its opening, and reports when it closes. */
public final class Profiler {
    private static final int CALIBRATION_TRIES = 8;

    /** Each device of a process writes a file of its own. */
    private static final Map<Path, Integer> TIMES_CLAIMED = new ConcurrentHashMap<>();

    /** A moment on both clocks, which was read in a round trip of so many nanoseconds. */
    private record Calibration(long ticks, long hostTime, long roundTrip) {}

    private final String device;
    private final Path file;
    private final Trace trace = new Trace();
    private final long origin = System.nanoTime();
    private final List<Calibration> calibrations = new ArrayList<>();
    private volatile @Nullable Thread calibrating;

    private Profiler(String device, Path file) {
        this.device = device;
        this.file = file;
    }

    /** Null if the setting is off. A file that cannot be written is refused now, before there is a run to lose. */
    public static @Nullable Profiler open(String device, Config config) {
        Path wanted = config.get(Key.PROFILE)
                .map(path -> path.toAbsolutePath().normalize())
                .orElse(null);
        if (wanted == null) {
            return null;
        }
        int number = TIMES_CLAIMED.merge(wanted, 1, Integer::sum);
        Path file = number == 1
                ? wanted
                : wanted.resolveSibling(
                        String.valueOf(wanted.getFileName()).replaceFirst("(\\.[^.]*)?$", "-" + number + "$1"));
        try {
            Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)
                    .close();
        } catch (IOException e) {
            TIMES_CLAIMED.remove(wanted, number);
            throw config.problem(
                    Key.PROFILE,
                    "names a file that cannot be written: " + e.getMessage(),
                    "name a file in a folder that exists and that you can write to");
        }
        return new Profiler(device, file);
    }

    public Tracer tracer(QuerySets sets, Pools pools) {
        return new DeviceTracer(sets, pools, trace);
    }

    public HostEvents.Listener listener() {
        return (kind, subject, start, end) -> {
            if (!Thread.currentThread().equals(calibrating)) {
                trace.addHostSlice(kind, subject, start, end);
            }
        };
    }

    /** Reads both clocks while the device is idle. If that fails, the timeline makes do with the other calibration. */
    public void calibrate(DeviceLock lock, Scheduler scheduler, QuerySets sets, Pools pools) {
        calibrating = Thread.currentThread();
        try {
            IntStream.range(0, CALIBRATION_TRIES)
                    .mapToObj(_ -> readClocks(lock, scheduler, sets, pools))
                    .flatMap(Optional::stream)
                    .min(Comparator.comparingLong(Calibration::roundTrip))
                    .ifPresent(calibrations::add);
        } catch (SugarcubeException e) {
            System.getLogger("dev.sugarcube")
                    .log(System.Logger.Level.WARNING, "The device's clock could not be read", e);
        } finally {
            calibrating = null;
        }
    }

    private static Optional<Calibration> readClocks(DeviceLock lock, Scheduler scheduler, QuerySets sets, Pools pools) {
        QuerySets.Lease lease = lock.<QuerySets.@Nullable Lease>call(sets::take);
        if (lease == null) {
            return Optional.empty();
        }
        try {
            Block staging = lock.call(() -> pools.takeHost(Storage.Kind.DOWNLOAD, ClockRead.stagingBytes(1)));
            ClockRead read = new ClockRead(staging, List.of(new ClockRead.Slot(lease, 0)), true, _ -> {});
            long before = System.nanoTime();
            scheduler.queue().submitNow(new TaskStream(), read);
            scheduler.await(read);
            long roundTrip = System.nanoTime() - before;
            return read.ticks(0) == 0
                    ? Optional.empty()
                    : Optional.of(new Calibration(read.ticks(0), before + roundTrip / 2, roundTrip));
        } finally {
            lock.run(lease::release);
        }
    }

    /** The clocks drift apart, so between two calibrations time is stretched to meet both. */
    private @Nullable LongUnaryOperator hostTimeOfTicks(QuerySets sets) {
        if (calibrations.isEmpty()) {
            return null;
        }
        Calibration first = calibrations.getFirst();
        Calibration last = calibrations.getLast();
        long between = sets.nanos(last.ticks() - first.ticks());
        double stretch = between <= 0 ? 1 : (double) (last.hostTime() - first.hostTime()) / between;
        return ticks -> first.hostTime() + Math.round(stretch * sets.nanos(ticks - first.ticks()));
    }

    /** Prints the table and writes the file. */
    public void report(QuerySets sets) {
        synchronized (trace) {
            String outcome = "Trace: " + file + " (open it in Perfetto)";
            try (Writer out = Files.newBufferedWriter(file)) {
                ChromeTrace.write(out, device, trace, origin, hostTimeOfTicks(sets));
            } catch (IOException e) {
                outcome = "The trace could not be written to " + file + ": " + e.getMessage();
            }
            System.err.println("Profile of " + device + "\n" + trace.table + outcome
                    + (trace.dropped == 0
                            ? ""
                            : "\nIt has the first " + Trace.MAX_SLICES + " slices, and lacks " + trace.dropped + "."));
        }
    }
}
