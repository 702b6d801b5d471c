package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.FloatMath;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.testing.Diagnostics;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.PlainJava;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;

class FastMathTest {
    private static final int COUNT = 4096;
    private static final int RESULTS = 13;

    private static Kernel1D functions(float[] xs, float[] ys, float[] out) {
        return i -> {
            float x = xs[i];
            float y = ys[i];
            int at = RESULTS * i;
            out[at] = x / y;
            out[at + 1] = (float) Math.sqrt(y);
            out[at + 2] = FloatMath.rsqrt(y);
            out[at + 3] = FloatMath.exp(x);
            out[at + 4] = FloatMath.log(y) + (float) Math.log10(y);
            out[at + 5] = FloatMath.pow(x, (float) (i % 4));
            out[at + 6] = FloatMath.hypot(x, y);
            out[at + 7] = FloatMath.tanh(20 * x);
            out[at + 8] = Math.max(-x, y) - Math.min(x, y) * y;
            out[at + 9] = Math.fma(x, x, y) + (x * x - 0.5f);
            out[at + 10] = FloatMath.sin(10 * x);
            out[at + 11] = (float) Math.cos(10 * x);
            out[at + 12] = FloatMath.tan(x / 8);
        };
    }

    @OnEveryDevice
    void resultsAreCloseAndTheSameLambdaStaysExactWithoutIt(Device device) {
        SplittableRandom random = new SplittableRandom(1);
        float[] xs = new float[COUNT];
        float[] ys = new float[COUNT];
        for (int i = 0; i < COUNT; i++) {
            xs[i] = i < 4 ? 0 : random.nextFloat(-8, 8);
            ys[i] = random.nextFloat(0.01f, 4);
        }
        float[] exact = new float[RESULTS * COUNT];
        IntStream.range(0, COUNT).forEach(functions(xs, ys, exact)::run);
        float[] fast = new float[exact.length];
        float[] plain = new float[exact.length];

        device.fastMath().forEach(COUNT, functions(xs, ys, fast));
        device.forEach(COUNT, functions(xs, ys, plain));

        assertThat(IntStream.range(0, exact.length)
                        .filter(at -> !(Math.abs(fast[at] - exact[at])
                                <= (at % RESULTS >= 10 ? 2e-3 : 1e-5) * Math.max(1, Math.abs(exact[at]))))
                        .limit(10)
                        .mapToObj(at -> "result " + at % RESULTS + " is " + fast[at] + ", not " + exact[at]))
                .isEmpty();
        assertThat(PlainJava.differences(exact, plain).filter(at -> at % RESULTS < 4))
                .isEmpty();
        assertThat(PlainJava.differences(exact, fast).anyMatch(at -> at % RESULTS == 3))
                .as("a GPU's own exp shows")
                .isEqualTo(!device.info().driver().equals("cpu"));
    }

    @OnEveryDevice
    void codeThatAsksForItKeepsJavasResultsBesideTheSameFastCode(Device device) {
        float[] xs = new float[COUNT];
        for (int i = 0; i < COUNT; i++) {
            xs[i] = i == 0 ? Float.NaN : i * 0.0137f;
        }
        Function<Float, Float> function = x -> FloatMath.tanh(x) * x + FloatMath.sqrt(x) / (x + 3) + Math.max(x, 1);
        float[] fast = new float[COUNT];
        float[] exact = new float[COUNT];
        device.fastMath().forEach(COUNT, i -> {
            float x = xs[i];
            fast[i] = function.apply(x);
            exact[i] = FloatMath.exactly(() -> function.apply(x));
        });
        for (int i = 0; i < COUNT; i++) {
            assertThat(exact[i]).isEqualByComparingTo(function.apply(xs[i]));
        }
        assertThat(PlainJava.differences(exact, fast).anyMatch(i -> i > 0))
                .isEqualTo(!device.info().driver().equals("cpu"));
        assertThat(device.hasFastMath()).isFalse();
        assertThat(device.fastMath().unchecked().hasFastMath()).isTrue();
    }

    @OnEveryDevice
    void doublesOtherFunctionsAndChecksStayAsTheyAre(Device device) {
        double[] in = {0.1, 0.3, 0.7, 1e-9};
        double[] out = new double[3 * in.length];
        double[] expected = new double[out.length];
        Function<double[], Kernel1D> kernel = to -> i -> {
            to[3 * i] = in[i] * in[i] - 0.01 + in[i] / 3;
            to[3 * i + 1] = FloatMath.erf((float) (3 * in[i]));
            to[3 * i + 2] = FloatMath.atan((float) in[i]);
        };
        IntStream.range(0, in.length).forEach(kernel.apply(expected)::run);

        Diagnostics.assertFault(() -> device.fastMath().forEach(5, kernel.apply(out)), "Index 4 out of bounds");

        assertThat(out).isEqualTo(expected);
    }
}
