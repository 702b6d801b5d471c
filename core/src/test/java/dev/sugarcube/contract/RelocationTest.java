package dev.sugarcube.contract;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.Waits.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.Graph;
import dev.sugarcube.IntArray;
import dev.sugarcube.MemoryUsage;
import dev.sugarcube.NativeBuffer;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Command.Barrier;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.testing.CapturedLog;
import dev.sugarcube.testing.DriverCalls;
import dev.sugarcube.testing.DriverCalls.Call;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Waits.Background;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@NeverHangs
class RelocationTest {
    private static final int MIB = 1 << 20;
    private static final int LENGTH = MIB / 16;

    /** Leaves one array in each of four pages of 1 MiB, a quarter of each. Array {@code i} holds {@code i}s. */
    private static List<IntArray> scatter(Device device) {
        List<IntArray> all =
                Stream.generate(() -> device.ints(LENGTH)).limit(16).toList();
        List<IntArray> kept = new ArrayList<>();
        for (int i = 0; i < all.size(); i++) {
            if (i % 4 == 1) {
                Kernels.set(device, all.get(i), kept.size());
                kept.add(all.get(i));
            } else {
                all.get(i).close();
            }
        }
        return kept;
    }

    private static void assertIntact(List<IntArray> arrays) {
        for (int i = 0; i < arrays.size(); i++) {
            assertThat(Arrays.stream(arrays.get(i).toArray()).distinct()).containsExactly(i);
        }
    }

    @OnEveryDevice
    void aCleanupPacksRandomGrowingArraysAndKeepsTheirContents(Device shared) {
        try (Device device = Sugarcube.open(shared.info().id())) {
            SplittableRandom random = new SplittableRandom(3);
            Map<ByteArray, byte[]> live = new LinkedHashMap<>();
            for (int i = 1; i <= 240; i++) {
                byte[] values = new byte[random.nextInt(i * i * 70)];
                if (i % 5 > 0) {
                    random.nextBytes(values);
                }
                live.put(i % 5 > 0 ? device.bytes(values) : device.bytes(values.length), values);
            }
            for (ByteArray array : List.copyOf(live.keySet())) {
                if (random.nextInt(3) > 0) {
                    live.remove(array);
                    array.close();
                }
            }

            device.cleanup();

            MemoryUsage usage = device.memory();
            assertThat(usage.arrays()).isEqualTo(live.size());
            assertThat(usage.reservedBytes()).isLessThan(usage.usedBytes() * 8 / 7 + 8 * MIB);
            live.forEach((array, values) ->
                    assertThat(Arrays.mismatch(array.toArray(), values)).isEqualTo(-1));
        }
    }

    @Test
    void slicesAndMarksMoveWithTheirArray() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            List<IntArray> arrays = scatter(fake.device());
            IntArray slice = arrays.get(2).slice(5, 3);
            Kernels.spoil(fake.device(), arrays.get(3).slice(0, 4), 1);
            assertFault(fake.device()::sync, Kernels.FAILURE);

            fake.device().cleanup();

