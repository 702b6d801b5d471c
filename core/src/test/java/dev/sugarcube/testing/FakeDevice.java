package dev.sugarcube.testing;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.MemoryUsage;
import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.driver.QuerySet;
import dev.sugarcube.driver.Recording;
import dev.sugarcube.driver.Storage;
import java.util.List;

/**
 * The real runtime over a driver that does the worst that its contract allows, and what a test needs to steer and watch
 * that driver. Closing it fails if the runtime has broken its own side of the contract.
 */
public final class FakeDevice implements AutoCloseable {
    private final Device device;
    private final FakeBackend backend;

    FakeDevice(Device device, FakeBackend backend) {
        this.device = device;
        this.backend = backend;
    }

    public Device device() {
        return device;
    }

    public FakeQueue queue() {
        return backend.queue;
    }

    public FakeWatchdog watchdog() {
        return requireNonNull(backend.watchdog);
    }

    public DriverCalls calls() {
        return backend.calls;
    }

    /** Keeps the device busy until {@link FakeQueue#release}, so that the runtime submits nothing for idleness. */
    public void occupy() {
        device.sync();
        queue().hold();
        device.ints(new int[1]).close();
        device.flush();
        queue().forget();
    }

    public int liveStorages(Storage.Kind kind) {
        return backend.liveStorages(kind).size();
    }

    /** The sizes of the device storages, smallest first. */
    public List<Long> pageSizes() {
        return backend.liveStorages(Storage.Kind.DEVICE).stream()
                .map(storage -> storage.bytes.byteSize())
                .sorted()
                .toList();
    }

    public int livePipelines() {
        return backend.live(Pipeline.class);
    }

    public int liveQuerySets() {
        return backend.live(QuerySet.class);
    }

    public int liveRecordings() {
        return backend.live(Recording.class);
    }

    /** Has the driver's validation report a message. */
    public void complain(String message) {
        backend.messages.add(message);
    }

    /** Asserts that a cleanup leaves no memory, recording or query set. Every array and graph must have been closed. */
    public void assertNothingIsHeld() {
        device.sync();
        device.cleanup();
        assertThat(backend.live).as("what the driver has made").allMatch(Pipeline.class::isInstance);
        assertThat(device.memory())
                .extracting(
                        MemoryUsage::arrays,
                        MemoryUsage::usedBytes,
                        MemoryUsage::paddedBytes,
                        MemoryUsage::reservedBytes)
                .containsOnly(0L);
    }

    @Override
    public void close() {
        queue().release();
        try {
            device.close();
        } finally {
            assertThat(calls().violations())
                    .as("breaches of the driver's contract")
                    .isEmpty();
        }
    }
}
