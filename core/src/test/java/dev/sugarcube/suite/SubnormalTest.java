package dev.sugarcube.suite;

import static dev.sugarcube.testing.EdgeValues.lefts;
import static dev.sugarcube.testing.EdgeValues.rights;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Subnormals;
import java.util.Arrays;

class SubnormalTest {
    private static final float[] VALUES = {
        0f,
        Float.MIN_VALUE,
        -Float.MIN_VALUE,
        1e-40f,
        -3e-39f,
        Math.nextDown(Float.MIN_NORMAL),
        Float.MIN_NORMAL,
        1.5f * Float.MIN_NORMAL,
        1e-20f,
        0.5f,
        -1f,
        3f,
        1e30f,
        Float.MAX_VALUE
    };

    @OnEveryDevice
    void sumsAndProductsUnderflowGraduallyOrFlushAsTheDeviceDoes(Device device) {
        float[] xs = lefts(VALUES);
        float[] ys = rights(VALUES);
        boolean flushes = Subnormals.areFlushedInFloats(device);
        float[] out = new float[3 * xs.length];

        device.forEach(xs.length, i -> {
            out[3 * i] = xs[i] + ys[i];
            out[3 * i + 1] = xs[i] - ys[i];
            out[3 * i + 2] = xs[i] * ys[i];
        });

        for (int i = 0; i < xs.length; i++) {
            float x = flushed(xs[i], flushes);
            float y = flushed(ys[i], flushes);
            assertThat(Arrays.copyOfRange(out, 3 * i, 3 * i + 3))
                    .as("%s and %s", xs[i], ys[i])
                    .containsExactly(flushed(x + y, flushes), flushed(x - y, flushes), flushed(x * y, flushes));
        }
    }

    private static float flushed(float value, boolean flushes) {
        return flushes && Math.abs(value) < Float.MIN_NORMAL ? Math.copySign(0, value) : value;
    }

    @OnEveryDevice
    void divisionAndRootsUnderflowGradually(Device device) {
        float[] xs = lefts(VALUES);
        float[] ys = rights(VALUES);

        assertSameAsJava(
                device,
                new float[3 * xs.length],
                out -> i -> {
                    float x = xs[i];
                    float y = ys[i];
                    int at = 3 * i;
                    out[at] = x / y;
                    out[at + 1] = x % y;
                    out[at + 2] = (float) Math.sqrt(x);
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void subnormalsAreNotZero(Device device) {
        float[] xs = lefts(VALUES);
        float[] ys = rights(VALUES);

        assertSameAsJava(
                device,
                new float[8 * xs.length],
                out -> i -> {
                    float x = xs[i];
                    float y = ys[i];
                    int at = 8 * i;
                    out[at + 7] = -x;
                    out[at] = x < y ? 1 : 0;
                    out[at + 1] = x == y ? 1 : 0;
                    out[at + 2] = Math.min(x, y);
                    out[at + 3] = Math.max(x, y);
                    out[at + 4] = Math.abs(x);
                    out[at + 5] = Math.signum(x);
                    out[at + 6] = (float) Math.ceil(x);
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void castsKeepSubnormals(Device device) {
        float[] xs = lefts(VALUES);
        float[] ys = rights(VALUES);

        assertSameAsJava(
                device,
                new double[2 * xs.length],
                out -> i -> {
                    float x = xs[i];
                    float y = ys[i];
                    int at = 2 * i;
                    out[at] = (double) x;
                    out[at + 1] = (float) ((double) x * y * 0.7);
                },
                xs,
                ys);
    }
}
