package dev.sugarcube.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelCompileException;
import dev.sugarcube.Reduction;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.testing.FakeAdapter;
import dev.sugarcube.testing.FakeDevice;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.Pose;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The runtime on the GPUs that the fake driver poses as. */
@NeverHangs
class PoseTest {
    private static final int INTS_PER_MIB = 1 << 18;

    @ParameterizedTest
    @EnumSource
    void theLargestGroupRunsAndWhatTheDeviceLacksIsRefused(Pose pose) {
        try (FakeDevice fake = new FakeAdapter().posingAs(pose).start()) {
            Device gpu = fake.device();
            int size = gpu.info().maxGroupSize();
            int[] lanes = new int[40 * size];
            gpu.launch(
                    Grid.of(40, size),
                    item -> lanes[item.globalIndex()] += item.subgroup().reduce(Reduction.SUM, 1));
            assertThat(lanes).containsOnly(gpu.info().subgroupSize());

            assertThatThrownBy(() -> gpu.launch(Grid.of(1, size + 1), item -> lanes[item.globalIndex()] = 0))
                    .isInstanceOf(SugarcubeException.class)
                    .hasMessageContaining("which is " + size);

            double[] halves = {1, 3};
            Runnable halve = () -> gpu.forEach(2, i -> halves[i] /= 2);
            if (gpu.info().has(DeviceFeature.DOUBLE)) {
                halve.run();
                assertThat(halves).containsExactly(0.5, 1.5);
            } else {
                assertThatThrownBy(halve::run).isInstanceOf(KernelCompileException.class);
            }
        }
    }

    @Test
    void aLaptopsArraysFillItsHeapsAndTheMemoryComesBack() {
        try (FakeDevice fake = new FakeAdapter().posingAs(Pose.WINDOWS_LAPTOP).start()) {
            Device gpu = fake.device();
            List<IntArray> arrays = new ArrayList<>();
            for (int mib : new int[] {2000, 1500, 200, 200}) {
                arrays.add(gpu.uninitializedInts((long) mib * INTS_PER_MIB));
            }
            // The heaps have that much left in all, but none of them has.
            assertThatThrownBy(() -> gpu.uninitializedInts(150L * INTS_PER_MIB))
                    .isInstanceOf(DeviceMemoryException.class);

            arrays.removeFirst().close();
            arrays.add(gpu.uninitializedInts(1900L * INTS_PER_MIB));
            arrays.forEach(IntArray::close);
            fake.assertNothingIsHeld();
        }
    }
}