            assertThat(fake.pageSizes()).containsExactly((long) MIB);
            Kernels.increment(fake.device(), slice);
            assertThat(arrays.get(2).slice(4, 5).toArray()).containsExactly(2, 3, 3, 3, 2);
            assertThat(arrays.get(3).get(4)).isEqualTo(3);
            assertFault(arrays.get(3)::toArray, Kernels.FAILURE);
        }
    }

    @Test
    void pagesThatANativeBufferOrAGraphHoldsStay() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            List<IntArray> arrays = scatter(device);
            List<NativeBuffer> pins =
                    arrays.stream().map(IntArray::nativeBuffer).toList();
            try (Graph graph = device.capture(() -> Kernels.set(device, arrays.get(1), 1))) {
                pins.subList(1, 4).forEach(NativeBuffer::close);
                long handle = pins.getFirst().handle();

                device.cleanup();

                assertThat(fake.pageSizes()).hasSize(2);
                assertThat(pins.getFirst().handle()).isEqualTo(handle);
                Kernels.set(device, arrays.get(1), 9);
                graph.replay();
                assertIntact(arrays);
            }
        }
    }

    @Test
    void memoryPressureMakesRoomByMovingArraysIntoEachOthersPages() {
        try (FakeDevice fake = new FakeAdapter().memoryBytes(4 * MIB).start()) {
            List<IntArray> arrays = scatter(fake.device());

            List<IntArray> whole =
                    Stream.generate(() -> fake.device().ints(MIB / 4)).limit(3).toList();

            assertIntact(arrays);
            assertThat(whole).map(array -> array.get(0)).containsOnly(0);
        }
    }

    @Test
    void underPressureOutdatedPagesTakeArraysAgain() {
        try (FakeDevice fake = new FakeAdapter().roomy().memoryBytes(6 * MIB).start()) {
            List<ByteArray> arrays = IntStream.of(MIB / 2, 3 * MIB, MIB, MIB)
                    .mapToObj(fake.device()::bytes)
                    .toList();

            assertThat(arrays).map(array -> array.get(0)).containsOnly((byte) 0);
            assertThat(fake.pageSizes()).containsExactly(2L * MIB, 4L * MIB);
        }
    }

    @Test
    void theCopiesGoInOneSubmissionOfTheirOwnAfterTheWorkOfAllStreamsBeforeACapture() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            List<IntArray> arrays = scatter(device);
            Kernels.set(device, arrays.get(3), 2);
            fake.occupy();
            Kernels.increment(device.newStream(), arrays.get(3));

            Background capture =
                    inBackground(() -> device.capture(() -> {}).close()).blockedOnDevice();

            assertThat(fake.queue().submissions()).hasSize(2);
            assertThat(fake.queue().submissions().getLast())
                    .filteredOn(command -> !(command instanceof Barrier))
                    .hasSize(4)
                    .allMatch(Copy.class::isInstance);
            fake.queue().release();
            capture.join();
            assertIntact(arrays);
        }
    }

    @Test
    void withNothingToCopyThereIsNoSubmission() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            List<IntArray> neverWritten =
                    Stream.generate(() -> fake.device().ints(LENGTH)).limit(8).toList();
            List.of(0, 1, 2, 4, 5, 6).forEach(i -> neverWritten.get(i).close());

            fake.device().cleanup();
            fake.device().cleanup();

            assertThat(fake.pageSizes()).containsExactly(MIB / 2L);
            assertThat(fake.calls().count(Call.SUBMIT)).isZero();
            assertThat(neverWritten.get(3).get(5) + neverWritten.get(7).get(5)).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"SUBMIT", "AWAIT"})
    void afterARefusedCopyOrAFailedWaitEveryArrayStaysPut(Call call) {
        try (CapturedLog _ = CapturedLog.start();
                FakeDevice fake = new FakeAdapter().start()) {
            List<IntArray> arrays = scatter(fake.device());
            fake.device().sync();
            fake.calls().failNext(call, SugarcubeException::new);

            assertThatThrownBy(fake.device()::cleanup)
                    .hasMessageContainingAll("intact where they were", DriverCalls.REASON);

            assertThat(fake.pageSizes()).hasSize(4);
            assertIntact(arrays);
            fake.device().cleanup();
            assertThat(fake.pageSizes()).hasSize(1);
            assertIntact(arrays);
        }
    }

    @Test
    void onlyTheUsersOfMovingArraysWait() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            List<IntArray> arrays = scatter(device);
            IntArray still = device.ints(MIB / 4);
            fake.occupy();
            Background relocation =
                    inBackground(() -> device.stream().prepareCapture()).blockedOnDevice();

            Background user = inBackground(() -> Kernels.increment(device, arrays.getFirst()))
                    .blockedOnDevice();
            Kernels.increment(device, still);
            device.flush();
            arrays.getLast().close();
            // The later submission is still running when the move is over.
            fake.queue().release(2);
            relocation.join();
            user.join();

            fake.queue().release();
            assertThat(List.of(arrays.getFirst(), still))
                    .map(array -> array.get(9))
                    .containsOnly(1);
            assertThat(device.memory().arrays()).isEqualTo(4);
        }
    }
}
