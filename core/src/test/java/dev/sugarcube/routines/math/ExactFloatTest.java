package dev.sugarcube.routines.math;

import static dev.sugarcube.routines.math.Floats.SPECIALS;
import static dev.sugarcube.routines.math.Floats.any;
import static dev.sugarcube.routines.math.Floats.assertSame;
import static dev.sugarcube.routines.math.Floats.step;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

class ExactFloatTest {
    private static final List<Float> HARD_RADICANDS = IntStream.range(0, FusedFloat.HARD_CASES)
            .mapToObj(i -> reduced(FusedFloat.hardRadicand(i), 2))
            .toList();

    private final SplittableRandom random = new SplittableRandom(1);

    /** The magnitude, scaled by a power of 2^step to lie from 1 up to that. */
    private static float reduced(float x, int step) {
        return Math.scalb(Math.abs(x), -Math.floorDiv(Math.getExponent(x), step) * step);
    }

    private static boolean isOrdinary(float x) {
        return FloatBits.inRange(FloatBits.magnitude(x), FusedFloat.ORDINARY_FROM, FusedFloat.ORDINARY_TO);
    }

    /** The probe takes the host's results for the right ones, and a driver may fold constants as the host does. */
    @Test
    void theShortRootIsExactWithCorrectlyRoundedEstimates() {
        for (int i = 0; i < FusedFloat.HARD_CASES; i++) {
            float square = FusedFloat.hardRadicand(i);
            assertSame(FusedFloat.sqrtShort(square), (float) Math.sqrt(square), "sqrtShort", square);
        }
    }

    @Nested
    @ParameterizedClass(name = "estimates off by {0} ulp")
    @ValueSource(ints = {-3, -2, -1, 0, 1, 2, 3})
    class WithSloppyHardware {
        private final MethodHandle divide;
        private final MethodHandle divideFused;
        private final MethodHandle sqrt;
        private final MethodHandle sqrtFused;
        private final MethodHandle sqrtShort;

        WithSloppyHardware(int ulps) throws ReflectiveOperationException {
            var hardware = new SloppyHardware(ExactFloat.class, ulps);
            divide = hardware.routine("divide", float.class, 2);

            sqrt = hardware.routine("sqrt", float.class, 1);
            var fused = new SloppyHardware(FusedFloat.class, ulps);
            divideFused = fused.routine("divide", float.class, 2);
            sqrtFused = fused.routine("sqrt", float.class, 1);
            sqrtShort = fused.routine("sqrtShort", float.class, 1);
        }

        @Test
        void dividesTheHardCases() throws Throwable {
            for (int i = 0; i < FusedFloat.HARD_CASES; i++) {
                assertQuotient(HardQuotients.dividend(i), HardQuotients.divisor(i));
            }
        }

        @Test
        void dividesSpecialAndRandomOperands() throws Throwable {
            for (float a : SPECIALS) {
                for (float b : SPECIALS) {
                    assertQuotient(a, b);
                }
            }
            for (long i = 0; i < Sweep.samples(50_000); i++) {
                assertQuotient(any(random), any(random));
            }
        }

        @Test
        void roundsQuotientsClosestToMidpoints() throws Throwable {
            for (int divisor = 1 << 23; divisor < 1 << 24; divisor += Sweep.stride(2001)) {
                assertHardestQuotients(divisor);
            }
            for (int distance = 1; distance < 500; distance++) {
                assertHardestQuotients((1 << 24) - distance);
                assertHardestQuotients((1 << 23) + distance);
            }
        }

        /** Solves {@code divisor * midpoint = dividend * 2^width + miss} for 25-bit midpoints and the least misses. */
        private void assertHardestQuotients(int divisor) throws Throwable {
            int zeros = Integer.numberOfTrailingZeros(divisor);
            int odd = divisor >> zeros;
            int inverse = odd;
            for (int i = 0; i < 4; i++) {
                inverse *= 2 - odd * inverse;
            }
            for (int miss = -7; miss <= 7; miss += 2) {
                int period = 1 << Math.max(24 - zeros, 20);
                for (int midpoint = (1 << 24) + ((miss * inverse) & (period - 1));
                        midpoint < 1 << 25;
                        midpoint += period) {
                    assertQuotient((float) ((long) divisor * midpoint), (float) divisor);
                }
            }
        }

