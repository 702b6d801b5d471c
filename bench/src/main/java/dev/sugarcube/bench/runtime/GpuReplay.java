package dev.sugarcube.bench.runtime;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.peers.Timing;
import dev.sugarcube.bench.peers.WgpuFloor;
import java.io.IOException;
import java.util.OptionalDouble;

/** The time per kernel of a replay of a {@link Chain} and one sync, end to end. */
public final class GpuReplay extends GpuBenchmark {
    public GpuReplay(GpuDriver driver) {
        super(driver);
    }

    @Override
    public String name() {
        return "replay-" + driver.id();
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return "replay, chain of " + sizes.chainLaunches();
    }

    @Override
    public Row measure(String work, DeviceInfo gpu, Setup setup) throws IOException, InterruptedException {
        int launches = setup.sizes().chainLaunches();
        double ours;
        try (Device device = Sugarcube.open(gpu.id())) {
            var chain = new Chain(device);
            ours = GpuLaunch.TIMING.secondsPerLaunch(new Timing.Work(chain.capture(launches), device::sync))[0]
                    / launches;
            chain.check();
        }
        if (driver == GpuDriver.CUDA) {
            OptionalDouble graph = setup.pyTorch().secondsPerStep("graph-chain", launches, launches, GpuLaunch.TIMING);
            return Row.ofLatency(work, ours, "PyTorch CUDA graph", graph, 1.05);
        }
        OptionalDouble peer = WgpuFloor.secondsPerLaunch(WgpuFloor.Mode.REPLAY, gpu.name());
        return Row.ofLatency(work, ours, "wgpu from C", peer, driver == GpuDriver.VULKAN ? 0.9 : 1.1);
    }
}
