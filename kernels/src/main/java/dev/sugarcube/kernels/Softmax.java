package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.rows.RowKernel;
import dev.sugarcube.kernels.rows.RowSoftmax;
import dev.sugarcube.kernels.types.RealType;

/** Turns scores into shares that sum to one. */
public final class Softmax {
    private Softmax() {}

    /**
     * Sets each element to {@code exp(x - max)} divided by the sum of those along an axis. A score of negative infinity
     * gets zero. A line that has a NaN, positive infinity or no finite score becomes NaNs.
     *
     * @param in of any floating-point type. Those narrower than floats are computed in float.
     * @param out of the same shape, and may be the input itself
     * @param axis the axis along which the results sum to one, counted from zero
     */
    public static <A extends DeviceArray> void along(Launcher on, Tensor<A> in, Tensor<A> out, int axis) {
        Arguments arguments = new Arguments("Softmax.along");
        RealType<?> type = RowKernel.check(arguments, in, out, axis);
        arguments.requireType("out", out.array(), "in", in.array());
        RowSoftmax.along(on, type, in, out, axis);
    }
}
