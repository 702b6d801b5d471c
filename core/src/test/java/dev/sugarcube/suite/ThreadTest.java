package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.IntArray;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Threads;
import java.util.function.Function;

class ThreadTest {
    private static final int THREADS = 8;

    @OnEveryDevice
    void threadsLaunchOneKernelFromAColdStart(Device device) {
        Threads.race(THREADS, _ -> {
            try (IntArray counts = device.ints(257)) {
                for (int launch = 0; launch < 500; launch++) {
                    device.forEach(257, i -> counts.set(i, counts.get(i) + 1));
                }

                assertThat(counts.toArray()).containsOnly(500);
            }
        });
    }

    @OnEveryDevice
    void threadsNeverSeeEachOthersCapturesOrMemory(Device device) {
        Threads.race(THREADS, thread -> {
            for (int round = 0; round < 30; round++) {
                int value = 1000 * thread + round;
                int[] plain = new int[100 + 37 * round];
                try (IntArray scratch = device.ints(plain.length)) {
                    device.forEach(plain.length, i -> scratch.set(i, scratch.get(i) + value));
                    device.forEach(plain.length, i -> plain[i] = scratch.get(i));
                }

                assertThat(plain).containsOnly(value);
            }
        });
    }

    @OnEveryDevice
    void anArrayPassesFromThreadToThreadWithoutASync(Device device) {
        try (IntArray digits = device.ints(10_000)) {
            for (int turn = 1; turn <= 6; turn++) {
                int digit = turn;
                Threads.race(1, _ -> device.forEach(10_000, i -> digits.set(i, 10 * digits.get(i) + digit)));
            }

            assertThat(digits.toArray()).containsOnly(123_456);
        }
    }

    @OnEveryDevice
    void aFaultIsReportedOnlyToTheThreadThatLaunchedIt(Device device) {
        try (IntArray spoilt = device.ints(4);
                IntArray sound = device.ints(4)) {
            Function<IntArray, Kernel1D> count = array -> i -> array.set(i, i);
            device.forEach(5, count.apply(spoilt));

            Threads.race(1, _ -> {
                device.forEach(4, count.apply(sound));
                device.sync();
                assertThat(sound.toArray()).containsExactly(0, 1, 2, 3);
            });

            assertFault(device::sync, "Index 4 out of bounds for length 4");
        }
    }
}
