package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.testing.OnEveryDevice;
import java.io.Serializable;
import java.util.Map;

/** Reductions written without groups: by one item's loop, and by launches that halve an array. */
class FoldTest {
    private interface Combiner extends Serializable {
        float apply(float first, float second);
    }

    private static void assertFoldsTo(Device device, float[] values, Combiner combiner, float expected) {
        float[] byLoop = new float[1];
        device.forEach(1, i -> {
            float total = values[0];
            for (int k = 1; k < values.length; k++) {
                total = combiner.apply(total, values[k]);
            }
            byLoop[i] = total;
        });
        assertThat(byLoop).containsExactly(expected);

        try (FloatArray tree = device.floats(values)) {
            for (int left = values.length; left > 1; left = Math.ceilDiv(left, 2)) {
                int kept = Math.ceilDiv(left, 2);
                device.forEach(left - kept, i -> tree.set(i, combiner.apply(tree.get(i), tree.get(i + kept))));
            }
            assertThat(tree.get(0)).isEqualTo(expected);
        }
    }

    private static float[] sequence(int length, float first, float step) {
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = first + step * i;
        }
        return values;
    }

    @OnEveryDevice
    void theMaximumOfNegativeFloatsIsNegative(Device device) {
        assertFoldsTo(device, sequence(1000, -2.5f, -1), Math::max, -2.5f);
    }

    @OnEveryDevice
    void idleLanesAddNothingToAMinimum(Device device) {
        Map.of(1, 500, 13, 488, 33, 468, 257, 244)
                .forEach((length, least) -> assertFoldsTo(device, sequence(length, 500, -1), Math::min, least));
    }

    @OnEveryDevice
    void aTreeSumsAnyNumberOfElements(Device device) {
        Map.of(3, 6, 7, 28, 100, 5050)
                .forEach((length, sum) -> assertFoldsTo(device, sequence(length, 1, 1), Float::sum, sum));
    }
}
