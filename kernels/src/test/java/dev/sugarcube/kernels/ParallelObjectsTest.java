package dev.sugarcube.kernels;

import static java.util.stream.Collectors.averagingDouble;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.summingInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import dev.sugarcube.Device;
import dev.sugarcube.KeepScope;
import dev.sugarcube.Profile;
import dev.sugarcube.RecordArray;
import dev.sugarcube.kernels.RandomPipeline.Card;
import dev.sugarcube.testing.CpuAsGpu;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import dev.sugarcube.testing.TestDevices;
import java.util.AbstractSequentialList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.ListIterator;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.Collector;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Streams of objects, where {@link RandomPipelinesTest} does not reach. */
@SoftwareGpus({})
@SuppressWarnings("ReturnValueIgnored") // Those calls throw.
class ParallelObjectsTest {
    record Person(String name, int age) {}

    private static final Card[] CARDS =
            IntStream.range(0, 5000).mapToObj(Card::of).toArray(Card[]::new);

    @OnEveryDevice
    void sortsTheRecordsOfADeviceArrayStably(Device gpu) {
        Function<Stream<Card>, List<Card>> pipeline = s -> s.filter(c -> c.rank() > 2)
                .sorted(Comparator.comparingInt(Card::rank))
                .toList();
        try (RecordArray<Card> cards = gpu.records(CARDS)) {
            assertThat(pipeline.apply(Parallel.stream(gpu, cards))).isEqualTo(pipeline.apply(Arrays.stream(CARDS)));
        }
    }

    @OnEveryDevice
    void theHostsObjectsKeepTheirIdentity(Device gpu) {
        List<Person> people = new ArrayList<>();
        Stream<Person> late = Parallel.stream(gpu, people);
        IntStream.range(0, 500).forEach(i -> people.add(new Person("P" + i, i * 7 % 31)));
        assertThat(late.max(Comparator.comparingInt(Person::age))).containsSame(people.get(22));
        Function<Stream<Person>, String> names =
                s -> s.filter(p -> p.age() > 20).map(Person::name).collect(joining());
        assertThat(names.apply(Parallel.stream(gpu, people))).isEqualTo(names.apply(people.stream()));
    }

    @OnEveryDevice
    void theLastStepsOfAReductionSeeTheKernelsSide(Device gpu) {
        int[] cost = new int[3000];
        try (var _ = gpu.keep(cost)) {
            gpu.forEach(cost.length, i -> cost[i] = Math.abs(i - 2500));
            assertThat(Parallel.range(gpu, 0, cost.length).reduce(0, (a, b) -> cost[a] <= cost[b] ? a : b))
                    .isEqualTo(2500);
            assertThat(Parallel.range(gpu, 0, cost.length)
                            .takeWhile(i -> i < 2900)
                            .boxed()
                            .min(Comparator.comparingInt(i -> cost[i])))
                    .contains(2500);
        }
    }

    @OnEveryDevice
    void whatTheJvmMustComputeWaitsForTheSyncOfKeptData(Device gpu) {
        int[] marks = new int[2];
        IntFunction<String> name = i -> marks[i] > 0 ? "marked" : "plain";
        List<Supplier<Object>> pipelines = List.of(
                () -> Parallel.range(gpu, 0, 2).mapToObj(name).toList(),
                () -> Parallel.range(gpu, 0, 2).boxed().collect(groupingBy(name::apply, counting())));
        try (KeepScope scope = gpu.keep(marks)) {
            gpu.forEach(2, i -> marks[i] = i);
            pipelines.forEach(pipeline -> assertThatIllegalArgumentException()
                    .isThrownBy(pipeline::get)
                    .withMessageContaining("sync the keep scope first"));
            scope.sync();
            assertThat(pipelines.stream().map(Supplier::get))
                    .containsExactly(List.of("plain", "marked"), Map.of("plain", 1L, "marked", 1L));
        }
    }

    @OnEveryDevice
    void keptObjectsStayOnTheDeviceFromOnePipelineToTheNext(Device gpu) {
        class Cell {
            int value;
        }
        Cell[] cells = Stream.generate(Cell::new).limit(5000).toArray(Cell[]::new);
        IntSupplier step = () -> {
            gpu.forEach(cells.length, i -> cells[i].value++);
            return Parallel.stream(gpu, cells).mapToInt(cell -> cell.value).sum();
        };
        try (var _ = gpu.keep((Object) cells)) {
            assertThat(step.getAsInt()).isEqualTo(cells.length);
            Profile profile = gpu.profile(() -> assertThat(step.getAsInt()).isEqualTo(2 * cells.length));
            assertThat(profile.transferredBytes()).isLessThan(cells.length);
        }
    }

