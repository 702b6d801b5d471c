package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Graph;
import dev.sugarcube.IntArray;
import dev.sugarcube.Layout;
import dev.sugarcube.LongArray;
import dev.sugarcube.Tensor;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Sorts along an axis, top-k and sorted search. */
@SoftwareGpus("vulkan")
class SelectionTest {
    private final SplittableRandom random = Trials.random();

    /** Sorts the lines if the outputs have the input's shape, and otherwise takes their first keys. Gaps must stay zero. */
    private static void check(
            Device gpu, Kind kind, long[] keys, Layout from, Layout to, int axis, Kind index, SortOrder order) {
        long[] sorted = new long[to.requiredLength()];
        long[] positions = new long[to.requiredLength()];
        List<int[]> sources = Trials.lines(from, axis);
        List<int[]> targets = Trials.lines(to, axis);
        for (int line = 0; line < sources.size(); line++) {
            long[] own =
                    Arrays.stream(sources.get(line)).mapToLong(i -> keys[i]).toArray();
            long[] ranking = Keys.order(kind, own, order);
            for (int place = 0; place < to.size(axis); place++) {
                sorted[targets.get(line)[place]] = own[(int) ranking[place]];
                positions[targets.get(line)[place]] = ranking[place];
            }
        }
        try (DeviceArray array = kind.uploadBits(gpu, keys);
                DeviceArray values = kind.zeros(gpu, sorted.length);
                DeviceArray indices = index.zeros(gpu, sorted.length)) {
            Tensor<DeviceArray> in = Tensor.of(array, from);
            if (to.size(axis) == from.size(axis)) {
                Sort.withIndices(gpu, in, Tensor.of(values, to), Tensor.of(indices, to), axis, order);
            } else if (order == SortOrder.DESCENDING) {
                TopK.largest(gpu, in, Tensor.of(values, to), Tensor.of(indices, to), axis);
            } else {
                TopK.smallest(gpu, in, Tensor.of(values, to), Tensor.of(indices, to), axis);
            }
            String what = kind + " " + order + " from " + from + " to " + to;
            Trials.assertSame("indices, " + what, index.readBits(indices), positions);
            Trials.assertSame("keys, " + what, kind.readBits(values), sorted);
        }
    }

    private void checkRows(Device gpu, Kind kind, int rows, int length, int k) {
        for (SortOrder order : SortOrder.values()) {
            long[] keys = Keys.random(random, kind, rows * length);
            check(gpu, kind, keys, Layout.of(rows, length), Layout.of(rows, k), 1, Kind.INT, order);
        }
    }

    /** For each way of sorting, and on a GPU for each size of tile. */
    @OnEveryDevice
    void sortsRowsOfAnyLength(Device gpu) {
        int[] lengths = Breadth.isFull(gpu)
                ? new int[] {0, 1, 2, 32, 33, 129, 257, 1000, 2048, 4096, 4097, 40_009}
                : new int[] {0, 1, 7, 32, 300, 512, 1100};
        for (int length : lengths) {
            checkRows(gpu, Kind.FLOAT, 3, length, length);
            if (Breadth.isFull(gpu)) {
                checkRows(gpu, Kind.FLOAT, Math.min(200_000 / (length + 1), 5000), length, length);
            }
        }
        checkRows(gpu, Kind.FLOAT, 0, 5, 5);
    }

    @OnEveryDevice
    void findsAnyNumberOfTheFirstKeys(Device gpu) {
        for (int length : new int[] {1, 70, 1025, Breadth.isFull(gpu) ? 150_001 : 20_001}) {
            for (int k : new int[] {0, 1, 5, 50, length / 3, length - 1}) {
                checkRows(gpu, Kind.FLOAT, 2, length, Math.min(k, length));
            }
        }
    }

    /** Keys that differ only in their last bits take every digit to tell apart, and equal ones are told by their positions. */
    @OnEveryDevice
    void findsTheFirstAmongCloseEqualAndOrderedKeys(Device gpu) {
        int length = 9001;
        long one = Kind.FLOAT.toBits(1);
        List<long[]> rows = List.of(
                random.longs(length, one, one + 3).toArray(),
                random.longs(length, one, one + 5000).toArray(),
                IntStream.range(0, length)
                        .mapToLong(_ -> Kind.FLOAT.toBits(Double.NaN))
                        .toArray(),
                IntStream.range(0, length)
                        .mapToLong(_ -> Kind.FLOAT.toBits(Double.NEGATIVE_INFINITY))
                        .toArray(),
                IntStream.range(0, length)
                        .mapToLong(i -> Kind.FLOAT.toBits(i - 4000))
                        .toArray());
        long[] keys = rows.stream().flatMapToLong(Arrays::stream).toArray();
        for (SortOrder order : SortOrder.values()) {
            check(gpu, Kind.FLOAT, keys, Layout.of(5, length), Layout.of(5, 50), 1, Kind.INT, order);
        }
    }

