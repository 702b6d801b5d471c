package dev.sugarcube.compiler.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class StridedSetTest {
    private record Sample(StridedSet set, Set<Long> indices) {}

    private static Sample draw(SplittableRandom random) {
        long first = random.nextInt(30);
        Sample sample = new Sample(StridedSet.of(first), Set.of(first));
        for (int axes = random.nextInt(4); axes > 0; axes--) {
            long stride = random.nextInt(-12, 13);
            long low = random.nextInt(-2, 3);
            long high = low + random.nextInt(-1, 5);
            sample = new Sample(
                    sample.set().plus(StridedSet.multiples(stride, low, high)),
                    sample.indices().stream()
                            .flatMap(index -> LongStream.rangeClosed(low, high).mapToObj(i -> index + i * stride))
                            .collect(Collectors.toSet()));
        }
        return sample;
    }

    @Test
    void runsAndMeetingsAreThoseOfTheListedIndices() {
        SplittableRandom random = new SplittableRandom(1);
        for (int trial = 0; trial < 3000; trial++) {
            Sample first = draw(random);
            Sample second = draw(random);
            Set<Long> inRuns = new HashSet<>();
            first.set().allMatch((from, to) -> {
                LongStream.range(from, to).forEach(inRuns::add);
                return true;
            });

            assertThat(inRuns).isEqualTo(first.indices());
            assertThat(first.set().mayMeet(second.set()))
                    .as("whether %s meets %s", first, second)
                    .isEqualTo(!Collections.disjoint(first.indices(), second.indices()));
        }
    }
}
