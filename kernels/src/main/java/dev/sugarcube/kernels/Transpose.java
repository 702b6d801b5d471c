package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.transpose.TransposeKernel;

/** Exchanges the rows and the columns of matrices. */
public final class Transpose {
    private Transpose() {}

    /**
     * Copies a tensor with its last two axes exchanged, bit for bit. Any axes before those number a batch of matrices.
     * Where a view will do, {@link Tensor#transposed} copies nothing.
     */
    public static <A extends DeviceArray> void copy(Launcher on, Tensor<A> in, Tensor<A> out) {
        transpose(on, Arguments.apart(in, out), Arguments.apart(out, in));
    }

    private static <A extends DeviceArray> void transpose(Launcher on, Tensor<A> in, Tensor<A> out) {
        Arguments arguments = new Arguments("Transpose.copy");
        Layout layout = in.layout();
        int last = layout.rank() - 1;
        if (last < 1) {
            throw arguments.refusal("in has shape " + Arguments.describe(in), "give it at least two axes");
        }
        Tensor<A> turned = in.transposed(last - 1, last);
        arguments.requireType("out", out.array(), "in", in.array());
        arguments.requireShape("out", out, Arguments.shape(turned), () -> "in has shape " + Arguments.describe(in));
        arguments.requireWritable("out", out);
        arguments.requireApart("out", out, "in", in);
        TransposeKernel.copy(on.unchecked().overwriting(out), in, turned.layout(), out);
    }
}
