package dev.sugarcube;

import dev.sugarcube.runtime.profile.Measurement;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** What a {@link ProfileWindow} has measured. Safe for use by any thread. */
public final class Profile {
    /** Where a time comes from. */
    public enum Clock {
        /** The device's timestamps, from the start of the window's first task to the end of its last. */
        DEVICE,
        /**
         * The host's clock between two syncs. It is used if the device has no timestamps, or no free timestamp queries.
         */
        HOST
    }

    private final Measurement measurement;

    Profile(Measurement measurement) {
        this.measurement = measurement;
    }

    /**
     * Waits for the work and gives its time, which is above zero. It is empty if nothing was measured: the window had no
     * work, or the device's timestamps were unusable.
     *
     * @throws SugarcubeException if work in the window has failed; the stream reports that too
     */
    public Optional<Duration> duration() {
        return measurement.await();
    }

    /** Like {@link #duration()}, as a future. */
    public CompletableFuture<Optional<Duration>> durationAsync() {
        return measurement.future();
    }

    public Clock clock() {
        return measurement.isOnDeviceClock() ? Clock.DEVICE : Clock.HOST;
    }

    /** How many kernels were launched, those of replays included. */
    public long launches() {
        return measurement.launches();
    }

    /** How many bytes were copied between the host and the device, both ways together. */
    public long transferredBytes() {
        return measurement.transferredBytes();
    }
}
