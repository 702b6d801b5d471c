package dev.sugarcube.contract;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.Waits.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceStream;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.Layout;
import dev.sugarcube.PinnedMemory;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tensor;
import dev.sugarcube.testing.CapturedLog;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Waits.Background;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@NeverHangs
class AnyThreadTest {
    @OnEveryDevice
    void everyMethodWorksOnAnInterruptedPlatformThread(Device shared, @TempDir Path folder) {
        inBackground(() -> useEverything(shared.info().id(), folder, true)).join();
    }

    @OnEveryDevice
    void everyMethodWorksOnAnInterruptedVirtualThread(Device shared, @TempDir Path folder) {
        inBackground(Thread.ofVirtual(), () -> useEverything(shared.info().id(), folder, true))
                .join();
    }

    @OnEveryDevice
    void everyMethodWorksOnAVirtualThread(Device shared, @TempDir Path folder) {
        inBackground(Thread.ofVirtual(), () -> useEverything(shared.info().id(), folder, false))
                .join();
    }

    private static void useEverything(String id, Path folder, boolean interrupted) {
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        Settings settings = CapturedLog.settings("streams", "full")
                .with("log.streams.sink", "file:" + folder.resolve("streams.log"))
                .with("cacheDirectory", folder.toString());
        try (Device device = Sugarcube.open(id, settings)) {
            assertThat(Sugarcube.devices()).contains(device.info());
            launchEveryWay(device);
            transferEveryWay(device);
        }
        assertThat(Thread.interrupted()).isEqualTo(interrupted);
    }

    private static void launchEveryWay(Device device) {
        try (DeviceStream stream = device.newStream();
                IntArray array = device.ints(4);
                IntArray counts = device.uninitializedInts(3)) {
            counts.fill(1);
            Kernels.increment(stream, array);
            stream.flush();
            stream.run(() -> Kernels.increment(device.unchecked(), array));
            stream.syncAsync().join();
            Kernels.increment(device.dryRun(), array);
            device.launch(
                    Grid.indirect(counts, 4), item -> array.set(item.localIndex(), 2 * array.get(item.localIndex())));
            device.flush();
            int[] plain = new int[1 << 17];
            device.forEach(4, plain.length / 4, (x, y) -> plain[4 * y + x] = array.get(x));
            assertThat(Arrays.stream(plain).sum()).isEqualTo(4 * plain.length);

            Kernels.spoil(stream, array, 1);
            device.sync();
            assertThat(stream.errors()).hasSize(1);
            assertFault(stream::sync, Kernels.FAILURE);
        }
    }

    private static void transferEveryWay(Device device) {
        int[] large = IntStream.range(0, 1 << 20).toArray();
        try (IntArray array = device.ints(large)) {
            assertThat(Arrays.mismatch(array.toArray(), large)).isEqualTo(-1);
            array.set(0, 7);
            array.slice(1, 2).copyFrom(array.slice(0, 2));
            assertThat(array.slice(0, 3).toArrayAsync().join()).containsExactly(7, 7, 1);
            assertThat(device.readAsync(array.slice(0, 1)).join()).hasSize(1);
            Tensor.of(array, Layout.of(2, 1).withPaddedRows(2)).copyFrom(MemorySegment.ofArray(new int[] {8, 9}));
            if (device.info().features().contains(DeviceFeature.PINNED_MEMORY)) {
                try (PinnedMemory pinned = device.pinnedMemory(4)) {
                    array.slice(2, 1).copyTo(pinned.segment());
                    array.slice(2, 1).copyFrom(pinned.segment());
                }
            }
            if (!device.nativeHandles().isEmpty()) {
                array.nativeBuffer().close();
            }
            assertThat(array.get(2)).isEqualTo(9);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anInterruptDuringAWaitIsKeptForLater(boolean virtual) {
        try (FakeDevice fake = new FakeAdapter().start()) {
            IntArray array = fake.device().ints(new int[] {1});
            fake.occupy();
            Background reader = inBackground(virtual ? Thread.ofVirtual() : Thread.ofPlatform(), () -> {
                assertThat(array.toArray()).containsExactly(1);
                assertThat(Thread.interrupted()).isTrue();
            });

            reader.blockedOnDevice().thread().interrupt();
            reader.blockedOnDevice();
            fake.queue().release();

            reader.join();
        }
    }

    @Test
    void aCallbackThatBlocksHoldsUpNothingElse() {
        CompletableFuture<Boolean> entered = new CompletableFuture<>();
        CompletableFuture<Boolean> unblock = new CompletableFuture<>();
        CompletableFuture<Boolean> callback;
        try (FakeDevice fake = new FakeAdapter().start()) {
            IntArray array = fake.device().ints(new int[] {1});
            fake.occupy();
            callback = array.toArrayAsync().thenApply(_ -> entered.complete(true) && unblock.join());
            fake.queue().release();
            entered.join();

            assertThat(array.toArrayAsync().join()).containsExactly(1);
            fake.device().syncAsync().join();
        }

        unblock.complete(true);
        assertThat(callback.join()).isTrue();
    }

    @Test
    void aCallbackMayUseAndCloseTheDevice() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            IntArray array = fake.device().ints(new int[] {1});
            fake.occupy();
            CompletableFuture<Integer> callback = array.toArrayAsync().thenApply(_ -> {
                Kernels.increment(fake.device(), array);
                int value = array.toArrayAsync().join()[0] + array.get(0);
                fake.device().close();
                return value;
            });

            fake.queue().release();

            assertThat(callback.join()).isEqualTo(4);
        }
    }
}
