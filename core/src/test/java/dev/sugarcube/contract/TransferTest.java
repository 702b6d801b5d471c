package dev.sugarcube.contract;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.Waits.failureOf;
import static dev.sugarcube.testing.Waits.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.IntArray;
import dev.sugarcube.PinnedMemory;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.testing.DriverCalls.Call;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Waits;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@NeverHangs
class TransferTest {
    @Test
    void severalArraysAreReadWithOneSubmission() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            IntArray ints = fake.device().ints(new int[] {1, 2});
            ByteArray bytes = fake.device().bytes(new byte[] {3, 4, 5});
            fake.occupy();

            CompletableFuture<List<MemorySegment>> read = fake.device().readAsync(ints, bytes, ints);

            assertThat(fake.queue().submissions()).hasSize(1);
            assertThat(fake.queue().commands(Copy.class)).hasSize(3);
            fake.queue().release();
            assertThat(read.join()).hasSize(3);
        }
    }

    @OnEveryDevice
    void aReadOfSeveralArraysGivesExactlyTheirBytesAsOfTheCall(Device device) {
        try (IntArray ints = device.ints(new int[] {1, 2, 3});
                ByteArray bytes = device.bytes(new byte[] {4, 5, 6, 7, 8})) {
            var read = device.readAsync(ints.slice(1, 2), bytes.slice(1, 3), ints.slice(0, 0));
            ints.fill(9);

            assertThat(read.join().get(0).toArray(ValueLayout.JAVA_INT)).containsExactly(2, 3);
            assertThat(read.join().get(1).toArray(ValueLayout.JAVA_BYTE)).containsExactly(5, 6, 7);
            assertThat(read.join().get(2).byteSize()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void droppedAndCancelledReadsGiveTheirStagingBack(boolean exclusiveStaging) {
        try (FakeDevice fake =
                new FakeAdapter().exclusiveStaging(exclusiveStaging).start()) {
            try (IntArray array = fake.device().ints(new int[] {7})) {
                fake.occupy();
                CompletableFuture<int[]> _ = array.toArrayAsync();
                array.toArrayAsync().cancel(true);
                fake.queue().release();

                assertThat(array.toArray()).containsExactly(7);
            }

            // The dropped read delivers on a thread of its own.
            Waits.until("the staging is back", () -> catchThrowable(fake::assertNothingIsHeld) == null);
        }
    }

    @OnEveryDevice
    void aCancelledReadLeavesTheStreamsErrorsForTheNextCall(Device device) {
        try (IntArray spoilt = device.ints(4);
                IntArray sound = device.ints(4)) {
            Kernels.spoil(device, spoilt, 1);
            CompletableFuture<int[]> read = sound.toArrayAsync();

            if (read.cancel(true)) {
                assertFault(device::sync, Kernels.FAILURE);
            } else {
                assertThat(failureOf(read)).hasMessageContaining(Kernels.FAILURE);
            }
        }
    }

    @OnEveryDevice
    void bytesOfAnyOffsetAndLengthTransferWithoutTouchingTheirNeighbours(Device device) {
        SplittableRandom random = new SplittableRandom(1);
        byte[] expected = new byte[23];
        try (ByteArray array = device.bytes(expected.length)) {
            for (int offset = 0; offset < 5; offset++) {
                for (int length = 0; length < 10; length++) {
                    byte[] part = new byte[length];
                    random.nextBytes(part);
                    array.slice(offset, length).copyFrom(part);
                    array.slice(13, length).copyFrom(array.slice(offset, length));
                    System.arraycopy(part, 0, expected, offset, length);
                    System.arraycopy(part, 0, expected, 13, length);

                    assertThat(array.toArray()).isEqualTo(expected);
                    assertThat(array.slice(13, length).toArray()).isEqualTo(part);
                }
            }
        }
    }

    @OnEveryDevice
    void aTransferOfManyChunksArrivesWhole(Device device) {
        byte[] sent = new byte[(80 << 20) + 3];
        new SplittableRandom(1).nextBytes(sent);
        try (ByteArray array = device.bytes(sent.length + 1)) {
            ByteArray odd = array.slice(1, sent.length);
            odd.copyFrom(sent);

            assertThat(Arrays.mismatch(odd.toArray(), sent)).isEqualTo(-1);
            assertThat(Arrays.mismatch(odd.toArrayAsync().join(), sent)).isEqualTo(-1);
            assertThat(array.get(0)).isZero();
        }
    }

    @Test
    void emptyTransfersDoNoDeviceWork() {
        try (FakeDevice fake = new FakeAdapter().start();
                PinnedMemory pinned = fake.device().pinnedMemory(16)) {
            IntArray empty = fake.device().ints(8).slice(4, 0);
            IntArray other = fake.device().ints(8).slice(4, 0);

            empty.copyFrom(new int[0]);
            empty.copyFrom(other);
            empty.copyFrom(pinned.segment().asSlice(4, 0));
            empty.copyTo(pinned.segment().asSlice(4, 0));
            assertThat(empty.toArray()).isEmpty();
            assertThat(empty.toArrayAsync().join()).isEmpty();
            fake.device().sync();

            assertThat(fake.queue().submissions()).isEmpty();
        }
    }

    @OnEveryDevice
    void pinnedMemoryTransfersOrSaysThatThereIsNone(Device device) {
        if (!device.info().features().contains(DeviceFeature.PINNED_MEMORY)) {
            assertThatThrownBy(() -> device.pinnedMemory(16))
                    .isExactlyInstanceOf(SugarcubeException.class)
                    .hasMessageContainingAll(device.info().id(), "has no pinned memory", "Fix:");
            return;
        }
        MemorySegment host;
        try (PinnedMemory pinned = device.pinnedMemory(9);
                ByteArray array = device.bytes(3)) {
            host = pinned.segment();
            host.copyFrom(MemorySegment.ofArray(new byte[] {1, 2, 3, 4}));

            array.copyFrom(host.asSlice(1, 3));
            host.fill((byte) 9);
            array.copyTo(host.asSlice(5, 3));

            assertThat(host.toArray(ValueLayout.JAVA_BYTE)).containsExactly(9, 9, 9, 9, 9, 2, 3, 4, 9);
        }
        assertThat(host.scope().isAlive()).isFalse();
    }

    @Test
    void pinnedMemoryStartsAsZerosAndNeedsNoStaging() {
        try (FakeDevice fake = new FakeAdapter().start();
                PinnedMemory pinned = fake.device().pinnedMemory(16)) {
            IntArray array = fake.device().uninitializedInts(4);

            array.copyFrom(pinned.segment());
            Kernels.increment(fake.device(), array);
            array.copyTo(pinned.segment());

            assertThat(pinned.segment().toArray(ValueLayout.JAVA_INT)).containsOnly(1);
            assertThat(fake.calls().count(Call.ALLOCATE)).isEqualTo(2);
        }
    }

    @OnEveryDevice
    void aCopyBetweenDevicesSeesQueuedWorkAndCarriesFailuresOver(Device device) {
        try (FakeDevice fake = new FakeAdapter().start();
                IntArray here = device.ints(new int[] {1, 2, 3})) {
            IntArray there = fake.device().ints(3);

            Kernels.increment(device, here);
            there.copyFrom(here);
            Kernels.increment(fake.device(), there);
            here.copyFrom(there);
            assertThat(here.toArray()).containsExactly(3, 4, 5);

            Kernels.spoil(fake.device(), there, 1);
            assertFault(() -> here.copyFrom(there), Kernels.FAILURE);
            assertThat(here.toArray()).containsExactly(3, 4, 5);
        }
    }

    @OnEveryDevice
    void aSegmentThatCannotBeUsedIsRefusedAndTheArrayIsIntact(Device device) {
        try (IntArray array = device.ints(new int[] {1, 2});
                Arena confined = Arena.ofConfined()) {
            MemorySegment mine = confined.allocate(8);

            assertThatIllegalArgumentException().isThrownBy(() -> array.copyTo(mine.asReadOnly()));
            assertThat(failureOf(inBackground(() -> array.copyFrom(mine)).done()))
                    .isInstanceOf(WrongThreadException.class);
            assertThat(failureOf(inBackground(() -> array.copyTo(mine)).done()))
                    .isInstanceOf(WrongThreadException.class);

            assertThat(array.toArray()).containsExactly(1, 2);
        }
    }
}
