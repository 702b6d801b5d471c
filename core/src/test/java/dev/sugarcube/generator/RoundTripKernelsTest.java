package dev.sugarcube.generator;

import dev.sugarcube.Device;
import dev.sugarcube.testing.RoundTrip;
import dev.sugarcube.testing.Toolchain;
import org.junit.jupiter.api.Test;

/** A few random kernels agree with plain Java through the {@link RoundTrip}. Naming it as a device gives it them all. */
class RoundTripKernelsTest {
    private static final int KERNELS = 20;
    private static final int GROUP_KERNELS = 4;

    @Test
    void agreeWithPlainJava() {
        try (Device device = RoundTrip.open()) {
            Trials.assertAgree(1, KERNELS, KERNELS, seeds -> Trial.ofKernels(device, seeds, Toolchain.USUAL::build));
            Trials.assertAgree(
                    1,
                    GROUP_KERNELS,
                    GROUP_KERNELS,
                    seeds -> Trial.ofGroupKernels(device, seeds, Toolchain.USUAL::build));
        }
    }
}
