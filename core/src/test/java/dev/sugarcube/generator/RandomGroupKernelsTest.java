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
    private static final int KERNELS = Integer.getInteger(
            "sugarcube.test.groupKernels", Math.ceilDiv(Integer.getInteger("sugarcube.test.kernels", 300), 10));
    private static final long FIRST_SEED = Long.getLong("sugarcube.test.seed", 1);
    private static final int BATCH_SIZE = 15;

    @OnEveryDevice
    void agreeWithPlainJava(Device device) {
        assertThat(KERNELS).isPositive();
        Trials.assertAgree(
                FIRST_SEED, KERNELS, BATCH_SIZE, seeds -> Trial.ofGroupKernels(device, seeds, Toolchain.USUAL::build));
    }
}
