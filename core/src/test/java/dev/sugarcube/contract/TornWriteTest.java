package dev.sugarcube.contract;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.testing.DriverCalls;
import dev.sugarcube.testing.DriverCalls.Call;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A write that fails leaves the old contents or a spoilt array. */
@NeverHangs
class TornWriteTest {
    private static final int PART = 4 << 20;

    /** Just over one part of a transfer. */
    private static final int LONG = PART + 4096;

    private static final String SPOILT = "a write to it failed partway";

    @TempDir
    Path folder;

    /** A mapping of so many ints, of which the file has only the first. */
    private MemorySegment cutShort(int mapped, int kept, Arena arena) throws IOException {
        try (FileChannel file = FileChannel.open(folder.resolve(mapped + "-" + kept), CREATE, READ, WRITE)) {
            MemorySegment segment = file.map(FileChannel.MapMode.READ_WRITE, 0, 4L * mapped, arena);
            file.truncate(4L * kept);
            return segment;
        }
    }

    private static void assertSpoilt(IntArray array) {
        assertThatThrownBy(() -> array.get(0)).hasMessageContaining(SPOILT);
        assertThatThrownBy(() -> array.get(array.length() - 1)).hasMessageContaining(SPOILT);
    }

    @OnEveryDevice
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "A mapped file cannot be cut short")
    void aFileThatEndsInALaterPartSpoilsOnlyTheTarget(Device device) throws IOException {
        try (Arena arena = Arena.ofShared();
                IntArray whole = device.ints(LONG + 1);
                IntArray derived = device.ints(1)) {
            IntArray target = whole.slice(0, LONG);
            MemorySegment source = cutShort(LONG, PART, arena);

            assertThatThrownBy(() -> target.copyFrom(source)).isInstanceOf(InternalError.class);

            Kernels.copy(device, target, derived);
            device.sync();
            assertSpoilt(target);
            assertThatThrownBy(derived::toArray).hasCauseInstanceOf(InternalError.class);
            assertThat(whole.get(LONG)).isZero();
            target.fill(3);
            assertThat(target.get(LONG - 1)).isEqualTo(3);
        }
    }

    /** Compiled code learns of the missing page only some time after the copy. */
    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "A mapped file cannot be cut short")
    void aMissingPageIsThrownByTheCallThatMetIt() throws IOException {
        try (Arena arena = Arena.ofShared();
                FakeDevice fake = new FakeAdapter().roomy().start()) {
            IntArray one = fake.device().ints(1);
            for (int i = 0; i < 20_000; i++) {
                one.set(0, i);
            }
            for (int length : new int[] {1, 8, 1 << 15, 1 << 20}) {
                MemorySegment mapped = cutShort(length, length / 2 / 1024 * 1024, arena);
                IntArray array = fake.device().ints(length);
                array.fill(1);
                for (int round = 0; round < 10; round++) {
                    assertThatThrownBy(() -> array.copyFrom(mapped)).isInstanceOf(InternalError.class);
                    assertThat(new int[] {array.get(0), array.get(length - 1)}).containsOnly(1);
                    assertThatThrownBy(() -> array.copyTo(mapped)).isInstanceOf(InternalError.class);
                }
            }
        }
    }

    @Test
    void aFailureInTheFirstPartKeepsTheContentsAndOneInTheSecondSpoilsThem() {
        try (FakeDevice fake = new FakeAdapter().roomy().exclusiveStaging(true).start()) {
            IntArray array = fake.device().ints(LONG);
            int[] values = new int[LONG];
            values[0] = 1;

            fake.calls().failNext(Call.MAP, DeviceMemoryException::new);
            assertThatThrownBy(() -> array.copyFrom(values)).isInstanceOf(DeviceMemoryException.class);
            assertThat(array.get(0)).isZero();

            fake.calls().fail(Call.MAP, 1, 1, SugarcubeException::new);
            assertThatThrownBy(() -> array.copyFrom(values)).hasMessage(DriverCalls.REASON);
            assertSpoilt(array);

            array.copyFrom(values);
            assertThat(array.get(0)).isOne();
            fake.calls().fail(Call.MAP, 1, 1, SugarcubeException::new);
            assertThatThrownBy(() -> array.copyFrom(values)).hasMessage(DriverCalls.REASON);
            array.close();
            fake.assertNothingIsHeld();
        }
    }

    @Test
    void aCopyBetweenDevicesThatMeetsASpoiltPartSpoilsTheTarget() {
        try (FakeDevice first = new FakeAdapter().roomy().start();
                FakeDevice second = new FakeAdapter().roomy().start()) {
            IntArray source = first.device().ints(LONG);
            IntArray target = second.device().ints(LONG);
            Kernels.spoil(first.device(), source.slice(LONG - 1, 1), 5);
            assertThatThrownBy(first.device()::sync).isInstanceOf(KernelFaultException.class);

            assertThatThrownBy(() -> target.copyFrom(source)).hasMessageContaining("with 5");

            assertSpoilt(target);
        }
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "A mapped file cannot be cut short")
    void aWriteThatFailsInACaptureFailsItAndLeavesTheArray() throws IOException {
        try (Arena arena = Arena.ofShared();
                FakeDevice fake = new FakeAdapter().roomy().start()) {
            Device device = fake.device();
            IntArray array = device.ints(LONG);
            MemorySegment source = cutShort(LONG, PART, arena);
            Runnable body = () -> assertThatThrownBy(() -> array.copyFrom(source));

            assertThatThrownBy(() -> device.capture(body)).hasMessageContaining("The capture has failed");

            assertThat(array.get(0)).isZero();
            array.close();
            fake.assertNothingIsHeld();
        }
    }
}
