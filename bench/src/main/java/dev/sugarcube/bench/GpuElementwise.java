package dev.sugarcube.bench;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Sugarcube;
import java.io.IOException;
import java.util.OptionalDouble;

/** A kernel over two long arrays, against the PyTorch operation that has its name in {@code torch_peer.py}. */
abstract class GpuElementwise implements Benchmark {
    private static final double TARGET = 0.95;

    abstract void launch(Device device, FloatArray x, FloatArray y);

    /** What y holds after one launch on {@link RandomFloats#X} and {@link RandomFloats#Y}. */
    abstract Expected expected();

    abstract int bytesPerElement();

    @Override
    public final Row run(Setup setup) throws IOException, InterruptedException {
        String work = "%s, 2^%d floats".formatted(name(), setup.gpuLogLength());
        if (setup.gpu().isEmpty()) {
            return Row.withoutResult(work, Row.NO_GPU);
        }
        String id = setup.gpu().get().id();
        int length = 1 << setup.gpuLogLength();
        double ours = secondsPerLaunch(id, length);
        OptionalDouble peer = PyTorch.secondsPerLaunch(name(), length);
        return Row.ofBandwidth(work + ", " + id, (long) bytesPerElement() * length, ours, "PyTorch", peer, TARGET);
    }

    private double secondsPerLaunch(String id, int length) {
        try (Device device = Sugarcube.open(id);
                FloatArray x = RandomFloats.X.toDevice(device, length);
                FloatArray y = RandomFloats.Y.toDevice(device, length)) {
            launch(device, x, y);
            expected().check(y);
            return Timing.secondsPerLaunch(new Timing.Work(() -> launch(device, x, y), device::sync))[0];
        }
    }
}
