package dev.sugarcube.routines.math;

import static org.assertj.core.api.Assertions.fail;

import java.util.SplittableRandom;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Test;

/** The routines are plain Java, so the host can compare them with {@link StrictMath} on many more numbers than a device. */
class DoubleRoutinesTest {
    private static final int SAMPLES = 300_000 * Integer.getInteger("sugarcube.math.density", 1);

    private static final double[] EDGES = {
        0,
        Double.MIN_NORMAL,
        0x1p-120,
        0x1p-55,
        0x1p-54,
        0x1p-29,
        0x1p-28,
        0x1p-27,
        0.25,
        1 - Math.sqrt(0.5),
        0.3,
        Math.sqrt(2) - 1,
        7 / 16.0,
        0.5,
        0.6744,
        11 / 16.0,
        0.78125,
        0.975,
        1,
        19 / 16.0,
        1.38,
        Math.sqrt(2),
        1.42,
        1.5,
        Math.sqrt(1.5),
        Math.sqrt(3),
        2,
        39 / 16.0,
        3,
        22,
        38,
        80,
        700,
        0x1p31,
        0x1p53,
        0x1p60,
        0x1p66,
        0x1p120,
        Double.MAX_VALUE,
        Double.POSITIVE_INFINITY,
        Double.NaN
    };

    private final SplittableRandom random = new SplittableRandom(1);

    @Test
    void functionsOfOneArgumentGiveStrictMathsBits() {
        check("sin", DoubleTrigonometry::sin, StrictMath::sin);
        check("cos", DoubleTrigonometry::cos, StrictMath::cos);
        check("tan", DoubleTrigonometry::tan, StrictMath::tan);
        check("asin", DoubleTrigonometry::asin, StrictMath::asin);
        check("acos", DoubleTrigonometry::acos, StrictMath::acos);
        check("atan", DoubleTrigonometry::atan, StrictMath::atan);
        check("exp", DoubleExponentials::exp, StrictMath::exp);
        check("cosh", DoubleExponentials::cosh, StrictMath::cosh);
        check("log", DoubleLogarithms::log, StrictMath::log);
        check("log10", DoubleLogarithms::log10, StrictMath::log10);
        check("log1p", DoubleLogarithms::log1p, StrictMath::log1p);
        check("expm1", DoubleExponentials::expm1, StrictMath::expm1);
        check("sinh", DoubleExponentials::sinh, StrictMath::sinh);
        check("tanh", DoubleExponentials::tanh, StrictMath::tanh);
    }

    @Test
    void functionsOfTwoArgumentsGiveStrictMathsBits() {
        checkPairs("atan2", DoubleTrigonometry::atan2, StrictMath::atan2);
        checkPairs("pow", DoubleExponentials::pow, StrictMath::pow);
    }

    private void check(String name, DoubleUnaryOperator ours, DoubleUnaryOperator strict) {
        checkPairs(name, (x, _) -> ours.applyAsDouble(x), (x, _) -> strict.applyAsDouble(x));
    }

    private void checkPairs(String name, DoubleBinaryOperator ours, DoubleBinaryOperator strict) {
        for (int sample = 0; sample < SAMPLES; sample++) {
            double x = argument();
            double y = argument();
            if (Double.compare(ours.applyAsDouble(x, y), strict.applyAsDouble(x, y)) != 0) {
                fail(
                        "%s of %a (and %a) is %a, not %a",
                        name, x, y, ours.applyAsDouble(x, y), strict.applyAsDouble(x, y));
            }
        }
    }

    private double argument() {
        double magnitude = switch (random.nextInt(7)) {
            case 0 -> Double.longBitsToDouble(random.nextLong());
            case 1 -> Math.scalb(random.nextDouble(), random.nextInt(-70, 70));
            case 2 -> near(EDGES[random.nextInt(EDGES.length)]);
            case 3 -> near(random.nextInt(1 << random.nextInt(22)) * Math.PI / 4);
            case 4 -> near(random.nextInt(130) * Math.log(2) / 4);
            default -> Math.scalb(random.nextDouble(), random.nextInt(7));
        };
        return random.nextBoolean() ? magnitude : -magnitude;
    }

    private double near(double x) {
        long distance = 1L << random.nextInt(44);
        return Double.longBitsToDouble(Double.doubleToLongBits(x) + random.nextLong(1 - distance, distance));
    }
}
