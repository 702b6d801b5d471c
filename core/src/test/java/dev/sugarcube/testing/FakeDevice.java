package dev.sugarcube.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceMemoryException;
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

    /** Asserts that the pools hold no block but the runtime's idle fault logs. Every array must have been closed. */
    public void assertNothingIsHeld() {
        device.sync();
        // One refusal makes the runtime give back its empty pages.
        calls().failNext(DriverCalls.Call.ALLOCATE, DeviceMemoryException::new);
        device.uninitializedBytes(device.info().maxArrayBytes()).close();

        List<FakeStorage> logs = backend.liveStorages(Storage.Kind.DEVICE);
        assertThat(logs).as("device memory").allMatch(storage -> storage.holdsFaults);
        assertThat(liveStorages(Storage.Kind.DOWNLOAD)).as("download memory").isLessThanOrEqualTo(logs.size());
        assertThat(liveStorages(Storage.Kind.UPLOAD)).as("upload memory").isZero();
        assertThat(liveStorages(Storage.Kind.PINNED)).as("pinned memory").isZero();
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
