package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.sugarcube.Device;
import dev.sugarcube.Float8Array;
import dev.sugarcube.Float8E4M3Array;
import dev.sugarcube.Float8E5M2Array;
import dev.sugarcube.FloatVec;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.testing.Diagnostics;
import dev.sugarcube.testing.OnEveryDevice;
import java.lang.foreign.MemorySegment;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

class Float8Test {
    /**
     * A format by its definition.
     *
     * @param finite how many magnitudes are finite. The next code is what an overflow gives.
     */
    private record Format(int fractionBits, int bias, int finite, float overflow) {
        /** As if no code were special. */
        double magnitude(int code) {
            int exponent = code >> fractionBits;
            int significand = code % (1 << fractionBits) + (exponent == 0 ? 0 : 1 << fractionBits);
            return Math.scalb((double) significand, Math.max(exponent, 1) - bias - fractionBits);
        }

        float value(int bits) {
            int code = bits & 0x7f;
            float magnitude = code < finite ? (float) magnitude(code) : code == finite ? overflow : Float.NaN;
            return (bits & 0x80) == 0 ? magnitude : -magnitude;
        }

        byte nearest(float value) {
            int code = 0;
            for (; code < finite; code++) {
                double tie = (magnitude(code) + magnitude(code + 1)) / 2;
                if (Math.abs(value) < tie || (Math.abs(value) == tie && code % 2 == 0)) {
                    break;
                }
            }
            return (byte) (Float.isNaN(value) ? 0x7f : Float.floatToRawIntBits(value) < 0 ? code | 0x80 : code);
        }

        /** Each value, each tie with the floats on either side of it, the extremes, and floats of any size. */
        float[] hardCases() {
            Random random = new Random(8);
            double[] magnitudes = DoubleStream.concat(
                            IntStream.rangeClosed(0, finite).boxed().flatMapToDouble(code -> {
                                float tie = (float) ((magnitude(code) + magnitude(code + 1)) / 2);
                                return DoubleStream.of(magnitude(code), tie, Math.nextUp(tie), Math.nextDown(tie));
                            }),
                            DoubleStream.concat(
                                    DoubleStream.of(Float.MIN_VALUE, Float.MAX_VALUE, Float.POSITIVE_INFINITY),
                                    IntStream.range(-150, 128)
                                            .mapToDouble(e -> Math.scalb(1 + random.nextDouble(), e))))
                    .toArray();
            float[] values = new float[2 * magnitudes.length + 2];
            for (int i = 0; i < magnitudes.length; i++) {
                values[2 * i] = (float) magnitudes[i];
                values[2 * i + 1] = (float) -magnitudes[i];
            }
            values[values.length - 2] = Float.NaN;
            values[values.length - 1] = Float.intBitsToFloat(Integer.MAX_VALUE);
            return values;
        }
    }

    private static void assertConverts(Device device, Format format, Float8Array stored, Float8Array given) {
        float[] values = format.hardCases();
        byte[] nearest = new byte[values.length];
        IntStream.range(0, values.length).forEach(i -> nearest[i] = format.nearest(values[i]));
        byte[] patterns = new byte[values.length];
        float[] widened = new float[values.length];
        for (int i = 0; i < values.length; i++) {
            patterns[i] = (byte) i;
            widened[i] = format.value(i);
        }
        given.copyFrom(MemorySegment.ofArray(patterns));
        float[] loaded = new float[values.length];

        device.forEach(values.length, i -> {
            stored.set(i, values[i]);
            loaded[i] = given.get(i);
        });

        assertThat(stored.asBytes().toArray()).isEqualTo(nearest);
        assertThat(loaded).isEqualTo(widened);
        assertThat(given.toArrayAsync().join()).isEqualTo(widened);
        given.copyFrom(values);
        assertThat(given.asBytes().toArray()).isEqualTo(nearest);
    }

    @OnEveryDevice
    void e4m3RoundsToNearestEvenAndOverflowsToNaN(Device device) {
        Format format = new Format(3, 7, 0x7f, Float.NaN);
        int length = format.hardCases().length;
        try (Float8Array stored = device.float8E4M3s(length);
                Float8Array given = device.float8E4M3s(length)) {
            assertConverts(device, format, stored, given);
        }
        assertThat(Float8E4M3Array.MAX_VALUE).isEqualTo(format.value(0x7e));
    }

    @OnEveryDevice
    void e5m2RoundsToNearestEvenAndOverflowsToInfinity(Device device) {
        Format format = new Format(2, 15, 0x7c, Float.POSITIVE_INFINITY);
        int length = format.hardCases().length;
        try (Float8Array stored = device.float8E5M2s(length);
                Float8Array given = device.float8E5M2s(length)) {
            assertConverts(device, format, stored, given);
        }
        assertThat(Float8E5M2Array.MAX_VALUE).isEqualTo(format.value(0x7b));
    }

    @OnEveryDevice
    void theyAreDeviceArraysLikeTheOthers(Device device) {
        try (Float8E4M3Array fine = device.float8E4M3s(new float[] {1, 2, 3, 4, 5, 6});
                Float8E5M2Array wide = device.float8E5M2s(6)) {
            fine.slice(1, 2).fill(0.1f);
            fine.set(5, -19);
            Tensor<Float8E5M2Array> matrix = Tensor.of(wide, Layout.of(2, 3));
            device.forEach(1, i -> {
                FloatVec.load(fine, i, 4).times(100).store(wide, i);
                matrix.setInt(1, 2, 9);
            });

            assertThat(fine.toArray()).containsExactly(1, 0.1015625f, 0.1015625f, 4, 5, -20);
            assertThat(wide.toArray()).containsExactly(96, 10, 10, 384, 0, 8);
            assertThat(wide.asFloat8E4M3s().get(5)).isEqualTo(4);
            assertThatIllegalArgumentException().isThrownBy(() -> fine.copyFrom(wide));
            assertThatIllegalArgumentException().isThrownBy(() -> fine.copyTo(new float[4]));
            Diagnostics.assertFault(
                    () -> {
                        device.forEach(1, i -> wide.set(i, fine.get(i + 6)));
                        device.sync();
                    },
                    "Index 6 out of bounds for length 6");
        }
    }
}
