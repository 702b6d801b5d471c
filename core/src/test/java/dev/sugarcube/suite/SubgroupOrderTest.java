package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Adapters;
import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.KernelCompileException;
import dev.sugarcube.Reduction;
import dev.sugarcube.Settings;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Lavapipe;
import dev.sugarcube.driver.Limits;
import dev.sugarcube.testing.Intercept;
import dev.sugarcube.testing.OnEveryDevice;

/** A device whose subgroups are not what its driver says gives no wrong sum. */
class SubgroupOrderTest {
    @OnEveryDevice
    void subgroupsThatAreNotRunsOfNeighboursAreRefused(Device device) {
        assumeTrue(Lavapipe.isNamed(device.info().name()), "only lavapipe is known to have fewer than 32 lanes");
        Adapter boasting = Intercept.resultOf(
                Adapter.class,
                Adapters.of(device.info()),
                "limits",
                Limits.class,
                real -> new Limits(
                        real.memoryBytes(),
                        real.maxStorageBytes(),
                        real.maxGroups(),
                        real.maxGroupSize(),
                        32,
                        real.sharedBytes(),
                        real.maxBuffers(),
                        real.typedStorage(),
                        real.exclusiveStaging(),
                        real.pinsHostMemory()));
        try (Device gpu = Adapters.open("boasting", boasting, Settings.of())) {
            int[] out = new int[64];
            for (int attempt = 0; attempt < 2; attempt++) {
                assertThatThrownBy(() -> gpu.launch(
                                Grid.of(1, 64),
                                item -> out[item.localIndex()] = item.subgroup().reduce(Reduction.SUM, 1)))
                        .isInstanceOf(KernelCompileException.class)
                        .hasMessageContainingAll("not runs of 32 neighbours", "SubgroupOrderTest.java", "Fix:");
            }
            gpu.launch(Grid.of(1, 64), item -> out[item.localIndex()] += item.broadcast(item.localIndex(), 40));
            assertThat(out).containsOnly(40);
        }
    }
}
