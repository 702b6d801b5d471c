package dev.sugarcube.bench.runtime;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.RandomFloats;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.peers.Timing;
import dev.sugarcube.bench.workloads.GpuSaxpy;
import java.util.Arrays;

/** The profiled time of a kernel that takes about a millisecond, against its wall time over a long run. */
public final class GpuProfile extends GpuBenchmark {
    private static final Timing LONG_RUN = new Timing(500, 1, 1);
    private static final int WINDOWS = 25;

    public GpuProfile(GpuDriver driver) {
        super(driver);
    }

    @Override
    public String name() {
        return "profile-" + driver.id();
    }

    @Override
    public String work(Setup.Sizes sizes) {
        return "profiled time, saxpy of 2^%d floats".formatted(sizes.gpuLogLength());
    }

    @Override
    public Row measure(String work, DeviceInfo gpu, Setup setup) {
        int length = 1 << setup.sizes().gpuLogLength();
        GpuSaxpy saxpy = new GpuSaxpy(driver);
        try (Device device = Sugarcube.open(gpu.id());
                FloatArray x = RandomFloats.X.toDevice(device, length);
                FloatArray y = RandomFloats.Y.toDevice(device, length)) {
            Runnable launch = () -> saxpy.launch(device, x, y);
            launch.run();
            saxpy.expected().check(y);
            double wall = LONG_RUN.secondsPerLaunch(new Timing.Work(launch, device::sync))[0];
            double[] profiled = new double[WINDOWS];
            Arrays.setAll(
                    profiled,
                    _ -> device.profile(launch).duration().orElseThrow().toNanos() / 1e9);
            return Row.ofAgreement(work, Timing.median(profiled), "wall", wall, 0.05);
        }
    }
}
