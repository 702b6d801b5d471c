package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sugarcube.Device;
import dev.sugarcube.testing.OnEveryDevice;
import java.io.Serializable;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;

class DoubleMathTest {
    private static final double[] INPUTS = {
        0.0,
        -0.0,
        1e-300,
        1e-9,
        0.3,
        -0.75,
        1,
        -1,
        2.5,
        -20,
        700,
        1e7,
        1e22,
        1e300,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        Double.NaN
    };

    private interface Formula extends DoubleUnaryOperator, Serializable {}

    /** The JVM's own {@code Math} may be up to 2.5 ulps from the truth too. */
    private static void assertClose(Device device, Map<String, Formula> formulas) {
        formulas.forEach((name, formula) -> {
            double[] out = new double[INPUTS.length];
            device.forEach(out.length, i -> out[i] = formula.applyAsDouble(INPUTS[i]));
            for (int i = 0; i < out.length; i++) {
                double expected = formula.applyAsDouble(INPUTS[i]);
                var result = assertThat((Double) out[i]).as("%s of %s", name, INPUTS[i]);
                if (Double.isFinite(expected) && expected != 0) {
                    result.isCloseTo(expected, within(3 * Math.ulp(expected)));
                } else {
                    result.isEqualTo((Double) expected);
                }
            }
        });
    }

    @OnEveryDevice
    void exponentialsAndPowers(Device device) {
        assertClose(
                device,
                Map.of(
                        "exp", Math::exp,
                        "log", Math::log,
                        "log1p", Math::log1p,
                        "tanh", Math::tanh,
                        "cbrt", Math::cbrt,
                        "pow", x -> Math.pow(x, x),
                        "hypot", x -> Math.hypot(x, 3)));
    }

    @OnEveryDevice
    void trigonometry(Device device) {
        assertClose(device, Map.of("sin", Math::sin, "acos", Math::acos, "atan2", x -> Math.atan2(x, -2)));
    }
}
