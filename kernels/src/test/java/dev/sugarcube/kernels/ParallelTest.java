package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sugarcube.Atomics;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceStream;
import dev.sugarcube.FloatArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelCompileException;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.LongArray;
import dev.sugarcube.Profile;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.Only32Bits;
import dev.sugarcube.testing.SoftwareGpus;
import dev.sugarcube.testing.TestDevices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Streams of numbers, where {@link RandomPipelinesTest} does not reach. */
@SoftwareGpus({})
@SuppressWarnings("ReturnValueIgnored") // Those calls throw.
class ParallelTest {
    private static final double INFINITY = Double.POSITIVE_INFINITY;

    @OnEveryDevice
    void sumsOfDoublesAreCompensatedAndHaveTheJdksSpecialValues(Device gpu) {
        double[] drowned = new double[50_001];
        Arrays.fill(drowned, 1);
        drowned[0] = 1e16;
        double[][] cases = {
            drowned,
            {},
            {-0.0},
            {0.0, -0.0},
            {1, INFINITY, 2},
            {INFINITY, 1, -INFINITY},
            {Double.NaN, 1},
            {1e308, 1e308, 1},
            {1e308, -1e308, 1e308}
        };
        for (double[] values : cases) {
            DoubleSummaryStatistics expected = Arrays.stream(values).summaryStatistics();
            assertThat(Parallel.stream(gpu, values).summaryStatistics()).hasToString(expected.toString());
            assertThat((Double) Parallel.stream(gpu, values).sum()).isEqualTo((Double) expected.getSum());
            assertThat(Parallel.stream(gpu, values).sorted().toArray())
                    .isEqualTo(Arrays.stream(values).sorted().toArray());
        }
    }

    @OnEveryDevice
    void takesArraysOfEveryType(Device gpu) {
        float[] floats = {0.1f, 3, -2, 7};
        try (FloatArray x = gpu.floats(floats);
                LongArray longs = gpu.longs(new long[] {1L << 40, 5, 6})) {
            assertThat(Parallel.stream(gpu, x.slice(0, 3)).toArray()).containsExactly(0.1f, 3, -2);
            assertThat(Parallel.stream(gpu, floats).skip(2).toArray()).containsExactly(-2, 7);
            assertThat(Parallel.stream(gpu.fastMath(), longs).limit(2).toArray())
                    .containsExactly(1L << 40, 5);
        }
    }

    @OnEveryDevice
    void readsTheKernelsCopyOfAKeptArray(Device gpu) {
        int[] values = {1, 2, 3};
        IntSupplier sum = () -> Parallel.stream(gpu, values).sum();
        assertThat(sum.getAsInt()).isEqualTo(6);
        try (var _ = gpu.keep(values)) {
            gpu.forEach(3, i -> values[i] *= 10);
            assertThat(sum.getAsInt()).isEqualTo(60);
        }
    }

    @OnEveryDevice
    void readsTheKernelsSideOfKeptObjects(Device gpu) {
        record Count(int value) {}
        Count[] counts = {new Count(1), new Count(2)};
        List<Count> list = new ArrayList<>(List.of(counts));
        ToIntFunction<Stream<Count>> sum = all -> all.mapToInt(Count::value).sum();

        try (var _ = gpu.keep(counts, list)) {
            gpu.forEach(2, i -> counts[i] = new Count(10 * counts[i].value));
            list.add(new Count(3));
            assertThat(sum.applyAsInt(Parallel.stream(gpu, counts))).isEqualTo(30);
            assertThat(Parallel.stream(gpu, counts).toList()).containsExactly(new Count(10), new Count(20));
            assertThat(sum.applyAsInt(Parallel.stream(gpu, list))).isEqualTo(3);
        }
    }

    @OnEveryDevice
    void statelessStagesFuseWithTheSum(Device gpu) {
        int n = (1 << 22) + 77;
        double[] sum = new double[1];
        Profile profile = gpu.profile(() -> sum[0] = Parallel.range(gpu, 0, n)
                .skip(1)
                .filter(i -> i % 3 != 0)
                .mapToDouble(i -> 1.0 / i)
                .sum());
        assertThat(sum[0])
                .isCloseTo(
                        IntStream.range(1, n)
                                .filter(i -> i % 3 != 0)
                                .mapToDouble(i -> 1.0 / i)
                                .sum(),
                        within(4e-15));
        assertThat(profile.launches()).isEqualTo(2);
    }

    @OnEveryDevice
    void hugeRangesEndEarly(Device gpu) {
        assertThat(Parallel.range(gpu, 1, Long.MAX_VALUE)
                        .filter(n -> n % 9973 == 0)
                        .sorted()
                        .distinct()
                        .skip(1)
                        .limit(2)
                        .toArray())
                .containsExactly(2 * 9973, 3 * 9973);
        assertThat(Parallel.rangeClosed(gpu, Long.MIN_VALUE, Long.MAX_VALUE)
                        .skip(Long.MAX_VALUE)
                        .skip(Long.MAX_VALUE)
                        .toArray())
                .containsExactly(Long.MAX_VALUE - 1, Long.MAX_VALUE);
        assertThat(Parallel.rangeClosed(gpu, Integer.MIN_VALUE, Integer.MAX_VALUE)
                        .count())
                .isEqualTo(1L << 32);
        assertThat(Parallel.range(gpu, 3, 9)
                        .flatMap(i -> IntStream.iterate(i, k -> k + i))
                        .skip(2)
                        .findFirst())
                .hasValue(9);
        try (LongStream all = Parallel.range(gpu, 7, Long.MAX_VALUE)) {
            assertThat(all.iterator().nextLong()).isEqualTo(7);
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Parallel.range(gpu, 0, 1L << 40).toArray());
    }

