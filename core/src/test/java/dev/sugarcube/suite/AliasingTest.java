package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.IntArray;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.stream.IntStream;

class AliasingTest {
    @OnEveryDevice
    void onePlainArrayIsTwoParametersOnSomeLaunches(Device device) {
        int[] apart = new int[3];
        int[] same = {1, 2, 3};
        int[] apartAgain = new int[3];

        addTwice(device, new int[] {1, 2, 3}, apart);
        addTwice(device, same, same);
        addTwice(device, new int[] {1, 2, 3}, apartAgain);

        assertThat(same).containsExactly(22, 24, 26);
        assertThat(apart).containsExactly(12, 14, 16).isEqualTo(apartAgain);
    }

    private static void addTwice(Device device, int[] a, int[] b) {
        device.forEach(3, i -> {
            b[i] = a[i] + 10;
            b[i] += a[i];
        });
    }

    @OnEveryDevice
    void oneDeviceArrayIsTwoParametersOnSomeLaunches(Device device) {
        try (IntArray a = device.ints(new int[] {1, 2, 3});
                IntArray b = device.ints(3)) {
            addTwice(device, a, b);
            addTwice(device, a, a);

            assertThat(b.toArray()).containsExactly(12, 14, 16);
            assertThat(a.toArray()).containsExactly(22, 24, 26);
        }
    }

    @OnEveryDevice
    void twoViewsOfTheSameElementsAlias(Device device) {
        try (IntArray whole = device.ints(new int[] {9, 1, 2, 3, 9})) {
            addTwice(device, whole.slice(1, 3), whole.slice(1, 4));

            assertThat(whole.toArray()).containsExactly(9, 22, 24, 26, 9);
        }
    }

    private static void addTwice(Device device, IntArray a, IntArray b) {
        device.forEach(3, i -> {
            b.set(i, a.get(i) + 10);
            b.set(i, b.get(i) + a.get(i));
        });
    }

    @OnEveryDevice
    void aStoreThroughOneSliceIsSeenThroughAShiftedOne(Device device) {
        try (IntArray whole = device.ints(2001);
                IntArray seen = device.ints(1000)) {
            IntArray shifted = whole.slice(1, 2000);

            device.forEach(1000, i -> {
                int before = whole.get(2 * i + 1);
                shifted.set(2 * i, i + 5);
                seen.set(i, whole.get(2 * i + 1) - before);
            });

            assertThat(seen.toArray()).isEqualTo(IntStream.range(5, 1005).toArray());
        }
    }

    @OnEveryDevice
    void theLastStoreWinsThroughEitherName(Device device) {
        int[] first = new int[100];
        int[] second = first;

        device.forEach(100, i -> {
            first[i] = 1;
            second[i] = 2;
            first[i] *= 10;
        });

        assertThat(first).containsOnly(20);
    }

    @OnEveryDevice
    void anArrayOverwrittenByOneNameIsStillReadByTheOther(Device device) {
        int[] in = {1, 2, 3};
        int[] out = in;

        device.forEach(3, i -> out[i] = -in[i]);

        assertThat(out).containsExactly(-1, -2, -3);
    }

    @OnEveryDevice
    void launchesOnOverlappingSlicesKeepTheirOrder(Device device) {
        int[] expected = new int[5000];
        try (IntArray whole = device.ints(expected.length)) {
            for (int round = 1; round <= 40; round++) {
                int term = round;
                IntArray window = whole.slice(37L * round, 3000);
                device.forEach(3000, i -> window.set(i, 3 * window.get(i) + term));
                IntStream.range(37 * round, 37 * round + 3000).forEach(i -> expected[i] = 3 * expected[i] + term);
            }

            assertThat(whole.toArray()).isEqualTo(expected);
        }
    }
}