        @Test
        void takesRootsAcrossAllFloats() throws Throwable {
            for (float a : SPECIALS) {
                assertRoot(a);
            }
            for (long bits = 0; bits < 1L << 32; bits += Sweep.stride(100_003)) {
                assertRoot(Float.intBitsToFloat((int) bits));
            }
        }

        @Test
        void roundsRootsClosestToMidpoints() throws Throwable {
            for (long midpoint = (1 << 24) + 1; midpoint < 1 << 25; midpoint += 2) {
                long square = midpoint * midpoint;
                float nearest = (float) square;
                if (Math.abs((long) nearest - square) < Sweep.samples(10_000)) {
                    assertRoot(nearest);
                }
            }
        }

        private void assertQuotient(float a, float b) throws Throwable {
            assertSame((float) divide.invokeExact(a, b), a / b, "divide", a, b);
            if (isOrdinary(a) && isOrdinary(b)) {
                assertSame((float) divideFused.invokeExact(a, b), a / b, "divideFused", a, b);
            }
        }

        private void assertRoot(float a) throws Throwable {
            assertSame((float) sqrt.invokeExact(a), (float) Math.sqrt(a), "sqrt", a);
            if (a >= Float.intBitsToFloat(FusedFloat.ORDINARY_FROM) && Float.isFinite(a)) {
                assertSame((float) sqrtFused.invokeExact(a), (float) Math.sqrt(a), "sqrtFused", a);
                if ((float) sqrtShort.invokeExact(a) != (float) Math.sqrt(a)) {
                    assertThat(HARD_RADICANDS).contains(reduced(a, 2));
                }
            }
        }
    }

    @Test
    void remainderMatchesJava() {
        for (float a : SPECIALS) {
            for (float b : SPECIALS) {
                assertSame(ExactFloat.remainder(a, b), a % b, "remainder", a, b);
            }
        }
        for (long i = 0; i < Sweep.samples(200_000); i++) {
            float a = any(random);
            float b = any(random);
            assertSame(ExactFloat.remainder(a, b), a % b, "remainder", a, b);
        }
    }

    @Test
    void fmaMatchesJavaOnSpecialOperands() {
        for (float a : SPECIALS) {
            for (float b : SPECIALS) {
                for (float c : SPECIALS) {
                    assertFma(a, b, c);
                }
            }
        }
    }

    @Test
    void fmaMatchesJavaAtEveryAlignmentAndUnderCancellation() {
        for (long i = 0; i < Sweep.samples(200_000); i++) {
            float a = any(random);
            float b = any(random);
            float c = any(random);
            assertFma(a, b, c);
            assertFma(a, b, Math.scalb(c, Math.getExponent(a * b) - Math.getExponent(c) + random.nextInt(-70, 70)));
            assertFma(a, b, step(-a * b, random.nextInt(-2, 3)));
        }
    }

    @Test
    void fmaRoundsOnlyOnce() {
        // The product misses half an ulp of the addend by less than a double can hold.
        for (float c : Floats.withNegatives(0x1p24f, 0x1p24f + 2, 0x1p24f + 4)) {
            assertFma(1 + 0x1p-23f, 1 - 0x1p-23f, c);
        }
        // The product is a tie, which an addend far below it must break.
        assertFma(1 + 0x1p-12f, 1 + 0x1p-12f, Float.MIN_VALUE);
        assertFma(1 + 0x1p-12f, 1 + 0x3p-12f, -Float.MIN_VALUE);
    }

    private static void assertFma(float a, float b, float c) {
        float expected = Math.fma(a, b, c);
        assertSame(ExactFloat.fmaByDouble(a, b, c), expected, "fmaByDouble", a, b, c);
        assertSame(ExactFloat.fmaByInts(a, b, c), expected, "fmaByInts", a, b, c);
    }
}
