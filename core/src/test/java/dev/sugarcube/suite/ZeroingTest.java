package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.IntArray;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** New arrays read as zeros, though zeroing is lazy and their memory has usually been used before. */
class ZeroingTest {
    private static final int[] LENGTHS = {7, 1000, 300_001};

    @OnEveryDevice
    void whenReadByTheHost(Device device) {
        assertFirstUse(device, array -> assertThat(array.get(3)).isZero(), _ -> 0);
    }

    @OnEveryDevice
    void whenUpdatedByAKernel(Device device) {
        assertFirstUse(device, array -> device.forEach(array.length(), i -> array.set(i, array.get(i) + i)), i -> i);
    }

    @OnEveryDevice
    void beyondAShortLaunch(Device device) {
        assertFirstUse(device, array -> device.forEach(5, i -> array.set(i, 1)), i -> i < 5 ? 1 : 0);
    }

    @OnEveryDevice
    void afterAnEmptyLaunch(Device device) {
        assertFirstUse(device, array -> device.forEach(0, i -> array.set(i, 1)), _ -> 0);
    }

    @OnEveryDevice
    void whereItemsReturnBeforeStoring(Device device) {
        assertFirstUse(
                device,
                array -> device.forEach(array.length(), i -> {
                    if (i % 2 == 0) {
                        return;
                    }
                    array.set(i, 1);
                }),
                i -> i % 2);
    }

    @OnEveryDevice
    void whenOverwrittenByOneNameAndReadByAnother(Device device) {
        assertFirstUse(
                device,
                array -> {
                    IntArray view = array.slice(0, array.length());
                    device.forEach(array.length(), i -> array.set(i, view.get(i) + 1));
                },
                _ -> 1);
    }

    @OnEveryDevice
    void aroundASliceThatAKernelOverwrites(Device device) {
        assertFirstUse(
                device,
                array -> {
                    IntArray middle = array.slice(2, 3);
                    device.forEach(3, i -> middle.set(i, 1));
                },
                i -> i >= 2 && i < 5 ? 1 : 0);
    }

    @OnEveryDevice
    void aroundWhatTheHostWrites(Device device) {
        assertFirstUse(device, array -> array.set(3, 1), i -> i == 3 ? 1 : 0);
        assertFirstUse(device, array -> array.slice(0, 2).fill(1), i -> i < 2 ? 1 : 0);
        assertFirstUse(device, array -> array.slice(4, 2).copyFrom(new int[] {4, 5}), i -> i == 4 || i == 5 ? i : 0);
    }

    @OnEveryDevice
    void belowTheRowsOfAGrid(Device device) {
        assertFirstUse(
                device,
                array -> device.forEach(3, 2, (column, row) -> array.set(3 * row + column, 1)),
                i -> i < 6 ? 1 : 0);
    }

    @OnEveryDevice
    void zeroingNeverFollowsAFullOverwrite(Device device) {
        assertFirstUse(device, array -> device.forEach(array.length(), i -> array.set(i, i + 1)), i -> i + 1);
    }

    private static void assertFirstUse(Device device, Consumer<IntArray> firstUse, IntUnaryOperator expected) {
        for (int length : LENGTHS) {
            // Closed with its launch still queued, this leaves dirty memory for the next array.
            try (IntArray dirty = device.uninitializedInts(length)) {
                device.forEach(length, i -> dirty.set(i, -1));
            }
            try (IntArray array = device.ints(length)) {
                firstUse.accept(array);

                assertThat(array.toArray())
                        .isEqualTo(IntStream.range(0, length).map(expected).toArray());
            }
        }
    }
}
