package dev.sugarcube.suite;

import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.testing.EdgeValues;
import dev.sugarcube.testing.OnEveryDevice;

class CastTest {
    @OnEveryDevice
    void narrowingDropsHighBits(Device device) {
        int[] xs = {200, -1, 98304};
        int[] bytes = new int[3];
        int[] shorts = new int[3];
        int[] chars = new int[3];
        boolean[] negative = new boolean[3];

        device.forEach(3, i -> {
            bytes[i] = (byte) xs[i];
            shorts[i] = (short) xs[i];
            chars[i] = (char) xs[i];
            negative[i] = (byte) xs[i] < 0;
        });

        assertThat(bytes).containsExactly(-56, -1, 0);
        assertThat(shorts).containsExactly(200, -1, -32768);
        assertThat(chars).containsExactly(200, 65535, 32768);
        assertThat(negative).containsExactly(true, true, false);
    }

    @OnEveryDevice
    void castsFromFloatSaturate(Device device) {
        float[] fs = {3e9f, -3e9f, Float.NaN, -2.9f};
        int[] ints = new int[4];
        long[] longs = new long[4];

        device.forEach(4, i -> {
            ints[i] = (int) fs[i];
            longs[i] = (long) fs[i];
        });

        assertThat(ints).containsExactly(2147483647, -2147483648, 0, -2);
        assertThat(longs).containsExactly(3_000_000_000L, -3_000_000_000L, 0, -2);
    }

    @OnEveryDevice
    void intsCastToEveryType(Device device) {
        int[] xs = EdgeValues.ints();

        assertSameAsJava(
                device,
                new double[8 * xs.length],
                out -> i -> {
                    int x = xs[i];
                    int at = 8 * i;
                    out[at] = (byte) x;
                    out[at + 1] = (short) x;
                    out[at + 2] = (char) x;
                    out[at + 3] = (double) (long) x;
                    out[at + 4] = (float) x;
                    out[at + 5] = (double) x;
                    out[at + 6] = (int) (float) x;
                    out[at + 7] = (char) (byte) x;
                },
                xs);
    }

    @OnEveryDevice
    void longsCastToIntegers(Device device) {
        long[] xs = EdgeValues.longs();

        assertSameAsJava(
                device,
                new long[6 * xs.length],
                out -> i -> {
                    long x = xs[i];
                    int at = 6 * i;
                    out[at] = (byte) x;
                    out[at + 1] = (short) x;
                    out[at + 2] = (char) x;
                    out[at + 3] = (int) x;
                    out[at + 4] = (long) (float) x;
                    out[at + 5] = (long) (double) x;
                },
                xs);
    }

    @OnEveryDevice
    void longsAreRoundedOnce(Device device) {
        long[] xs = EdgeValues.longs();

        assertSameAsJava(
                device,
                new double[2 * xs.length],
                out -> i -> {
                    long x = xs[i];
                    int at = 2 * i;
                    out[at] = (float) x;
                    out[at + 1] = (double) x;
                },
                xs);
    }

    @OnEveryDevice
    void floatsCastToIntegers(Device device) {
        float[] xs = EdgeValues.floats();

        assertSameAsJava(
                device,
                new long[5 * xs.length],
                out -> i -> {
                    float x = xs[i];
                    int at = 5 * i;
                    out[at] = (byte) x;
                    out[at + 1] = (short) x;
                    out[at + 2] = (char) x;
                    out[at + 3] = (int) x;
                    out[at + 4] = (long) x;
                },
                xs);
    }

    @OnEveryDevice
    void doublesCastToIntegers(Device device) {
        double[] xs = EdgeValues.doubles();

        assertSameAsJava(
                device,
                new long[5 * xs.length],
                out -> i -> {
                    double x = xs[i];
                    int at = 5 * i;
                    out[at] = (byte) x;
                    out[at + 1] = (short) x;
                    out[at + 2] = (char) x;
                    out[at + 3] = (int) x;
                    out[at + 4] = (long) x;
                },
                xs);
    }

    @OnEveryDevice
    void floatsWidenExactly(Device device) {
        float[] xs = EdgeValues.floats();

        assertSameAsJava(
                device,
                new double[3 * xs.length],
                out -> i -> {
                    float x = xs[i];
                    int at = 3 * i;
                    out[at] = (double) x;
                    out[at + 1] = (float) (x * 1.1);
                    out[at + 2] = (float) (int) x;
                },
                xs);
    }

    @OnEveryDevice
    void doublesRoundToTheNearestFloat(Device device) {
        double[] xs = EdgeValues.doubles();

        assertSameAsJava(
                device,
                new double[2 * xs.length],
                out -> i -> {
                    double x = xs[i];
                    int at = 2 * i;
                    out[at] = (float) x;
                    out[at + 1] = (double) (long) x;
                },
                xs);
    }

    @OnEveryDevice
    void floatsKeepTheirBits(Device device) {
        float[] xs = EdgeValues.floats();

        assertSameAsJava(
                device,
                new int[3 * xs.length],
                out -> i -> {
                    float x = xs[i];
                    int at = 3 * i;
                    out[at] = Float.floatToIntBits(x);
                    out[at + 1] = Float.isNaN(x) ? 0 : Float.floatToRawIntBits(x);
                    out[at + 2] = Float.floatToIntBits(Float.intBitsToFloat(Float.floatToIntBits(x) ^ 0x80000000));
                },
                xs);
    }

    @OnEveryDevice
    void doublesKeepTheirBits(Device device) {
        double[] xs = EdgeValues.doubles();

        assertSameAsJava(
                device,
                new long[3 * xs.length],
                out -> i -> {
                    double x = xs[i];
                    int at = 3 * i;
                    out[at] = Double.doubleToLongBits(x);
                    out[at + 1] = Double.isNaN(x) ? 0 : Double.doubleToRawLongBits(x);
                    out[at + 2] = Double.doubleToLongBits(Double.longBitsToDouble(Double.doubleToLongBits(x) ^ 1));
                },
                xs);
    }
}
