package dev.sugarcube.bench.workloads;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.bench.harness.Expected;
import dev.sugarcube.bench.harness.RandomFloats;

/** y = kx + y. */
final class Saxpy {
    /** Not a power of two, so that a fused multiply-add gives another answer than Java's. */
    static final float K = 1.7f;

    static final int BYTES_PER_ELEMENT = 3 * Float.BYTES;
    static final Expected AFTER_ONE_LAUNCH = new Expected(i -> K * RandomFloats.X.at(i) + RandomFloats.Y.at(i), 0);

    private Saxpy() {}

    static void launch(Device device, float k, FloatArray x, FloatArray y) {
        device.forEach(y.length(), i -> y.set(i, k * x.get(i) + y.get(i)));
    }

    static void launch(Device device, float k, float[] x, float[] y) {
        device.forEach(y.length, i -> y[i] = k * x[i] + y[i]);
    }
}
