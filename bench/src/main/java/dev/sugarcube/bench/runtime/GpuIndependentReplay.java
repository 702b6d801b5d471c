package dev.sugarcube.bench.runtime;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Graph;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.harness.Expected;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.RandomFloats;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.peers.Timing;
import java.io.IOException;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/** The time per kernel of a replay of tiny kernels that each have an array of their own, and one sync. */
public final class GpuIndependentReplay extends GpuBenchmark {
    public GpuIndependentReplay(GpuDriver driver) {
        super(driver);
    }

    @Override
    public String name() {
        return "replay-independent-" + driver.id();
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return "replay, " + sizes.chainLaunches() + " independent";
    }

    @Override
    public Row measure(String work, DeviceInfo gpu, Setup setup) throws IOException, InterruptedException {
        int launches = setup.sizes().chainLaunches();
        Timing timing = GpuLaunch.TIMING;
        double ours;
        try (Device device = Sugarcube.open(gpu.id())) {
            List<FloatArray> arrays = IntStream.range(0, launches)
                    .mapToObj(k -> new RandomFloats(k).toDevice(device, Chain.LENGTH))
                    .toList();
            Graph graph = device.capture(() ->
                    arrays.forEach(array -> device.forEach(Chain.LENGTH, i -> array.set(i, array.get(i) + 1))));
            ours = timing.secondsPerLaunch(new Timing.Work(graph::replay, device::sync))[0] / launches;
            for (int k = 0; k < launches; k++) {
                RandomFloats start = new RandomFloats(k);
                new Expected(i -> start.at(i) + timing.launchesInAll(), 0.01).check(arrays.get(k));
            }
        }
        OptionalDouble peer = setup.pyTorch().secondsPerStep("graph-chain", launches, launches, timing);
        Row row = Row.ofLatency(work, ours, "PyTorch CUDA graph chain", peer, 0.6);
        return driver == GpuDriver.VULKAN ? row : row.withoutTarget();
    }
}
