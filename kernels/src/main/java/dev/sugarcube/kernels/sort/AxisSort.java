package dev.sugarcube.kernels.sort;

import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import org.jspecify.annotations.Nullable;

/** Checks the tensors of a sort or a selection along an axis, and queues it. */
public record AxisSort(
        Arguments arguments,
        String inName,
        Tensor<?> in,
        String outName,
        Tensor<?> out,
        @Nullable Tensor<?> indices,
        int axis) {
    public void whole(Launcher on, boolean descends) {
        arguments.requireAxis(inName, in.layout(), axis);
        run(on, in.layout().size(axis), descends);
    }

    /** Gives as many of each line's first keys as the output has room for. */
    public void first(Launcher on, boolean descends) {
        arguments.requireAxis(inName, in.layout(), axis);
        int length = in.layout().size(axis);
        int k = axis < out.layout().rank() ? out.layout().size(axis) : Math.min(1, length);
        if (k > length) {
            throw arguments.refusal(
                    outName + " has shape " + Arguments.describe(out) + ", and so takes " + k + " elements along axis "
                            + axis + ", but " + inName + " has shape " + Arguments.describe(in),
                    "give the outputs at most " + length + " along that axis");
        }
        run(on, k, descends);
    }

    private void run(Launcher on, int length, boolean descends) {
        int[] shape = Arguments.shape(in);
        shape[axis] = length;
        arguments.requireType(outName, out.array(), inName, in.array());
        arguments.requireShape(outName, out, shape, () -> inName + " has shape " + Arguments.describe(in));
        arguments.requireWritable(outName, out);
        if (indices != null) {
            arguments.requireIndices("indices", indices.array());
            arguments.requireShape("indices", indices, shape, () -> outName + " has shape " + Arguments.describe(out));
            arguments.requireWritable("indices", indices);
            arguments.requireApart("indices", indices, outName, out);
        }
        if (out.layout().elementCount() == 0) {
            return;
        }
        Tensor<?>[] outputs = indices == null ? new Tensor<?>[] {out} : new Tensor<?>[] {out, indices};
        Sorter.sort(
                on.overwriting(outputs),
                new Entries(ArrayLines.of(Arguments.apart(in, outputs), axis), null),
                new Entries(ArrayLines.of(out, axis), indices == null ? null : ArrayLines.of(indices, axis)),
                descends);
    }
}
