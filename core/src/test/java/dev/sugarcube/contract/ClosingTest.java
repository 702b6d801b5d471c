package dev.sugarcube.contract;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.Waits.failureOf;
import static dev.sugarcube.testing.Waits.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.DeviceStream;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.PinnedMemory;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.testing.CapturedLog;
import dev.sugarcube.testing.DriverCalls.Call;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Threads;
import dev.sugarcube.testing.Waits;
import dev.sugarcube.testing.Waits.Background;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@NeverHangs
class ClosingTest {
    @OnEveryDevice
    void threadsThatUseAClosingDeviceGetRightAnswersUntilTheyAreRefused(Device shared) {
        for (int round = 0; round < 3; round++) {
            closeUnderUse(Sugarcube.open(shared.info().id()));
        }
    }

    @Test
    void closingUnderUseKeepsTheDriversContract() {
        for (int seed = 0; seed < 20; seed++) {
            try (FakeDevice fake = new FakeAdapter()
                    .seed(seed)
                    .lagging()
                    .exclusiveStaging(seed % 2 == 0)
                    .start()) {
                closeUnderUse(fake.device());
            }
        }
    }

    private static void closeUnderUse(Device device) {
        AtomicInteger rounds = new AtomicInteger();
        List<Background> users = IntStream.range(0, 4)
                .mapToObj(way -> inBackground(() -> useForEver(device, way, rounds)))
                .toList();
        Waits.until(
                "they are under way",
                () -> rounds.get() > 20 || users.getFirst().done().isDone());

        Threads.race(2, _ -> device.close());

        for (Background user : users) {
            assertThat(failureOf(user.done()))
                    .isExactlyInstanceOf(SugarcubeException.class)
                    .hasMessageContaining(device.info().id() + " is closed");
        }
    }

    private static void useForEver(Device device, int way, AtomicInteger rounds) {
        while (true) {
            int value = rounds.incrementAndGet();
            try (IntArray array = device.ints(new int[] {value})) {
                Kernels.increment(device, array);
                int[] plain = new int[1];
                switch (way) {
                    case 0 -> array.copyTo(plain);
                    case 1 -> plain[0] = array.toArrayAsync().join()[0];
                    case 2 -> device.forEach(1, i -> plain[i] = array.get(i));
                    default -> {
                        device.syncAsync().join();
                        plain[0] = array.get(0);
                    }
                }
                assertThat(plain).containsExactly(value + 1);
            }
        }
    }

    @Test
    void aLaunchThatIsTurnedAwayDoesNotKeepItsPipelinePastTheDevice() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            IntArray input = device.ints(new int[1]);
            int[] plain = new int[1];
            fake.occupy();
            // The launch holds its pipeline while it waits to learn whether its input is sound.
            Background launcher = inBackground(
                            Thread.ofVirtual(), () -> device.forEach(1, i -> plain[i] = input.get(i)))
                    .blockedOnDevice();
            Background closer = inBackground(device::close).blockedOnDevice();

            fake.queue().release();

            closer.join();
            assertThat(fake.livePipelines()).isZero();
            assertThat(failureOf(launcher.done())).hasMessageContaining("is closed");
        }
    }

    @Test
    void closingLogsTheErrorsThatOtherStreamsNeverThrew() {
        try (CapturedLog log = CapturedLog.start();
                FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            inBackground(() -> Kernels.spoil(device, device.ints(1), 71)).join();
            DeviceStream synced = device.newStream();
            Kernels.spoil(synced, device.ints(1), 72);
            assertFault(synced::sync, "with 72");
            Kernels.spoil(device, device.ints(1), 73);

            assertFault(device::close, "with 73");

            assertThat(log.containing(Kernels.FAILURE))
                    .singleElement()
                    .asString()
                    .startsWith("warning:")
                    .contains("with 71");
        }
    }

    @Test
    void theErrorsOfAStreamOrFutureThatIsDroppedAreLoggedOnce() {
        try (CapturedLog log = CapturedLog.start()) {
            try (FakeDevice fake = new FakeAdapter().start()) {
                Device device = fake.device();
                IntArray kept = device.ints(1);
                inBackground(() -> Kernels.spoil(device, kept, 100)).join();
                for (int code = 101; code < 130; code++) {
                    Kernels.spoil(device.newStream(), device.ints(1), code);
                }
                Kernels.spoil(device, device.ints(1), 130);
                readAndForget(device.ints(1));
                Kernels.spoil(device, device.ints(1), 131);
                assertThat(failureOf(device.syncAsync())).hasMessageContaining("with 131");

                Waits.until("all are logged", () -> {
                    System.gc();
                    return log.containing(Kernels.FAILURE).size() >= 31;
                });
                kept.close();
            }
            assertThat(log.containing(Kernels.FAILURE)).hasSize(31).doesNotHaveDuplicates();
            assertThat(log.containing("with 131")).isEmpty();
        }
    }

    private static void readAndForget(IntArray array) {
        var _ = array.toArrayAsync();
    }

    @Test
    void aCaptureThatIsNeverEndedLetsGoOfItsArraysWithItsStream() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            IntArray array = device.ints(1);
            inBackground(() -> {
                        Kernels.increment(device, array);
                        device.sync();
                        device.stream().beginCapture();
                        Kernels.increment(device, array);
                    })
                    .join();
            array.close();

            Waits.until("the array is freed", () -> {
                System.gc();
                return device.memory().arrays() == 0;
            });

            fake.assertNothingIsHeld();
        }
    }

    @Test
    void theEndOfACaptureTriesTheRemediesForALackOfMemory() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            IntArray array = device.ints(1);
            device.stream().beginCapture();
            Kernels.spoil(device, array, 9);
            fake.calls().fail(Call.ALLOCATE, 0, 2, DeviceMemoryException::new);

            device.stream().endCapture().replay();

            assertThat(fake.calls().failures()).isEqualTo(2);
            assertFault(device::sync, "with 9");
        }
    }

    @Test
    void closingFinishesPendingReadsAndThrowsTheErrorsThatAreLeft() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            IntArray array = device.ints(new int[] {1});
            PinnedMemory pinned = device.pinnedMemory(4);
            fake.occupy();
            CompletableFuture<int[]> read = array.toArrayAsync();
            Background closer = inBackground(() -> {
                        Kernels.spoil(device, array, 1);
                        device.close();
                    })
                    .blockedOnDevice();

            fake.queue().release();

            assertThat(failureOf(closer.done())).isInstanceOf(KernelFaultException.class);
            assertThat(read.join()).containsExactly(1);
            assertThat(pinned.segment().scope().isAlive()).isFalse();
            pinned.close();
            array.close();
        }
    }
}
