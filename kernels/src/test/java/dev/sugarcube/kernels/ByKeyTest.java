package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

@SoftwareGpus({})
class ByKeyTest {
    private final SplittableRandom random = Trials.random();

    @OnEveryDevice
    void groupsEqualKeysWhereverTheyLie(Device gpu) {
        for (Kind kind : Trials.some(gpu, Kind.FLOAT, Kind.HALF, Kind.LONG)) {
            for (int length : new int[] {0, 1, Breadth.isFull(gpu) ? 100_003 : 120}) {
                long[] bits = Keys.random(random, kind, length);
                int[] amounts = random.ints(length, -99, 99).toArray();
                TreeMap<Long, List<Integer>> groups = new TreeMap<>(Keys.comparator(kind, SortOrder.ASCENDING));
                IntStream.range(0, length)
                        .forEach(i -> groups.computeIfAbsent(bits[i], _ -> new ArrayList<>())
                                .add(amounts[i]));
                try (DeviceArray keys = kind.uploadBits(gpu, bits);
                        DeviceArray distinct = kind.zeros(gpu, length);
                        IntArray values = gpu.ints(amounts);
                        IntArray out = gpu.ints(length);
                        IntArray count = gpu.ints(new int[] {-1})) {
                    ByKey.unique(gpu, keys, distinct, out, count);
                    assertThat(count.get(0)).isEqualTo(groups.size());
                    assertThat(kind.readBits(distinct))
                            .isEqualTo(Arrays.copyOf(
                                    groups.keySet().stream()
                                            .mapToLong(key -> key)
                                            .toArray(),
                                    length));
                    assertThat(out.toArray()).isEqualTo(each(groups, length, List::size));
                    ByKey.fold(gpu, keys, distinct, out, count, 0, values::get, (a, b) -> a != 0 ? a : b);
                    assertThat(out.toArray())
                            .isEqualTo(each(
                                    groups,
                                    length,
                                    own -> own.stream()
                                            .filter(v -> v != 0)
                                            .findFirst()
                                            .orElse(0)));
                    ByKey.sum(gpu, keys, values, keys, out, count);
                    assertThat(out.toArray())
                            .isEqualTo(each(
                                    groups,
                                    length,
                                    own -> own.stream().mapToInt(v -> v).sum()));
                }
            }
        }
    }

    private static int[] each(Map<Long, List<Integer>> groups, int length, ToIntFunction<List<Integer>> result) {
        return Arrays.copyOf(groups.values().stream().mapToInt(result).toArray(), length);
    }

    @OnEveryDevice
    void runsOfEqualNeighboursBecomeSegments(Device gpu) {
        try (FloatArray keys = gpu.floats(new float[] {7, 7, 0f, -0f, Float.NaN, Float.intBitsToFloat(-1), 7});
                IntArray offsets = gpu.ints(8);
                IntArray count = gpu.ints(1)) {
            Segments.ofRuns(gpu, keys, offsets, count);
            assertThat(offsets.toArray()).containsExactly(0, 2, 3, 4, 6, 7, 7, 7);
            assertThat(count.get(0)).isEqualTo(5);
        }
    }

    @OnEveryDevice
    void namesWhatDoesNotFit(Device gpu) {
        try (FloatArray x = gpu.floats(4);
                FloatArray y = gpu.floats(4);
                IntArray four = gpu.ints(4);
                IntArray count = gpu.ints(1)) {
            Trials.assertRefused(() -> ByKey.unique(gpu, x, y.slice(0, 2), count), "all 4 keys may differ");
            Trials.assertRefused(() -> ByKey.unique(gpu, x, y, x, count), "counts is FloatArray[4]");
            Trials.assertRefused(() -> ByKey.sum(gpu, x, x, y, y, count), "out overlaps uniqueKeys");
            Trials.assertRefused(() -> ByKey.sum(gpu, x, x, y, four, count), "cannot hold the elements of values");
        }
    }
}
