package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.Layout;
import dev.sugarcube.testing.Breadth;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the tests of the ready kernels try. Each type is another kernel to compile, so a plain run tries few. */
final class Trials {
    private static final long SEED = Long.getLong("sugarcube.test.seed", 1);

    private Trials() {}

    static SplittableRandom random() {
        return new SplittableRandom(SEED);
    }

    /** All of them at full breadth. Otherwise a software GPU gets the first, and cpu the second. */
    @SafeVarargs
    @SuppressWarnings("varargs")
    static <T> List<T> some(Device gpu, T... choices) {
        return Breadth.isFull(gpu)
                ? List.of(choices)
                : List.of(choices[gpu.info().driver().equals("cpu") ? 1 : 0]);
    }

    /** Lengths at the edges of runs and tiles, primes, and random ones. */
    static int[] lengths(Device gpu, SplittableRandom random) {
        IntStream large = Breadth.isFull(gpu) ? IntStream.of(8192, 262_144, (1 << 21) + 17) : IntStream.empty();
        return Stream.of(IntStream.of(0, 1, 2, 5, 31, 257, 4096, 40_009), random.ints(3, 1, 20_000), large)
                .flatMapToInt(lengths -> lengths)
                .toArray();
    }

    /** The shape with its axes in a random order in memory, some reversed, with random gaps and a random offset. */
    static Layout scattered(SplittableRandom random, int... shape) {
        List<Integer> order =
                new ArrayList<>(IntStream.range(0, shape.length).boxed().toList());
        Collections.shuffle(order, random);
        int[] strides = new int[shape.length];
        int stride = 1 + random.nextInt(4) / 3;
        for (int axis : order) {
            strides[axis] = stride;
            stride *= Math.max(1, shape[axis]) + random.nextInt(2);
        }
        return flipped(random, Layout.of(shape).withStrides(strides).withOffset(random.nextInt(6)));
    }

    /** Reverses about one axis in four. */
    static Layout flipped(RandomGenerator random, Layout layout) {
        Layout result = layout;
        for (int axis = 0; axis < layout.rank(); axis++) {
            result = random.nextInt(4) == 0 ? result.flip(axis) : result;
        }
        return result;
    }

    /** The indices of all positions, in row-major order. */
    static int[] indices(Layout layout) {
        return lines(layout, -1).stream().mapToInt(line -> line[0]).toArray();
    }

    /** The indices of each line along an axis, in the row-major order of the other axes. */
    static List<int[]> lines(Layout layout, int axis) {
        IntStream starts = IntStream.of(layout.offset());
        for (int other = 0; other < layout.rank(); other++) {
            int size = other == axis ? 1 : layout.size(other);
            int stride = layout.stride(other);
            starts = starts.flatMap(start -> IntStream.range(0, size).map(i -> start + i * stride));
        }
        int length = axis < 0 ? 1 : layout.size(axis);
        int step = axis < 0 ? 0 : layout.stride(axis);
        return starts.mapToObj(start ->
                        IntStream.range(0, length).map(i -> start + i * step).toArray())
                .toList();
    }

    static double[] pick(double[] values, int[] indices) {
        return Arrays.stream(indices).mapToDouble(i -> values[i]).toArray();
    }

    /** A NaN or an infinity must be matched exactly. */
    static void assertClose(String what, double[] actual, double[] expected, IntToDoubleFunction tolerance) {
        assertThat(actual.length).as(what).isEqualTo(expected.length);
        for (int i = 0; i < actual.length; i++) {
            boolean isClose = Double.isFinite(expected[i])
                    ? Math.abs(actual[i] - expected[i]) <= tolerance.applyAsDouble(i)
                    : Double.compare(actual[i], expected[i]) == 0;
            if (!isClose) {
                throw new AssertionError("%s: element %d is %s, not %s".formatted(what, i, actual[i], expected[i]));
            }
        }
    }

    static void assertSame(String what, long[] actual, long[] expected) {
        assertThat(Arrays.mismatch(actual, expected))
                .as("the first wrong element of " + what)
                .isEqualTo(-1);
    }

    static void assertRefused(Runnable call, String problem) {
        assertThatThrownBy(call::run)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll(problem, "\nFix: ");
    }
}
