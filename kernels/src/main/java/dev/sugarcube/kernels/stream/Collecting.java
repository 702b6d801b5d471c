package dev.sugarcube.kernels.stream;

import dev.sugarcube.kernels.stream.Cursor.Demand;
import dev.sugarcube.kernels.types.Packing;
import java.util.AbstractMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collector;
import java.util.stream.Collectors;

/**
 * Runs collectors. The JDK's own that count, sum and average run on the device, alone or under a grouping, and all others
 * on the JVM. A collector is recognised by the class of one of its lambdas, and the kernels run those lambdas themselves.
 */
final class Collecting {
    private static final Object GROUPING = Collectors.groupingBy(_ -> 0).accumulator();
    private static final Object PARTITIONING =
            Collectors.partitioningBy(_ -> true).accumulator();

    /** {@code counting} is a {@code summingLong}. */
    private static final List<Collector<Object, ?, ?>> SUMS = List.of(
            Collectors.summingInt(_ -> 0),
            Collectors.summingLong(_ -> 0),
            Collectors.summingDouble(_ -> 0),
            Collectors.averagingInt(_ -> 0),
            Collectors.averagingLong(_ -> 0),
            Collectors.averagingDouble(_ -> 0));

    /** Stands in for the map of {@code groupingBy}, to see the parts that the collector does not give out. */
    @SuppressWarnings("NullAway") // Each field is read only after the call that sets it.
    private static final class Spy extends AbstractMap<Object, Object> {
        Object key;
        Object container;
        BiFunction<Object, Object, ?> combiner;

        @Override
        public Object computeIfAbsent(Object key, Function<Object, ?> fresh) {
            this.key = key;
            container = fresh.apply(key);
            return container;
        }

        @Override
        public Object merge(Object key, Object value, BiFunction<Object, Object, ?> combiner) {
            this.combiner = combiner;
            return value;
        }

        @Override
        public Set<Entry<Object, Object>> entrySet() {
            return Set.of();
        }
    }

    private Collecting() {}

    static <T, A, R> R collect(Pipe<Traced<T>> pipe, Collector<? super T, A, R> collector) {
        Class<?> kind = collector.accumulator().getClass();
        Optional<A> container = kind == GROUPING.getClass()
                ? group(pipe, collector)
                : kind == PARTITIONING.getClass()
                                || sumWith(collector.combiner()).isPresent()
                        ? fold(pipe, collector)
                        : Optional.empty();
        if (container.isPresent()) {
            return collector.finisher().apply(container.get());
        }
        return Download.using(
                pipe, Demand.ALL, elements -> elements.map(Traced::value).collect(collector));
    }

    private static Optional<Collector<Object, ?, ?>> sumWith(Object combiner) {
        return SUMS.stream()
                .filter(sum -> sum.combiner().getClass() == combiner.getClass())
                .findAny();
    }

    private static <T, A> Optional<A> fold(Pipe<Traced<T>> pipe, Collector<? super T, A, ?> collector) {
        BiConsumer<A, ? super T> accumulator = collector.accumulator();
        BiFunction<A, Traced<T>, A> add = (container, element) -> {
            accumulator.accept(container, element.value());
            return container;
        };
        return Containers.of(collector.supplier())
                .map(packing ->
                        Folding.of(pipe, new Fold<>(packing, collector.supplier(), add, collector.combiner(), false)));
    }

    @SuppressWarnings(
            "unchecked") // The container of groupingBy is a map, whose values are its downstream's containers.
    private static <T, A> Optional<A> group(Pipe<Traced<T>> pipe, Collector<? super T, A, ?> collector) {
        var grouping = (Collector<T, Map<Object, Object>, ?>) collector;
        Spy merging = new Spy();
        var _ = grouping.combiner().apply(merging, Map.of(0, 0));
        BinaryOperator<Object> combiner = merging.combiner::apply;
        Optional<Packing<Object>> containers =
                sumWith(merging.combiner).flatMap(sum -> Containers.of((Supplier<Object>) sum.supplier()));
        BiConsumer<Map<Object, Object>, T> accumulator = grouping.accumulator();
        Function<Traced<T>, Pair<Object, Object>> entry = element -> {
            Spy spy = new Spy();
            accumulator.accept(spy, element.value());
            return new Pair<>(spy.key, spy.container);
        };
        Emitter.Stage<Traced<T>, Object> keyOf =
                (element, sink) -> sink.accept(entry.apply(element).first());
        return containers
                .flatMap(values -> {
                    Optional<Packing<Object>> key =
                            Packings.of(pipe.on(), pipe.example().then(keyOf));
                    if (key.isEmpty()) {
                        HostSteps.requireFresh(
                                pipe.on(),
                                "keys of groupingBy",
                                pipe.storedExample().then(keyOf));
                    }
                    return key.map(stored -> Pair.packing(stored, values));
                })
                .map(entries -> {
                    Map<Object, Object> groups = grouping.supplier().get();
                    Grouping.reduce(
                            pipe.map(entry, entries),
                            combiner,
                            group -> groups.merge(group.first(), group.second(), combiner));
                    return (A) groups;
                });
    }
}
