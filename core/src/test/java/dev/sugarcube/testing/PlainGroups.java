package dev.sugarcube.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The oracle for kernels on grids: the {@code debug} device, where each item is a thread of plain Java. */
public final class PlainGroups {
    private static final Map<Integer, Device> BY_SUBGROUP_SIZE = new ConcurrentHashMap<>();

    private PlainGroups() {}

    /** One with the same subgroups as the device. It stays open. */
    public static Device like(Device device) {
        return BY_SUBGROUP_SIZE.computeIfAbsent(
                device.info().subgroupSize(),
                size -> Sugarcube.open("debug", Settings.of().with("cpuSubgroupSize", size)));
    }

    /**
     * Compares the outputs bit for bit.
     *
     * @param output a primitive array; it is copied, not changed
     * @param kernel makes the kernel, given the array to write
     */
    public static <A> void assertSameAsJava(Device device, Grid grid, A output, Function<A, GridKernel> kernel) {
        A expected = PlainJava.copy(output);
        like(device).launch(grid, kernel.apply(expected));
        assertThat(Objects.deepEquals(expected, output))
                .as("the kernel leaves its output as it was")
                .isFalse();
        A actual = PlainJava.copy(output);
        device.launch(grid, kernel.apply(actual));
        assertThat(actual).as("%s on %s", grid, device).isEqualTo(expected);
    }
}
