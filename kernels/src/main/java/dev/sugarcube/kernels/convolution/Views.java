package dev.sugarcube.kernels.convolution;

import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.Places;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** Other ways to see a tensor of images or of weights. */
public final class Views {
    private Views() {}

    /** Moves the last axis to the channels' place. */
    public static Layout lastAxisSecond(Arguments call, Layout layout) {
        new ImageArguments(call).requireImages("the tensor", layout);
        return lastAxisSecond(layout);
    }

    static Layout lastAxisSecond(Layout layout) {
        Layout moved = layout;
        for (int axis = layout.rank() - 1; axis > 1; axis--) {
            moved = moved.transposed(axis, axis - 1);
        }
        return moved;
    }

    static Layout secondAxisLast(Layout layout) {
        Layout moved = layout;
        for (int axis = 1; axis < layout.rank() - 1; axis++) {
            moved = moved.transposed(axis, axis + 1);
        }
        return moved;
    }

    /** So many elements along an axis, a step apart. */
    static Tensor<?> sampled(Tensor<?> tensor, int axis, int first, int step, int count) {
        Layout layout = tensor.layout().slice(axis, first, 1);
        int[] shape = Arguments.shape(layout);
        shape[axis] = count;
        int[] strides = IntStream.range(0, layout.rank()).map(layout::stride).toArray();
        strides[axis] *= count > 1 ? step : 1;
        return Tensor.of(tensor.array(), Layout.of(shape).withStrides(strides).withOffset(layout.offset()));
    }

    /** The stride with which the positions of one image follow each other, if there is one. */
    static OptionalInt positionStride(Layout layout) {
        return strideOf(Places.of(layout, axis -> axis >= Images.FIRST_AXIS));
    }

    /** The same through all images. */
    static OptionalInt pixelStride(Layout layout) {
        return strideOf(Places.of(layout, axis -> axis != 1));
    }

    /** The same for the terms of a filter, tap after tap. */
    static OptionalInt termStride(Layout weights) {
        return strideOf(Places.of(secondAxisLast(weights), axis -> axis > 0));
    }

    private static OptionalInt strideOf(Places places) {
        return places.runLength() == places.count() ? OptionalInt.of(places.usualStep()) : OptionalInt.empty();
    }
}
