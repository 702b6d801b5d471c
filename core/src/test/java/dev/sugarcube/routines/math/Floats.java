package dev.sugarcube.routines.math;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.random.RandomGenerator;

/** Operands that stress float routines, and an exact comparison cheap enough for sweeps. */
final class Floats {
    static final float[] SPECIALS = withNegatives(
            0,
            Float.MIN_VALUE,
            3 * Float.MIN_VALUE,
            Math.nextDown(Float.MIN_NORMAL),
            Float.MIN_NORMAL,
            0x1p-75f,
            Math.nextDown(0x1p-62f),
            0x1p-62f,
            0.1f,
            0.5f,
            Math.nextDown(1f),
            1,
            Math.nextUp(1f),
            1.5f,
            2,
            3,
            0x1p23f + 1,
            0x1p24f,
            Math.nextDown(0x1p62f),
            0x1p64f,
            0x1p127f,
            Float.MAX_VALUE,
            Float.POSITIVE_INFINITY,
            Float.NaN);

    private Floats() {}

    /** Moves away from zero by a number of floats, or towards it if the number is negative. */
    static float step(float x, int ulps) {
        return Float.intBitsToFloat(Float.floatToRawIntBits(x) + ulps);
    }

    /** Returns any float, often with a run of trailing zeros or ones, since those make ties and long carries. */
    static float any(RandomGenerator random) {
        int run = (1 << random.nextInt(24)) - 1;
        int bits = random.nextInt();
        return Float.intBitsToFloat(
                switch (random.nextInt(8)) {
                    case 0, 1, 2 -> bits & ~run;
                    case 3 -> bits | run;
                    case 4 -> bits & (run | FloatBits.SIGN);
                    default -> bits;
                });
    }

    /** Asserts equal bits, taking all NaNs as equal. */
    static void assertSame(float actual, float expected, String name, float... operands) {
        if (Float.compare(actual, expected) != 0) {
            assertThat(Float.toHexString(actual))
                    .as("%s%s", name, Arrays.toString(operands))
                    .isEqualTo(Float.toHexString(expected));
        }
    }

    static float[] withNegatives(float... values) {
        var both = new float[2 * values.length];
        for (int i = 0; i < values.length; i++) {
            both[2 * i] = values[i];
            both[2 * i + 1] = -values[i];
        }
        return both;
    }
}
