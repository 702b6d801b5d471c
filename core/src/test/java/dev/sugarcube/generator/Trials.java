package dev.sugarcube.generator;

import static java.util.stream.Collectors.joining;

import dev.sugarcube.testing.Threads;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import java.util.stream.LongStream;

/** Runs the trials of many seeds on all cores. */
final class Trials {
    private static final int FULL_REPORTS = 3;

    private Trials() {}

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
