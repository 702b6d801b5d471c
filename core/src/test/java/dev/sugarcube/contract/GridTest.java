package dev.sugarcube.contract;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceStream;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.IntArray;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.stream.IntStream;

@NeverHangs
class GridTest {
    private static GridKernel counting(IntArray visits) {
        return item -> visits.set(item.globalIndex(), visits.get(item.globalIndex()) + 1);
    }

    private static int[] ones(int count, int length) {
        return IntStream.range(0, length).map(i -> i < count ? 1 : 0).toArray();
    }

    @OnEveryDevice
    void eachItemKnowsItsPlace(Device device) {
        for (int size : new int[] {1, 7, device.info().maxGroupSize()}) {
            int[] places = new int[3 * size + 1];

            device.launch(
                    Grid.of(3, size),
                    item -> places[item.globalIndex()] =
                            100_000_000 * item.groupIndex() + 10_000 * item.groupSize() + item.localIndex());

            assertThat(places)
                    .isEqualTo(IntStream.range(0, places.length)
                            .map(i -> i == 3 * size ? 0 : 100_000_000 * (i / size) + 10_000 * size + i % size)
                            .toArray());
        }
    }

    @OnEveryDevice
    void aGridMayHaveMoreGroupsThanOneAxisTakes(Device device) {
        try (IntArray visits = device.ints(70_010)) {
            device.launch(Grid.of(70_001, 1), counting(visits));

            assertThat(visits.toArray()).isEqualTo(ones(70_001, 70_010));
        }
    }

    @OnEveryDevice
    void anIndirectGridRunsTheProductOfItsCounts(Device device) {
        int[][] cases = {{1, 1, 1}, {3, 2, 4}, {1, 1, 5}, {0, 2, 2}, {2, 0, 2}, {2, 2, 0}};
        for (int[] xyz : cases) {
            try (IntArray counts = device.ints(new int[] {9, xyz[0], xyz[1], xyz[2]});
                    IntArray visits = device.ints(200)) {
                device.launch(Grid.indirect(counts.slice(1, 3), 5), counting(visits));

                assertThat(visits.toArray()).isEqualTo(ones(5 * xyz[0] * xyz[1] * xyz[2], 200));
            }
        }
    }

    @OnEveryDevice
    void countsAreReadAsTheLaunchRunsWhicheverStreamWritesThem(Device device) {
        try (DeviceStream other = device.newStream();
                IntArray counts = device.ints(3);
                IntArray visits = device.ints(8)) {
            Grid grid = Grid.indirect(counts, 2);
            for (int groups = 0; groups <= 3; groups++) {
                int x = groups;
                (groups % 2 == 0 ? other : device).forEach(3, i -> counts.set(i, i == 0 ? x : 1));
                device.launch(grid, counting(visits));
            }
            Kernels.set(other, counts, 0);

            assertThat(visits.toArray()).containsExactly(3, 3, 2, 2, 1, 1, 0, 0);
        }
    }

    @OnEveryDevice
    void anIndirectLaunchLeavesTheZerosBeyondItsItems(Device device) {
        device.ints(new int[] {9, 9, 9, 9}).close();
        int[] plain = {7, 7, 7, 7};
        try (IntArray counts = device.ints(new int[] {1, 1, 1});
                IntArray output = device.ints(4)) {
            device.launch(Grid.indirect(counts, 2), item -> {
                output.set(item.globalIndex(), 1);
                plain[item.globalIndex()] = 1;
            });

            assertThat(output.toArray()).containsExactly(1, 1, 0, 0);
            assertThat(plain).containsExactly(1, 1, 7, 7);
        }
    }

    @OnEveryDevice
    void badCountsAreAFaultThatSpoilsTheOutputsEvenUnchecked(Device device) {
        int[][] cases = {{-1, 1, 1}, {0, 1, Integer.MIN_VALUE}, {60_000, 60_000, 60_000}, {Integer.MAX_VALUE, 1, 1}};
        for (int[] xyz : cases) {
            try (IntArray counts = device.ints(xyz);
                    IntArray visits = device.ints(8)) {
                device.unchecked().launch(Grid.indirect(counts, 2), counting(visits));

                assertFault(device::sync, xyz[0] + " x " + xyz[1] + " x " + xyz[2], "outside the limits");
                assertFault(visits::toArray, "outside the limits");
            }
        }
    }

    @OnEveryDevice
    void spoiltCountsSpoilTheOutputs(Device device) {
        try (IntArray counts = device.ints(3);
                IntArray visits = device.ints(8)) {
            Kernels.spoil(device, counts, 1);
            device.launch(Grid.indirect(counts, 2), counting(visits));

            assertFault(device::sync, Kernels.FAILURE);
            assertFault(visits::toArray, Kernels.FAILURE);
        }
    }

    @OnEveryDevice
    void impossibleGridsAreRefused(Device device) {
        int most = device.info().maxGroupSize();
        try (IntArray visits = device.ints(4)) {
            assertThatIllegalArgumentException().isThrownBy(() -> Grid.of(-1, 1));
            assertThatIllegalArgumentException().isThrownBy(() -> Grid.of(1, 0));
            assertThatIllegalArgumentException().isThrownBy(() -> Grid.of(1 << 30, 2));
            assertThatIllegalArgumentException().isThrownBy(() -> Grid.indirect(visits, 1));
            assertThatThrownBy(() -> device.launch(Grid.of(1, most + 1), counting(visits)))
                    .isInstanceOf(SugarcubeException.class)
                    .hasMessageContainingAll("over the limit", "which is " + most);
        }
    }
}
