package dev.sugarcube.generator;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Toolchain;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Random kernels agree with plain Java. {@code -Dsugarcube.test.kernels} says how many and
 * {@code -Dsugarcube.test.seed} gives the seed of the first; the others follow on from it. The seed also
 * decides which toolchain compiles a kernel.
 */
class RandomKernelsTest {
    private static final int BATCH_SIZE = 15;
    private static final List<Toolchain> TOOLCHAINS = List.of(
            Toolchain.USUAL,
            new Toolchain(Toolchain.Compiler.ECJ, Toolchain.LATEST, true, Toolchain.Coverage.NONE),
            new Toolchain(Toolchain.Compiler.JAVAC, Toolchain.LATEST, false, Toolchain.Coverage.OFFLINE));

    @OnEveryDevice
    void agreeWithPlainJava(Device device) {
        int kernels = Trials.kernels(device);
        assertThat(kernels).as("sugarcube.test.kernels").isPositive();
        Trials.assertAgree(Trials.FIRST_SEED, kernels, BATCH_SIZE, seeds -> {
            Map<Toolchain, List<Long>> byToolchain = seeds.boxed().collect(groupingBy(RandomKernelsTest::toolchainOf));
            List<Trial> trials = new ArrayList<>();
            byToolchain.forEach((toolchain, group) -> trials.addAll(
                    Trial.ofKernels(device, group.stream().mapToLong(seed -> seed), Trials.compiler(toolchain))));
            return trials;
        });
    }

    /** ECJ makes classes that do not verify from a switch expression with statements in it. */
    private static Toolchain toolchainOf(long seed) {
        Toolchain toolchain = TOOLCHAINS.get(Math.floorMod((seed - 1) / BATCH_SIZE, TOOLCHAINS.size()));
        return toolchain.compiler() == Toolchain.Compiler.ECJ
                        && RandomKernel.of(seed).source().contains("yield")
                ? Toolchain.USUAL
                : toolchain;
    }
}
