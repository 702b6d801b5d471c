package dev.sugarcube.contract;

import static dev.sugarcube.testing.Waits.failureOf;
import static dev.sugarcube.testing.Waits.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.DeviceStream;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.Settings;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Barrier;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.testing.CapturedLog;
import dev.sugarcube.testing.DriverCalls;
import dev.sugarcube.testing.DriverCalls.Call;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.Waits.Background;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@NeverHangs
class DriverFailureTest {
    @Test
    void aRefusedSubmissionFailsOnItsOwnStreamsAndMarksOnlyItsOutputs() {
        try (FakeDevice fake = new FakeAdapter().start(Settings.of().with("batchSize", 2))) {
            Device device = fake.device();
            IntArray input = device.ints(new int[] {1});
            IntArray launched = device.ints(new int[1]);
            IntArray written = device.ints(new int[1]);
            DeviceStream stream = device.newStream();
            fake.occupy();
            fake.calls().failNext(Call.SUBMIT, SugarcubeException::new);

            Kernels.copy(stream, input, launched);
            stream.run(() -> written.set(0, 2));
            assertThat(fake.calls().failures()).isOne();
            fake.queue().release();

            assertThat(input.toArray()).containsExactly(1);
            assertThatThrownBy(stream::sync)
                    .hasMessageContaining(DriverCalls.REASON)
                    .hasNoSuppressedExceptions();
            assertThatThrownBy(launched::toArray).hasMessageContaining(DriverCalls.REASON);
            assertThatThrownBy(written::toArray).hasMessageContaining(DriverCalls.REASON);
            written.set(0, 3);
            assertThat(written.toArray()).containsExactly(3);
        }
    }

    @Test
    void theBarrierOfARefusedSubmissionIsMadeUpFor() {
        try (FakeDevice fake = new FakeAdapter().start(Settings.of().with("batchSize", 1))) {
            IntArray a = fake.device().ints(new int[1]);
            IntArray b = fake.device().ints(new int[1]);
            fake.occupy();
            Kernels.increment(fake.device(), a);
            fake.calls().failNext(Call.SUBMIT, DeviceMemoryException::new);
            Kernels.copy(fake.device(), a, b);
            fake.queue().forget();

            Kernels.increment(fake.device(), a);

            assertThat(fake.queue().commands(Command.class).getFirst()).isInstanceOf(Barrier.class);
            fake.queue().release();
            assertThatThrownBy(fake.device()::sync).isInstanceOf(DeviceMemoryException.class);
        }
    }

    @Test
    void anIndirectLaunchWhoseCountsWereNeverCheckedDoesNotRun() {
        try (FakeDevice fake = new FakeAdapter().start(Settings.of().with("batchSize", 1))) {
            IntArray counts = fake.device().ints(new int[] {1, 1, 1});
            IntArray output = fake.device().ints(new int[4]);
            fake.calls().failNext(Call.SUBMIT, SugarcubeException::new);

            fake.device().launch(Grid.indirect(counts, 4), item -> output.set(item.globalIndex(), 1));

            assertThatThrownBy(output::toArray).hasMessageContaining(DriverCalls.REASON);
            assertThat(fake.queue().commands(Dispatch.class)).isEmpty();
        }
    }

