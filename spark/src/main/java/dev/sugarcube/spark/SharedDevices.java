package dev.sugarcube.spark;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceLostException;
import dev.sugarcube.SugarcubeException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** An executor's open devices. They stay open, with their compiled kernels and pools, until the JVM exits. */
final class SharedDevices {
    private static final Map<Object, Device> BY_REQUEST = new HashMap<>();

    private SharedDevices() {}

    /** The device that an equal request got before, or else one that is opened for it. */
    static synchronized Device get(Object request, Supplier<Device> open) {
        return BY_REQUEST.computeIfAbsent(request, _ -> shared(open.get()));
    }

    /** Which device a request means is known only once it is open. */
    private static Device shared(Device opened) {
        for (Device earlier : BY_REQUEST.values()) {
            if (earlier.info().equals(opened.info())) {
                opened.close();
                return earlier;
            }
        }
        return opened;
    }

    /** Lets the tasks that Spark tries again open the device anew. */
    static void discard(Device device, DeviceLostException loss) {
        synchronized (SharedDevices.class) {
            BY_REQUEST.values().removeIf(device::equals);
        }
        try {
            device.close();
        } catch (SugarcubeException e) {
            loss.addSuppressed(e);
        }
    }
}
