package dev.sugarcube.contract;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.testing.DriverCalls.Call;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Waits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@NeverHangs
class MemoryTest {
    private static final int MIB = 1 << 20;

    @Test
    void aClosedArrayIsKeptUntilAnotherStreamsWorkOnItCompletes() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Device device = fake.device();
            IntArray large = device.ints(MIB / 4);
            IntArray output = device.ints(new int[4]);
            Kernels.set(device, large, 7);
            fake.occupy();
            Kernels.copy(device.newStream(), large, output);

            large.close();
            device.flush();
            assertThat(device.memory().usedBytes()).isGreaterThan(MIB);

            fake.queue().release();
            Waits.until("it is freed unasked", () -> device.memory().arrays() == 1);
            assertThat(output.toArray()).containsOnly(7);
        }
    }

    @OnEveryDevice
    void anArrayLargerThanTheDeviceIsRefusedByItsSize(Device device) {
        long bytes = 8L * Integer.MAX_VALUE;
        assumeTrue(
                device.info().maxArrayBytes() < bytes || device.info().driver().equals("cpu"));
        try (IntArray older = device.ints(new int[] {1})) {
            assertThatThrownBy(() -> device.longs(Integer.MAX_VALUE))
                    .isInstanceOf(DeviceMemoryException.class)
                    .hasMessageContainingAll(bytes + " bytes", "Fix:");

            Kernels.increment(device, older);
            assertThat(older.toArray()).containsExactly(2);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliced", "exclusive"})
    void aFullDeviceRefusesMoreAndRecoversWhenArraysAreClosed(String layout) {
        try (FakeDevice fake =
                new FakeAdapter().memoryBytes(3 * MIB).start(Settings.of().with("poolLayout", layout))) {
            Device device = fake.device();
            List<IntArray> arrays = new ArrayList<>();
            for (int i = 0; i < 3; i++) {
                arrays.add(device.ints(MIB / 4));
                Kernels.set(device, arrays.getLast(), i);
            }

            assertThatThrownBy(() -> device.ints(1))
                    .isInstanceOf(DeviceMemoryException.class)
                    .hasMessageContainingAll("allocate 4 bytes", "3145728 bytes used by 3 arrays and 3145728 reserved");

            assertThat(arrays).map(array -> array.get(9)).containsExactly(0, 1, 2);
            // A launch that can fault needs memory for its record, which a full device must not deny it.
            Kernels.spoil(device, arrays.getFirst().slice(0, 4), 1);
            assertFault(device::sync, Kernels.FAILURE);
            // Nor must it deny an indirect launch the copy of its counts.
            IntArray last = arrays.getLast();
            device.launch(Grid.indirect(arrays.get(1).slice(0, 3), 1), _ -> last.set(0, 7));
            assertThat(last.get(0)).isEqualTo(7);
            arrays.forEach(IntArray::close);
            try (IntArray next = device.ints(MIB / 4)) {
                assertThat(next.get(9)).isZero();
            }
            fake.assertNothingIsHeld();
        }
    }

    @OnEveryDevice
    void aSettingCapsTheMemoryAndRunningOutIsSurvivable(Device shared) {
        try (Device device = Sugarcube.open(shared.info().id(), Settings.of().with("maxMemory", "40 MiB"))) {
            IntArray older = device.ints(6 * MIB);
            Kernels.set(device, older, 5);

            assertThatThrownBy(() -> device.ints(5 * MIB))
                    .isInstanceOf(DeviceMemoryException.class)
                    .hasMessageContainingAll(20 * MIB + " bytes", 24 * MIB + " bytes used", "maxMemory", "Fix:");

            IntArray fits = device.ints(3 * MIB);
            Kernels.copy(device, older, fits);
            assertThat(fits.get(3 * MIB - 1)).isEqualTo(5);
            assertThat(device.memory().reservedBytes()).isLessThanOrEqualTo(40 * MIB);
        }
    }

    @OnEveryDevice
    void memoryComesBack(Device shared) {
        // A software device would take minutes to write it all.
        int length = (int) Math.min(64 * MIB, shared.info().maxArrayBytes() / 4);
        int written = shared.info().isGpu() ? length : 4096;
        int rounds = shared.info().driver().equals("cpu") ? 5 : 200;
        try (Device device = Sugarcube.open(shared.info().id())) {
            long most = 0;
            for (int round = 0; round < rounds; round++) {
                try (IntArray array = device.uninitializedInts(length)) {
                    Kernels.set(device, array.slice(0, written), round);
                    most = Math.max(most, device.memory().reservedBytes());
                }
            }
            device.cleanup();

            assertThat(most).isBetween(4L * length, 1032L * MIB);
            assertThat(device.memory().reservedBytes()).isZero();
        }
    }

    @OnEveryDevice
    void recycledMemoryNeverShowsWhatAnotherArrayHeld(Device device) {
        for (int length : new int[] {1, 3, 1001, 70_001, 3 * MIB + 2}) {
            try (ByteArray secret = device.bytes(length)) {
                secret.fill((byte) 77);
            }
            device.sync();

            try (ByteArray next = device.bytes(length)) {
                next.set(length / 2, (byte) 1);

                byte[] expected = new byte[length];
                expected[length / 2] = 1;
                assertThat(Arrays.mismatch(next.toArray(), expected)).isEqualTo(-1);
            }
        }
    }

    @Test
    void theDriversRefusalMakesTheRuntimeFreeItsEmptyPagesAndTryAgain() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            fake.device().ints(4).close();
            fake.calls().failNext(Call.ALLOCATE, DeviceMemoryException::new);

            try (IntArray _ = fake.device().ints(MIB / 4)) {
                assertThat(fake.pageSizes()).containsExactly((long) MIB);
            }
        }
    }

    @Test
    void forgottenGraphsMakeRoomForNewArrays() {
        try (FakeDevice fake = new FakeAdapter().memoryBytes(2 * MIB).start()) {
            Device device = fake.device();
            for (int i = 0; i < 6; i++) {
                try (IntArray array = device.ints(MIB / 4)) {
                    device.capture(() -> Kernels.increment(device, array)).replay();
                    assertThat(array.get(i)).isOne();
                }
            }
        }
    }

    @Test
    void anArrayOfExactlyTheLimitIsAllowed() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            int most = (int) fake.device().info().maxArrayBytes();

            assertThat(fake.device().bytes(most).toArray()).hasSize(most);
            assertThatThrownBy(() -> fake.device().bytes(most + 1)).isInstanceOf(DeviceMemoryException.class);
        }
    }

    @Test
    void anArrayFitsWhereAWholePageWouldNot() {
        try (FakeDevice fake = new FakeAdapter().memoryBytes(MIB / 2).start()) {
            assertThat(fake.device().ints(new int[] {1}).toArray()).containsExactly(1);
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 100000", "7000000, 1"})
    void onAFullDeviceAnArrayTakesRoomInAPageForOtherSizes(int first, int second) {
        try (FakeDevice fake = new FakeAdapter().roomy().memoryBytes(8 * MIB).start()) {
            try (ByteArray older = fake.device().bytes(first);
                    ByteArray newer = fake.device().bytes(second)) {
                older.set(first - 1, (byte) 1);
                newer.set(0, (byte) 2);
                assertThat(List.of(older.get(first - 1), newer.get(0))).containsExactly((byte) 1, (byte) 2);
                assertThat(fake.device().memory().usedBytes()).isEqualTo(first + second);
            }
            fake.assertNothingIsHeld();
        }
    }

    @Test
    void forgottenArraysMakeRoomForNewOnes() {
        try (FakeDevice fake = new FakeAdapter().memoryBytes(2 * MIB).start()) {
            for (int i = 0; i < 6; i++) {
                assertThat(fake.device().ints(MIB / 4).get(i)).isZero();
            }
        }
    }

    @Test
    void aForgottenArrayIsFreedUnasked() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            Kernels.set(fake.device(), fake.device().ints(MIB / 4), 1);
            assertThat(fake.calls().count(Call.ALLOCATE)).isOne();

            Waits.until("it is freed", () -> {
                System.gc();
                return fake.device().memory().arrays() == 0;
            });
        }
    }

    @ParameterizedTest
    @CsvSource({"sliced, 1", "exclusive, 10"})
    void aSettingDecidesWhetherArraysSharePages(String layout, int pages) {
        try (FakeDevice fake = new FakeAdapter().start(Settings.of().with("poolLayout", layout))) {
            List<IntArray> arrays =
                    Stream.generate(() -> fake.device().ints(4)).limit(10).toList();

            assertThat(fake.liveStorages(Storage.Kind.DEVICE)).isEqualTo(pages);
            arrays.forEach(IntArray::close);
        }
    }
}
