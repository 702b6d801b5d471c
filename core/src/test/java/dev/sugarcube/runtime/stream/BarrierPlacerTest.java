package dev.sugarcube.runtime.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BarrierPlacerTest {
    private static final int BYTES = 64;

    @Test
    void conflictingTasksArePartedAlikeInAQueueAndInAGraph() {
        for (int seed = 0; seed < 100; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            List<Allocation> allocations =
                    Stream.generate(BarrierPlacerTest::allocation).limit(6).toList();
            BarrierPlacer queue = BarrierPlacer.forQueue(true);
            BarrierPlacer graph = BarrierPlacer.forGraph(true);
            List<Use> sinceBarrier = new ArrayList<>();
            for (int i = 0; i < 100; i++) {
                Use[] uses = Stream.generate(() -> use(random, allocations))
                        .limit(random.nextInt(4))
                        .toArray(Use[]::new);
                boolean isParted = placesBarrier(queue, uses);
                assertThat(placesBarrier(graph, uses)).as("seed %d", seed).isEqualTo(isParted);
                assertThat(isParted)
                        .as("seed %d", seed)
                        .isEqualTo(Stream.of(uses)
                                .anyMatch(use -> sinceBarrier.stream().anyMatch(earlier -> conflict(earlier, use))));
                if (isParted) {
                    sinceBarrier.clear();
                }
                sinceBarrier.addAll(List.of(uses));
            }
        }
    }

    @Test
    void readersAndDisjointWritersNeedNoBarrierUnlessOneIsForced() {
        Allocation a = allocation();
        BarrierPlacer placer = BarrierPlacer.forQueue(true);
        assertThat(placesBarrier(placer, Use.reading(a, 0, 16))).isFalse();
        assertThat(placesBarrier(placer, Use.reading(a, 0, 16), Use.overwriting(a, 16, 32)))
                .isFalse();
        assertThat(placesBarrier(placer, Use.overwriting(a, 32, 48))).isFalse();
        placer.force();
        assertThat(placesBarrier(placer)).isFalse();
        assertThat(placesBarrier(placer, Use.reading(a, 48, 64))).isTrue();
        assertThat(placesBarrier(placer, Use.reading(a, 48, 64))).isFalse();
    }

    @Test
    void aLongRunOfReadersIsCutSoThatItCanBeForgotten() {
        Use read = Use.reading(allocation(), 0, 16);
        BarrierPlacer placer = BarrierPlacer.forQueue(true);
        int most = BarrierPlacer.MAX_TASKS_BETWEEN_BARRIERS;
        assertThat(IntStream.range(0, 3 * most).filter(_ -> placesBarrier(placer, read)))
                .containsExactly(most, 2 * most);
    }

    @Test
    void aTaskWithTooManyUsesToTrackHasABarrierOnEachSide() {
        Use[] many = Stream.generate(() -> Use.overwriting(allocation(), 0, 16))
                .limit(BarrierPlacer.MAX_TRACKED_USES + 1)
                .toArray(Use[]::new);
        Use read = Use.reading(many[0].allocation(), 0, 16);
        BarrierPlacer placer = BarrierPlacer.forQueue(true);

        assertThat(placesBarrier(placer, read)).isFalse();
        assertThat(placesBarrier(placer, many)).isTrue();
        assertThat(placesBarrier(placer, read)).isTrue();
        assertThat(placesBarrier(placer, read)).isFalse();
    }

    private static Allocation allocation() {
        return new Allocation(new Span(null, 0, BYTES));
    }

    private static Use use(SplittableRandom random, List<Allocation> allocations) {
        Allocation allocation = allocations.get(random.nextInt(allocations.size()));
        int start = random.nextInt(BYTES);
        int end = random.nextInt(start, BYTES) + 1;
        return new Use(allocation, start, end, random.nextBoolean(), random.nextInt(3) == 0, false);
    }

    private static boolean placesBarrier(BarrierPlacer placer, Use... uses) {
        List<Command> commands = new ArrayList<>();
        placer.before(Task.marker("task", uses), commands);
        return !commands.isEmpty();
    }

    private static boolean conflict(Use a, Use b) {
        return a.allocation() == b.allocation()
                && Math.max(a.start(), b.start()) < Math.min(a.end(), b.end())
                && ((a.writes() && (b.reads() || b.writes())) || (b.writes() && a.reads()));
    }
}