    @OnEveryDevice
    void aListWithoutRandomAccessIsNotIndexed(Device gpu) {
        List<Integer> numbers = IntStream.range(0, 100).boxed().toList();
        List<Integer> linked = new AbstractSequentialList<>() {
            @Override
            public int size() {
                return numbers.size();
            }

            @Override
            public ListIterator<Integer> listIterator(int index) {
                assertThat(index).as("each walk's start").isZero();
                return numbers.listIterator();
            }
        };
        assertThat(Parallel.stream(gpu, linked).toList()).isEqualTo(numbers);
    }

    @OnEveryDevice
    void aMapThatRunsAgainMayNotWrite(Device gpu) {
        int[] calls = new int[2];
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Parallel.range(gpu, 0, 2)
                        .mapToObj(i -> calls[i]++ > 0 ? "again" : "first")
                        .toList())
                .withMessageContaining("a lambda of map writes captured data");
        assertThat(calls).containsOnly(0);
    }

    @OnEveryDevice
    void keepsNulls(Device gpu) {
        IntFunction<Card> some = i -> i % 3 == 0 ? null : Card.of(i);
        assertThat(Parallel.range(gpu, 0, 9).mapToObj(some).toList())
                .isEqualTo(IntStream.range(0, 9).mapToObj(some).toList());
        assertThatNullPointerException()
                .isThrownBy(() -> Parallel.range(gpu, 0, 9).mapToObj(some).findFirst());
    }

    @OnEveryDevice
    void countsSumsAndAveragesStayOnTheDevice(Device gpu) {
        int n = 20_000;
        List<Collector<Integer, ?, ?>> collectors = List.of(
                groupingBy(i -> i % 5 == 0 ? 0 : i % 70, TreeMap::new, averagingDouble(i -> i)),
                partitioningBy(i -> i < 0, summingInt(i -> i)),
                counting());
        for (Collector<Integer, ?, ?> collector : collectors) {
            Object[] result = new Object[1];
            Profile profile = gpu.profile(
                    () -> result[0] = Parallel.range(gpu, 0, n).boxed().collect(collector));
            assertThat(result[0]).isEqualTo(IntStream.range(0, n).boxed().collect(collector));
            assertThat(profile.launches())
                    .as("more than the one that would download the elements")
                    .isGreaterThan(1);
            assertThat(profile.transferredBytes()).isLessThan(n);
        }
    }

    @Test
    void aGpusTreesCombineLargeAndSmallGroups() {
        try (Device gpu = TestDevices.open(CpuAsGpu.ID)) {
            Collector<Integer, ?, ?> sums = groupingBy(i -> i % 2 == 0 ? 0 : i % 301, summingInt(i -> i));
            Object expected = IntStream.range(0, 10_000).boxed().collect(sums);
            assertThat((Object) Parallel.range(gpu, 0, 10_000).boxed().collect(sums))
                    .isEqualTo(expected);
        }
    }

    @OnEveryDevice
    void whatCannotBeStoredIsFinishedOnTheJvm(Device gpu) {
        List<Function<IntStream, Object>> pipelines = List.of(
                s -> s.boxed().collect(groupingBy(i -> i % 2 == 0 ? "even" : "odd", counting())),
                s -> s.mapToObj(Integer::toString).reduce("", (a, b) -> a + b),
                s -> s.mapToObj(i -> new int[] {i, i % 4})
                        .filter(pair -> pair[1] > 1)
                        .map(pair -> "#" + pair[0])
                        .toList(),
                s -> s.boxed().gather(Gatherers.windowFixed(4)).toList());
        for (Function<IntStream, Object> pipeline : pipelines) {
            assertThat(pipeline.apply(Parallel.range(gpu, 0, 11))).isEqualTo(pipeline.apply(IntStream.range(0, 11)));
        }
        Trials.assertRefused(
                () -> Parallel.range(gpu, 0, 3)
                        .boxed()
                        .flatMap(i -> IntStream.range(0, i).mapToObj(k -> new int[] {i, k}))
                        .toList(),
                "they are of int[]");
    }
}