    @Test
    void aFailedMappingIsThrownAndLeavesTheArrayIntact() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            try (IntArray array = fake.device().ints(new int[] {1})) {
                List<Runnable> mappers = List.of(
                        () -> array.set(0, 2),
                        array::toArray,
                        () -> fake.device().pinnedMemory(8),
                        () -> {
                            throw (RuntimeException) failureOf(array.toArrayAsync());
                        });
                for (Runnable mapper : mappers) {
                    fake.calls().failNext(Call.MAP, DeviceMemoryException::new);
                    assertThatThrownBy(mapper::run).isInstanceOf(DeviceMemoryException.class);
                }

                assertThat(array.toArray()).containsExactly(1);
            }
            fake.assertNothingIsHeld();
        }
    }

    @Test
    void aLaunchWhoseFaultsCannotBeReadHasFailed() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            IntArray array = fake.device().ints(4);
            fake.calls().failNext(Call.MAP, IllegalStateException::new);

            Kernels.spoil(fake.device(), array, 1);

            assertThatThrownBy(array::toArray)
                    .isExactlyInstanceOf(SugarcubeException.class)
                    .hasMessageContaining(DriverCalls.REASON);
        }
    }

    @Test
    void aFailedWaitIsLoggedAndTriedAgain() {
        try (CapturedLog log = CapturedLog.start();
                FakeDevice fake = new FakeAdapter().start()) {
            fake.calls().fail(Call.AWAIT, 0, 2, SugarcubeException::new);

            assertThat(fake.device().ints(new int[] {1}).toArray()).containsExactly(1);

            assertThat(log.containing("warning: A wait for the device failed")).hasSize(2);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aLossInAnyCallFailsEveryStreamForGoodWithTheFirstReason(Call call) {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            IntArray array = device.ints(new int[4]);
            DeviceStream other = device.newStream();
            device.sync();
            fake.calls().failNext(call, DeviceLostException::new);

            assertLost(catchThrowable(() -> {
                device.capture(() -> Kernels.increment(device, array)).close();
                device.startProfile().close();
                Kernels.spoil(device, array, 1);
                device.sync();
            }));

            assertLost(catchThrowable(device::sync));
            assertLost(catchThrowable(other::flush));
            assertLost(catchThrowable(other::syncAsync));
            assertLost(catchThrowable(array::toArray));
            assertLost(catchThrowable(() -> Kernels.increment(other, array)));
            assertLost(failureOf(inBackground(() -> device.ints(1)).done()));
        }
    }

    @Test
    void aLossFoundByATransferIsTheWholeDevices() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            IntArray array = fake.device().ints(4);
            fake.calls().failNext(Call.MAP, DeviceLostException::new);

            assertLost(catchThrowable(() -> array.set(0, 1)));

            assertLost(catchThrowable(fake.device()::sync));
        }
    }

    @Test
    void aLossFailsPendingReadsAndSyncs() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            IntArray array = fake.device().ints(new int[4]);
            fake.occupy();
            CompletableFuture<int[]> read = array.toArrayAsync();
            CompletableFuture<Void> sync = fake.device().newStream().syncAsync();
            Background reader = inBackground(array::toArray).blockedOnDevice();
            Background syncer =
                    inBackground(Thread.ofVirtual(), fake.device()::sync).blockedOnDevice();
            fake.calls().failNext(Call.SUBMIT, DeviceLostException::new);

            array.set(0, 1);
            assertLost(catchThrowable(fake.device()::flush));

            List.of(read, sync, reader.done(), syncer.done()).forEach(pending -> assertLost(failureOf(pending)));
        }
    }

    @Test
    void aDeviceThatCannotBeWaitedForCountsAsLost() {
        try (CapturedLog log = CapturedLog.start();
                FakeDevice fake = new FakeAdapter().start()) {
            fake.calls().fail(Call.AWAIT, 0, Integer.MAX_VALUE, SugarcubeException::new);

            assertLost(catchThrowable(() -> fake.device().ints(4).toArray()));

            assertThat(log.containing("warning")).isNotEmpty();
            // Its work never completes, so only the loss allows its memory to be freed.
            fake.calls().loseSilently();
        }
    }

    @Test
    void aSilentLossIsFoundByAProbeAfterFiveWaitsOfASecond() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            fake.occupy();
            fake.calls().loseSilently();

            assertThatThrownBy(fake.device()::sync)
                    .isInstanceOf(DeviceLostException.class)
                    .hasMessageContaining("the queue is gone");

            assertThat(fake.queue().longestTimeout()).isEqualTo(Duration.ofSeconds(1));
            assertThat(fake.queue().fruitlessWaiting()).isBetween(Duration.ofSeconds(1), Duration.ofSeconds(5));
        }
    }

    private static void assertLost(Throwable thrown) {
        assertThat(thrown)
                .isInstanceOf(DeviceLostException.class)
                .hasMessageContaining("The device fake was lost: " + DriverCalls.REASON);
    }
}
