package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

@SoftwareGpus("vulkan")
class FilterTest {
    private final SplittableRandom random = Trials.random();

    @OnEveryDevice
    void keepsWhatPassesInOrderAndLeavesTheRest(Device gpu) {
        for (Kind kind : Trials.some(gpu, Kind.FLOAT, Kind.BYTE, Kind.DOUBLE)) {
            for (int length : Trials.lengths(gpu, random)) {
                long[] bits = kind.randomBits(random, length);
                int[] lots = random.ints(length, 0, 4).toArray();
                int bound = random.nextInt(5);
                long[] kept = IntStream.range(0, length)
                        .filter(i -> lots[i] < bound)
                        .mapToLong(i -> bits[i])
                        .toArray();
                try (DeviceArray in = kind.uploadBits(gpu, bits);
                        DeviceArray out = kind.zeros(gpu, length);
                        IntArray drawn = gpu.ints(lots);
                        IntArray count = gpu.ints(new int[] {-1})) {
                    Filter.elements(gpu, in, out, count, i -> drawn.get(i) < bound);
                    assertThat(count.get(0)).isEqualTo(kept.length);
                    Trials.assertSame(kind + " " + length, kind.readBits(out), Arrays.copyOf(kept, length));
                }
            }
        }
    }

    @OnEveryDevice
    void listsIndices(Device gpu) {
        try (IntArray out = gpu.ints(10_007);
                IntArray count = gpu.ints(1)) {
            Filter.indices(gpu, 10_007, out, count, i -> i % 7 == 3);
            assertThat(out.slice(0, count.get(0)).toArray())
                    .isEqualTo(
                            IntStream.range(0, 10_007).filter(i -> i % 7 == 3).toArray());
        }
    }

    @OnEveryDevice
    void namesWhatDoesNotFit(Device gpu) {
        try (IntArray x = gpu.ints(5);
                IntArray y = gpu.ints(6)) {
            IntArray count = y.slice(5, 1);
            Trials.assertRefused(
                    () -> Filter.elements(gpu, x, y.slice(0, 4), count, _ -> true), "all 5 elements of in may pass");
            Trials.assertRefused(() -> Filter.elements(gpu, x, x, count, _ -> true), "out overlaps in");
            Trials.assertRefused(() -> Filter.indices(gpu, 6, y, count, _ -> true), "count overlaps out");
            Trials.assertRefused(() -> Filter.indices(gpu, 6, y, x, _ -> true), "count has length 5");
            Trials.assertRefused(() -> Filter.indices(gpu, 9, x, count, _ -> true), "all 9 indices may pass");
        }
    }
}
