package dev.sugarcube.bench.harness;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.peers.PyTorch;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The devices that GPU benchmarks run on, where there are any, how much work they do, and the peer that they share. */
public record Setup(Function<GpuDriver, Optional<DeviceInfo>> gpus, Sizes sizes, PyTorch pyTorch) {
    /** A log length is the base-2 logarithm of a number of floats. */
    public record Sizes(
            int gpuLogLength, int cpuLogLength, int transferLogLength, int chainLaunches, int unsyncedLaunches) {
        public static final Sizes FULL = new Sizes(28, 24, 26, 1000, 10_000_000);

        /** Other sizes only show that a benchmark works, so they need no steady figure. */
        public boolean areFull() {
            return equals(FULL);
        }
    }

    public static Setup ofThisMachine(PyTorch pyTorch) {
        List<DeviceInfo> devices = Sugarcube.devices();
        return new Setup(driver -> driver.bestOf(devices), Sizes.FULL, pyTorch);
    }

    public Optional<DeviceInfo> gpu(GpuDriver driver) {
        return gpus.apply(driver);
    }

    public String describe() {
        return "GPU: %s; %d processors; Java %s"
                .formatted(
                        Arrays.stream(GpuDriver.values())
                                .map(driver ->
                                        gpu(driver).map(DeviceInfo::toString).orElse("none on " + driver.id()))
                                .collect(Collectors.joining(", ")),
                        Runtime.getRuntime().availableProcessors(),
                        Runtime.version());
    }
}
