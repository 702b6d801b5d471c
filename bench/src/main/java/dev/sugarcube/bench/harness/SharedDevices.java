package dev.sugarcube.bench.harness;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Sugarcube;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One open device for each driver. The rows of the ready kernels are too many to open one each. */
public final class SharedDevices {
    private static final Map<DeviceInfo, Device> OPEN = new HashMap<>();

    private SharedDevices() {}

    /** The device, with the spare memory of earlier rows given back. */
    public static synchronized Device get(DeviceInfo info) {
        Device device = OPEN.computeIfAbsent(info, _ -> Sugarcube.open(info.id()));
        device.cleanup();
        return device;
    }

    public static synchronized void closeAll() {
        List<Device> devices = List.copyOf(OPEN.values());
        OPEN.clear();
        devices.forEach(Device::close);
    }
}
