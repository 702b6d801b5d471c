package dev.sugarcube.routines.math;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.invoke.MethodHandle;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExactDoubleTest {
    private static final double[] SPECIALS = DoubleStream.of(
                    0,
                    Double.MIN_VALUE,
                    3 * Double.MIN_VALUE,
                    Math.nextDown(Double.MIN_NORMAL),
                    Double.MIN_NORMAL,
                    0x1p-537,
                    0.1,
                    0.5,
                    Math.nextDown(1.0),
                    1,
                    Math.nextUp(1.0),
                    2,
                    3,
                    0x1p53 + 2,
                    0x1p512,
                    Double.MAX_VALUE,
                    Double.POSITIVE_INFINITY,
                    Double.NaN)
            .flatMap(x -> DoubleStream.of(x, -x))
            .toArray();

    private final SplittableRandom random = new SplittableRandom(2);

    @ParameterizedTest(name = "estimates off by {0} ulp")
    @ValueSource(ints = {-3, 0, 3})
    void divideMatchesJava(int ulps) throws Throwable {
        MethodHandle divide = new SloppyHardware(ExactDouble.class, ulps).routine("divide", double.class, 2);
        for (double a : SPECIALS) {
            for (double b : SPECIALS) {
                assertSame((double) divide.invokeExact(a, b), a / b, a, b);
            }
        }
        for (long i = 0; i < Sweep.samples(100_000); i++) {
            double a = any();
            double b = any();
            assertSame((double) divide.invokeExact(a, b), a / b, a, b);
        }
        checkHardQuotients(divide);
    }

    @ParameterizedTest(name = "estimates off by {0} ulp")
    @ValueSource(ints = {-3, -2, -1, 0, 1, 2, 3})
    void fusedDivisionMatchesJava(int ulps) throws Throwable {
        MethodHandle divide = new SloppyHardware(FusedDouble.class, ulps).routine("divide", double.class, 2);
        for (int i = -1000; i < 1000; i++) {
            double b = Double.longBitsToDouble(Double.doubleToLongBits(2) + i);
            for (double a : new double[] {1, 3, Math.nextDown(1.0), random.nextDouble()}) {
                assertSame((double) divide.invokeExact(a, -b), a / -b, a, b);
            }
        }
        checkHardQuotients(divide);
    }

    @ParameterizedTest(name = "estimates off by {0} ulp")
    @ValueSource(ints = {-3, -2, -1, 0, 1, 2, 3})
    void fusedRootsMatchJavaWhereTheyComeClosestToATie(int ulps) throws Throwable {
        MethodHandle sqrt = new SloppyHardware(FusedDouble.class, ulps).routine("sqrt", double.class, 1);
        for (long excess = -1999; excess < 2000; excess += 8) {
            // The square of this number exceeds a multiple of 2^55 by the excess, and so do those of a few others.
            long root = 1;
            for (int bit = 3; bit < 55; bit++) {
                root += (((root * root - excess) >> bit) & 1) << (bit - 1);
            }
            for (long midpoint : new long[] {root, -root}) {
                var odd = BigInteger.valueOf(midpoint & ((1L << 53) - 1)).setBit(53);
                double a = odd.multiply(odd).doubleValue();
                assertSame((double) sqrt.invokeExact(a), Math.sqrt(a), a);
            }
        }
    }

    private void checkHardQuotients(MethodHandle divide) throws Throwable {
        var modulus = BigInteger.TWO.pow(53);
        for (long i = 0; i < Sweep.samples(2_000); i++) {
            // Divisor times midpoint misses a double by one part in 2^106, as close as a quotient comes to a tie.
            var divisor = BigInteger.valueOf(random.nextLong(1L << 52, 1L << 53) | 1);
            var midpoint = (random.nextBoolean() ? divisor : divisor.negate()).modInverse(modulus);
            double a = divisor.multiply(midpoint.add(modulus)).doubleValue();
            double b = divisor.doubleValue();
            assertSame((double) divide.invokeExact(a, b), a / b, a, b);
        }
    }

    @ParameterizedTest(name = "estimates off by {0} ulp")
    @ValueSource(ints = {-3, 0, 3})
    void sqrtMatchesJava(int ulps) throws Throwable {
        MethodHandle sqrt = new SloppyHardware(ExactDouble.class, ulps).routine("sqrt", double.class, 1);
        for (double a : SPECIALS) {
            assertSame((double) sqrt.invokeExact(a), Math.sqrt(a), a);
        }
        for (long i = 0; i < Sweep.samples(100_000); i++) {
            double a = any();
            assertSame((double) sqrt.invokeExact(a), Math.sqrt(a), a);
            assertSame((double) sqrt.invokeExact(a * a), Math.sqrt(a * a), a * a);
        }
        for (int steps = -1000; steps <= 1000; steps++) {
            // Every other neighbour of 1 has a root very close to a midpoint.
            double a = step(1, steps);
            assertSame((double) sqrt.invokeExact(a), Math.sqrt(a), a);
        }
    }

    @Test
    void remainderMatchesJava() {
        for (double a : SPECIALS) {
            for (double b : SPECIALS) {
                assertSame(ExactDouble.remainder(a, b), a % b, a, b);
            }
        }
        for (long i = 0; i < Sweep.samples(50_000); i++) {
            double a = any();
            double b = any();
            assertSame(ExactDouble.remainder(a, b), a % b, a, b);
        }
    }

    @Test
    void rintMatchesJava() {
        for (double a : SPECIALS) {
            assertRint(a);
        }
        for (long i = 0; i < Sweep.samples(50_000); i++) {
            assertRint(any());
            double tie = (double) (random.nextLong() >> random.nextInt(11, 64)) + 0.5;
            for (int ulps = -1; ulps <= 1; ulps++) {
                assertRint(step(tie, ulps));
            }
        }
    }

    @Test
    void fmaMatchesJavaOnSpecialOperands() {
        for (double a : SPECIALS) {
            for (double b : SPECIALS) {
                for (double c : SPECIALS) {
                    assertFma(a, b, c);
                }
            }
        }
    }

    @Test
    void fmaMatchesJavaAtEveryAlignmentAndUnderCancellation() {
        for (long i = 0; i < Sweep.samples(200_000); i++) {
            double a = any();
            double b = any();
            double c = any();
            assertFma(a, b, c);
            assertFma(a, b, Math.scalb(c, Math.getExponent(a * b) - Math.getExponent(c) + random.nextInt(-140, 140)));
            assertFma(a, b, step(-a * b, random.nextInt(-2, 3)));
        }
    }

    /** Returns any double, often with a run of trailing zeros or ones, since those make ties and long carries. */
    private double any() {
        long run = (1L << random.nextInt(53)) - 1;
        long bits = random.nextLong();
        return Double.longBitsToDouble(
                switch (random.nextInt(8)) {
                    case 0, 1, 2 -> bits & ~run;
                    case 3 -> bits | run;
                    case 4 -> bits & (run | DoubleBits.SIGN);
                    default -> bits;
                });
    }

    private static double step(double x, int ulps) {
        return Double.longBitsToDouble(Double.doubleToRawLongBits(x) + ulps);
    }

    private static void assertRint(double a) {
        assertSame(ExactDouble.rint(a), Math.rint(a), a);
    }

    private static void assertFma(double a, double b, double c) {
        assertSame(ExactDouble.fma(a, b, c), Math.fma(a, b, c), a, b, c);
    }

    private static void assertSame(double actual, double expected, double... operands) {
        if (Double.compare(actual, expected) != 0) {
            assertThat(Double.toHexString(actual))
                    .as(Arrays.toString(operands))
                    .isEqualTo(Double.toHexString(expected));
        }
    }
}
