package dev.sugarcube.generator;

import static java.util.stream.Collectors.joining;

import dev.sugarcube.Device;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.Threads;
import dev.sugarcube.testing.Toolchain;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import java.util.stream.LongStream;

/** Runs the trials of many seeds on all cores. */
final class Trials {
    private static final int FULL_REPORTS = 3;

    private static final int REMEMBERED_BUILDS = 64;
    private static final Map<List<Object>, ClassLoader> BUILDS = new ConcurrentHashMap<>();

    static final long FIRST_SEED = Long.getLong("sugarcube.test.seed", 1);

    private Trials() {}

    static int kernels(Device device) {
        return Integer.getInteger("sugarcube.test.kernels", Breadth.isFull(device) ? 300 : 45);
    }

    /** Most devices get the same sources, which are then compiled once. */
    static SourceCompiler compiler(Toolchain toolchain) {
        return sources -> {
            if (BUILDS.size() > REMEMBERED_BUILDS) {
                BUILDS.clear();
            }
            return BUILDS.computeIfAbsent(List.of(toolchain, sources), _ -> toolchain.build(sources));
        };
    }

    static void assertAgree(long firstSeed, int count, int batchSize, Function<LongStream, List<Trial>> prepare) {
        var reports = new ConcurrentSkipListMap<Long, String>();
        Threads.share(Runtime.getRuntime().availableProcessors(), Math.ceilDiv(count, batchSize), batch -> {
            long first = (long) batch * batchSize;
            LongStream seeds = LongStream.range(first, Math.min(count, first + batchSize));
            for (Trial trial : prepare.apply(seeds.map(index -> firstSeed + index))) {
                trial.run().ifPresent(report -> reports.put(trial.seed(), report));
            }
        });
        if (!reports.isEmpty()) {
            String shortest = reports.values().stream()
                    .sorted(Comparator.comparingInt(String::length))
                    .limit(FULL_REPORTS)
                    .collect(joining("\n"));
            throw new AssertionError("%d of %d kernels disagree with Java, with seeds %s. The shortest:\n\n%s"
                    .formatted(reports.size(), count, reports.keySet(), shortest));
        }
    }
}
