package dev.sugarcube.suite;

import static dev.sugarcube.testing.EdgeValues.lefts;
import static dev.sugarcube.testing.EdgeValues.rights;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.testing.EdgeValues;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.Random;

class FloatingArithmeticTest {
    @OnEveryDevice
    void infiniteConstantsMeetNaN(Device device) {
        float[] fs = {-5f, Float.NaN};
        float[] greatest = new float[2];
        boolean[] finite = new boolean[2];
        float[] cubes = new float[2];

        device.forEach(2, i -> {
            greatest[i] = Math.max(Float.NEGATIVE_INFINITY, fs[i]);
            finite[i] = fs[i] < Float.POSITIVE_INFINITY;
            cubes[i] = (float) Math.pow(fs[i], 3);
        });

        assertThat(greatest).isEqualTo(new float[] {-5f, Float.NaN});
        assertThat(finite).containsExactly(true, false);
        assertThat(cubes).isEqualTo(new float[] {-125f, Float.NaN});
    }

    @OnEveryDevice
    void theMagnitudeOfANaNPassesNoComparison(Device device) {
        float[] xs = {Float.NaN, -3, 0.5f, Float.NEGATIVE_INFINITY};
        assertSameAsJava(
                device,
                new long[6 * xs.length],
                out -> i -> {
                    float magnitude = Math.abs(xs[i]);
                    out[6 * i] = magnitude >= 0 ? 1 : 2;
                    out[6 * i + 1] = -magnitude < 1 ? 1 : 2;
                    out[6 * i + 2] = (i < 2 ? magnitude : 1) > -1 ? 1 : 2;
                    out[6 * i + 3] = Math.abs((double) xs[i] * 0.1) >= 0 ? 1 : 2;
                    out[6 * i + 4] = Math.min(Math.max(magnitude, 0), 1) >= 0 ? 1 : 2;
                    out[6 * i + 5] = (long) magnitude;
                },
                xs);
    }

    @OnEveryDevice
    void doubleConstantsKeepEveryBit(Device device) {
        double[] xs = {1};
        double[] out = new double[2];

        device.forEach(1, i -> {
            out[0] = xs[i] * 0.7;
            out[1] = xs[i] * 0.1 + 1e-12;
        });

        assertThat(out).containsExactly(0.7, 0.10000000000100001);
    }

