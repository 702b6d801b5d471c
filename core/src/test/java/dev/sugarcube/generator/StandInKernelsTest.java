package dev.sugarcube.generator;

import dev.sugarcube.Device;
import dev.sugarcube.testing.ChangedTargets;
import dev.sugarcube.testing.Only32Bits;
import dev.sugarcube.testing.RoundTrip;
import dev.sugarcube.testing.TestDevices;
import dev.sugarcube.testing.Toolchain;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A few random kernels agree with plain Java on the stand-ins for other GPUs. Naming one as a device gives it them all. */
class StandInKernelsTest {
    private static final int KERNELS = 20;
    private static final int GROUP_KERNELS = 4;

    @ParameterizedTest
    @ValueSource(strings = {RoundTrip.ID, Only32Bits.VULKAN, Only32Bits.WGPU, ChangedTargets.NVIDIA_QUIRKS})
    void agreeWithPlainJava(String id) {
        try (Device device = TestDevices.open(id)) {
            Trials.assertAgree(
                    1, KERNELS, KERNELS, seeds -> Trial.ofKernels(device, seeds, Trials.compiler(Toolchain.USUAL)));
            Trials.assertAgree(
                    1,
                    GROUP_KERNELS,
                    GROUP_KERNELS,
                    seeds -> Trial.ofGroupKernels(device, seeds, Trials.compiler(Toolchain.USUAL)));
        }
    }
}
