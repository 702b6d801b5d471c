package dev.sugarcube.suite;

import static dev.sugarcube.testing.EdgeValues.lefts;
import static dev.sugarcube.testing.EdgeValues.rights;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;

import dev.sugarcube.Device;
import dev.sugarcube.testing.EdgeValues;
import dev.sugarcube.testing.OnEveryDevice;

/** The JDK's exactly specified functions give exactly their results. */
class JdkFunctionTest {
    @OnEveryDevice
    void mathOnInts(Device device) {
        int[] xs = lefts(EdgeValues.ints());
        int[] ys = rights(EdgeValues.ints());

        assertSameAsJava(
                device,
                new int[7 * xs.length],
                out -> i -> {
                    int x = xs[i];
                    int y = ys[i];
                    int at = 7 * i;
                    out[at] = Math.min(x, y);
                    out[at + 1] = Math.max(x, y);
                    out[at + 2] = Math.abs(x);
                    out[at + 3] = y == 0 ? 0 : Math.floorDiv(x, y);
                    out[at + 4] = y == 0 ? 0 : Math.floorMod(x, y);
                    out[at + 5] = y == 0 ? 0 : Math.ceilDiv(x, y);
                    out[at + 6] = Math.clamp(x, -5, 300);
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void mathOnLongs(Device device) {
        long[] xs = lefts(EdgeValues.longs());
        long[] ys = rights(EdgeValues.longs());

        assertSameAsJava(
                device,
                new long[7 * xs.length],
                out -> i -> {
                    long x = xs[i];
                    long y = ys[i];
                    int at = 7 * i;
                    out[at] = Math.min(x, y);
                    out[at + 1] = Math.max(x, y);
                    out[at + 2] = Math.abs(x);
                    out[at + 3] = y == 0 ? 0 : Math.floorDiv(x, y);
                    out[at + 4] = y == 0 ? 0 : Math.floorMod(x, y);
                    out[at + 5] = Math.multiplyHigh(x, y);
                    out[at + 6] = Math.unsignedMultiplyHigh(x, y);
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void mathOnFloats(Device device) {
        float[] xs = lefts(EdgeValues.floats());
        float[] ys = rights(EdgeValues.floats());

        assertSameAsJava(
                device,
                new float[7 * xs.length],
                out -> i -> {
                    float x = xs[i];
                    float y = ys[i];
                    int at = 7 * i;
                    out[at] = Math.min(x, y);
                    out[at + 1] = Math.max(x, y);
                    out[at + 2] = Math.abs(x);
                    out[at + 3] = Math.signum(x);
                    out[at + 4] = Math.copySign(x, Float.isNaN(y) ? 1f : y);
                    out[at + 5] = (float) Math.sqrt(x);
                    out[at + 6] = Math.clamp(x, -1f, 2f);
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void mathOnDoubles(Device device) {
        double[] xs = lefts(EdgeValues.doubles());
        double[] ys = rights(EdgeValues.doubles());

        assertSameAsJava(
                device,
                new double[7 * xs.length],
                out -> i -> {
                    double x = xs[i];
                    double y = ys[i];
                    int at = 7 * i;
                    out[at] = Math.min(x, y);
                    out[at + 1] = Math.max(x, y);
                    out[at + 2] = Math.abs(x);
                    out[at + 3] = Math.signum(x);
                    out[at + 4] = Math.copySign(x, Double.isNaN(y) ? 1 : y);
                    out[at + 5] = Math.sqrt(x);
                    out[at + 6] = Math.toRadians(x);
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void floatsRoundToWholeNumbers(Device device) {
        float[] xs = EdgeValues.floats();

        assertSameAsJava(
                device,
                new float[3 * xs.length],
                out -> i -> {
                    float x = xs[i];
                    int at = 3 * i;
                    out[at] = (float) Math.floor(x);
                    out[at + 1] = (float) Math.ceil(x);
                    out[at + 2] = (float) Math.rint(x);
                },
                xs);
    }

    @OnEveryDevice
    void doublesRoundToWholeNumbers(Device device) {
        double[] xs = EdgeValues.doubles();

        assertSameAsJava(
                device,
                new double[3 * xs.length],
                out -> i -> {
                    double x = xs[i];
                    int at = 3 * i;
                    out[at] = Math.floor(x);
                    out[at + 1] = Math.ceil(x);
                    out[at + 2] = Math.rint(x);
                },
                xs);
    }

    @OnEveryDevice
    void floatsRoundHalfUp(Device device) {
        float[] xs = EdgeValues.floats();

        assertSameAsJava(
                device,
                new int[xs.length],
                out -> i -> {
                    float x = xs[i];
                    out[i] = Math.round(x);
                },
                xs);
    }

    @OnEveryDevice
    void doublesRoundHalfUp(Device device) {
        double[] xs = EdgeValues.doubles();

        assertSameAsJava(
                device,
                new long[xs.length],
                out -> i -> {
                    double x = xs[i];
                    out[i] = Math.round(x);
                },
                xs);
    }

    @OnEveryDevice
    void bitsOfAnInteger(Device device) {
        int[] xs = EdgeValues.ints();

        assertSameAsJava(
                device,
                new int[8 * xs.length],
                out -> i -> {
                    int x = xs[i];
                    int at = 8 * i;
                    out[at] = Integer.bitCount(x);
                    out[at + 1] = Integer.numberOfLeadingZeros(x);
                    out[at + 2] = Integer.numberOfTrailingZeros(x);
                    out[at + 3] = Integer.highestOneBit(x);
                    out[at + 4] = Integer.lowestOneBit(x);
                    out[at + 5] = Integer.reverse(x);
                    out[at + 6] = Integer.reverseBytes(x);
                    out[at + 7] = Integer.signum(x);
                },
                xs);
    }

    @OnEveryDevice
    void bitsOfALong(Device device) {
        long[] xs = EdgeValues.longs();

        assertSameAsJava(
                device,
                new long[9 * xs.length],
                out -> i -> {
                    long x = xs[i];
                    int at = 9 * i;
                    out[at] = Long.bitCount(x);
                    out[at + 1] = Long.numberOfLeadingZeros(x);
                    out[at + 2] = Long.numberOfTrailingZeros(x);
                    out[at + 3] = Long.highestOneBit(x);
                    out[at + 4] = Long.lowestOneBit(x);
                    out[at + 5] = Long.reverse(x);
                    out[at + 6] = Long.reverseBytes(x);
                    out[at + 7] = Long.signum(x);
                    out[at + 8] = Long.hashCode(x);
                },
                xs);
    }

    @OnEveryDevice
    void pairsOfIntegers(Device device) {
        int[] xs = lefts(EdgeValues.ints());
        int[] ys = rights(EdgeValues.ints());

        assertSameAsJava(
                device,
                new long[9 * xs.length],
                out -> i -> {
                    int x = xs[i];
                    int y = ys[i];
                    int at = 9 * i;
                    out[at] = Integer.rotateLeft(x, y);
                    out[at + 1] = Integer.rotateRight(x, y);
                    out[at + 2] = Integer.compare(x, y);
                    out[at + 3] = Integer.compareUnsigned(x, y);
                    out[at + 4] = y == 0 ? 0 : Integer.divideUnsigned(x, y);
                    out[at + 5] = y == 0 ? 0 : Integer.remainderUnsigned(x, y);
                    out[at + 6] = Integer.toUnsignedLong(x);
                    out[at + 7] = Byte.toUnsignedInt((byte) x);
                    out[at + 8] = Short.toUnsignedInt((short) x);
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void pairsOfLongs(Device device) {
        long[] xs = lefts(EdgeValues.longs());
        long[] ys = rights(EdgeValues.longs());

        assertSameAsJava(
                device,
                new long[6 * xs.length],
                out -> i -> {
                    long x = xs[i];
                    long y = ys[i];
                    int at = 6 * i;
                    out[at] = Long.rotateLeft(x, (int) y);
                    out[at + 1] = Long.rotateRight(x, (int) y);
                    out[at + 2] = Long.compare(x, y);
                    out[at + 3] = Long.compareUnsigned(x, y);
                    out[at + 4] = y == 0 ? 0 : Long.divideUnsigned(x, y);
                    out[at + 5] = y == 0 ? 0 : Long.remainderUnsigned(x, y);
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void anUnsignedOrderOfIntsBesideADivisionOfLongs(Device device) {
        long[] xs = lefts(EdgeValues.longs());
        long[] ys = rights(EdgeValues.longs());

        assertSameAsJava(
                device,
                new long[3 * xs.length],
                out -> i -> {
                    out[3 * i] = Integer.compareUnsigned((int) xs[i], (int) ys[i]);
                    out[3 * i + 1] = ys[i] == 0 ? 0 : Long.divideUnsigned(xs[i], ys[i]);
                    out[3 * i + 2] = ys[i] == 0 ? 0 : Long.remainderUnsigned(xs[i], ys[i]);
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void floatsAreClassifiedAndOrdered(Device device) {
        float[] xs = lefts(EdgeValues.floats());
        float[] ys = rights(EdgeValues.floats());

        assertSameAsJava(
                device,
                new int[5 * xs.length],
                out -> i -> {
                    float x = xs[i];
                    float y = ys[i];
                    int at = 5 * i;
                    out[at] = Float.isNaN(x) ? 1 : 0;
                    out[at + 1] = Float.isInfinite(x) ? 1 : 0;
                    out[at + 2] = Float.isFinite(x) ? 1 : 0;
                    out[at + 3] = Float.compare(x, y);
                    out[at + 4] = Math.getExponent(x);
                },
                xs,
                ys);
    }

    @OnEveryDevice
    void doublesAreClassifiedAndOrdered(Device device) {
        double[] xs = lefts(EdgeValues.doubles());
        double[] ys = rights(EdgeValues.doubles());

        assertSameAsJava(
                device,
                new int[5 * xs.length],
                out -> i -> {
                    double x = xs[i];
                    double y = ys[i];
                    int at = 5 * i;
                    out[at] = Double.isNaN(x) ? 1 : 0;
                    out[at + 1] = Double.isInfinite(x) ? 1 : 0;
                    out[at + 2] = Double.isFinite(x) ? 1 : 0;
                    out[at + 3] = Double.compare(x, y);
                    out[at + 4] = Math.getExponent(x);
                },
                xs,
                ys);
    }
}
