package dev.sugarcube.runtime.events;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Starts the events of one device. With no listener this costs a few loads. */
public record HostEvents(String device, @Nullable Listener listener) {
    /** Takes an event on the thread that ends it. The times are those of {@link System#nanoTime}. */
    public interface Listener {
        void accept(HostEvent.Kind kind, String subject, long start, long end);
    }

    /** A runtime that was cut down with jlink may lack the module. */
    private static final boolean HAS_FLIGHT_RECORDER =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private static final HostEvent IGNORED = (_, _) -> {};

    public HostEvent begin(HostEvent.Kind kind) {
        HostEvent recorded = isFlightRecorded() ? FlightEvents.begin(kind, device) : IGNORED;
        Listener traced = listener;
        if (traced == null) {
            return recorded;
        }
        long start = System.nanoTime();
        return (subject, amount) -> {
            traced.accept(kind, subject.toString(), start, System.nanoTime());
            recorded.end(subject, amount);
        };
    }

    public boolean areHeard() {
        return listener != null || isFlightRecorded();
    }

    private static boolean isFlightRecorded() {
        return HAS_FLIGHT_RECORDER && FlightEvents.mayBeRecording();
    }

    /** Tells Flight Recorder how long a window's work has taken. */
    public void windowMeasured(Duration time, boolean onDeviceClock, long launches) {
        if (isFlightRecorded()) {
            FlightEvents.window(device, time, onDeviceClock, launches);
        }
    }
}
