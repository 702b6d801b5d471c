package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.sugarcube.BFloat16Array;
import dev.sugarcube.Device;
import dev.sugarcube.HalfArray;
import dev.sugarcube.testing.Diagnostics;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.PlainJava;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

class HalfTest {
    private static final int PATTERNS = 1 << 16;

    /** Around each value of a 16-bit type: itself, the tie with the next, and the floats on either side of that. */
    private static float[] aroundTies(IntFunction<Float> valueOf) {
        float[] values = new float[4 * PATTERNS + 4];
        for (int bits = 0; bits < PATTERNS; bits++) {
            float value = valueOf.apply(bits);
            float tie = (float) (((double) value + valueOf.apply(bits + 1)) / 2);
            System.arraycopy(new float[] {value, tie, Math.nextUp(tie), Math.nextDown(tie)}, 0, values, 4 * bits, 4);
        }
        System.arraycopy(
                new float[] {65520, 65519.996f, Float.MAX_VALUE, -Float.MIN_VALUE}, 0, values, 4 * PATTERNS, 4);
        return values;
    }

    private static float[] map(float[] values, UnaryOperator<Float> function) {
        float[] results = new float[values.length];
        IntStream.range(0, values.length).forEach(i -> results[i] = function.apply(values[i]));
        return results;
    }

    private static void assertSameFloats(float[] actual, float[] expected) {
        assertThat(PlainJava.differences(expected, actual)
                        .limit(10)
                        .mapToObj(i -> "element " + i + " is " + actual[i] + ", not " + expected[i]))
                .isEmpty();
    }

    @OnEveryDevice
    void halvesRoundAsTheJdkDoes(Device device) {
        float[] values = aroundTies(bits -> Float.float16ToFloat((short) bits));
        float[] expected = map(values, value -> Float.float16ToFloat(Float.floatToFloat16(value)));
        float[] loaded = new float[values.length];
        float[] direct = new float[values.length];

        try (HalfArray stored = device.halves(values.length);
                HalfArray given = device.halves(values)) {
            device.forEach(values.length, i -> {
                stored.set(i, values[i]);
                loaded[i] = given.get(i);
                direct[i] = Float.float16ToFloat(Float.floatToFloat16(values[i]));
            });

            assertSameFloats(stored.toArray(), expected);
            assertSameFloats(loaded, expected);
            assertSameFloats(direct, expected);
        }
    }

    @OnEveryDevice
    void bfloat16sRoundToTheNearestAndTiesToEven(Device device) {
        float[] values = aroundTies(bits -> Float.intBitsToFloat(bits << 16));
        float[] expected = map(values, value -> {
            double step = Math.scalb(1.0, Math.max(Math.getExponent(value), Float.MIN_EXPONENT) - 7);
            return (float) (Math.rint(value / step) * step);
        });
        float[] loaded = new float[values.length];

        try (BFloat16Array stored = device.bfloat16s(values.length);
                BFloat16Array given = device.bfloat16s(values)) {
            device.forEach(values.length, i -> {
                stored.set(i, values[i]);
                loaded[i] = given.get(i);
            });

            assertSameFloats(stored.toArrayAsync().join(), expected);
            assertSameFloats(loaded, expected);
        }
        assertThat(BFloat16Array.fromBits(BFloat16Array.toBits(Float.intBitsToFloat(0x7f80_0001))))
                .isNaN();
    }

    @OnEveryDevice
    void theyAreDeviceArraysLikeTheOthers(Device device) {
        try (HalfArray halves = device.halves(5);
                BFloat16Array others = device.bfloat16s(5)) {
            halves.slice(1, 3).fill(0.1f);
            halves.set(4, -2049);
            others.slice(2, 3).copyFrom(new float[] {257, 259, 1});
            others.slice(4, 1).fill(-3);

            assertThat(halves.toArray()).containsExactly(0, 0.099975586f, 0.099975586f, 0.099975586f, -2048);
            assertThat(halves.getBits(4)).isEqualTo((short) 0xE800);
            assertThat(others.toArray()).containsExactly(0, 0, 256, 260, -3);
            assertThatIllegalArgumentException().isThrownBy(() -> halves.copyFrom(others));
            assertThatIllegalArgumentException().isThrownBy(() -> halves.copyTo(new float[4]));
            Diagnostics.assertFault(
                    () -> {
                        device.forEach(1, i -> others.set(i, halves.get(i + 5)));
                        device.sync();
                    },
                    "Index 5 out of bounds for length 5 in array halves");
        }
    }
}
