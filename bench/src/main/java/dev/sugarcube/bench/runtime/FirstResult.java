package dev.sugarcube.bench.runtime;

import dev.sugarcube.Device;
import dev.sugarcube.Sugarcube;
import java.util.SplittableRandom;

/** A user's first program, for {@link StartUp} to time: it adds two arrays, checks the sum and prints the device. */
public final class FirstResult {
    private static final int LENGTH = 1 << 16;

    private FirstResult() {}

    public static void main(String[] args) {
        var random = new SplittableRandom(1);
        float[] a = new float[LENGTH];
        float[] b = new float[LENGTH];
        float[] sum = new float[LENGTH];
        for (int i = 0; i < LENGTH; i++) {
            a[i] = random.nextFloat();
            b[i] = random.nextFloat();
        }
        try (Device device = Sugarcube.open()) {
            device.forEach(LENGTH, i -> sum[i] = a[i] + b[i]);
            for (int i = 0; i < LENGTH; i++) {
                if (sum[i] != a[i] + b[i]) {
                    throw new IllegalStateException("element " + i + " is " + sum[i] + ", not " + (a[i] + b[i]));
                }
            }
            System.out.println(device.info().id());
        }
    }
}
