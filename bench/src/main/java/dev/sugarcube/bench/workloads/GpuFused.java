package dev.sugarcube.bench.workloads;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.FloatMath;
import dev.sugarcube.bench.harness.Expected;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.RandomFloats;

/** Five element-wise steps written as one lambda, against the one kernel that {@code torch.compile} makes of them. */
public final class GpuFused extends GpuElementwise {
    public GpuFused() {
        super("fused", GpuDriver.CUDA);
    }

    @Override
    void launch(Device device, FloatArray x, FloatArray y) {
        device.forEach(y.length(), i -> {
            float v = x.get(i);
            float scaled = v * 1.7f;
            float shifted = scaled + 0.5f;
            float rectified = Math.max(shifted, 0f);
            float squashed = FloatMath.tanh(rectified);
            y.set(i, squashed * v);
        });
    }

    @Override
    Expected expected() {
        return new Expected(
                i -> Math.tanh(Math.max(RandomFloats.X.at(i) * 1.7f + 0.5f, 0)) * RandomFloats.X.at(i), 2e-6);
    }

    @Override
    int bytesPerElement() {
        return 2 * Float.BYTES;
    }

    @Override
    String peerName() {
        return "torch.compile";
    }

    @Override
    double target() {
        return 0.98;
    }
}
