package dev.sugarcube.suite;

import static dev.sugarcube.testing.EdgeValues.lefts;
import static dev.sugarcube.testing.EdgeValues.rights;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.sugarcube.Device;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Subnormals;
import org.junit.jupiter.api.BeforeEach;

/** Kept apart from other float tests, so that a GPU which flushes subnormals fails only these. */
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

    @BeforeEach
    void skipIfAsked(Device device) {
        assumeFalse(Subnormals.areSkippedOn(device), "sugarcube.test.skipSubnormals is set");
    }

    @OnEveryDevice
    void additionAndMultiplicationUnderflowGradually(Device device) {
        float[] xs = lefts(VALUES);
        float[] ys = rights(VALUES);

        assertSameAsJava(
                device,
                new float[4 * xs.length],
                out -> i -> {
                    float x = xs[i];
                    float y = ys[i];
                    int at = 4 * i;
                    out[at] = x + y;
                    out[at + 1] = x - y;
                    out[at + 2] = x * y;
                    out[at + 3] = Math.fma(x, y, y);
                },
                xs,
                ys);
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
                new float[7 * xs.length],
                out -> i -> {
                    float x = xs[i];
                    float y = ys[i];
                    int at = 7 * i;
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
