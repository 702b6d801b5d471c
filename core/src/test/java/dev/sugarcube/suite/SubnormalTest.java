package dev.sugarcube.suite;

import static dev.sugarcube.testing.EdgeValues.lefts;
import static dev.sugarcube.testing.EdgeValues.rights;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Atomics;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.FloatMath;
import dev.sugarcube.Grid;
import dev.sugarcube.Reduction;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;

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

    private static final int CASES = 6000;

    /** Every kind of size, and fractions that end in zeros, which make ties. */
    private static long randomBits(SplittableRandom random, int exponentBits, int fractionBits) {
        int bias = (1 << (exponentBits - 1)) - 1;
        long exponent = switch (random.nextInt(6)) {
            case 0 -> 0;
            case 1 -> random.nextInt(3);
            case 2 -> random.nextInt(fractionBits + 12);
            case 3 -> bias / 2 + random.nextInt(-fractionBits, fractionBits);
            case 4 -> bias + random.nextInt(-fractionBits, 10);
            default -> random.nextInt(1 << exponentBits);
        };
        long fraction = random.nextLong(1L << fractionBits);
        int shift = random.nextInt(fractionBits + 1);
        fraction =
                random.nextBoolean() ? fraction : random.nextBoolean() ? fraction >> shift : fraction >> shift << shift;
        return (random.nextLong(2) << exponentBits | exponent) << fractionBits | fraction;
    }

    private static float[] floats(long seed) {
        var random = new SplittableRandom(seed);
        float[] values = new float[CASES];
        for (int i = 0; i < CASES; i++) {
            values[i] = Float.intBitsToFloat((int) randomBits(random, 8, 23));
        }
        return values;
    }

    private static double[] doubles(long seed) {
        var random = new SplittableRandom(seed);
        return DoubleStream.generate(() -> Double.longBitsToDouble(randomBits(random, 11, 52)))
                .limit(CASES)
                .toArray();
    }

    @OnEveryDevice
    void sumsAndProductsOfFloats(Device device) {
        float[] xs = floats(1);
        float[] ys = floats(2);
        float[] zs = floats(3);

        assertSameAsJava(
                device,
                new float[8 * CASES],
                out -> i -> {
                    float x = xs[i];
                    float y = ys[i];
                    float z = zs[i];
                    int at = 8 * i;
                    out[at] = x + y;
                    out[at + 1] = x * y;
                    out[at + 2] = Math.fma(x, y, z) - Math.fma(y, z, 1e-20f);
                    out[at + 3] = (x * z - y) * Math.max(-z * 0.3f, x - z) + 1e-40f;
                    out[at + 4] = Math.fma(x, z, -(x * z));
                    out[at + 7] = Math.fma(y, x, x);
                    out[at + 5] = (y + 1e-30f) * (i % 3) * 0x1p-20f;
                    // The routine computes this square too, and may flush it.
                    out[at + 6] = FloatMath.asin(y) * 0 + Math.abs(y) * Math.abs(y);
                },
                xs,
                ys,
                zs);
    }

    @OnEveryDevice
    void arithmeticOfDoubles(Device device) {
        double[] xs = doubles(1);
        double[] ys = doubles(2);
        double[] zs = doubles(3);

        assertSameAsJava(
                device,
                new double[6 * CASES],
                out -> i -> {
                    double x = xs[i];
                    double y = ys[i];
                    double z = zs[i];
                    int at = 6 * i;
                    out[at] = x - y;
                    out[at + 1] = x * y;
                    out[at + 2] = Math.fma(x, y, z);
                    out[at + 3] = (x * z - y) * (x + z) + 1e-310;
                    out[at + 4] = x / y;
                    out[at + 5] = Math.sqrt(z);
                },
                xs,
                ys,
                zs);
    }

    @OnEveryDevice
    void functionsOfDoubles(Device device) {
        double[] xs = doubles(4);
        double[] ys = doubles(5);

        assertSameAsJava(
                device,
                new double[5 * CASES],
                out -> i -> {
                    double x = xs[i];
                    int at = 5 * i;
                    out[at] = StrictMath.exp(-700 - i / 128.0);
                    out[at + 1] = StrictMath.log(x);
                    out[at + 2] = StrictMath.log10(x);
                    out[at + 3] = StrictMath.hypot(x, ys[i]);
                    out[at + 4] = StrictMath.atan2(x, ys[i]);
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void loopsCarrySubnormals(Device device) {
        float[] xs = floats(6);
        float[] ys = floats(7);

        assertSameAsJava(
                device,
                new float[2 * CASES],
                out -> i -> {
                    float sum = xs[i];
                    for (int j = i - i % 4; j < i; j++) {
                        sum = sum * 0.75f + xs[j] * ys[j];
                    }
                    float left = Math.abs(ys[i]);
                    int halvings = 0;
                    while (left > 0 && halvings < 300) {
                        left *= 0.5f;
                        halvings++;
                    }
                    out[2 * i] = sum;
                    out[2 * i + 1] = halvings;
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void localArraysHoldSubnormals(Device device) {
        float[] xs = floats(8);

        assertSameAsJava(
                device,
                new float[3 * CASES],
                out -> i -> {
                    float[] sums = new float[3];
                    for (int j = i - i % 4; j <= i; j++) {
                        for (int power = 0; power < sums.length; power++) {
                            sums[power] = power == 0 ? sums[0] + xs[j] : sums[power] + sums[power - 1] * xs[j];
                        }
                    }
                    System.arraycopy(sums, 0, out, 3 * i, 3);
                },
                xs);
    }

    /** These sums are exact in any order. */
    @OnEveryDevice
    void subgroupsAndAtomicsAddSubnormals(Device device) {
        float[] floats = new float[2];

        device.launch(Grid.of(1, 64), item -> {
            float tiny = Float.intBitsToFloat(item.localIndex());
            float total = item.subgroup().reduce(Reduction.SUM, tiny);
            Atomics.add(floats, 0, tiny);
            Atomics.add(floats, 1, item.subgroup().lane() == 0 ? total : 0);
        });

        assertThat(floats).containsExactly(2016 * Float.MIN_VALUE, 2016 * Float.MIN_VALUE);
        if (device.info().has(DeviceFeature.DOUBLE) && device.info().has(DeviceFeature.LONG_ATOMICS)) {
            double[] doubles = new double[1];
            device.forEach(64, i -> Atomics.add(doubles, 0, Double.longBitsToDouble(i)));
            assertThat(doubles).containsExactly(2016 * Double.MIN_VALUE);
        }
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
