package dev.sugarcube.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.TestDevices;
import dev.sugarcube.testing.Threads;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Devices that are open at once, of one driver and of different ones. */
@NeverHangs
class SeveralDevicesTest {
    private static final List<Device> OTHERS = new ArrayList<>();

    @BeforeAll
    static void openOthers() {
        Stream.concat(TestDevices.ids().stream(), Stream.of("cpu", "debug"))
                .distinct()
                .forEach(id -> OTHERS.add(TestDevices.open(id)));
    }

    @AfterAll
    static void closeOthers() {
        OTHERS.forEach(Device::close);
        OTHERS.clear();
    }

    private static void step(Device device, IntArray values, int by) {
        device.forEach(values.length(), i -> values.set(i, 3 * values.get(i) + i / by));
    }

    private static int[] stepped(int length, int steps) {
        int[] values = new int[length];
        for (int step = 0; step < steps; step++) {
            Arrays.setAll(values, i -> 3 * values[i] + i);
        }
        return values;
    }

    @OnEveryDevice
    void aCopyFollowsTheSourcesKernelsAndPrecedesTheTargets(Device device) {
        for (Device other : OTHERS) {
            try (IntArray here = device.ints(1001);
                    IntArray there = other.ints(1001)) {
                for (int round = 0; round < 3; round++) {
                    step(device, here, 1);
                    there.copyFrom(here);
                    // The copy is not disturbed by what the source becomes next.
                    step(device, here, 1);
                    step(other, there, 1);
                    here.copyFrom(there);
                }
                assertThat(here.toArray()).as("by way of %s", other).isEqualTo(stepped(1001, 6));
            }
        }
    }

    @OnEveryDevice
    void slicesOfEveryTypeKeepTheirBitsAndTheirNeighbours(Device device) {
        List<BiFunction<Device, Long, DeviceArray>> types = List.of(
                Device::bytes,
                Device::shorts,
                Device::halves,
                Device::bfloat16s,
                Device::ints,
                Device::floats,
                Device::longs,
                Device::doubles);
        int[] sizes = {1, 2, 2, 2, 4, 4, 8, 8};
        for (Device other : OTHERS) {
            for (int type = 0; type < sizes.length; type++) {
                int size = sizes[type];
                byte[] bits = new byte[20 * size];
                new Random(type).nextBytes(bits);
                byte[] expected = new byte[bits.length];
                System.arraycopy(bits, 3 * size, expected, size, 13 * size);
                try (DeviceArray source = types.get(type).apply(device, 20L);
                        DeviceArray target = types.get(type).apply(other, 20L)) {
                    source.copyFrom(MemorySegment.ofArray(bits));
                    target.slice(1, 13).copyFrom(source.slice(3, 13));
                    target.slice(0, 0).copyFrom(source.slice(20, 0));
                    target.copyTo(MemorySegment.ofArray(bits));
                    assertThat(bits).as("%s", target).isEqualTo(expected);
                }
            }
        }
    }

    @OnEveryDevice
    void aCopyOfSeveralPiecesIsWhole(Device device) {
        int[] values = new int[(9 << 20) + 5];
        Arrays.setAll(values, i -> i * 0x9E3779B9);
        try (IntArray source = OTHERS.getFirst().ints(values);
                IntArray target = device.uninitializedInts(values.length)) {
            target.copyFrom(source);
            assertThat(Arrays.mismatch(target.toArray(), values)).isEqualTo(-1);
        }
    }

    @OnEveryDevice
    void threadsCopyInOppositeDirectionsWhileOneLambdaRunsEverywhere(Device device) {
        Threads.race(2 * OTHERS.size(), thread -> {
            Device other = OTHERS.get(thread / 2);
            List<Device> pair = thread % 2 == 0 ? List.of(device, other) : List.of(other, device);
            try (IntArray first = pair.get(0).ints(257);
                    IntArray second = pair.get(1).ints(257)) {
                for (int round = 0; round < 10; round++) {
                    step(pair.get(0), first, 1);
                    second.copyFrom(first);
                    step(pair.get(1), second, 1);
                    first.copyFrom(second);
                }
                assertThat(first.toArray()).isEqualTo(stepped(257, 20));
            }
        });
    }

    @OnEveryDevice
    void aFailedSourceFailsTheCopyAndSparesTheOtherDevice(Device device) {
        for (Device other : OTHERS) {
            try (IntArray source = device.ints(4);
                    IntArray target = other.ints(new int[] {1, 2, 3, 4})) {
                step(device, source, 0);

                assertThatThrownBy(() -> target.copyFrom(source)).isInstanceOf(KernelFaultException.class);
                assertThatThrownBy(() -> target.copyFrom(source)).hasMessageContaining("zero");
                other.sync();
                assertThat(target.toArray()).containsExactly(1, 2, 3, 4);
            }
        }
    }

    @OnEveryDevice
    void aCopyOutlivesTheSourcesDevice(Device device) {
        try (IntArray target = device.ints(100)) {
            IntArray source;
            try (Device brief = Sugarcube.open(device.info().id())) {
                source = brief.ints(100);
                step(brief, source, 1);
                target.copyFrom(source);
            }

            assertThatThrownBy(() -> target.copyFrom(source)).hasMessageContaining("is closed");
            assertThatThrownBy(() -> source.copyFrom(target)).hasMessageContaining("is closed");
            step(device, target, 1);
            assertThat(target.toArray()).isEqualTo(stepped(100, 2));
        }
    }

    @OnEveryDevice
    void aKernelRefusesAnotherDevicesArrayAndNamesTheCopy(Device device) {
        for (Device other : OTHERS) {
            try (IntArray foreign = other.ints(4)) {
                assertThatThrownBy(() -> step(device, foreign, 1))
                        .hasMessageContainingAll(
                                "The array belongs to", other.info().id(), "copyFrom");
            }
        }
    }

    @OnEveryDevice
    void aDriverListsItsOwnDevicesAndAnUnknownOneIsRefused(Device device) {
        String driver = device.info().driver();

        assertThat(Sugarcube.devices(driver))
                .map(DeviceInfo::id)
                .containsExactlyInAnyOrderElementsOf(Sugarcube.devices().stream()
                        .filter(info -> info.driver().equals(driver))
                        .map(DeviceInfo::id)
                        .toList());
        assertThatThrownBy(() -> Sugarcube.devices("abacus")).hasMessageContainingAll("no driver \"abacus\"", driver);
    }
}
