package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.IntArray;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

class LifetimeTest {
    @OnEveryDevice
    void aClosedArrayAndItsViewsRefuseEveryUse(Device device) {
        IntArray array = device.ints(4);
        IntArray view = array.slice(1, 2);

        array.close();
        array.close();

        for (IntArray closed : List.of(array, view)) {
            assertClosed(closed::toArray);
            assertClosed(() -> closed.get(0));
            assertClosed(() -> closed.set(0, 1));
            assertClosed(() -> closed.fill(1));
            assertClosed(() -> device.forEach(1, i -> closed.set(i, 1)));
        }
    }

    @OnEveryDevice
    void closingAViewClosesOnlyTheView(Device device) {
        try (IntArray whole = device.ints(new int[] {1, 2, 3})) {
            IntArray view = whole.slice(0, 2);
            IntArray sibling = whole.slice(1, 2);

            view.close();

            assertClosed(view::toArray);
            assertThat(sibling.toArray()).containsExactly(2, 3);
            assertThat(whole.toArray()).containsExactly(1, 2, 3);
        }
    }

    @OnEveryDevice
    void anArrayMayBeClosedWithWorkQueuedOnIt(Device device) {
        int size = 50_000;
        try (IntArray total = device.ints(size)) {
            for (int term = 1; term <= 100; term++) {
                try (IntArray terms = device.uninitializedInts(size)) {
                    terms.fill(term);
                    device.forEach(size, i -> total.set(i, total.get(i) + terms.get(i)));
                }
            }

            assertThat(total.toArray()).containsOnly(5050);
        }
    }

    @OnEveryDevice
    void aViewKeepsAForgottenArrayAlive(Device device) {
        IntArray view = device.ints(new int[] {1, 2, 3}).slice(1, 2);

        for (int round = 0; round < 3; round++) {
            System.gc();
            try (IntArray other = device.ints(new int[] {7, 7, 7})) {
                assertThat(other.toArray()).containsOnly(7);
            }
        }

        assertThat(view.toArray()).containsExactly(2, 3);
    }

    @OnEveryDevice
    void aClosedDeviceRefusesEveryUseAndLeavesOthersAlone(Device shared) {
        Device device = Sugarcube.open(shared.info().id());
        IntArray array = device.ints(1000);
        Kernel1D store = i -> array.set(i, i);
        device.forEach(1000, store);

        device.close();
        device.close();

        assertClosed(array::toArray);
        assertClosed(() -> device.ints(1));
        assertClosed(() -> device.forEach(1, store));
        assertClosed(device::sync);
        array.close();
        try (IntArray survivor = shared.ints(new int[] {5})) {
            assertThat(survivor.toArray()).containsExactly(5);
        }
    }

    @OnEveryDevice
    void anArrayOfAnotherDeviceIsRefused(Device device) {
        try (Device other = Sugarcube.open("cpu");
                IntArray foreign = other.ints(1)) {
            assertThatThrownBy(() -> device.forEach(1, i -> foreign.set(i, 1)))
                    .isInstanceOf(SugarcubeException.class)
                    .hasMessageContaining("device");
            assertThat(foreign.toArray()).containsExactly(0);
        }
    }

    @OnEveryDevice
    void anArrayOfTheSameDeviceOpenedAgainIsRefusedAsSuch(Device device) {
        try (Device twin = Sugarcube.open(device.info().id());
                IntArray foreign = twin.ints(1)) {
            assertThatThrownBy(() -> device.forEach(1, i -> foreign.set(i, 1)))
                    .hasMessageContaining(
                            "another Device that was opened on " + device.info().id());
        }
    }

    private static void assertClosed(ThrowingCallable use) {
        assertThatThrownBy(use).isInstanceOf(SugarcubeException.class).hasMessageContaining("closed");
    }
}
