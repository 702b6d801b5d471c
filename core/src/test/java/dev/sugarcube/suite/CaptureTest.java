package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.IntArray;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.testing.EdgeValues;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.List;
import java.util.function.IntUnaryOperator;

class CaptureTest {
    private static int staticOffset;

    private int gain;
    private int[] samples = {};
    private IntUnaryOperator step = new Add(0);

    private record Add(int amount) implements IntUnaryOperator {
        @Override
        public int applyAsInt(int x) {
            return x + amount;
        }
    }

    private record Multiply(int factor) implements IntUnaryOperator {
        @Override
        public int applyAsInt(int x) {
            return x * factor;
        }
    }

    private static final class Settings {
        Add add = new Add(1);
    }

    @OnEveryDevice
    void localsAndPlainArraysAreCurrent(Device device) {
        int[] a = {1, 2};

        assertThat(scale(device, a, 2)).containsExactly(2, 4);
        assertThat(scale(device, a, 5)).containsExactly(5, 10);
        a[0] = 9;
        assertThat(scale(device, a, 5)).containsExactly(45, 10);
        assertThat(scale(device, new int[] {1, 2, 3}, 5)).containsExactly(5, 10, 15);
    }

    private static int[] scale(Device device, int[] a, int k) {
        int[] out = new int[a.length];
        device.forEach(a.length, i -> out[i] = a[i] * k);
        return out;
    }

    @OnEveryDevice
    void localsAndDeviceArraysAreCurrent(Device device) {
        try (IntArray a = device.ints(new int[] {1, 2});
                IntArray other = device.ints(new int[] {1, 2, 3})) {
            assertThat(scale(device, a, 2)).containsExactly(2, 4);
            assertThat(scale(device, a, 5)).containsExactly(5, 10);
            a.set(0, 9);
            assertThat(scale(device, a, 5)).containsExactly(45, 10);
            assertThat(scale(device, other, 5)).containsExactly(5, 10, 15);
        }
    }

    private static int[] scale(Device device, IntArray a, int k) {
        try (IntArray out = device.ints(a.length())) {
            device.forEach(a.length(), i -> out.set(i, a.get(i) * k));
            return out.toArray();
        }
    }

    @OnEveryDevice
    void oneLambdaObjectSeesFieldsAndStaticsChange(Device device) {
        int[] out = new int[2];
        Kernel1D kernel = i -> out[i] = samples[i] * gain + staticOffset;
        samples = new int[] {1, 2};
        gain = 0;
        staticOffset = 7;

        device.forEach(2, kernel);
        assertThat(out).containsExactly(7, 7);

        gain = 10;
        staticOffset = -1;
        device.forEach(2, kernel);
        assertThat(out).containsExactly(9, 19);

        samples = new int[] {5, 6, 7};
        device.forEach(2, kernel);
        assertThat(out).containsExactly(49, 59);
    }

    @OnEveryDevice
    void aQueuedLaunchKeepsTheValuesItWasGiven(Device device) {
        try (IntArray digits = device.ints(1)) {
            for (gain = 1; gain <= 5; gain++) {
                device.forEach(1, i -> digits.set(i, 10 * digits.get(i) + gain));
            }

            assertThat(digits.toArray()).containsExactly(12345);
        }
    }

    @OnEveryDevice
    void aFieldMayHoldAnObjectOfAnotherClassEachTime(Device device) {
        int[] values = {1, 2};
        Kernel1D kernel = i -> values[i] = step.applyAsInt(values[i]);

        for (IntUnaryOperator next : List.of(new Add(3), new Multiply(10), new Add(1), new Multiply(2))) {
            step = next;
            device.forEach(2, kernel);
        }

        assertThat(values).containsExactly(82, 102);
    }

    @OnEveryDevice
    void fieldsOfFieldsAreCurrent(Device device) {
        var settings = new Settings();
        int[] out = new int[1];
        Kernel1D kernel = i -> out[i] += settings.add.amount();

        device.forEach(1, kernel);
        settings.add = new Add(20);
        device.forEach(1, kernel);

        assertThat(out).containsExactly(21);
    }

    @OnEveryDevice
    void scalarsOfEveryTypeArriveWhole(Device device) {
        for (long bits : EdgeValues.longs()) {
            boolean z = bits < 0;
            byte b = (byte) bits;
            double d = (double) bits / 3;
            short s = (short) bits;
            char c = (char) bits;
            float f = (float) bits / 7;
            int n = (int) bits;
            long[] out = new long[8];

            device.forEach(1, _ -> {
                out[0] = z ? 1 : 0;
                out[1] = b;
                out[2] = Double.doubleToLongBits(d);
                out[3] = s;
                out[4] = bits;
                out[5] = c;
                out[6] = Float.floatToIntBits(f);
                out[7] = n;
            });

            assertThat(out)
                    .containsExactly(z ? 1 : 0, b, Double.doubleToLongBits(d), s, bits, c, Float.floatToIntBits(f), n);
        }
    }

    @OnEveryDevice
    void aCapturedFlagSwitchesBothWays(Device device) {
        int[] out = {1};

        for (boolean doubling : new boolean[] {true, false, true, false}) {
            device.forEach(1, i -> out[i] = doubling ? 2 * out[i] : out[i] + 100);
        }

        assertThat(out).containsExactly(304);
    }

    @OnEveryDevice
    void eachItemChoosesAmongCapturedArrays(Device device) {
        int[] left = {1, 2, 3, 4};
        int[] right = {10, 20, 30, 40, 50};
        int[] evens = new int[4];
        int[] odds = new int[4];

        device.forEach(4, i -> {
            int[] from = i < 2 ? left : right;
            int[] to = i % 2 == 0 ? evens : odds;
            to[i] = 10 * from[i] + from.length;
        });

        assertThat(evens).containsExactly(14, 0, 305, 0);
        assertThat(odds).containsExactly(0, 24, 0, 405);
    }

    @OnEveryDevice
    void eachItemChoosesAmongDeviceArrays(Device device) {
        try (IntArray evens = device.ints(4);
                IntArray odds = device.ints(5)) {
            device.forEach(4, i -> {
                IntArray to = i % 2 == 0 ? evens : odds;
                to.set(i, to.length());
            });

            assertThat(evens.toArray()).containsExactly(4, 0, 4, 0);
            assertThat(odds.toArray()).containsExactly(0, 5, 0, 5, 0);
        }
    }
}
