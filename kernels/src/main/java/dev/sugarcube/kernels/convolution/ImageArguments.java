package dev.sugarcube.kernels.convolution;

import dev.sugarcube.DoubleArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;

/** The checks that all calls on images share. */
record ImageArguments(Arguments call) {
    /** Gives the number of spatial axes. */
    int requireImages(String name, Layout layout) {
        int rank = layout.rank() - Images.FIRST_AXIS;
        if (rank < 1 || rank > PerAxis.MAX_COUNT) {
            throw call.refusal(
                    name + " has shape " + Arguments.describe(layout),
                    "give it an axis of images, one of channels, and one to three more; Tensor.reshape adds an axis of"
                            + " size 1");
        }
        return rank;
    }

    /** Requires an output that may be computed from an input, and gives the type that it is computed in. */
    RealType<?> requireOutput(String name, Tensor<?> output, String inputName, Tensor<?> input) {
        call.requireReal(inputName, input.array());
        call.requireReal(name, output.array());
        boolean areDoubles = output.array() instanceof DoubleArray;
        if (areDoubles != input.array() instanceof DoubleArray) {
            throw call.refusal(
                    name + " is " + output.array() + ", but " + inputName + " is " + input.array(),
                    "use any mix of floats, halves, bfloat16s and fp8, or doubles alone");
        }
        call.requireWritable(name, output);
        call.requireApart(name, output, inputName, input);
        return areDoubles ? ElementType.doubles() : ElementType.floats();
    }
}
