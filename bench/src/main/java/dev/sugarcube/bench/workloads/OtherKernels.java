package dev.sugarcube.bench.workloads;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.bench.harness.RandomFloats;

/**
 * Twenty different kernels, run until they are hot. A driver that called all kernels from one shared loop would be
 * fast for the first and slow after these, once HotSpot had stopped inlining that call.
 */
final class OtherKernels {
    private static final int LENGTH = 1 << 16;
    private static final int REPEATS = 50;

    private OtherKernels() {}

    static void run(Device device) {
        float[] a = RandomFloats.X.toArray(LENGTH);
        float[] b = new float[LENGTH];
        try (FloatArray x = device.floats(a);
                FloatArray y = device.floats(LENGTH)) {
            for (int repeat = 0; repeat < REPEATS; repeat++) {
                onPlainArrays(device, a, b);
                onDeviceArrays(device, x, y);
            }
            device.sync();
        }
    }

    private static void onPlainArrays(Device device, float[] a, float[] b) {
        device.forEach(LENGTH, i -> b[i] = a[i]);
        device.forEach(LENGTH, i -> b[i] += a[i]);
        device.forEach(LENGTH, i -> b[i] *= a[i]);
        device.forEach(LENGTH, i -> b[i] = -a[i]);
        device.forEach(LENGTH, i -> b[i] = a[i] / 3);
        device.forEach(LENGTH, i -> b[i] = Math.abs(a[i]));
        device.forEach(LENGTH, i -> b[i] = Math.max(a[i], b[i]));
        device.forEach(LENGTH, i -> b[i] = a[i] > 0 ? a[i] : 0.1f * a[i]);
        device.forEach(LENGTH, i -> b[i] = a[LENGTH - 1 - i]);
        device.forEach(LENGTH, i -> b[i] = i % 7);
    }

    private static void onDeviceArrays(Device device, FloatArray x, FloatArray y) {
        device.forEach(LENGTH, i -> y.set(i, 1));
        device.forEach(LENGTH, i -> y.set(i, y.get(i) - x.get(i)));
        device.forEach(LENGTH, i -> y.set(i, x.get(i) * x.get(i)));
        device.forEach(LENGTH, i -> y.set(i, 1 / (1 + y.get(i))));
        device.forEach(LENGTH, i -> y.set(i, Math.min(x.get(i), 1f)));
        device.forEach(LENGTH, i -> y.set(i, (int) x.get(i)));
        device.forEach(LENGTH, i -> y.set(i, x.get(i / 2)));
        device.forEach(LENGTH, i -> y.set(i, x.get(i ^ 1)));
        device.forEach(LENGTH, i -> y.set(i, (x.get(i) + y.get(i)) / 2));
        device.forEach(LENGTH, i -> y.set(i, x.get(i) < y.get(i) ? 1 : 0));
    }
}
