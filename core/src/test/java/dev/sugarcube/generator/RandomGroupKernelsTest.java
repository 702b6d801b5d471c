package dev.sugarcube.generator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Toolchain;

/**
 * Random kernels with barriers and subgroup operations agree with plain Java. There is one for every ten of {@link
 * RandomKernelsTest}, unless {@code -Dsugarcube.test.groupKernels} says how many.
 */
class RandomGroupKernelsTest {
    private static final int BATCH_SIZE = 15;

    @OnEveryDevice
    void agreeWithPlainJava(Device device) {
        int kernels = Integer.getInteger("sugarcube.test.groupKernels", Math.ceilDiv(Trials.kernels(device), 10));
        assertThat(kernels).isPositive();
        Trials.assertAgree(
                Trials.FIRST_SEED,
                kernels,
                BATCH_SIZE,
                seeds -> Trial.ofGroupKernels(device, seeds, Trials.compiler(Toolchain.USUAL)));
    }
}
