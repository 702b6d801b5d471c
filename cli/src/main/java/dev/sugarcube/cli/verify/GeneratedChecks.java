package dev.sugarcube.cli.verify;

import dev.sugarcube.Device;
import dev.sugarcube.generator.Trial;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Kernels from one of the test suite's generators. */
final class GeneratedChecks extends Area {
    /** Each run of javac has a cost of its own. */
    private static final int BATCH_SIZE = 30;

    /** Compiled by the first check that needs it. */
    private static final class Batch {
        private final long[] seeds;
        private @Nullable List<Trial> trials;

        Batch(long[] seeds) {
            this.seeds = seeds;
        }

        synchronized Trial get(int index, Function<LongStream, List<Trial>> generator) {
            if (trials == null) {
                trials = generator.apply(LongStream.of(seeds));
            }
            return trials.get(index);
        }
    }

    GeneratedChecks(Device device, String name, int count, Function<LongStream, List<Trial>> generator) {
        super(device, name);
        for (int first = 1; first <= count; first += BATCH_SIZE) {
            int size = Math.min(BATCH_SIZE, count + 1 - first);
            Batch batch = new Batch(LongStream.range(first, (long) first + size).toArray());
            for (int i = 0; i < size; i++) {
                int index = i;
                add(
                        "seed " + (first + i),
                        () -> batch.get(index, generator).run().ifPresent(report -> {
                            throw new AssertionError(report);
                        }));
            }
        }
    }
}
