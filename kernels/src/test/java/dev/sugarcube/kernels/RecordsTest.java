package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Graph;
import dev.sugarcube.IntArray;
import dev.sugarcube.Layout;
import dev.sugarcube.RecordArray;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.time.DayOfWeek;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Records as the elements and the accumulators of the ready kernels. */
@SoftwareGpus("vulkan")
class RecordsTest {
    private final SplittableRandom random = Trials.random();

    /** It cannot take two of its identity. */
    private record Moments(int count, float mean, float squares) {
        Moments and(Moments other) {
            int total = count + other.count;
            float step = other.mean - mean;
            float share = (float) other.count / total;
            return new Moments(total, mean + step * share, squares + other.squares + step * step * count * share);
        }
    }

    /** The function {@code scale * x + shift}. Composing them is not commutative. */
    private record Affine(int scale, long shift, boolean isOdd) {
        static final Affine IDENTITY = new Affine(1, 0, false);

        Affine then(Affine next) {
            return new Affine(scale * next.scale, (int) (shift * next.scale + next.shift), isOdd ^ next.isOdd);
        }
    }

    private record Wide(Affine a, Affine b, Affine c, Affine d) {
        Wide then(Wide next) {
            return new Wide(a.then(next.a), b.then(next.b), c.then(next.c), d.then(next.d));
        }
    }

    private record Entry(int id, float score, DayOfWeek day, byte level) implements Comparable<Entry> {
        @Override
        public int compareTo(Entry other) {
            return Integer.compare(level, other.level);
        }
    }

    private static int[] lengths(Device gpu) {
        return Breadth.isFull(gpu) ? new int[] {0, 1, 33, 20_011, 300_007} : new int[] {0, 20_011};
    }

    private Affine affine() {
        return new Affine(random.nextInt() | 1, random.nextInt(), random.nextBoolean());
    }

    private Entry[] entries(int length) {
        float[] odd = {Float.NaN, -0f, 0f, Float.NEGATIVE_INFINITY};
        return generate(
                new Entry[length],
                i -> new Entry(
                        i,
                        i % 5 == 0 ? odd[random.nextInt(odd.length)] : random.nextInt(-50, 50),
                        DayOfWeek.of(random.nextInt(1, 8)),
                        (byte) random.nextInt()));
    }

    private static <T> T[] generate(T[] array, IntFunction<T> element) {
        Arrays.setAll(array, element);
        return array;
    }

    @OnEveryDevice
    void theMeanAndTheVarianceOfEachColumnTakeOnePass(Device gpu) {
        int rows = 4099;
        float[] values = new float[rows * 3];
        IntStream.range(0, values.length).forEach(i -> values[i] = 1000 * (i % 3) + random.nextFloat());
        try (FloatArray x = gpu.floats(values);
                RecordArray<Moments> out = gpu.records(Moments.class, 3)) {
            Reduce.fold(
                    gpu,
                    Layout.of(rows, 3),
                    out,
                    0,
                    new Moments(0, 0, 0),
                    i -> new Moments(1, x.get(i), 0),
                    Moments::and);

            for (int column = 0; column < 3; column++) {
                double[] own = IntStream.iterate(column, i -> i < values.length, i -> i + 3)
                        .mapToDouble(i -> values[i])
                        .toArray();
                double mean = Arrays.stream(own).average().orElseThrow();
                Moments found = out.get(column);
                assertThat(found.count()).isEqualTo(rows);
                assertThat((double) found.mean()).isCloseTo(mean, within(0.01));
                assertThat((double) found.squares())
                        .isCloseTo(
                                Arrays.stream(own)
                                        .map(v -> (v - mean) * (v - mean))
                                        .sum(),
                                within(1.0));
            }
        }
    }

    @OnEveryDevice
    void foldsAndScansKeepTheOrder(Device gpu) {
        for (int length : lengths(gpu)) {
            assertFoldsAndScans(gpu, generate(new Affine[length], _ -> affine()), Affine.IDENTITY, Affine::then);
        }
    }

    @OnEveryDevice
    void aWideRecordIsFoldedAndScanned(Device gpu) {
        assumeTrue(Breadth.isFull(gpu) || !gpu.info().runsInJvm(), "cpu has one algorithm for all widths");
        Affine none = Affine.IDENTITY;
        Wide[] input = generate(
                new Wide[Breadth.isFull(gpu) ? 1100 : 100], _ -> new Wide(affine(), affine(), affine(), affine()));

        assertFoldsAndScans(gpu, input, new Wide(none, none, none, none), Wide::then);
    }

    private static <T> void assertFoldsAndScans(Device gpu, T[] input, T identity, Combiner<T> combiner) {
        T[] through = input.clone();
        T[] before = input.clone();
        T total = identity;
        for (int i = 0; i < input.length; i++) {
            before[i] = total;
            total = combiner.combine(total, input[i]);
            through[i] = total;
        }
        try (RecordArray<T> in = gpu.records(input);
                RecordArray<T> out = gpu.records(in.type().recordClass(), input.length);
                RecordArray<T> one = gpu.records(in.type().recordClass(), 1)) {
            Reduce.fold(gpu, input.length, one, identity, in::get, combiner);
            assertThat(one.get(0)).isEqualTo(total);
            if (Breadth.isFull(gpu) || gpu.info().runsInJvm()) {
                Scan.inclusive(gpu, in, out, identity, combiner);
                assertThat(out.toArray()).isEqualTo(through);
            }
            Scan.exclusive(gpu, in, in, identity, combiner);
            assertThat(in.toArray()).isEqualTo(before);
        }
    }

