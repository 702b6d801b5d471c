package dev.sugarcube.bench;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Sugarcube;
import java.util.List;
import java.util.Optional;

/** The devices that GPU benchmarks run on, where there are any, how much work they do, and the peer that they share. */
record Setup(Optional<DeviceInfo> vulkan, Optional<DeviceInfo> wgpu, Sizes sizes, PyTorch pyTorch) {
    /** A log length is the base-2 logarithm of a number of floats. */
    record Sizes(int gpuLogLength, int cpuLogLength, int transferLogLength, int chainLaunches, int unsyncedLaunches) {
        static final Sizes FULL = new Sizes(28, 24, 26, 1000, 10_000_000);
    }

    static Setup ofThisMachine(PyTorch pyTorch) {
        List<DeviceInfo> devices = Sugarcube.devices();
        return new Setup(GpuDriver.VULKAN.bestOf(devices), GpuDriver.WGPU.bestOf(devices), Sizes.FULL, pyTorch);
    }

    Optional<DeviceInfo> gpu(GpuDriver driver) {
        return switch (driver) {
            case VULKAN -> vulkan;
            case WGPU -> wgpu;
        };
    }

    String describe() {
        return "GPU: %s, %s; %d processors; Java %s"
                .formatted(
                        vulkan.map(DeviceInfo::toString).orElse("none on vulkan"),
                        wgpu.map(DeviceInfo::toString).orElse("none on wgpu"),
                        Runtime.getRuntime().availableProcessors(),
                        Runtime.version());
    }
}
