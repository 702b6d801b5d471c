package dev.sugarcube.bench;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Sugarcube;
import java.util.Optional;

/** The device that GPU benchmarks run on, if there is one, and the base-2 logarithms of the array lengths. */
record Setup(Optional<DeviceInfo> gpu, int gpuLogLength, int cpuLogLength) {
    static Setup ofThisMachine() {
        Optional<DeviceInfo> gpu = Sugarcube.devices().stream()
                .filter(device -> device.isGpu() && device.driver().equals("vulkan"))
                .findFirst();
        return new Setup(gpu, 28, 24);
    }

    String describe() {
        return "GPU: %s; %d processors; Java %s"
                .formatted(
                        gpu.map(DeviceInfo::toString).orElse("none"),
                        Runtime.getRuntime().availableProcessors(),
                        Runtime.version());
    }
}
