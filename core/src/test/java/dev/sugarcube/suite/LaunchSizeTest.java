package dev.sugarcube.suite;

import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.FloatArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Kernel2D;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.Arrays;
import java.util.stream.IntStream;

@SoftwareGpus("wgpu")
class LaunchSizeTest {
    private static final int[] SIZES = {
        0, 1, 2, 3, 4, 5, 7, 8, 9, 63, 64, 65, 255, 256, 257, 1021, 1023, 1024, 1025, 4097, 65_537
    };

    @OnEveryDevice
    void everyItemRunsOnceAndNoOthers(Device device) {
        for (int size : SIZES) {
            int[] counts = new int[size + 9];

            device.forEach(size, i -> counts[i] += i + 1);

            assertThat(counts).as("%d items", size).isEqualTo(countingTo(size, 0, counts.length));
        }
    }

    @OnEveryDevice
    void slicesStartAndEndAtAnyElement(Device device) {
        for (int size : SIZES) {
            for (int offset = 0; offset < 5; offset++) {
                try (IntArray whole = device.ints(size + 9);
                        IntArray ones = device.ints(size + 9)) {
                    ones.fill(1);
                    IntArray to = whole.slice(offset, size);
                    IntArray from = ones.slice(offset * 2L, size);

                    device.forEach(size, i -> to.set(i, to.get(i) + from.get(i) + i));

                    assertThat(whole.toArray())
                            .as("%d items at %d", size, offset)
                            .isEqualTo(countingTo(size, offset, size + 9));
                }
            }
        }
    }

    /** A GPU's invocation does several such items, and makes their loads first. */
    @OnEveryDevice
    void stridedItemsRunOnceWithTheirOwnElements(Device device) {
        for (int size : SIZES) {
            int[] pairs = IntStream.range(0, 2 * size + 9).toArray();

            device.forEach(size, i -> pairs[2 * i] += 3 * pairs[2 * i + 1]);

            assertThat(pairs)
                    .as("%d items", size)
                    .isEqualTo(IntStream.range(0, pairs.length)
                            .map(k -> k % 2 == 0 && k < 2 * size ? 4 * k + 3 : k)
                            .toArray());
        }
    }

    @OnEveryDevice
    void itemsWithALongRoutineRunOnceWithTheirOwnElements(Device device) {
        assumeTrue(device.info().has(DeviceFeature.DOUBLE));
        for (int[] grid : new int[][] {{1, 1}, {3, 300}, {37, 41}, {300, 3}}) {
            int width = grid[0];
            int size = width * grid[1];
            double[] line = IntStream.range(0, size + 9).asDoubleStream().toArray();
            double[] plane = line.clone();
            double[] expected =
                    Arrays.stream(line).map(x -> x < size ? Math.atan(x) : x).toArray();

            device.forEach(size, i -> line[i] = Math.atan(line[i]));
            device.forEach(width, grid[1], (x, y) -> plane[y * width + x] = Math.atan(plane[y * width + x]));

            assertThat(line).containsExactly(expected, within(1e-15));
            assertThat(plane).containsExactly(expected, within(1e-15));
        }
    }

    @OnEveryDevice
    void anEarlyReturnEndsOnlyItsOwnItem(Device device) {
        int[] indices = IntStream.range(0, 4099).toArray();

        assertSameAsJava(
                device,
                new int[indices.length],
                out -> i -> {
                    if (i % 3 == 0) {
                        return;
                    }
                    out[i] = indices[i];
                },
                indices);
    }

    @OnEveryDevice
    void everyCellOfAGridRunsOnce(Device device) {
        int[][] grids = {
            {0, 0},
            {0, 5},
            {5, 0},
            {1, 1},
            {3, 2},
            {4, 4},
            {5, 3},
            {17, 13},
            {255, 3},
            {256, 2},
            {257, 5},
            {3, 257},
            {1023, 2},
            {1025, 3},
            {641, 479},
            {1, 1_100_003},
            {1_100_003, 1},
            {2, 70_001}
        };
        for (int[] grid : grids) {
            assertGridCovered(device, grid[0], grid[1]);
        }
    }

    @OnEveryDevice
    void eitherSideOfAGridMayNeedOver65535Groups(Device device) {
        assertGridCovered(device, 1, 17_000_003);
        assertGridCovered(device, 17_000_003, 1);
    }

    private static void assertGridCovered(Device device, int width, int height) {
        int[] counts = new int[width * height + 9];

        device.forEach(
                width,
                height,
                (column, row) -> counts[row * width + column] += column < width ? row * width + column + 1 : -1);

        assertThat(Arrays.mismatch(counts, countingTo(width * height, 0, counts.length)))
                .as("the first wrong cell of %d by %d", width, height)
                .isEqualTo(-1);
    }

    @OnEveryDevice
    void aLaunchMayNeedOver65535Groups(Device device) {
        int size = 20_000_003;
        try (IntArray out = device.ints(size)) {
            // Adding to zeros, unlike storing, shows an item that runs twice.
            device.forEach(size, i -> out.set(i, out.get(i) + i));

            int[] result = out.toArray();
            assertThat(IntStream.range(0, size).filter(i -> result[i] != i).findFirst())
                    .isEmpty();
            assertThat(Arrays.stream(result).asLongStream().sum()).isEqualTo(200_000_050_000_003L);
        }
    }

    @OnEveryDevice
    void emptyArraysAreUploadedLaunchedOverAndReadBack(Device device) {
        try (IntArray empty = device.ints(new int[0])) {
            device.forEach(empty.length(), i -> empty.set(i, 1));

            assertThat(empty.toArray()).isEmpty();
        }
    }

    @OnEveryDevice
    void anEmptySpareArgumentHasLengthZero(Device device) {
        int[] plain = new int[0];
        int[] out = {-1, -1};
        try (FloatArray resident = device.floats(0)) {
            device.forEach(2, i -> {
                out[i] = plain.length + resident.length();
                if (i < plain.length) {
                    plain[i] = (int) resident.get(i);
                }
            });
        }

        assertThat(out).containsExactly(0, 0);
    }

    @OnEveryDevice
    void negativeSizesAreRefused(Device device) {
        int[] out = new int[1];
        Kernel2D grid = (column, row) -> out[column + row] = 1;

        assertThatIllegalArgumentException()
                .isThrownBy(() -> device.forEach(-1, i -> out[i] = 1))
                .withMessageContaining("-1");
        assertThatIllegalArgumentException().isThrownBy(() -> device.forEach(-1, 1, grid));
        assertThatIllegalArgumentException().isThrownBy(() -> device.forEach(0, -1, grid));
        assertThatIllegalArgumentException().isThrownBy(() -> device.forEach(-1, -1, grid));
    }

    /** Returns zeros, but for 1 to {@code count} from {@code offset} on. */
    private static int[] countingTo(int count, int offset, int length) {
        int[] expected = new int[length];
        for (int i = 0; i < count; i++) {
            expected[offset + i] = i + 1;
        }
        return expected;
    }
}
