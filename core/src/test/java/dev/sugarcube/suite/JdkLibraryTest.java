package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The JDK's characters, dates, sorts, generators, streams, strings and collections give what they give in plain Java. */
@SoftwareGpus("vulkan")
class JdkLibraryTest {
    private static final int ITEMS = 48;

    private final int[] xs = new Random(1).ints(ITEMS, -50, 50).toArray();
    private final long[] sink = new long[ITEMS];

    private interface Use {
        long at(int i);
    }

    private enum Turn {
        LEFT,
        RIGHT {
            @Override
            public String toString() {
                return "right";
            }
        }
    }

    private record Step(int place, long cost, Turn turn) {}

    private void assertLikeJava(Device device, Use use) {
        assertSameAsJava(device, new long[ITEMS], out -> i -> out[i] = use.at(i), xs);
    }

    private static int flag(boolean value) {
        return value ? 1 : 0;
    }

    @OnEveryDevice
    void characters(Device device) {
        assertLikeJava(
                device, i -> Character.toUpperCase(i * 1777) + ((long) Character.getType((char) (i * 41)) << 32));
    }

    @OnEveryDevice
    void scalingFarDownNeedsNoSubnormals(Device device) {
        double[] values = {0x1.8p1020, Double.NEGATIVE_INFINITY, -Double.MAX_VALUE};
        int[] exponents = {-1023, -1500, -2040, Integer.MIN_VALUE, -5, 0, 1024, Integer.MAX_VALUE};

        assertLikeJava(device, i -> Double.doubleToLongBits(Math.scalb(values[i % 3], exponents[i % 8])));
    }

    @OnEveryDevice
    void dates(Device device) {
        LocalDate leap = LocalDate.of(2024, 2, 29);

        assertLikeJava(device, i -> {
            LocalDate day = LocalDate.ofEpochDay(xs[i] * 997L);
            return 400 * ChronoUnit.DAYS.between(day, leap.plusMonths(i)) + day.getDayOfYear();
        });
    }

    @OnEveryDevice
    void checksOfIndices(Device device) {
        assertLikeJava(device, i -> Objects.checkIndex(i, 1L << 40) + Objects.checkFromToIndex(i, 60, 60));
        assertFault(
                () -> device.forEach(1, i -> sink[i] = Objects.checkFromIndexSize(i + 2, 7, 8)),
                "IndexOutOfBoundsException");
    }

    @OnEveryDevice
    void sortsOfEveryLength(Device device) {
        assertLikeJava(device, i -> {
            int[] copy = xs.clone();
            Arrays.sort(copy, i / 7, i);
            float[] odd = {i, Float.NaN, 0f, -0f, -i, Float.NEGATIVE_INFINITY};
            Arrays.sort(odd);
            return Arrays.hashCode(copy) + ((long) Arrays.hashCode(odd) << 32);
        });
    }

    @OnEveryDevice
    void comparisonsOfArrays(Device device) {
        long[][] rows = {{1, 2}, {1, 2}, {1, 3}};

        assertLikeJava(
                device,
                i -> flag(Arrays.equals(rows[i % 3], rows[0]))
                        + 2 * Arrays.compare(rows[i % 3], new long[] {1, i})
                        + 8 * Arrays.mismatch(new float[] {Float.NaN, 0f}, new float[] {Float.NaN, xs[i] * 0f}));
    }

    @OnEveryDevice
    void generatorsThatTheKernelMakes(Device device) {
        assertLikeJava(device, i -> {
            Random random = new Random(i);
            return random.nextInt(100)
                    + random.nextLong()
                    + new SplittableRandom(i).split().nextLong(77);
        });
    }

    @OnEveryDevice
    void streamsOverRanges(Device device) {
        assertLikeJava(
                device,
                i -> IntStream.range(3, i)
                                .map(k -> k * xs[k])
                                .filter(k -> k % 2 == 0)
                                .sum()
                        + 1000
                                * LongStream.rangeClosed(5, i)
                                        .takeWhile(k -> k < 9)
                                        .reduce(1, (a, b) -> 3 * a + b)
                        + IntStream.rangeClosed(Integer.MAX_VALUE - i, Integer.MAX_VALUE)
                                .filter(k -> k % 3 == 0)
                                .count());
    }

    @OnEveryDevice
    void streamsThatStopEarlyOrCollect(Device device) {
        assertLikeJava(
                device,
                i -> IntStream.iterate(i, k -> 3 * k + 1)
                                .limit(9)
                                .skip(2)
                                .filter(k -> k > 900)
                                .findFirst()
                                .orElse(-1)
                        + Arrays.stream(xs, 0, i).summaryStatistics().getMax()
                        + Arrays.stream(xs, 0, i)
                                .boxed()
                                .collect(Collectors.toList())
                                .hashCode());
    }

    @OnEveryDevice
    void infiniteStreamsEndAtAComputedLimit(Device device) {
        assertLikeJava(
                device,
                i -> IntStream.iterate(i, k -> 3 * k + 1).limit(i & 7).sum()
                        + LongStream.iterate(i, k -> k * k)
                                .limit(i % 5)
                                .skip(1)
                                .max()
                                .orElse(-1));
    }

