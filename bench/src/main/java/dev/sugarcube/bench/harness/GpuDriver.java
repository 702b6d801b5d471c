package dev.sugarcube.bench.harness;

import dev.sugarcube.DeviceInfo;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The drivers that GPU benchmarks run on. */
public enum GpuDriver {
    CUDA,
    VULKAN,
    WGPU;

    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }

    Optional<DeviceInfo> bestOf(List<DeviceInfo> devices) {
        return devices.stream()
                .filter(device -> device.isGpu() && device.driver().equals(id()))
                .findFirst();
    }
}
