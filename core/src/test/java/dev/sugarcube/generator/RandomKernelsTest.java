package dev.sugarcube.generator;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Subnormals;
import dev.sugarcube.testing.Threads;
import dev.sugarcube.testing.Toolchain;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Random kernels agree with plain Java. {@code -Dsugarcube.test.kernels} says how many and
 * {@code -Dsugarcube.test.seed} gives the seed of the first; the others follow on from it. The seed also
 * decides which toolchain compiles a kernel.
 */
class RandomKernelsTest {
    private static final int KERNELS = Integer.getInteger("sugarcube.test.kernels", 300);
    private static final long FIRST_SEED = Long.getLong("sugarcube.test.seed", 1);
    private static final int BATCH_SIZE = 50;
    private static final int FULL_REPORTS = 3;
    private static final List<Toolchain> TOOLCHAINS = List.of(
            Toolchain.USUAL,
            new Toolchain(Toolchain.Compiler.ECJ, Toolchain.LATEST, true, Toolchain.Coverage.NONE),
            new Toolchain(Toolchain.Compiler.JAVAC, Toolchain.LATEST, false, Toolchain.Coverage.OFFLINE));

    @OnEveryDevice
    void agreeWithPlainJava(Device device) {
        assertThat(KERNELS).as("sugarcube.test.kernels").isPositive();
        Set<Primitive> flushed = new HashSet<>();
        if (Subnormals.areFlushedInFloats(device)) {
            flushed.add(Primitive.FLOAT);
        }
        if (Subnormals.areFlushedInDoubles(device)) {
            flushed.add(Primitive.DOUBLE);
        }
        var reports = new ConcurrentSkipListMap<Long, String>();

        Threads.share(Runtime.getRuntime().availableProcessors(), Math.ceilDiv(KERNELS, BATCH_SIZE), batch -> {
            List<RandomKernel> kernels = IntStream.range(
                            batch * BATCH_SIZE, Math.min(KERNELS, (batch + 1) * BATCH_SIZE))
                    .mapToObj(index -> RandomKernel.of(FIRST_SEED + index))
                    .toList();
            for (Trial trial : trials(kernels, flushed)) {
                trial.run(device).ifPresent(report -> reports.put(trial.kernel().seed(), report));
            }
        });

        if (!reports.isEmpty()) {
            String shortest = reports.values().stream()
                    .sorted(Comparator.comparingInt(String::length))
                    .limit(FULL_REPORTS)
                    .collect(joining("\n"));
            throw new AssertionError("%d of %d kernels disagree with Java, with seeds %s. The shortest:\n\n%s"
                    .formatted(reports.size(), KERNELS, reports.keySet(), shortest));
        }
    }

    private static List<Trial> trials(List<RandomKernel> kernels, Set<Primitive> flushed) {
        Function<RandomKernel, BitSet> leftOut =
                flushed.isEmpty() ? _ -> new BitSet() : SubnormalWatch.affectedItems(kernels, flushed);
        List<Trial> trials = new ArrayList<>();
        kernels.stream()
                .collect(Collectors.groupingBy(RandomKernelsTest::toolchainOf))
                .forEach((toolchain, group) -> {
                    var compiled = new CompiledBatch(toolchain, group, RandomKernel::source);
                    group.forEach(
                            kernel -> trials.add(new Trial(kernel, compiled.factory(kernel), leftOut.apply(kernel))));
                });
        return trials;
    }

    /** ECJ makes classes that do not verify from a switch expression with statements in it. */
    private static Toolchain toolchainOf(RandomKernel kernel) {
        Toolchain toolchain = TOOLCHAINS.get(Math.floorMod((kernel.seed() - 1) / BATCH_SIZE, TOOLCHAINS.size()));
        return toolchain.compiler() == Toolchain.Compiler.ECJ && kernel.source().contains("yield")
                ? Toolchain.USUAL
                : toolchain;
    }
}