    @OnEveryDevice
    void takesAnyTypeAxisAndLayout(Device gpu) {
        assumeTrue(Breadth.isFull(gpu) || gpu.info().runsInJvm(), "a software GPU takes long to compile these");
        for (Kind kind : Breadth.isFull(gpu) ? List.of(Kind.values()) : Trials.some(gpu, Kind.DOUBLE, Kind.HALF)) {
            int axis = random.nextInt(3);
            int[] shape = {2, 3, 2};
            shape[axis] = random.nextInt(4200, 6000);
            Layout from = Trials.scattered(random, shape);
            long[] keys = Keys.random(random, kind, from.requiredLength());
            for (int k : Breadth.isFull(gpu) ? List.of(shape[axis], 100) : List.of(100)) {
                shape[axis] = k;
                SortOrder order = random.nextBoolean() ? SortOrder.ASCENDING : SortOrder.DESCENDING;
                check(gpu, kind, keys, from, Trials.scattered(random, shape), axis, Kind.LONG, order);
            }
        }
    }

    @OnEveryDevice
    void outputsMayOverlapTheInputInAGraph(Device gpu) {
        for (int length : new int[] {7, 300, 1100}) {
            try (FloatArray x = gpu.floats(3L * length);
                    IntArray indices = gpu.ints(3L * length)) {
                Tensor<FloatArray> rows = Tensor.of(x, Layout.of(3, length));
                try (Graph graph = gpu.capture(() -> Sort.withIndices(
                        gpu, rows, rows.flip(0), Tensor.of(indices, rows.layout()), 1, SortOrder.DESCENDING))) {
                    float[] values = new float[3 * length];
                    IntStream.range(0, values.length).forEach(i -> values[i] = i);
                    x.copyFrom(values);
                    graph.replay();
                    assertThat(Kind.FLOAT.read(x))
                            .isEqualTo(IntStream.range(0, values.length)
                                    .mapToDouble(i -> values.length - 1 - i)
                                    .toArray());
                }
            }
        }
    }

    @OnEveryDevice
    void findsWhereValuesBelong(Device gpu) {
        for (Kind kind : Trials.some(gpu, Kind.FLOAT, Kind.LONG, Kind.HALF, Kind.DOUBLE)) {
            for (int length : new int[] {0, 1, 200}) {
                for (SortOrder order : SortOrder.values()) {
                    long[] unsorted = Keys.random(random, kind, length);
                    long[] keys = Keys.inOrder(unsorted, Keys.order(kind, unsorted, order));
                    long[] wanted = Keys.random(random, kind, 100);
                    Comparator<Long> comparator = Keys.comparator(kind, order);
                    try (DeviceArray sorted = kind.uploadBits(gpu, keys);
                            DeviceArray values = kind.uploadBits(gpu, wanted);
                            LongArray left = gpu.longs(100);
                            LongArray right = gpu.longs(100)) {
                        Search.left(gpu, sorted, values, left, order);
                        Search.right(gpu, sorted, values, right, order);
                        assertThat(left.toArray())
                                .isEqualTo(Arrays.stream(wanted)
                                        .map(value -> Arrays.stream(keys)
                                                .filter(key -> comparator.compare(key, value) < 0)
                                                .count())
                                        .toArray());
                        assertThat(right.toArray())
                                .isEqualTo(Arrays.stream(wanted)
                                        .map(value -> Arrays.stream(keys)
                                                .filter(key -> comparator.compare(key, value) <= 0)
                                                .count())
                                        .toArray());
                    }
                }
            }
        }
    }

    @OnEveryDevice
    void namesWhatDoesNotFit(Device gpu) {
        try (FloatArray x = gpu.floats(6);
                FloatArray y = gpu.floats(6);
                IntArray z = gpu.ints(6)) {
            Tensor<FloatArray> in = Tensor.of(x, Layout.of(2, 3));
            Tensor<FloatArray> out = Tensor.of(y, Layout.of(2, 2));
            Tensor<IntArray> indices = Tensor.of(z, Layout.of(2, 2));
            Trials.assertRefused(() -> TopK.largest(gpu, x.slice(0, 5), y, z), "takes 6 elements along axis 0");
            Trials.assertRefused(() -> TopK.largest(gpu, in, out, indices, 2), "no axis 2");
            Trials.assertRefused(() -> TopK.largest(gpu, in, out, indices, 0), "values has shape [2, 2]");
            Trials.assertRefused(() -> TopK.smallest(gpu, in, out, indices.at(0), 1), "indices has shape [2]");
            Trials.assertRefused(() -> TopK.smallest(gpu, in, out, out, 1), "indices is FloatArray[6]");
            Trials.assertRefused(
                    () -> TopK.smallest(gpu, in, out.at(0).broadcastTo(2, 2), indices, 1), "its axes overlap");
            Trials.assertRefused(() -> Sort.keys(gpu, in, out, 1, SortOrder.ASCENDING), "sortedKeys has shape [2, 2]");
            Trials.assertRefused(() -> Search.left(gpu, x, z, z), "values is IntArray[6]");
            Trials.assertRefused(() -> Search.left(gpu, x, y, z.slice(0, 5)), "indices has length 5");
            Trials.assertRefused(() -> Search.right(gpu, z, z, z), "indices overlaps sorted");
        }
    }
}
