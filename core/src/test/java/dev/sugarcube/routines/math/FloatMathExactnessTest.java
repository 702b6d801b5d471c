package dev.sugarcube.routines.math;

import static dev.sugarcube.routines.math.Floats.assertSame;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.FloatMath;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** The results that users compare with {@code ==}. */
class FloatMathExactnessTest {
    @Test
    void powersOfIntegersAreExact() {
        for (int base = -4096; base <= 4096; base++) {
            double power = base;
            for (int n = 1; n < 128 && (float) power == power; n++) {
                assertSame(FloatMath.pow((float) base, (float) n), (float) power, "pow", (float) base, (float) n);
                power *= base;
            }
        }
    }

    @Test
    void powersOfTwoAreExactFromUnderflowToOverflow() {
        for (int n = -155; n <= 130; n++) {
            assertThat(FloatMath.pow(2, (float) n)).isEqualTo(Math.scalb(1f, n));
            assertThat(FloatMath.pow(0.5f, (float) -n)).isEqualTo(Math.scalb(1f, n));
        }
    }

    @Test
    void powersOfTenMatchTheirLiterals() {
        for (int n = -37; n <= 38; n++) {
            float literal = Float.parseFloat("1e" + n);
            assertThat(FloatMath.pow(10, (float) n)).isEqualTo(literal);
            assertThat(FloatMath.log10(literal)).isEqualTo((float) n);
        }
    }

    @Test
    void firstAndSecondPowersMatchMultiplication() {
        var random = new SplittableRandom(4);
        for (int i = 0; i < 10_000; i++) {
            float x = Floats.any(random);
            assertSame(FloatMath.pow(x, 1), x, "pow", x, 1);
            assertSame(FloatMath.pow(x, 2), x * x, "pow", x, 2);
        }
    }

    @Test
    void rootsOfPerfectPowersAreExact() {
        for (float root = 1; root <= 4096; root++) {
            assertThat(FloatMath.pow(root * root, 0.5f)).isEqualTo(root);
        }
        for (int root = -256; root <= 256; root++) {
            for (int exponent = -49; exponent <= 34; exponent++) {
                float scaled = Math.scalb((float) root, exponent);
                assertSame(FloatMath.cbrt(scaled * scaled * scaled), scaled, "cbrt of the cube of ", scaled);
            }
        }
        for (int n = -74; n <= 63; n++) {
            assertThat(FloatMath.rsqrt(Math.scalb(1f, 2 * n))).isEqualTo(Math.scalb(1f, -n));
        }
    }

    @Test
    void pythagoreanTriplesAreExact() {
        for (int m = 2; m < 2896; m++) {
            for (int n = 1; n < m; n += 13) {
                float a = (float) (m * m - n * n);
                float b = (float) (2 * m * n);
                assertSame(FloatMath.hypot(a, b), (float) (m * m + n * n), "hypot", a, b);
            }
        }
    }

    @Test
    void landmarksAreTheNearestFloats() {
        assertThat(FloatMath.exp(1)).isEqualTo((float) Math.E);
        assertThat(FloatMath.log(2)).isEqualTo((float) Math.log(2));
        assertThat(FloatMath.sin((float) (Math.PI / 2))).isEqualTo(1);
        assertThat(FloatMath.cos((float) Math.PI)).isEqualTo(-1);
        assertThat(FloatMath.asin(1)).isEqualTo((float) (Math.PI / 2));
        assertThat(FloatMath.acos(-1)).isEqualTo((float) Math.PI);
        assertThat(FloatMath.atan(1)).isEqualTo((float) (Math.PI / 4));
    }

    @Test
    void boundedFunctionsNeverExceedOne() {
        float largest = 0;
        for (float x = 1; x < 20; x = Floats.step(x, 101)) {
            largest = Math.max(largest, Math.max(FloatMath.erf(x), FloatMath.tanh(x)));
            largest = Math.max(largest, Math.max(Math.abs(FloatMath.sin(x)), Math.abs(FloatMath.cos(x))));
        }
        assertThat(largest).isEqualTo(1);
    }
}
