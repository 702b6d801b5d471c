package dev.sugarcube.contract;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.IntArray;
import dev.sugarcube.Settings;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.testing.DriverCalls.Call;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Waits;
import java.util.ArrayList;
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
            assertThat(fake.liveStorages(Storage.Kind.DEVICE)).isEqualTo(2);

            fake.queue().release();
            Waits.until("it is freed unasked", () -> fake.liveStorages(Storage.Kind.DEVICE) == 1);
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
            for (int i = 0; i < 6; i++) {
                arrays.add(device.ints(MIB / 8));
                Kernels.set(device, arrays.getLast(), i);
            }

            assertThatThrownBy(() -> device.ints(1)).isInstanceOf(DeviceMemoryException.class);

            assertThat(arrays).map(array -> array.get(9)).containsExactly(0, 1, 2, 3, 4, 5);
            Kernels.increment(device, arrays.getFirst());
            arrays.forEach(IntArray::close);
            try (IntArray next = device.ints(MIB / 4)) {
                assertThat(next.get(9)).isZero();
            }
            fake.assertNothingIsHeld();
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

    @Test
    void emptyPagesMakeRoomForTheRecordOfALaunchsFaults() {
        try (FakeDevice fake =
                new FakeAdapter().memoryBytes(MIB).start(Settings.of().with("poolLayout", "exclusive"))) {
            IntArray array = fake.device().ints(MIB / 8);
            fake.device().ints(MIB / 8).close();

            Kernels.spoil(fake.device(), array.slice(0, 4), 1);

            assertFault(fake.device()::sync, Kernels.FAILURE);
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
                return fake.liveStorages(Storage.Kind.DEVICE) == 0;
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
