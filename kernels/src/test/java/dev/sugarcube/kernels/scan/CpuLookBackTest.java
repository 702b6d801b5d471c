package dev.sugarcube.kernels.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Stretches;
import dev.sugarcube.kernels.types.ElementType;
import org.junit.jupiter.api.Test;

class CpuLookBackTest {
    @Test
    void stretchesThatComeOutOfTurnGetTheSameBits() {
        float[] expected = new float[9];
        for (int stretch = 1; stretch < expected.length; stretch++) {
            expected[stretch] = expected[stretch - 1] + totalOf(stretch - 1);
        }
        try (Device cpu = Sugarcube.open("cpu");
                Scratch scratch = new Scratch(cpu);
                FloatArray prefixes = cpu.floats(expected.length)) {
            CpuLookBack<Float> lookBack = CpuLookBack.cleared(
                    cpu, scratch, Monoid.sum(ElementType.floats()), new Stretches(expected.length * 100, 100));
            for (int own : new int[] {4, 8, 2, 7, 0, 5, 1, 6, 3}) {
                cpu.forEach(1, _ -> prefixes.set(own, lookBack.before(own, CpuLookBackTest::totalOf, own % 2 == 1)));
            }
            assertThat(prefixes.toArray()).isEqualTo(expected);
        }
    }

    private static float totalOf(int stretch) {
        return (stretch + 1) * 0.7f;
    }
}
