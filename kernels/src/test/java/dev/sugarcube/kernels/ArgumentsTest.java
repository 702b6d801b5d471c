package dev.sugarcube.kernels;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.sugarcube.Device;
import dev.sugarcube.IntArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.testing.OnEveryDevice;

class ArgumentsTest {
    private final Arguments arguments = new Arguments("Some.call");

    @OnEveryDevice
    void refusesSlicesThatShareAnElement(Device gpu) {
        try (Scratch scratch = new Scratch(gpu.stream().unchecked())) {
            IntArray all = scratch.ints(10);
            arguments.requireApart("out", all.slice(0, 5), "in", all.slice(5, 5));
            arguments.requireApart("out", all.slice(3, 0), "in", all);
            arguments.requireApart("out", all, "in", scratch.ints(10));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> arguments.requireApart("out", all.slice(0, 6), "in", all.slice(5, 5)))
                    .withMessage("Some.call: out overlaps in.\nFix: give out an array of its own.");
        }
    }

    @OnEveryDevice
    void refusesAnOutputThatRepeatsElements(Device gpu) {
        try (IntArray all = gpu.ints(12)) {
            arguments.requireWritable("out", Tensor.of(all, Layout.of(3, 1, 4).withStrides(1, 0, 3)));
            for (int stride : new int[] {0, 2}) {
                Tensor<IntArray> out = Tensor.of(all, Layout.of(3, 4).withStrides(1, stride));
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> arguments.requireWritable("out", out))
                        .withMessageContaining("so its axes overlap");
            }
        }
    }
}
