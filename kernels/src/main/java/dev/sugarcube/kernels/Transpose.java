package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;

/** Exchanges the rows and the columns of matrices. */
public final class Transpose {
    /** Tiles would be mostly empty for a matrix that is thinner. */
    private static final int MIN_TILED_SIDE = 16;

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
        Launcher writer = on.unchecked().overwriting(out);
        if (layout.elementCount() > 0
                && layout.stride(last) == 1
                && out.layout().stride(last) == 1
                && Math.min(layout.size(last - 1), layout.size(last)) >= MIN_TILED_SIDE) {
            TransposeKernel.transpose(writer, ElementType.of(in.array()).bitsType(), in, out);
        } else {
            gather(writer, in.array(), Places.of(turned.layout()), out.array(), Places.of(out.layout()));
        }
    }

    private static void gather(Launcher on, DeviceArray in, Places from, DeviceArray out, Places to) {
        on.forEach(to.count(), i -> ElementType.storeBits(out, to.index(i), ElementType.loadBits(in, from.index(i))));
    }
}
