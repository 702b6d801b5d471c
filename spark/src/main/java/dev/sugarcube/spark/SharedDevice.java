package dev.sugarcube.spark;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceLostException;
import dev.sugarcube.SugarcubeException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** One of an executor's open devices. It stays open, with its compiled kernels and pools, until the JVM exits. */
final class SharedDevice {
    private static final Map<Object, SharedDevice> BY_REQUEST = new HashMap<>();

    final Device device;
    final ForgottenArrays forgotten;

    private SharedDevice(Device device) {
        this.device = device;
        forgotten = new ForgottenArrays(() -> device.memory().usedBytes(), System::gc);
    }

    /** The device that an equal request got before, or else one that is opened for it. */
    static synchronized SharedDevice get(Object request, Supplier<Device> open) {
        return BY_REQUEST.computeIfAbsent(request, _ -> shared(open.get()));
    }

    /** Which device a request means is known only once it is open. */
    private static SharedDevice shared(Device opened) {
        for (SharedDevice earlier : BY_REQUEST.values()) {
            if (earlier.device.info().equals(opened.info())) {
                opened.close();
                return earlier;
            }
        }
        return new SharedDevice(opened);
    }

    /** Lets the tasks that Spark tries again open the device anew. */
    void discard(DeviceLostException loss) {
        synchronized (SharedDevice.class) {
            BY_REQUEST.values().removeIf(this::equals);
        }
        try {
            device.close();
        } catch (SugarcubeException e) {
            loss.addSuppressed(e);
        }
    }
}
