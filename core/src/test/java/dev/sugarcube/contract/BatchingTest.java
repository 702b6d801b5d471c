package dev.sugarcube.contract;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.Waits.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.Settings;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.testing.DriverCalls.Call;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Waits;
import dev.sugarcube.testing.Waits.Background;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@NeverHangs
class BatchingTest {
    @Test
    void aLaunchReturnsWhileTheDeviceIsBusy() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            IntArray digits = device.ints(4);
            fake.occupy();

            for (int turn = 1; turn <= 5; turn++) {
                int digit = turn;
                device.forEach(4, i -> digits.set(i, 10 * digits.get(i) + digit));
            }
            CompletableFuture<int[]> result = digits.toArrayAsync();

            assertThat(result).isNotDone();
            fake.queue().release();
            assertThat(result.join()).containsOnly(12_345);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 5, 100})
    void aFullBatchIsSubmittedWhole(int setting) {
        int size = setting == 0 ? 32 : setting;
        Settings settings = setting == 0 ? Settings.of() : Settings.of().with("batchSize", setting);
        try (FakeDevice fake = new FakeAdapter().start(settings)) {
            IntArray array = fake.device().ints(new int[4]);
            fake.occupy();

            for (int i = 1; i < size; i++) {
                Kernels.increment(fake.device(), array);
            }
            assertThat(fake.queue().submissions()).isEmpty();
            Kernels.increment(fake.device(), array);

            assertThat(fake.queue().submissions()).hasSize(1);
            assertThat(fake.queue().commands(Dispatch.class)).hasSize(size);
        }
    }

    @Test
    void aFlushAReadAndASyncEachSubmitWhatIsQueued() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            IntArray array = device.ints(new int[4]);
            List<Future<?>> pending = new ArrayList<>();
            List<Runnable> triggers = List.of(
                    device::flush, () -> pending.add(array.toArrayAsync()), () -> pending.add(device.syncAsync()));
            fake.occupy();

            for (Runnable trigger : triggers) {
                Kernels.increment(device, array);
                trigger.run();

                assertThat(fake.queue().commands(Dispatch.class)).hasSize(1);
                fake.queue().forget();
            }
            assertThat(pending).noneMatch(Future::isDone);
        }
    }

    @OnEveryDevice
    void aLoneLaunchOnAnIdleDeviceRunsUnasked(Device device) {
        try (IntArray array = device.ints(4)) {
            Kernels.spoil(device, array, 1);

            Waits.until("the fault is known", () -> !device.stream().errors().isEmpty());

            assertFault(device::flush, Kernels.FAILURE);
        }
    }

    @Test
    void whatQueuedUpBehindABusyDeviceRunsUnaskedOnceItIsIdle() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            IntArray array = fake.device().ints(new int[4]);
            fake.occupy();
            Kernels.increment(fake.device(), array);

            fake.queue().release();

            Waits.until("it is submitted", () -> !fake.queue().submissions().isEmpty());
            assertThat(fake.queue().commands(Dispatch.class)).hasSize(1);
        }
    }

    @Test
    void largeLaunchesGatherBehindTwoAndFollowOnceTheFirstIsDone() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            IntArray array = holdWithArray(fake);

            for (int i = 0; i < 5; i++) {
                incrementInLargeLaunch(fake.device(), array);
            }

            assertThat(fake.queue().submissions()).hasSize(2);
            fake.queue().release(1);
            Waits.until("the rest follow", () -> fake.queue().submissions().size() == 3);
            assertThat(fake.queue().commands(Dispatch.class)).hasSize(5);
            fake.queue().release();
            assertThat(array.toArray()).containsOnly(5);
        }
    }

    @Test
    void atMostFourLargeLaunchesShareASubmission() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            IntArray array = holdWithArray(fake);

            for (int i = 0; i < 2 + 4 + 3; i++) {
                incrementInLargeLaunch(fake.device(), array);
            }

            assertThat(fake.queue().submissions()).hasSize(3);
            assertThat(fake.queue().commands(Dispatch.class)).hasSize(2 + 4);
        }
    }

    @Test
    void aThreadThatWaitsSubmitsTheLargeLaunchesOfOthers() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            IntArray array = holdWithArray(fake);
            incrementInLargeLaunch(fake.device(), array);
            incrementInLargeLaunch(fake.device(), array);
            Background waiter = inBackground(fake.device()::sync);
            waiter.blockedOnDevice();
            incrementInLargeLaunch(fake.device(), array);

            fake.queue().release(1);

            Waits.until(
                    "it is submitted",
                    () -> fake.queue().commands(Dispatch.class).size() == 3);
            fake.queue().release();
            waiter.join();
        }
    }

    @Test
    void smallBatchesInFlightDoNotHoldBackALargeLaunch() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            IntArray array = holdWithArray(fake);
            for (int i = 0; i < 3; i++) {
                Kernels.increment(fake.device(), array);
                fake.device().flush();
            }

            incrementInLargeLaunch(fake.device(), array);

            assertThat(fake.queue().commands(Dispatch.class)).hasSize(4);
        }
    }

    private static IntArray holdWithArray(FakeDevice fake) {
        IntArray array = fake.device().ints(new int[4]);
        fake.device().sync();
        fake.queue().hold();
        fake.queue().forget();
        return array;
    }

    private static void incrementInLargeLaunch(Device device, IntArray array) {
        device.forEach(1 << 24, i -> {
            if (i < array.length()) {
                array.set(i, array.get(i) + 1);
            }
        });
    }

    @Test
    void withNothingQueuedNeitherAFlushNorASyncSubmits() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            fake.device().flush();
            fake.device().sync();
            fake.device().syncAsync().join();

            assertThat(fake.queue().submissions()).isEmpty();
        }
    }

    @Test
    void theHostWaitsForThePrevious512TasksAndNeverForTheNewest() {
        try (FakeDevice fake = new FakeAdapter().start(Settings.of().with("batchSize", 1))) {
            IntArray array = fake.device().ints(new int[4]);
            fake.device().sync();
            fake.queue().hold();
            fake.queue().forget();

            Background launcher = inBackground(() -> {
                for (int i = 1; i < 2000; i++) {
                    Kernels.increment(fake.device(), array);
                }
            });

            // The upload was the first task.
            launcher.blockedOnDevice();
            assertThat(fake.queue().submissions()).hasSize(1023);
            fake.queue().release(511);
            Waits.until("it goes on", () -> fake.queue().submissions().size() >= 1535);
            launcher.blockedOnDevice();
            assertThat(fake.queue().submissions()).hasSize(1535);
            fake.queue().release();
            launcher.join();
            assertThat(array.toArray()).containsOnly(1999);
        }
    }

    @Test
    void sixtyFourUnsubmittedWritesAreSubmittedAndWaitedFor() {
        try (FakeDevice fake = new FakeAdapter().start(Settings.of().with("batchSize", 1000))) {
            IntArray array = fake.device().ints(new int[100]);
            fake.occupy();

            Background writer = inBackground(() -> IntStream.range(0, 100).forEach(i -> array.set(i, i)));

            writer.blockedOnDevice();
            assertThat(fake.queue().commands(Copy.class)).hasSize(64);
            fake.queue().release();
            writer.join();
            assertThat(array.toArray()).isEqualTo(IntStream.range(0, 100).toArray());
        }
    }

    @Test
    void anEmptyLaunchCompilesAndSubmitsNothing() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            IntArray array = device.ints(4);

            device.forEach(0, i -> array.set(i, 1));
            device.forEach(0, 4, (x, _) -> array.set(x, 1));
            device.forEach(4, 0, (x, _) -> array.set(x, 1));
            device.launch(Grid.of(0, 4), item -> array.set(item.globalIndex(), 1));
            device.sync();

            assertThat(fake.queue().submissions()).isEmpty();
            assertThat(fake.calls().count(Call.LOAD)).isZero();
        }
    }
}