    @OnEveryDevice
    void aFaultIsThrownOnlyIfJavaWouldReachIt(Device gpu) {
        int[] table = IntStream.range(0, 2000).toArray();
        long arrays = gpu.memory().arrays();
        IntFunction<IntStream> from = least -> Parallel.range(gpu, 0, 100_000).filter(i -> {
            if (table[i] == 1500) {
                throw new IllegalStateException(String.format("%d is bad", i));
            }
            return i >= least;
        });
        assertThat(from.apply(1498).limit(2).toArray()).containsExactly(1498, 1499);
        assertThatThrownBy(() -> from.apply(1498).limit(3).toArray())
                .isInstanceOf(KernelFaultException.class)
                .hasRootCauseMessage("1500 is bad");
        List<Integer> seen = new ArrayList<>();
        assertThatThrownBy(() -> from.apply(1497).forEachOrdered(seen::add)).hasRootCauseMessage("1500 is bad");
        assertThat(seen).containsExactly(1497, 1498, 1499);
        assertThatThrownBy(() -> from.apply(0).sum()).isInstanceOf(KernelFaultException.class);
        assertThatThrownBy(() -> Parallel.range(gpu, 0, 9)
                        .map(i -> 9 / i)
                        .sorted()
                        .skip(9)
                        .toArray())
                .hasCauseInstanceOf(ArithmeticException.class);
        gpu.sync();
        assertThat(gpu.memory().arrays()).isLessThanOrEqualTo(arrays);
    }

    @OnEveryDevice
    void aTerminalOperationWaitsAndThrowsOnItsOwnStream(Device gpu) {
        try (DeviceStream stream = gpu.newStream();
                IntArray out = gpu.ints(4)) {
            IntConsumer mark = i -> out.set(i, out.get(i) + i);
            Parallel.range(stream, 1, 4).forEach(mark);
            assertThat(out.toArray()).containsExactly(0, 1, 2, 3);
            assertThatThrownBy(() -> Parallel.range(stream, 1, 5).forEach(mark))
                    .hasCauseInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(
                            () -> Parallel.range(stream, 0, 5).map(i -> 1 / i).sum())
                    .hasCauseInstanceOf(ArithmeticException.class);
            assertThat(stream.errors()).isEmpty();
        }
    }

    @OnEveryDevice
    void peekSeesEachElementOnce(Device gpu) {
        int[] seen = new int[2];
        int[] all = Parallel.range(gpu, 0, 100)
                .peek(_ -> Atomics.add(seen, 0, 1))
                .flatMap(i -> IntStream.range(0, i))
                .peek(_ -> Atomics.add(seen, 1, 1))
                .toArray();
        assertThat(all).hasSize(4950);
        assertThat(seen).containsExactly(100, 4950);
    }

    @OnEveryDevice
    void refusesWhatWouldGiveAnotherAnswer(Device gpu) {
        int[] calls = new int[1];
        Trials.assertRefused(() -> Parallel.range(gpu, 0, 9).reduce(0, (sum, v) -> sum + v * v), "not associative");
        Trials.assertRefused(
                () -> Parallel.range(gpu, 0, 9)
                        .flatMap(i -> IntStream.range(0, calls[0]++))
                        .toArray(),
                "runs twice");
        assertThatThrownBy(() -> Parallel.range(gpu, 0, 9)
                        .mapToDouble(_ -> Math.random())
                        .sum())
                .isInstanceOf(KernelCompileException.class);
    }

    /** A window on cpu holds 2^21 longs. */
    @Test
    void statefulStagesSpanWindows() {
        try (Device gpu = Sugarcube.open("cpu")) {
            long[] all = Parallel.range(gpu, 0L, 3)
                    .flatMap(row -> LongStream.range(row * 1_000_000, row * 1_000_000 + 1_500_000))
                    .distinct()
                    .toArray();
            assertThat(Arrays.mismatch(all, LongStream.range(0, 3_500_000).toArray()))
                    .isEqualTo(-1);
        }
    }

    @Test
    void intsAndLongsNeedNoDoubles() {
        try (Device gpu = TestDevices.open(Only32Bits.VULKAN)) {
            Function<LongStream, String> pipeline = s ->
                    s.map(n -> (n % 50) << 33).distinct().summaryStatistics().toString();
            assertThat(pipeline.apply(Parallel.range(gpu, 0L, 999)))
                    .isEqualTo(pipeline.apply(LongStream.range(0, 999)));
        }
    }

    @Test
    void hasTheLifeOfTheJdksStreams() {
        try (Device gpu = Sugarcube.open("cpu")) {
            List<String> closed = new ArrayList<>();
            IntStream first = Parallel.range(gpu, 0, 5).onClose(() -> closed.add("first"));
            assertThatNullPointerException().isThrownBy(() -> first.map(null));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> first.limit(-1))
                    .withMessage("-1");
            assertThat(first.skip(0) == first).isTrue();
            Stream<Integer> second = first.boxed().onClose(() -> closed.add("second"));
            assertThatIllegalStateException()
                    .isThrownBy(first::sum)
                    .withMessage("stream has already been operated upon or closed");
            assertThat(second.isParallel()).isTrue();
            second.close();
            first.close();
            assertThat(closed).containsExactly("first", "second");
            assertThatIllegalStateException().isThrownBy(second::count);

            List<Integer> inOrder = new ArrayList<>();
            Parallel.range(gpu, 0, 3).sequential().forEach(inOrder::add);
            assertThat(inOrder).containsExactly(0, 1, 2);
        }
    }
}