    @OnEveryDevice
    void streamsSkipAComputedCount(Device device) {
        assertLikeJava(device, i -> {
            try {
                return LongStream.iterate(i, k -> 3 * k)
                        .skip(xs[i] % 4)
                        .limit(2)
                        .sum();
            } catch (IllegalArgumentException _) {
                return -1;
            }
        });
    }

    @OnEveryDevice
    void aWindowOfFixedLengthCanBeCopiedAndSorted(Device device) {
        int radius = xs.length / 20;

        assertLikeJava(device, i -> {
            int centre = radius + i / 2;
            int[] window = Arrays.copyOfRange(xs, centre - radius, centre + radius + 1);
            Arrays.sort(window);
            int row = i % 8;
            return 100L * window[radius]
                    + Arrays.stream(xs, row * radius, (row + 1) * radius)
                            .sorted()
                            .toArray()[1];
        });
    }

    @OnEveryDevice
    void refusalsNameTheCallAndTheUsersLine(Device device) {
        assertThatThrownBy(() -> device.forEach(2, i -> sink[i] = Arrays.copyOf(xs, i).length))
                .hasMessageContaining("new int[]\n    at " + getClass().getName());
        assertRefused(
                () -> device.forEach(
                        2, i -> sink[i] = IntStream.of(i, 1).distinct().count()),
                "distinct()");
    }

    @OnEveryDevice
    void stringsAreReadAgainAtEachLaunch(Device device) {
        for (String text : List.of("Aa", "BB", "héllo €", "")) {
            assertLikeJava(device, i -> {
                int kind = switch (text) {
                    case "Aa" -> 1;
                    case "BB" -> 2;
                    default -> 3;
                };
                int letter = i < text.length() ? text.charAt(i) : "xyz".indexOf('x' + i % 4);
                return kind + 4L * letter + ((long) Turn.values()[i % 2].name().length() << 32);
            });
        }
    }

    @OnEveryDevice
    void aListHoldsWhatIsAddedInALoop(Device device) {
        assertLikeJava(device, i -> {
            List<Long> list = new ArrayList<>(2);
            for (int k = 0; k <= i; k++) {
                list.add(k / 2, (long) xs[k] << 30);
            }
            list.remove(0);
            list.addAll(List.of(7L, -7L));
            Collections.sort(list);
            return 2L * list.hashCode() + flag(list.contains(5L << 30));
        });
    }

    @OnEveryDevice
    void aDequeWrapsRoundAndHoldsSeveralClasses(Device device) {
        assertLikeJava(device, i -> {
            Deque<Object> deque = new ArrayDeque<>();
            long hash = 0;
            for (int k = 0; k < 300 + i; k++) {
                deque.add(k % 3 == 0 ? (Object) (k > i) : k % 3 == 1 ? (Object) (k * 0.5f) : Turn.values()[k / 3 % 2]);
                if (deque.size() > i) {
                    Object first = deque.poll();
                    hash = 31 * hash
                            + (first instanceof Turn turn ? flag(turn == Turn.RIGHT) : Objects.hashCode(first));
                }
            }
            return hash;
        });
    }

    @OnEveryDevice
    void aPriorityQueueBreaksTiesAsJavaDoes(Device device) {
        assertLikeJava(device, i -> {
            PriorityQueue<Step> queue = new PriorityQueue<>(Comparator.comparingLong(Step::cost));
            for (int k = 0; k < i; k++) {
                queue.add(new Step(k, xs[k] / 9, k % 2 == 0 ? Turn.LEFT : Turn.RIGHT));
            }
            long hash = 0;
            while (!queue.isEmpty()) {
                Step step = queue.remove();
                hash = 31 * hash + step.place() + flag(step.turn() == Turn.LEFT);
            }
            return hash;
        });
    }

    private static int filled(List<Integer> list, int count) {
        for (int k = 0; k < count; k++) {
            list.add(k);
        }
        return list.size();
    }

    @OnEveryDevice
    void aFullCollectionIsAFaultWhoseFixWorks(Device device) {
        assertFault(
                () -> device.forEach(1, i -> sink[i] = filled(new ArrayList<>(), 257 + i)),
                "beyond 256 elements",
                "larger initial capacity");
        assertLikeJava(device, i -> filled(new ArrayList<>(400), 353 + i));
    }

    @OnEveryDevice
    @SuppressWarnings("ReferenceEquality") // That is what is refused.
    void whatWouldTellACopyFromItsOriginalIsRefused(Device device) {
        assertRefused(
                () -> device.forEach(1, i -> {
                    List<Step> steps = new ArrayList<>();
                    Step step = new Step(i, 1, Turn.LEFT);
                    steps.add(step);
                    sink[i] = flag(steps.get(0) == step);
                }),
                "Step with ==",
                "call equals");
        assertRefused(
                () -> device.forEach(1, i -> {
                    Deque<int[]> cells = new ArrayDeque<>();
                    cells.add(new int[] {i, 1});
                    sink[i] = cells.remove()[0];
                }),
                "int[]",
                "in a record");
    }
}
