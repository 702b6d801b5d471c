package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.IntArray;
import dev.sugarcube.testing.EdgeValues;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Threads;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Plain arrays stay whole: a launch changes the elements it writes and no others. */
class PlainArrayTest {
    @OnEveryDevice
    void arraysOfEveryTypeGoUpAndComeBack(Device device) {
        boolean[] booleans = EdgeValues.booleans();
        byte[] bytes = EdgeValues.bytes();
        short[] shorts = EdgeValues.shorts();
        char[] chars = EdgeValues.chars();
        int[] ints = EdgeValues.ints();
        long[] longs = EdgeValues.longs();
        float[] floats = EdgeValues.floats();
        double[] doubles = EdgeValues.doubles();

        assertSameAsJava(device, new boolean[booleans.length], out -> i -> out[i] = booleans[i], booleans);
        assertSameAsJava(device, new byte[bytes.length], out -> i -> out[i] = bytes[i], bytes);
        assertSameAsJava(device, new short[shorts.length], out -> i -> out[i] = shorts[i], shorts);
        assertSameAsJava(device, new char[chars.length], out -> i -> out[i] = chars[i], chars);
        assertSameAsJava(device, new int[ints.length], out -> i -> out[i] = ints[i], ints);
        assertSameAsJava(device, new long[longs.length], out -> i -> out[i] = longs[i], longs);
        assertSameAsJava(device, new float[floats.length], out -> i -> out[i] = floats[i], floats);
        assertSameAsJava(device, new double[doubles.length], out -> i -> out[i] = doubles[i], doubles);
    }

    @OnEveryDevice
    void aNullArrayFailsTheLaunchItself(Device device) {
        int[] missing = null;
        int[] out = new int[3];

        assertFault(() -> device.forEach(3, i -> missing[i] = i), "null");
        assertFault(() -> device.forEach(3, i -> out[i] = missing[i]), "null");

        device.sync();
    }

    @OnEveryDevice
    void elementsBeyondTheLaunchKeepTheirValues(Device device) {
        for (int size : new int[] {5, 3}) {
            int[] out = {9, 9, 9, 9, 9};

            device.forEach(size, i -> out[i] = i);

            assertThat(out)
                    .isEqualTo(IntStream.range(0, 5).map(i -> i < size ? i : 9).toArray());
        }
    }

    @OnEveryDevice
    void elementsThatItemsPassOverKeepTheirValues(Device device) {
        float[] conditional = {-0f, Float.NaN, 7, 8};
        long[] strided = {1, 2, 3, 4, 5, 6, 7, 8};
        int[] inALoop = {9, 9, 9, 9};

        device.forEach(4, i -> {
            if (i == 2) {
                conditional[i] = 1;
            }
            strided[2 * i] = 0;
            for (int k = 0; k < i % 2; k++) {
                inALoop[i] = k;
            }
        });

        assertThat(conditional).isEqualTo(new float[] {-0f, Float.NaN, 1, 8});
        assertThat(strided).containsExactly(0, 2, 0, 4, 0, 6, 0, 8);
        assertThat(inALoop).containsExactly(9, 0, 9, 0);
    }

    @OnEveryDevice
    void aChangeOfSignInZeroComesBack(Device device) {
        float[] floats = {0f, 0f};
        double[] doubles = {0, 0};

        device.forEach(2, i -> {
            if (i == 1) {
                floats[i] = -floats[i];
                doubles[i] = -doubles[i];
            }
        });

        assertThat(floats).isEqualTo(new float[] {0f, -0f});
        assertThat(doubles).isEqualTo(new double[] {0.0, -0.0});
    }

    @OnEveryDevice
    void anotherThreadsWritesToOtherElementsSurvive(Device device) {
        int size = 20_000;
        int[] ints = new int[2 * size];
        byte[] bytes = new byte[2 * size];
        int[] onlyRead = new int[2 * size];
        var launching = new AtomicBoolean(true);
        var rounds = new AtomicInteger();

        Threads.race(2, thread -> {
            if (thread == 0) {
                try {
                    for (int launch = 0; launch < 20; launch++) {
                        device.forEach(size, i -> {
                            ints[2 * i] += 1 + onlyRead[2 * i];
                            bytes[2 * i]++;
                        });
                    }
                } finally {
                    launching.set(false);
                }
                return;
            }
            do {
                for (int i = 1; i < 2 * size; i += 2) {
                    ints[i]++;
                    bytes[i]++;
                    onlyRead[i]++;
                }
                rounds.incrementAndGet();
            } while (launching.get());
        });

        int count = rounds.get();
        assertThat(ints)
                .isEqualTo(IntStream.range(0, 2 * size)
                        .map(i -> i % 2 == 0 ? 20 : count)
                        .toArray());
        assertThat(onlyRead)
                .isEqualTo(IntStream.range(0, 2 * size).map(i -> i % 2 * count).toArray());
        assertThat(IntStream.range(0, 2 * size)
                        .filter(i -> bytes[i] != (byte) ints[i])
                        .findFirst())
                .isEmpty();
    }

    @OnEveryDevice
    void twoThreadsLaunchOnHalvesOfOneArray(Device device) {
        int half = 10_001;
        int[] ints = new int[2 * half];
        byte[] bytes = new byte[2 * half];

        Threads.race(2, thread -> {
            int start = thread * half;
            for (int launch = 0; launch < 50; launch++) {
                device.forEach(half, i -> {
                    ints[start + i]++;
                    bytes[start + i]++;
                });
            }
        });

        assertThat(ints).containsOnly(50);
        assertThat(bytes).containsOnly(50);
    }

    @OnEveryDevice
    void plainAndDeviceArraysMixInOneLaunch(Device device) {
        int[] plain = {1, 2, 3};
        try (IntArray resident = device.ints(3)) {
            device.forEach(3, i -> resident.set(i, 10 * plain[i]));
            Arrays.fill(plain, 5);
            device.forEach(3, i -> plain[i] += resident.get(i));
        }

        assertThat(plain).containsExactly(15, 25, 35);
    }
}
