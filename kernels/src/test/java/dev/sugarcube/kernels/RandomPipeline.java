package dev.sugarcube.kernels;

import dev.sugarcube.Device;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.BaseStream;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A seeded pipeline over all four kinds of stream, which runs the same lambdas from any source. */
final class RandomPipeline {
    enum Suit {
        CLUBS,
        HEARTS,
        SPADES
    }

    record Card(int rank, Suit suit, long weight) {
        static Card of(int n) {
            return new Card(n % 23, n % 3 == 0 ? Suit.CLUBS : n % 3 == 1 ? Suit.HEARTS : Suit.SPADES, n * 1_000_003L);
        }
    }

    /** A step takes a stream of one kind, and gives another stream or a result. */
    private record Step<S>(String name, Function<S, Object> apply) {}

    private final long seed;
    private final List<String> names = new ArrayList<>();

    RandomPipeline(long seed) {
        this.seed = seed;
    }

    /** Gives something that {@code equals} can compare. A null device means the JDK's sequential streams. */
    Object run(Device gpu) {
        names.clear();
        SplittableRandom random = new SplittableRandom(seed);
        Object stream = source(gpu, random);
        for (int stages = random.nextInt(5); stream instanceof BaseStream<?, ?>; stages--) {
            int a = random.nextInt(2, 9);
            int n = random.nextInt(1 << random.nextInt(13));
            boolean ends = stages == 0;
            stream = switch (stream) {
                case IntStream ints -> take(random, ints, ends ? intEnds(a, n) : intStages(a, n));
                case LongStream longs -> take(random, longs, ends ? longEnds(a, n) : longStages(a, n));
                case DoubleStream doubles -> take(random, doubles, ends ? doubleEnds(a, n) : doubleStages(a, n));
                default -> take(random, cards(stream), ends ? cardEnds(a, n) : cardStages(a, n));
            };
            names.add("(" + a + ", " + n + ")");
        }
        return stream;
    }

    @SuppressWarnings("unchecked") // No other objects are drawn.
    private static Stream<Card> cards(Object stream) {
        return (Stream<Card>) stream;
    }

    private Object source(Device gpu, SplittableRandom random) {
        int size = random.nextInt(1 << random.nextInt(15));
        int from = random.nextInt(-100, 100);
        int[] ints = random.ints(size, -1000, 1000).toArray();
        double[] doubles = Arrays.stream(ints).mapToDouble(n -> n / 4.0).toArray();
        int kind = random.nextInt(4);
        names.add("source " + kind + " of " + size + " from " + from);
        return switch (kind) {
            case 0 -> gpu == null ? IntStream.range(from, from + size) : Parallel.range(gpu, from, from + size);
            case 1 -> gpu == null ? LongStream.rangeClosed(from, size) : Parallel.rangeClosed(gpu, from, (long) size);
            case 2 -> gpu == null ? Arrays.stream(ints) : Parallel.stream(gpu, ints);
            default -> gpu == null ? Arrays.stream(doubles) : Parallel.stream(gpu, doubles);
        };
    }

    private <S> Object take(SplittableRandom random, S stream, List<Step<S>> steps) {
        Step<S> step = steps.get(random.nextInt(steps.size()));
        names.add(step.name());
        return step.apply().apply(stream);
    }

    private static List<Step<IntStream>> intStages(int a, int n) {
        return List.of(
                new Step<>("map", s -> s.map(v -> v * a % 1001)),
                new Step<>("divide", s -> s.map(v -> 5000 / (v - n))),
                new Step<>("filter", s -> s.filter(v -> v % a != 1)),
                new Step<>("flatMap", s -> s.flatMap(v -> IntStream.range(v, v + v % a))),
                new Step<>(
                        "mapMulti",
                        s -> s.mapMulti((v, out) -> {
                            for (int k = 0; k < v % 3; k++) {
                                out.accept(v - k);
                            }
                        })),
                new Step<>("sorted", IntStream::sorted),
                new Step<>("distinct", IntStream::distinct),
                new Step<>("limit", s -> s.limit(n)),
                new Step<>("skip", s -> s.skip(n)),
                new Step<>("takeWhile", s -> s.takeWhile(v -> v != n)),
                new Step<>("dropWhile", s -> s.dropWhile(v -> v < n)),
                new Step<>("mapToLong", s -> s.mapToLong(v -> (long) v << (4 * a))),
                new Step<>("asDoubleStream", IntStream::asDoubleStream),
                new Step<>("mapToObj", s -> s.mapToObj(Card::of)),
                new Step<>("boxed", s -> s.boxed().map(Card::of)));
    }

    private static List<Step<IntStream>> intEnds(int a, int n) {
        return List.of(
                new Step<>("toArray", s -> Arrays.toString(s.toArray())),
                new Step<>("sum", IntStream::sum),
                new Step<>("count", IntStream::count),
                new Step<>("min", IntStream::min),
                new Step<>("average", IntStream::average),
                new Step<>("summaryStatistics", s -> s.summaryStatistics().toString()),
                new Step<>("last odd", s -> s.reduce(a, (x, y) -> y % 2 != 0 ? y : x)),
                new Step<>("anyMatch", s -> s.anyMatch(v -> v > n)),
                new Step<>("findFirst", IntStream::findFirst),
                new Step<>(
                        "partitioningBy",
                        s -> s.boxed()
                                .collect(Collectors.partitioningBy(v -> v < n, Collectors.averagingInt(v -> v)))));
    }

