package dev.sugarcube.kernels;

import dev.sugarcube.Device;
import dev.sugarcube.Layout;
import dev.sugarcube.kernels.Sample.Format;
import java.util.SplittableRandom;

/** How a tensor with the axes {@code [image, channel, spatial...]} lies in memory. */
enum Storage {
    CHANNELS_FIRST,
    CHANNELS_LAST,
    SCATTERED;

    Sample sample(Device gpu, SplittableRandom random, Format type, int... shape) {
        return new Sample(gpu, random, type, layout(random, shape));
    }

    private Layout layout(SplittableRandom random, int[] shape) {
        if (this != CHANNELS_LAST) {
            return this == SCATTERED
                    ? Trials.scattered(random, shape)
                    : Layout.of(shape).withOffset(8);
        }
        int[] strides = new int[shape.length];
        strides[1] = 1;
        strides[0] = shape[1];
        for (int axis = shape.length - 1; axis > 1; axis--) {
            strides[axis] = strides[0];
            strides[0] *= shape[axis];
        }
        return Layout.of(shape).withStrides(strides).withOffset(8);
    }
}
