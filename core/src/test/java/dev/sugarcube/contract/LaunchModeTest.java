package dev.sugarcube.contract;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.testing.DriverCalls.Call;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import org.junit.jupiter.api.Test;

@NeverHangs
class LaunchModeTest {
    /** The index is outside the slice but inside its array, so that the read is harmless without its check. */
    private static void readPastASlice(Device device, Launcher launcher) {
        try (IntArray input = device.ints(new int[] {5, 0, 0, 0, 0, 0, 0, 0});
                IntArray output = device.ints(1)) {
            IntArray front = input.slice(0, 4);
            launcher.forEach(1, i -> output.set(i, front.get(front.get(i))));
        }
    }

    @OnEveryDevice
    void aLaunchIsCheckedUnlessItAsksNotToBe(Device device) {
        readPastASlice(device, device);
        assertFault(device::sync, "Index 5 out of bounds for length 4", "readPastASlice", "(LaunchModeTest.java:");

        readPastASlice(device, device.unchecked());
        boolean jvmChecks = device.info().driver().equals("cpu");
        assertThat(catchThrowable(device::sync) != null)
                .as("an unchecked launch faults")
                .isEqualTo(jvmChecks);
    }

    @OnEveryDevice
    void anUncheckedLaunchGivesTheSameAnswerAndStillThrows(Device device) {
        try (IntArray array = device.ints(new int[] {1, 2})) {
            Kernels.increment(device.unchecked(), array);
            assertThat(array.toArray()).containsExactly(2, 3);

            Kernels.spoil(device.unchecked(), array, 1);
            assertFault(device::sync, Kernels.FAILURE);
        }
    }

    @OnEveryDevice
    void aSettingForcesTheChecks(Device shared) {
        try (Device device = Sugarcube.open(shared.info().id(), Settings.of().with("forceChecks", true))) {
            readPastASlice(device, device.unchecked());

            assertFault(device::sync, "Index 5 out of bounds for length 4");
        }
    }

    @OnEveryDevice
    void aDryRunChangesNothingButStillRefuses(Device device) {
        int[] plain = {1};
        try (IntArray array = device.ints(new int[] {1, 1, 1})) {
            Kernels.spoil(device.dryRun().unchecked(), array, 1);
            device.unchecked().dryRun().forEach(1, i -> plain[i] = 2);
            device.dryRun().launch(Grid.indirect(array, 1), item -> array.set(item.globalIndex(), 2));

            assertThat(array.toArray()).containsOnly(1);
            assertThat(plain).containsOnly(1);
            assertRefused(() -> device.dryRun().forEach(1, i -> plain[i] = ("item " + i).length()));
        }
    }

    @Test
    void aDryRunCompilesWhatTheRealLaunchNeeds() {
        try (FakeDevice fake = new FakeAdapter().start()) {
            IntArray array = fake.device().ints(4);

            Kernels.increment(fake.device().dryRun(), array);
            fake.device().sync();
            assertThat(fake.calls().count(Call.LOAD)).isOne();
            assertThat(fake.queue().submissions()).isEmpty();

            Kernels.increment(fake.device(), array);
            assertThat(fake.calls().count(Call.LOAD)).isOne();
        }
    }

    @Test
    void aSettingMakesEveryLaunchADryRun() {
        try (FakeDevice fake = new FakeAdapter().start(Settings.of().with("dryRun", true))) {
            IntArray array = fake.device().ints(new int[] {1});

            Kernels.increment(fake.device(), array);

            assertThat(array.toArray()).containsExactly(1);
            assertThat(fake.calls().count(Call.LOAD)).isOne();
        }
    }
}