    private static List<Step<LongStream>> longStages(int a, int n) {
        return List.of(
                new Step<>("map", s -> s.map(v -> (v * 0x9E3779B97F4A7C15L) >> (8 * a))),
                new Step<>("filter", s -> s.filter(v -> (v & a) == 0)),
                new Step<>(
                        "flatMap",
                        s -> s.flatMap(v -> LongStream.rangeClosed(0, v & 3).map(k -> v + k))),
                new Step<>("sorted", LongStream::sorted),
                new Step<>("distinct", LongStream::distinct),
                new Step<>("limit", s -> s.limit(n)),
                new Step<>("skip", s -> s.skip(n)),
                new Step<>("toIntExact", s -> s.mapToInt(v -> Math.toIntExact(v * 1_000_000) / 1_000_000)),
                new Step<>("mapToObj", s -> s.mapToObj(v -> Card.of((int) v))));
    }

    private static List<Step<LongStream>> longEnds(int a, int n) {
        return List.of(
                new Step<>("toArray", s -> Arrays.toString(s.toArray())),
                new Step<>("sum", LongStream::sum),
                new Step<>("max", LongStream::max),
                new Step<>("summaryStatistics", s -> s.summaryStatistics().toString()),
                new Step<>("composed", s -> s.reduce(RandomPipeline::compose)),
                new Step<>("allMatch", s -> s.allMatch(v -> v != n + a)),
                new Step<>("toList", s -> s.boxed().toList()));
    }

    /** A long holds the factor and the addend of a linear function. */
    static long compose(long f, long g) {
        int factor = (int) (g >> 32) | 1;
        return ((((f >> 32) | 1) * factor) << 32) + Integer.toUnsignedLong((int) f * factor + (int) g);
    }

    /** All values are short multiples of a power of two, so that sums are exact in any order. */
    private static List<Step<DoubleStream>> doubleStages(int a, int n) {
        return List.of(
                new Step<>("map", s -> s.map(v -> -v * a)),
                new Step<>("special", s -> s.map(v -> v == a ? Double.NaN : v == -n ? v / 0 : v)),
                new Step<>("filter", s -> s.filter(v -> !(v > n))),
                new Step<>("sorted", DoubleStream::sorted),
                new Step<>("distinct", DoubleStream::distinct),
                new Step<>("limit", s -> s.limit(n)),
                new Step<>("dropWhile", s -> s.dropWhile(v -> v != a)),
                new Step<>("mapToInt", s -> s.mapToInt(v -> (int) v % 5000)));
    }

    private static List<Step<DoubleStream>> doubleEnds(int a, int n) {
        return List.of(
                new Step<>("toArray", s -> Arrays.toString(s.toArray())),
                new Step<>("sum", DoubleStream::sum),
                new Step<>("min", DoubleStream::min),
                new Step<>("average", DoubleStream::average),
                new Step<>("summaryStatistics", s -> s.summaryStatistics().toString()),
                new Step<>("noneMatch", s -> s.noneMatch(v -> v == n - a)),
                new Step<>(
                        "groupingBy",
                        s -> s.boxed().collect(Collectors.groupingBy(v -> v % a, Collectors.summingDouble(v -> v)))));
    }

    private static List<Step<Stream<Card>>> cardStages(int a, int n) {
        return List.of(
                new Step<>("map", s -> s.map(c -> new Card(c.rank() % a, c.suit(), c.weight() % 7))),
                new Step<>("filter", s -> s.filter(c -> c.suit() != Suit.HEARTS)),
                new Step<>(
                        "flatMap",
                        s -> s.flatMap(c -> IntStream.range(0, c.rank() % 3).mapToObj(k -> Card.of(c.rank() + k)))),
                new Step<>(
                        "sorted",
                        s -> s.sorted(Comparator.comparing(Card::suit)
                                .thenComparingInt(Card::rank)
                                .reversed())),
                new Step<>("distinct", Stream::distinct),
                new Step<>("limit", s -> s.limit(n)),
                new Step<>("takeWhile", s -> s.takeWhile(c -> c.rank() != a + 14)),
                new Step<>("mapToLong", s -> s.mapToLong(Card::weight)));
    }

    private static List<Step<Stream<Card>>> cardEnds(int a, int n) {
        return List.of(
                new Step<>("toList", Stream::toList),
                new Step<>("max", s -> s.max(Comparator.comparingInt(Card::rank))),
                new Step<>("findFirst", Stream::findFirst),
                new Step<>("reduce", s -> s.reduce((x, y) -> new Card(x.rank(), y.suit(), x.weight() + y.weight()))),
                new Step<>("reduce to a long", s -> s.reduce(0L, (sum, c) -> sum + (long) c.rank() * n, Long::sum)),
                new Step<>("counts", s -> s.collect(Collectors.groupingBy(Card::suit, Collectors.counting()))),
                new Step<>(
                        "averages",
                        s -> s.collect(Collectors.groupingBy(
                                        c -> new Card(c.rank() % a, c.suit(), 0),
                                        LinkedHashMap::new,
                                        Collectors.averagingLong(Card::weight)))
                                .toString()));
    }

    /** The steps of the last run. */
    @Override
    public String toString() {
        return "seed " + seed + ": " + String.join(" ", names);
    }
}