    @OnEveryDevice
    void floatOperators(Device device) {
        float[] xs = lefts(EdgeValues.floats());
        float[] ys = rights(EdgeValues.floats());

        assertSameAsJava(
                device,
                new float[5 * xs.length],
                out -> i -> {
                    out[5 * i] = xs[i] + ys[i];
                    out[5 * i + 1] = xs[i] - ys[i];
                    out[5 * i + 2] = xs[i] * ys[i];
                    out[5 * i + 3] = xs[i] / ys[i];
                    out[5 * i + 4] = xs[i] % ys[i];
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void doubleOperators(Device device) {
        double[] xs = lefts(EdgeValues.doubles());
        double[] ys = rights(EdgeValues.doubles());

        assertSameAsJava(
                device,
                new double[6 * xs.length],
                out -> i -> {
                    double x = xs[i];
                    double y = ys[i];
                    int at = 6 * i;
                    out[at] = x + y;
                    out[at + 1] = x - y;
                    out[at + 2] = x * y;
                    out[at + 3] = x / y;
                    out[at + 4] = x % y;
                    out[at + 5] = Math.fma(x, y, -x);
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void floatComparisons(Device device) {
        float[] xs = lefts(EdgeValues.floats());
        float[] ys = rights(EdgeValues.floats());

        assertSameAsJava(
                device,
                new boolean[9 * xs.length],
                out -> i -> {
                    float x = xs[i];
                    float y = ys[i];
                    int at = 9 * i;
                    out[at] = x < y;
                    out[at + 1] = x <= y;
                    out[at + 2] = x > y;
                    out[at + 3] = x >= y;
                    out[at + 4] = x == y;
                    out[at + 5] = x != y;
                    out[at + 6] = !(x < y);
                    out[at + 7] = !(x >= y);
                    out[at + 8] = x < y || x > y;
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void doubleComparisons(Device device) {
        double[] xs = lefts(EdgeValues.doubles());
        double[] ys = rights(EdgeValues.doubles());

        assertSameAsJava(
                device,
                new boolean[9 * xs.length],
                out -> i -> {
                    double x = xs[i];
                    double y = ys[i];
                    int at = 9 * i;
                    out[at] = x < y;
                    out[at + 1] = x <= y;
                    out[at + 2] = x > y;
                    out[at + 3] = x >= y;
                    out[at + 4] = x == y;
                    out[at + 5] = x != y;
                    out[at + 6] = !(x < y);
                    out[at + 7] = !(x >= y);
                    out[at + 8] = x < y || x > y;
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void aFloatTernaryIsNotAMinimum(Device device) {
        float[] xs = lefts(EdgeValues.floats());
        float[] ys = rights(EdgeValues.floats());

        assertSameAsJava(
                device,
                new float[4 * xs.length],
                out -> i -> {
                    float x = xs[i];
                    float y = ys[i];
                    int at = 4 * i;
                    out[at] = x < y ? x : y;
                    out[at + 1] = x > y ? x : y;
                    out[at + 2] = x < 0 ? -x : x;
                    out[at + 3] = x == 0 ? 0 : x;
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void floatIdentitiesOfAlgebraAreNotApplied(Device device) {
        float[] xs = EdgeValues.floats();

        assertSameAsJava(
                device,
                new float[10 * xs.length],
                out -> i -> {
                    float x = xs[i];
                    int at = 10 * i;
                    out[at] = x + 0f;
                    out[at + 1] = 0f - x;
                    out[at + 2] = x * 0f;
                    out[at + 3] = -x;
                    out[at + 4] = x + -x;
                    out[at + 5] = x + 1e10f - 1e10f;
                    out[at + 6] = x * 4f / 4f;
                    out[at + 7] = x * Float.POSITIVE_INFINITY;
                    out[at + 8] = x / 0f;
                    out[at + 9] = x + Float.NaN;
                },
                xs);
    }

    @OnEveryDevice
    void doubleIdentitiesOfAlgebraAreNotApplied(Device device) {
        double[] xs = EdgeValues.doubles();

        assertSameAsJava(
                device,
                new double[11 * xs.length],
                out -> i -> {
                    double x = xs[i];
                    int at = 11 * i;
                    out[at] = x + 0.0;
                    out[at + 1] = 0.0 - x;
                    out[at + 2] = x * 0.0;
                    out[at + 3] = -x;
                    out[at + 4] = x + -x;
                    out[at + 5] = x + 1e20 - 1e20;
                    out[at + 6] = x * 4 / 4;
                    out[at + 7] = x / 3;
                    out[at + 8] = x * Double.POSITIVE_INFINITY;
                    out[at + 9] = x / 0.0;
                    out[at + 10] = x + Double.NaN;
                },
                xs);
    }

    @OnEveryDevice
    void floatResultsAreRoundedOnceEachAndFusedOnlyOnRequest(Device device) {
        var random = new Random(1);
        float[] xs = new float[20_000];
        float[] ys = new float[xs.length];
        for (int i = 0; i < xs.length; i++) {
            xs[i] = Math.scalb(random.nextFloat(1, 2), random.nextInt(-20, 20));
            ys[i] = Math.scalb(random.nextFloat(-2, 2), random.nextInt(-20, 20));
        }

        assertSameAsJava(
                device,
                new float[7 * xs.length],
                out -> i -> {
                    float x = xs[i];
                    float y = ys[i];
                    out[7 * i] = x / y;
                    out[7 * i + 1] = x / 3f;
                    out[7 * i + 2] = x % y;
                    out[7 * i + 3] = (float) Math.sqrt(x);
                    out[7 * i + 4] = 1f / (float) Math.sqrt(x);
                    out[7 * i + 5] = x * y + x;
                    out[7 * i + 6] = Math.fma(x, y, -(x * y));
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void doubleResultsAreRoundedOnceEachAndFusedOnlyOnRequest(Device device) {
        var random = new Random(2);
        double[] xs = random.doubles(20_000, 1, 2)
                .map(x -> Math.scalb(x, random.nextInt(-60, 60)))
                .toArray();
        double[] ys = random.doubles(xs.length, -2, 2).toArray();

        assertSameAsJava(
                device,
                new double[5 * xs.length],
                out -> i -> {
                    double x = xs[i];
                    double y = ys[i];
                    out[5 * i] = x / y;
                    out[5 * i + 1] = x % y;
                    out[5 * i + 2] = Math.sqrt(x);
                    out[5 * i + 3] = x * y + x;
                    out[5 * i + 4] = Math.fma(x, y, -(x * y));
                },
                xs,
                ys);
    }
}
