package dev.sugarcube.cli.verify;

import static dev.sugarcube.DeviceFeature.DOUBLE;
import static dev.sugarcube.testing.EdgeValues.lefts;
import static dev.sugarcube.testing.EdgeValues.rights;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;

import dev.sugarcube.Device;
import dev.sugarcube.FloatMath;
import dev.sugarcube.testing.EdgeValues;
import java.io.Serializable;
import java.util.Random;

/** Each operation, bit for bit, on edge values and on random ones. */
final class ArithmeticChecks extends Area {
    private static final int RANDOM_PAIRS = 20_000;

    private interface OfInts extends Serializable {
        int apply(int x, int y);
    }

    private interface OfLongs extends Serializable {
        long apply(long x, long y);
    }

    private interface OfFloats extends Serializable {
        float apply(float x, float y);
    }

    private interface OfDoubles extends Serializable {
        double apply(double x, double y);
    }

    ArithmeticChecks(Device device) {
        super(device, "arithmetic");
        ints("sums and products", (x, y) -> x * y + (x - y));
        ints("quotients", (x, y) -> y == 0 ? 0 : x / y);
        ints("remainders", (x, y) -> y == 0 ? 0 : x % y + 3 * Integer.remainderUnsigned(x, y));
        ints("shifts", (x, y) -> (x << y) + 3 * (x >> y) + 5 * (x >>> y));
        ints("extremes", (x, y) -> Math.max(Math.abs(x), Math.min(-x, y)));
        ints("bit counts", (x, y) -> Integer.reverse(x) + Integer.bitCount(y) + 64 * Integer.numberOfLeadingZeros(x));
        ints("casts", (x, y) -> (byte) x + (short) y + (char) x + Float.floatToIntBits((float) y));
        longs("sums and products", (x, y) -> x * y + (x - y));
        longs("quotients", (x, y) -> y == 0 ? 0 : x / y + 3 * Long.divideUnsigned(x, y));
        longs("remainders", (x, y) -> y == 0 ? 0 : x % y + 3 * Long.remainderUnsigned(x, y));
        longs("shifts", (x, y) -> (x << y) + 3 * (x >> y) + 5 * (x >>> y));
        longs("comparisons", (x, y) -> Math.min(x, y) + (x <= y ? 1 : 0) + (Long.compareUnsigned(x, y) < 0 ? 2 : 0));
        longs("casts", (x, y) -> Float.floatToIntBits((float) x) + (long) Float.intBitsToFloat((int) y));
        floats("sums", (x, y) -> x + y);
        floats("differences", (x, y) -> (x + y) - y);
        floats("products", (x, y) -> x * y);
        floats("products that must not fuse", (x, y) -> x * y - x);
        floats("fused products", (x, y) -> Math.fma(x, y, -x));
        floats("quotients", (x, y) -> x / y);
        floats("remainders", (x, y) -> x % y);
        floats("roots", (x, _) -> FloatMath.sqrt(x));
        floats("extremes", (x, y) -> Math.min(-x, Math.max(x, y)));
        floats("comparisons", (x, y) -> (x < y ? 1 : 0) + (x >= y ? 2 : 0) + (x != y ? 4 : 0));
        floats("roundings", (x, y) -> (float) Math.floor(x) + (float) Math.rint(y) + Math.round(x) + (int) y);
        floats("halves", (x, _) -> Float.float16ToFloat(Float.floatToFloat16(x)));
        functions("exp and log", (x, y) -> FloatMath.exp(x) + FloatMath.log(y));
        functions("sin and atan2", (x, y) -> FloatMath.sin(x) + FloatMath.atan2(x, y));
        functions("pow, tanh and erf", (x, y) -> FloatMath.pow(y, x) + FloatMath.tanh(x) + FloatMath.erf(y));
        doubles("sums and products", (x, y) -> x * y - x);
        doubles("fused products", (x, y) -> Math.fma(x, y, -x));
        doubles("quotients", (x, y) -> x / y);
        doubles("roots", (x, _) -> Math.sqrt(x));
        doubles("roundings", (x, y) -> Math.rint(x) + Math.ceil(y) + (double) (long) x);
    }

    private void ints(String name, OfInts op) {
        add("ints, " + name, () -> {
            compare(op, lefts(EdgeValues.ints()), rights(EdgeValues.ints()));
            compare(op, new Random(1).ints(RANDOM_PAIRS).toArray(), randomInts(RANDOM_PAIRS, 1 << 20));
        });
    }

    private void longs(String name, OfLongs op) {
        add("longs, " + name, () -> {
            compare(op, lefts(EdgeValues.longs()), rights(EdgeValues.longs()));
            compare(op, randomLongs(1), randomLongs(2));
        });
    }

    private void floats(String name, OfFloats op) {
        add("floats, " + name, () -> {
            float[] xs = lefts(EdgeValues.floats());
            float[] ys = rights(EdgeValues.floats());
            compare(op, xs, ys);
            compare(op, floatsBetween(-1e4f, 1e4f), floatsBetween(-3, 3));
        });
    }

    private void functions(String name, OfFloats op) {
        add("floats, " + name, () -> compare(op, floatsBetween(-8, 8), floatsBetween(0.01f, 9)));
    }

    private void doubles(String name, OfDoubles op) {
        add(
                "doubles, " + name,
                () -> {
                    double[] xs = lefts(EdgeValues.doubles());
                    double[] ys = rights(EdgeValues.doubles());
                    compare(op, xs, ys);
                    compare(
                            op,
                            new Random(1).doubles(RANDOM_PAIRS, -1e4, 1e4).toArray(),
                            new Random(2).doubles(RANDOM_PAIRS, -3, 3).toArray());
                },
                DOUBLE);
    }

    /** Of every length and both signs. */
    private static long[] randomLongs(long seed) {
        Random random = new Random(seed);
        return random.longs(RANDOM_PAIRS)
                .map(bits -> bits >> random.nextInt(Long.SIZE))
                .toArray();
    }

    private static float[] floatsBetween(float least, float most) {
        Random random = new Random(Float.hashCode(most));
        float[] values = new float[RANDOM_PAIRS];
        for (int i = 0; i < values.length; i++) {
            values[i] = random.nextFloat(least, most);
        }
        return values;
    }

    private void compare(OfInts op, int[] xs, int[] ys) {
        assertSameAsJava(device, new int[xs.length], out -> i -> out[i] = op.apply(xs[i], ys[i]), xs, ys);
    }

    private void compare(OfLongs op, long[] xs, long[] ys) {
        assertSameAsJava(device, new long[xs.length], out -> i -> out[i] = op.apply(xs[i], ys[i]), xs, ys);
    }

    private void compare(OfFloats op, float[] xs, float[] ys) {
        assertSameAsJava(device, new float[xs.length], out -> i -> out[i] = op.apply(xs[i], ys[i]), xs, ys);
    }

    private void compare(OfDoubles op, double[] xs, double[] ys) {
        assertSameAsJava(device, new double[xs.length], out -> i -> out[i] = op.apply(xs[i], ys[i]), xs, ys);
    }
}
