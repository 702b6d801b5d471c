package dev.sugarcube.suite;

import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Kernel2D;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.stream.IntStream;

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
