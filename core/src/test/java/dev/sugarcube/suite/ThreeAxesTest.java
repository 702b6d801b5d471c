package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel3D;
import dev.sugarcube.KernelCode;
import dev.sugarcube.KernelCompileException;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.List;
import org.junit.jupiter.api.Test;

class ThreeAxesTest {
    private static Kernel3D numbering(int[] out, int width, int height) {
        return (x, y, z) -> out[(z * height + y) * width + x] += x + 1000 * y + 1_000_000 * z;
    }

    @OnEveryDevice
    void eachCellIsVisitedOnce(Device device) {
        for (int[] size : List.of(
                new int[] {5, 4, 3}, new int[] {1, 70, 33}, new int[] {130, 1, 2}, new int[] {3, 0, 2}, new int[] {
                    2, 2, 0
                })) {
            int[] actual = new int[size[0] * size[1] * size[2]];
            int[] expected = actual.clone();
            for (int i = 0; i < expected.length; i++) {
                numbering(expected, size[0], size[1]).run(i % size[0], i / size[0] % size[1], i / size[0] / size[1]);
            }

            device.forEach(size[0], size[1], size[2], numbering(actual, size[0], size[1]));

            assertThat(actual).isEqualTo(expected);
        }
    }

    @Test
    void aCellIsProvedToBeItsItemsOwnAndInBounds() {
        assertThat(KernelCode.of(50, 40, 30, numbering(new int[60_000], 50, 40)).ir())
                .contains("] = ")
                .doesNotContain("atomic", "fail");
    }

    @OnEveryDevice
    void failuresNameAllThreeCoordinates(Device device) {
        int[] cells = new int[24];

        assertThatThrownBy(() -> device.forEach(4, 3, 2, (x, y, z) -> cells[x == 3 && y == 2 && z == 1 ? 24 : 0] = 1))
                .isInstanceOf(KernelFaultException.class)
                .hasMessageContaining("item at x 3, y 2, z 1")
                .hasMessageNotContaining("Volume");
        assertThatThrownBy(() ->
                        device.forEach(4, 3, 2, (x, y, z) -> cells[(z * 3 + y) * 4 + x] = cells[y * 4 + x] + z))
                .isInstanceOf(KernelCompileException.class)
                .hasMessageContainingAll("Race", ", z 1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> device.forEach(1, -2, -3, (_, _, _) -> {}))
                .withMessageContaining("height cannot be negative");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> device.forEach(1, 1 << 16, 1 << 16, (_, _, _) -> {}))
                .withMessageContaining("65536 x 65536");
    }
}
