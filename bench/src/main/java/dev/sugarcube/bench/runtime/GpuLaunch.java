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

/** The time per kernel of a {@link Chain} and one sync, end to end. */
public final class GpuLaunch extends GpuBenchmark {
    /** One whole chain to a round. The warm-up lets the JIT finish even what runs only once per batch. */
    static final Timing TIMING = new Timing(1, 300, 21);

    public GpuLaunch(GpuDriver driver) {
        super(driver);
    }

    @Override
    public String name() {
        return "launch-" + driver.id();
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return "launch, chain of " + sizes.chainLaunches();
    }

    @Override
    public Row measure(String work, DeviceInfo gpu, Setup setup) throws IOException, InterruptedException {
        int launches = setup.sizes().chainLaunches();
        double ours = secondsPerChain(gpu, launches) / launches;
        return switch (driver) {
            case CUDA, VULKAN ->
                Row.ofLatency(
                        work,
                        ours,
                        "PyTorch eager",
                        setup.pyTorch().secondsPerStep("chain", launches, launches, TIMING),
                        0.45);
            case WGPU ->
                Row.ofLatency(
                        work, ours, "wgpu from C", WgpuFloor.secondsPerLaunch(WgpuFloor.Mode.LAUNCH, gpu.name()), 1.0);
        };
    }

    private static double secondsPerChain(DeviceInfo gpu, int launches) {
        try (Device device = Sugarcube.open(gpu.id())) {
            var chain = new Chain(device);
            double seconds = TIMING.secondsPerLaunch(new Timing.Work(() -> chain.launch(launches), device::sync))[0];
            chain.check();
            return seconds;
        }
    }
}
