package dev.sugarcube.runtime.launch;

import dev.sugarcube.Kernel1D;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.routines.math.FusedFloat;
import java.util.Arrays;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/** Finds a GPU's {@link Arithmetic} by running its bare instructions on operands where a shortcut would show. */
final class ArithmeticProbe {
    private static final int CASES = FusedFloat.HARD_CASES;

    private final float[] factors = new float[CASES];
    private final double[] dividends = new double[CASES];
    private final double[] divisors = new double[CASES];
    private final double[] radicands = new double[CASES];
    private final float[] floatErrors = new float[CASES];
    private final double[] doubleErrors = new double[CASES];

    /** Radicands, which their roots replace. */
    private final float[] hardFloats = new float[CASES];

    /** Multiples of a quarter, of both signs and up to 2^50, then the whole number nearest to each. */
    private final double[] quarters = new double[CASES];

    private final float[] tinyFloats = new float[CASES];
    private final float[] tinySums = new float[CASES];
    private final double[] tinyDoubles = new double[CASES];

    /** Floats that are halfway between two halves or just past that, then the round trip of each. */
    private final float[] halves = new float[CASES];

    private ArithmeticProbe() {
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < CASES; i++) {
            factors[i] = random.nextFloat(1, 2);
            hardFloats[i] = FusedFloat.hardRadicand(i);
            halves[i] = nearTieOfHalves(i);
            quarters[i] = (i % 8 < 4 ? 0.25 : -0.25) * (double) ((random.nextLong(1L << (i % 51)) << 2) + i % 4);
            tinyFloats[i] = i * Float.MIN_VALUE;
            tinyDoubles[i] = i * Double.MIN_VALUE;
            floatErrors[i] = -(factors[i] * factors[i]);
            // The divisor times a 54-bit integer is one more than a multiple of 2^54, so the quotient is all but a tie.
            long divisor = random.nextLong(1L << 52, 1L << 53) | 1;
            long quotient = inverseModuloPowerOfTwo(divisor) & ((1L << 54) - 1);
            dividends[i] = (double) (Math.multiplyHigh(quotient, divisor) << 10 | (quotient * divisor) >>> 54);
            divisors[i] = (double) divisor;
            doubleErrors[i] = -(divisors[i] * divisors[i]);
            // The root of a number just above one is all but a tie too.
            radicands[i] = i % 2 == 0 ? 1 + (i + 1) * Math.ulp(1.0) : random.nextDouble(1, 4);
        }
    }

    /** Of both signs, from below the least subnormal half to past the largest half. */
    private static float nearTieOfHalves(int i) {
        short half = (short) (i < CASES / 2 ? i / 4 : 0x7bff - 241 * (i / 4 - CASES / 8));
        float tie = Float.float16ToFloat(half) + Math.max(0x1p-25f, 0x1p12f * Math.ulp(Float.float16ToFloat(half)));
        float value = i % 4 < 2 ? tie : i % 4 == 2 ? Math.nextUp(tie) : Math.nextDown(tie);
        return i == CASES - 1 ? Float.NaN : i == CASES - 2 ? Float.MAX_VALUE : i % 4 == 1 ? -value : value;
    }

    private static long inverseModuloPowerOfTwo(long odd) {
        long inverse = odd;
        for (int correctBits = 3; correctBits < 64; correctBits *= 2) {
            inverse *= 2 - odd * inverse;
        }
        return inverse;
    }

    private void tryFloats(int i) {
        // The host's estimates are correctly rounded, which is good enough.
        hardFloats[i] = FusedFloat.sqrtShort(hardFloats[i]);
        halves[i] = Float.float16ToFloat(Float.floatToFloat16(halves[i]));
        float tiny = tinyFloats[i];
        tinySums[i] = tiny * factors[i] + tiny - Float.MIN_NORMAL;
        tinyFloats[i] = i % 3 == 0 ? Math.fma(tiny, 2, tiny) : i % 3 == 1 ? -tiny : tiny > 0 ? factors[i] : 0;
        floatErrors[i] = Math.fma(factors[i], factors[i], floatErrors[i]);
    }

    private void tryAll(int i) {
        tryFloats(i);
        doubleErrors[i] = Math.fma(divisors[i], divisors[i], doubleErrors[i]);
        double tiny = tinyDoubles[i];
        double product = Math.fma(tiny, 2, tiny * radicands[i] + tiny / 4);
        tinyDoubles[i] = i % 3 == 0 ? product : i % 3 == 1 ? -tiny : tiny > 0 ? divisors[i] : 0;
        dividends[i] /= divisors[i];
        radicands[i] = Math.sqrt(radicands[i]);
        quarters[i] = Math.rint(quarters[i]);
    }

    /** Takes a way to launch a kernel over a number of items with {@link Arithmetic#EXACT}. */
    static Arithmetic measure(Set<Feature> features, ObjIntConsumer<Kernel1D> launcher) {
        ArithmeticProbe device = new ArithmeticProbe();
        ArithmeticProbe host = new ArithmeticProbe();
        boolean hasDoubles = features.contains(Feature.DOUBLE);
        launcher.accept(hasDoubles ? device::tryAll : device::tryFloats, CASES);
        IntStream.range(0, CASES).forEach(host::tryAll);
        boolean keepsSums = Arrays.equals(device.tinySums, host.tinySums);
        return new Arithmetic(
                Arrays.equals(device.floatErrors, host.floatErrors),
                Arrays.equals(device.hardFloats, host.hardFloats),
                Arrays.equals(device.doubleErrors, host.doubleErrors),
                Arrays.equals(device.dividends, host.dividends) && Arrays.equals(device.radicands, host.radicands),
                Arrays.equals(device.quarters, host.quarters),
                keepsSums && Arrays.equals(device.tinyFloats, host.tinyFloats),
                keepsSums,
                Arrays.equals(device.tinyDoubles, host.tinyDoubles),
                Arrays.equals(device.halves, host.halves),
                false);
    }
}
