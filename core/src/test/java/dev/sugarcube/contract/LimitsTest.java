package dev.sugarcube.contract;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.DeviceKind;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.IntArray;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.List;
import org.junit.jupiter.api.Test;

@NeverHangs
class LimitsTest {
    @Test
    void aDeviceListsItsFeaturesAndLimits() {
        FakeAdapter adapter = new FakeAdapter()
                .without(Feature.DOUBLE, Feature.BYTE_ARRAYS)
                .withoutPinnedMemory()
                .memoryBytes(4096)
                .maxGroups(9)
                .maxBuffers(4);
        try (FakeDevice fake = adapter.start()) {
            DeviceInfo info = fake.device().info();

            assertThat(info.features())
                    .contains(DeviceFeature.LONG, DeviceFeature.SHORT_ARRAYS)
                    .doesNotContain(DeviceFeature.DOUBLE, DeviceFeature.BYTE_ARRAYS, DeviceFeature.PINNED_MEMORY);
            assertThat(info.maxArrayBytes()).isEqualTo(4096);
            assertThat(info.maxGroupsPerAxis()).isEqualTo(9);
            assertThat(info.maxArraysPerKernel()).isEqualTo(3);
            assertThatThrownBy(() -> fake.device().pinnedMemory(1)).hasMessageContaining("no pinned memory");
        }
    }

    @OnEveryDevice
    void aDeviceIsChosenByItsKindAndIndex(Device shared) {
        DeviceKind kind = shared.info().kind();
        List<DeviceInfo> ofKind =
                Sugarcube.devices().stream().filter(info -> info.kind() == kind).toList();

        try (Device device = Sugarcube.open(kind + ":" + ofKind.indexOf(shared.info()))) {
            assertThat(device.info()).isEqualTo(shared.info());
        }
    }

    @Test
    void aMissingFeatureIsNamedBeforeAnythingIsDispatched() {
        try (FakeDevice fake = new FakeAdapter().without(Feature.DOUBLE).start()) {
            double[] values = {1};

            assertRefused(() -> fake.device().forEach(1, i -> values[i] *= 2), "double, which this device lacks");

            fake.device().sync();
            assertThat(fake.queue().submissions()).isEmpty();
        }
    }

    @Test
    void tooManyArraysAreRefusedWithTheLimit() {
        try (FakeDevice fake = new FakeAdapter().maxBuffers(3).start()) {
            IntArray a = fake.device().ints(1);
            IntArray b = fake.device().ints(1);
            IntArray c = fake.device().ints(1);

            assertRefused(
                    () -> fake.device().forEach(1, i -> a.set(i, b.get(i) / c.get(i))), "uses 3 arrays", "limit is 2");
        }
    }

    @Test
    void anArrayOverTheLimitIsNotBlamedOnOtherArrays() {
        try (FakeDevice fake = new FakeAdapter().memoryBytes(4096).start()) {
            assertThatThrownBy(() -> fake.device().ints(1025))
                    .hasMessageContainingAll("4100 bytes", "limit for one array is 4096", "Fix: split");
        }
    }

    @Test
    void tooManyGroupsAreRefusedWithTheLimit() {
        try (FakeDevice fake = new FakeAdapter().maxGroups(3).start()) {
            IntArray array = fake.device().ints(10);
            GridKernel kernel = item -> array.set(item.globalIndex(), 1);

            assertThatThrownBy(() -> fake.device().launch(Grid.of(10, 1), kernel))
                    .hasMessageContainingAll("needs 10 groups", "the limit is 9");
            fake.device().launch(Grid.of(9, 1), kernel);
            assertThat(array.slice(8, 2).toArray()).containsExactly(1, 0);

            fake.device().launch(Grid.indirect(fake.device().ints(new int[] {1, 4, 1}), 1), kernel);
            assertFault(fake.device()::sync, "limits of 3 on an axis");
        }
    }
}
