package dev.sugarcube.driver.wgpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.IntArray;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.testing.Prerequisites;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IndirectLaunchTest {
    /** Unless it is strict, wgpu runs a kernel of its own over the counts, in the middle of the pass. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void takesTheCountsThatAnEarlierLaunchWrote(boolean strict) {
        Prerequisites.requireWgpuDevice();
        try (Device device = Sugarcube.open("wgpu", Settings.of().with("strict", strict))) {
            IntArray counts = device.ints(3);
            IntArray visits = device.ints(14);
            GridKernel visit = item -> visits.set(item.globalIndex(), visits.get(item.globalIndex()) + 1);

            device.forEach(3, axis -> counts.set(axis, axis + 1));
            device.launch(Grid.indirect(counts, 2), visit);
            device.launch(Grid.of(1, 2), visit);

            assertThat(visits.toArray()).containsExactly(2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0);
        }
    }
}