    @OnEveryDevice
    void aFilterKeepsTheOrderAndLeavesTheRest(Device gpu) {
        for (int length : lengths(gpu)) {
            Entry[] input = entries(length);
            Entry[] expected = entries(length);
            try (RecordArray<Entry> in = gpu.records(input);
                    RecordArray<Entry> out = gpu.records(expected);
                    IntArray count = gpu.ints(new int[] {-1})) {
                Filter.elements(gpu, in, out, count, i -> in.get(i).day() != DayOfWeek.FRIDAY);

                Entry[] kept = Arrays.stream(input)
                        .filter(entry -> entry.day() != DayOfWeek.FRIDAY)
                        .toArray(Entry[]::new);
                System.arraycopy(kept, 0, expected, 0, kept.length);
                assertThat(count.get(0)).isEqualTo(kept.length);
                assertThat(out.toArray()).isEqualTo(expected);
            }
        }
    }

    @OnEveryDevice
    void aSortByKeyIsStable(Device gpu) {
        List<SortKey<Entry, ?>> keys = Trials.some(
                gpu, key(Entry::score), key(Entry::day), key(entry -> entry.score() > 0), key(entry -> entry));
        keys.forEach(key -> assertSortsBy(gpu, key));
    }

    private static <K extends Comparable<? super K>> SortKey<Entry, ?> key(SortKey<Entry, K> key) {
        return key;
    }

    private <K extends Comparable<? super K>> void assertSortsBy(Device gpu, SortKey<Entry, K> key) {
        assertSorts(gpu, Comparator.comparing(key::of), (in, out) -> Sort.byKey(gpu, in, out, key));
    }

    @OnEveryDevice
    void aSortByComparatorIsStable(Device gpu) {
        Comparator<Entry> order = Comparator.comparing(Entry::day).reversed().thenComparingInt(Entry::level);

        assertSorts(gpu, order, (in, out) -> Sort.by(gpu, in, out, order));
    }

    /** Into another array, and in place as a graph's replay on new data. */
    private void assertSorts(
            Device gpu, Comparator<Entry> order, BiConsumer<RecordArray<Entry>, RecordArray<Entry>> sort) {
        for (int length : Breadth.isFull(gpu) ? lengths(gpu) : new int[] {0, 101}) {
            Entry[] expected = entries(length);
            try (RecordArray<Entry> in = gpu.records(Entry.class, length);
                    RecordArray<Entry> out = gpu.records(Entry.class, length);
                    Graph inPlace = gpu.capture(() -> sort.accept(in, in))) {
                in.copyFrom(expected);
                sort.accept(in, out);
                inPlace.replay();

                Arrays.sort(expected, order);
                assertThat(out.toArray()).isEqualTo(expected);
                assertThat(in.toArray()).isEqualTo(expected);
            }
        }
    }

    @OnEveryDevice
    @SuppressWarnings("NullAway")
    void namesWhatDoesNotFit(Device gpu) {
        try (RecordArray<Affine> in = gpu.records(Affine.class, 5);
                RecordArray<Affine> one = gpu.records(Affine.class, 1);
                IntArray count = gpu.ints(1)) {
            Affine none = Affine.IDENTITY;
            Trials.assertRefused(
                    () -> Reduce.fold(gpu, 5, in, none, in::get, Affine::then), "the result is one record");
            Trials.assertRefused(
                    () -> Reduce.fold(gpu, 5, one, new Affine(2, 0, false), in::get, Affine::then), "is no identity");
            Trials.assertRefused(() -> Reduce.fold(gpu, 5, one, null, in::get, Affine::then), "the identity is null");
            Trials.assertRefused(() -> Reduce.fold(gpu, 5, one, none, _ -> one.get(0), Affine::then), "may read out");
            Trials.assertRefused(
                    () -> Scan.inclusive(gpu, in.slice(0, 4), in.slice(1, 4), none, Affine::then), "out overlaps in");
            Trials.assertRefused(() -> Filter.elements(gpu, in, in, count, _ -> true), "out overlaps in");
            Trials.assertRefused(() -> Sort.byKey(gpu, in, one, Affine::scale), "in has length 5");
            Trials.assertRefused(
                    () -> Sort.byKey(gpu, in, in, affine -> {
                        count.set(0, 1);
                        return affine.scale();
                    }),
                    "key writes an array");

            assertThatThrownBy(() -> {
                        Sort.by(gpu, in, in, (a, b) -> a.scale() / b.scale());
                        gpu.sync();
                    })
                    .hasCauseInstanceOf(ArithmeticException.class);
        }
    }
}
