package dev.sugarcube.generator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.PlainGroups;
import dev.sugarcube.testing.Threads;
import dev.sugarcube.testing.Toolchain;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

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
        var reports = new ConcurrentSkipListMap<Long, String>();
        Threads.share(Runtime.getRuntime().availableProcessors(), Math.ceilDiv(KERNELS, BATCH_SIZE), batch -> {
            List<RandomGroupKernel> kernels = IntStream.range(
                            batch * BATCH_SIZE, Math.min(KERNELS, (batch + 1) * BATCH_SIZE))
                    .mapToObj(index -> new RandomGroupKernel(FIRST_SEED + index))
                    .toList();
            ClassLoader loader = Toolchain.USUAL.build(
                    kernels.stream().collect(Collectors.toMap(RandomGroupKernel::className, kernel -> kernel.source)));
            for (RandomGroupKernel kernel : kernels) {
                try {
                    assertThat(outcome(device, kernel, loader))
                            .isEqualTo(outcome(PlainGroups.like(device), kernel, loader));
                } catch (AssertionError | RuntimeException | ReflectiveOperationException e) {
                    reports.put(
                            kernel.seed,
                            "With seed %d, in groups of %d:%n%s%n%s"
                                    .formatted(kernel.seed, kernel.groupSize, kernel.source, e));
                }
            }
        });
        reports.values().stream().min(Comparator.comparingInt(String::length)).ifPresent(shortest -> {
            throw new AssertionError(
                    "On %s, the seeds %s disagree with Java. %s".formatted(device, reports.keySet(), shortest));
        });
    }

    /** The output, or none if the kernel fails where it was drawn to. */
    @SuppressWarnings("unchecked") // RandomGroupKernel declares every class so.
    private static int[] outcome(Device device, RandomGroupKernel kernel, ClassLoader loader)
            throws ReflectiveOperationException {
        var factory = (BiFunction<int[], int[], GridKernel>)
                loader.loadClass(kernel.className()).getConstructor().newInstance();
        int[] in = new SplittableRandom(kernel.seed)
                .ints(RandomGroupKernel.INPUTS, 0, RandomGroupKernel.INPUTS)
                .toArray();
        int[] out = new int[1 + RandomGroupKernel.GROUPS * kernel.groupSize];
        try {
            device.launch(Grid.of(RandomGroupKernel.GROUPS, kernel.groupSize), factory.apply(in, out));
            return out;
        } catch (KernelFaultException fault) {
            assertThat(fault).hasMessageContaining(RandomGroupKernel.FAILURE);
            return new int[0];
        }
    }
}
