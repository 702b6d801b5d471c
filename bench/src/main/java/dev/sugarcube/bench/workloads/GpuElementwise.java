package dev.sugarcube.bench.workloads;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.harness.Expected;
import dev.sugarcube.bench.harness.GpuBenchmark;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.RandomFloats;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.peers.Timing;
import java.io.IOException;
import java.util.OptionalDouble;

/** A kernel over two long arrays, against the PyTorch operation that has its name in {@code torch_peer.py}. */
abstract class GpuElementwise extends GpuBenchmark {
    private final String operation;

    GpuElementwise(String operation, GpuDriver driver) {
        super(driver);
        this.operation = operation;
    }

    abstract void launch(Device device, FloatArray x, FloatArray y);

    /** What y holds after one launch on {@link RandomFloats#X} and {@link RandomFloats#Y}. */
    abstract Expected expected();

    abstract int bytesPerElement();

    @Override
    public final String name() {
        return operation + "-" + driver.id();
    }

    @Override
    public final String work(Setup.Sizes sizes) {
        return "%s, 2^%d floats".formatted(operation, sizes.gpuLogLength());
    }

    @Override
    public final Row measure(String work, DeviceInfo gpu, Setup setup) throws IOException, InterruptedException {
        int length = 1 << setup.sizes().gpuLogLength();
        double ours = secondsPerLaunch(gpu.id(), length);
        OptionalDouble peer = setup.pyTorch().secondsPerLaunch(operation, length, Timing.LONG_KERNELS);
        return Row.ofBandwidth(work, (long) bytesPerElement() * length, ours, peerName(), peer, target());
    }

    String peerName() {
        return "PyTorch";
    }

    double target() {
        return switch (driver) {
            case CUDA -> 0.99;
            case VULKAN -> 0.95;
            case WGPU -> 0.9;
        };
    }

    private double secondsPerLaunch(String id, int length) {
        try (Device device = Sugarcube.open(id);
                FloatArray x = RandomFloats.X.toDevice(device, length);
                FloatArray y = RandomFloats.Y.toDevice(device, length)) {
            launch(device, x, y);
            expected().check(y);
            return Timing.LONG_KERNELS.secondsPerLaunch(new Timing.Work(() -> launch(device, x, y), device::sync))[0];
        }
    }
}
