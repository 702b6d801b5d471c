package dev.sugarcube.routines.math;

import static dev.sugarcube.routines.math.Accuracy.assertWithin;
import static dev.sugarcube.routines.math.Floats.SPECIALS;
import static dev.sugarcube.routines.math.Floats.any;
import static dev.sugarcube.routines.math.Floats.assertSame;
import static dev.sugarcube.routines.math.Floats.step;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sugarcube.FloatMath;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Holds each function to the bound in its Javadoc. */
class FloatMathAccuracyTest {
    interface FloatOperator {
        float apply(float x);
    }

    record Function(String name, double ulps, FloatOperator actual, DoubleUnaryOperator reference) {
        void assertAccurateAt(float x) {
            assertWithin(ulps, actual.apply(x), reference.applyAsDouble(x), name, x);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    static final List<Function> FUNCTIONS = List.of(
            new Function("exp", 1, FloatMath::exp, Math::exp),
            new Function("expm1", 1.5, FloatMath::expm1, Math::expm1),
            new Function("log", 1, FloatMath::log, Math::log),
            new Function("log10", 1.5, FloatMath::log10, Math::log10),
            new Function("log1p", 2, FloatMath::log1p, Math::log1p),
            new Function("sqrt", 0.5, FloatMath::sqrt, Math::sqrt),
            new Function("rsqrt", 1, FloatMath::rsqrt, x -> 1 / Math.sqrt(x)),
            new Function("cbrt", 1, FloatMath::cbrt, Math::cbrt),
            new Function("sin", 2, FloatMath::sin, Math::sin),
            new Function("cos", 2, FloatMath::cos, Math::cos),
            new Function("tan", 1.5, FloatMath::tan, Math::tan),
            new Function("asin", 1.5, FloatMath::asin, Math::asin),
            new Function("acos", 1.5, FloatMath::acos, Math::acos),
            new Function("atan", 1.5, FloatMath::atan, Math::atan),
            new Function("sinh", 2, FloatMath::sinh, Math::sinh),
            new Function("cosh", 2, FloatMath::cosh, Math::cosh),
            new Function("tanh", 1.5, FloatMath::tanh, Math::tanh),
            new Function("erf", 1.5, FloatMath::erf, Accuracy::erf),
            new Function("floor", 0, FloatMath::floor, Math::floor),
            new Function("ceil", 0, FloatMath::ceil, Math::ceil),
            new Function("rint", 0, FloatMath::rint, Math::rint));

    /** Where some function changes method, overflows or underflows. */
    private static final float[] EDGES = Floats.withNegatives(
            Float.MIN_NORMAL,
            0x1p-25f,
            (float) Math.log(2) / 2,
            (float) Math.sqrt(2) - 1,
            0.5f,
            (float) Math.sqrt(0.5),
            0.75f,
            1,
            4,
            10,
            18,
            87,
            (float) -Math.log(Float.MIN_NORMAL),
            (float) Math.log(Float.MAX_VALUE),
            89,
            (float) Math.log(2.0 * Float.MAX_VALUE),
            90,
            (float) -Math.log(Float.MIN_VALUE / 2.0),
            105,
            0x1p17f);

    /** The tie between the largest float and infinity. Only correct rounding could always pick the right side of it. */
    private static final double OVERFLOW = 0x1.ffffffp127;

    private final SplittableRandom random = new SplittableRandom(3);

    @ParameterizedTest
    @FieldSource("FUNCTIONS")
    void isAccurateAtSpecialValuesAndEdges(Function function) {
        for (float x : SPECIALS) {
            function.assertAccurateAt(x);
        }
        for (float x : Floats.withNegatives(0, Float.POSITIVE_INFINITY)) {
            assertSame(function.actual().apply(x), (float) function.reference().applyAsDouble(x), function.name(), x);
        }
        for (float edge : EDGES) {
            for (int ulps = -100; ulps <= 100; ulps++) {
                function.assertAccurateAt(step(edge, ulps));
            }
        }
    }

    @ParameterizedTest
    @FieldSource("FUNCTIONS")
    void isAccurateAcrossAllFloats(Function function) {
        for (long bits = 0; bits < 1L << 32; bits += Sweep.stride(20_011)) {
            function.assertAccurateAt(Float.intBitsToFloat((int) bits));
        }
        for (float x = 0.125f; x < 128; x = step(x, Sweep.stride(1009))) {
            function.assertAccurateAt(x);
            function.assertAccurateAt(-x);
        }
    }

    @Test
    void trigonometryIsAccurateNearMultiplesOfHalfPi() {
        for (int k = 1; k < 100_000; k++) {
            assertTrigonometry((float) (k * Math.PI / 2));
        }
        for (int exponent = -7; exponent <= 104; exponent++) {
            assertTrigonometry(nearestToMultipleOfHalfPi(exponent));
        }
    }

    /** Finds the multiple of 2^exponent, by a factor below 2^24, that cancels worst: a continued fraction's last. */
    private static float nearestToMultipleOfHalfPi(int exponent) {
        int previous = 0;
        int current = 1;
        double previousMiss = Math.PI / 2;
        while (true) {
            double miss = Math.abs(Math.atan(Math.tan(2 * Math.scalb((double) current, exponent)))) / 2;
            double next = previous + Math.floor(previousMiss / miss) * current;
            if (next >= 0x1p24) {
                return Math.scalb((float) current, exponent);
            }
            previous = current;
            previousMiss = miss;
            current = (int) next;
        }
    }

    private static void assertTrigonometry(float x) {
        assertWithin(2, FloatMath.sin(x), Math.sin(x), "sin", x);
        assertWithin(2, FloatMath.cos(x), Math.cos(x), "cos", x);
        assertWithin(1.5, FloatMath.tan(x), Math.tan(x), "tan", x);
    }

    @Test
    void binaryFunctionsAreAccurateAtSpecialValues() {
        for (float x : SPECIALS) {
            for (float y : SPECIALS) {
                assertBinaryFunctions(x, y);
                if (x == 0 || y == 0 || Float.isInfinite(x) || Float.isInfinite(y)) {
                    assertSame(FloatMath.pow(x, y), (float) Math.pow(x, y), "pow", x, y);
                    assertSame(FloatMath.hypot(x, y), (float) Math.hypot(x, y), "hypot", x, y);
                    assertSame(FloatMath.atan2(y, x), (float) Math.atan2(y, x), "atan2", y, x);
                }
            }
        }
    }

    @Test
    void binaryFunctionsAreAccurateAtAllScales() {
        for (long i = 0; i < Sweep.samples(100_000); i++) {
            float x = any(random);
            assertBinaryFunctions(x, any(random));
            assertBinaryFunctions(x, x * Math.scalb(random.nextFloat(-1, 1), random.nextInt(-15, 15)));
        }
    }

    @Test
    void powIsAccurateFromUnderflowToOverflow() {
        for (long i = 0; i < Sweep.samples(100_000); i++) {
            assertPowers(any(random));
            assertPowers(random.nextFloat(0.5f, 2));
            assertPowers(step(1, random.nextInt(-1000, 1000)));
        }
    }

    private void assertPowers(float x) {
        double doubling = Math.log(2) / Math.log(Math.abs(x));
        float y = (float) (random.nextDouble(-155, 130) * doubling);
        assertPow(x, y);
        assertPow(-x, (float) Math.rint(y));
        assertPow(x, (float) (128 * doubling));
    }

    private static void assertBinaryFunctions(float x, float y) {
        assertPow(x, y);
        assertWithin(1, FloatMath.hypot(x, y), Math.hypot(x, y), "hypot", x, y);
        assertWithin(2, FloatMath.atan2(y, x), Math.atan2(y, x), "atan2", y, x);
    }

    private static void assertPow(float x, float y) {
        float actual = FloatMath.pow(x, y);
        double expected = Math.pow(x, y);
        if (Math.abs(Math.abs(expected) - OVERFLOW) < Math.ulp(Float.MAX_VALUE) / 16) {
            assertThat(Math.signum(expected) * actual).isGreaterThanOrEqualTo(Float.MAX_VALUE);
        } else {
            assertWithin(1, actual, expected, "pow", x, y);
        }
    }

    @Test
    void erfReferenceMatchesKnownValues() {
        assertThat(Accuracy.erf(0.5)).isCloseTo(0.5204998778130465, within(1e-14));
        assertThat(Accuracy.erf(1)).isCloseTo(0.8427007929497149, within(1e-14));
        assertThat(Accuracy.erf(-3)).isCloseTo(-0.9999779095030014, within(1e-14));
    }
}
