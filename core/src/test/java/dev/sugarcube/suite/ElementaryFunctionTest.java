package dev.sugarcube.suite;

import static dev.sugarcube.testing.EdgeValues.lefts;
import static dev.sugarcube.testing.EdgeValues.rights;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.FloatMath;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.testing.EdgeValues;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.PlainJava;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Exponentials, logarithms and trigonometry on floats, through {@code FloatMath} and through {@code Math}. */
@SoftwareGpus("wgpu")
class ElementaryFunctionTest {
    private static final int ULPS = 2;

    private final float[] xs = withRandomValues(lefts(EdgeValues.floats()), 1);
    private final float[] ys = withRandomValues(rights(EdgeValues.floats()), 2);

    @OnEveryDevice
    void floatMathExponentialsMatchTheHost(Device device) {
        assertWithin(0, device, 9, out -> i -> {
            float x = xs[i];
            int at = 9 * i;
            out[at] = FloatMath.exp(x);
            out[at + 1] = FloatMath.expm1(x);
            out[at + 2] = FloatMath.log(x);
            out[at + 3] = FloatMath.log10(x);
            out[at + 4] = FloatMath.log1p(x);
            out[at + 5] = FloatMath.sinh(x);
            out[at + 6] = FloatMath.cosh(x);
            out[at + 7] = FloatMath.tanh(x);
            out[at + 8] = FloatMath.erf(x);
        });
    }

    @OnEveryDevice
    void floatMathTrigonometryMatchesTheHost(Device device) {
        assertWithin(0, device, 7, out -> i -> {
            float x = xs[i];
            float y = ys[i];
            int at = 7 * i;
            out[at] = FloatMath.sin(x);
            out[at + 1] = FloatMath.cos(x);
            out[at + 2] = FloatMath.tan(x);
            out[at + 3] = FloatMath.asin(x);
            out[at + 4] = FloatMath.acos(x);
            out[at + 5] = FloatMath.atan(x);
            out[at + 6] = FloatMath.atan2(x, y);
        });
    }

    @OnEveryDevice
    void floatMathRootsAndRoundingMatchTheHost(Device device) {
        assertWithin(0, device, 8, out -> i -> {
            float x = xs[i];
            float y = ys[i];
            int at = 8 * i;
            out[at] = FloatMath.pow(x, y);
            out[at + 1] = FloatMath.sqrt(x);
            out[at + 2] = FloatMath.rsqrt(x);
            out[at + 3] = FloatMath.cbrt(x);
            out[at + 4] = FloatMath.hypot(x, y);
            out[at + 5] = FloatMath.floor(x);
            out[at + 6] = FloatMath.ceil(x);
            out[at + 7] = FloatMath.rint(x);
        });
    }

    @OnEveryDevice
    void mathExponentialsAreWithinTwoUlps(Device device) {
        assertWithin(ULPS, device, 8, out -> i -> {
            float x = xs[i];
            int at = 8 * i;
            out[at] = (float) Math.exp(x);
            out[at + 1] = (float) Math.expm1(x);
            out[at + 2] = (float) Math.log(x);
            out[at + 3] = (float) Math.log10(x);
            out[at + 4] = (float) Math.log1p(x);
            out[at + 5] = (float) Math.sinh(x);
            out[at + 6] = (float) Math.cosh(x);
            out[at + 7] = (float) Math.tanh(x);
        });
    }

    @OnEveryDevice
    void mathTrigonometryIsWithinTwoUlps(Device device) {
        assertWithin(ULPS, device, 7, out -> i -> {
            float x = xs[i];
            float y = ys[i];
            int at = 7 * i;
            out[at] = (float) Math.sin(x);
            out[at + 1] = (float) Math.cos(x);
            out[at + 2] = (float) Math.tan(x);
            out[at + 3] = (float) Math.asin(x);
            out[at + 4] = (float) Math.acos(x);
            out[at + 5] = (float) Math.atan(x);
            out[at + 6] = (float) Math.atan2(x, y);
        });
    }

    @OnEveryDevice
    void mathPowersAreWithinTwoUlps(Device device) {
        assertWithin(ULPS, device, 3, out -> i -> {
            float x = xs[i];
            float y = ys[i];
            int at = 3 * i;
            out[at] = (float) Math.pow(x, y);
            out[at + 1] = (float) Math.cbrt(x);
            out[at + 2] = (float) Math.hypot(x, y);
        });
    }

    /** Allows the error in finite, non-zero results only. */
    private void assertWithin(int ulps, Device device, int results, Function<float[], Kernel1D> kernel) {
        int items = xs.length;
        float[] expected = new float[results * items];
        float[] actual = new float[results * items];
        IntStream.range(0, items).forEach(kernel.apply(expected)::run);

        device.forEach(items, kernel.apply(actual));

        assertThat(PlainJava.differences(expected, actual)
                        .filter(at -> !isAcceptable(expected[at], actual[at], ulps))
                        .limit(20)
                        .mapToObj(at -> "result %d for (%s, %s) is %s, but Java gives %s"
                                .formatted(at % results, xs[at / results], ys[at / results], actual[at], expected[at])))
                .isEmpty();
    }

    private static boolean isAcceptable(float expected, float actual, int ulps) {
        return Float.isFinite(expected) && expected != 0 && Math.abs(expected - actual) <= ulps * Math.ulp(expected);
    }

    private static float[] withRandomValues(float[] edges, long seed) {
        var random = new Random(seed);
        float[] values = Arrays.copyOf(edges, edges.length + 4000);
        for (int i = edges.length; i < values.length; i++) {
            values[i] = Math.scalb(random.nextFloat(-1, 1), random.nextInt(-3, 8));
        }
        return values;
    }
}
