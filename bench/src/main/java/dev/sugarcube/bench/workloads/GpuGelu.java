package dev.sugarcube.bench.workloads;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.FloatMath;
import dev.sugarcube.bench.harness.Expected;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.harness.RandomFloats;

public final class GpuGelu extends GpuElementwise {
    public GpuGelu(GpuDriver driver) {
        super("gelu", driver);
    }

    @Override
    void launch(Device device, FloatArray x, FloatArray y) {
        device.forEach(y.length(), i -> {
            float v = x.get(i);
            y.set(i, 0.5f * v * (1f + FloatMath.erf(v * 0.70710677f)));
        });
    }

    @Override
    Expected expected() {
        return new Expected(i -> gelu(RandomFloats.X.at(i)), 2e-6);
    }

    @Override
    int bytesPerElement() {
        return 2 * Float.BYTES;
    }

    /** Independent of FloatMath: erf by Abramowitz and Stegun's formula 7.1.26, which is within 1.5e-7. */
    private static double gelu(double v) {
        double t = 1 / (1 + 0.3275911 * Math.abs(v) / Math.sqrt(2));
        double series =
                t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
        return 0.5 * v * (1 + Math.copySign(1 - series * Math.exp(-v * v / 2), v));
    }
}
