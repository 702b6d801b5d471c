package dev.sugarcube.kernels;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.sort.AxisSort;
import java.util.Objects;

/**
 * Finds the k largest or smallest elements of an array, or of each line of a tensor, with their positions.
 *
 * {@snippet :
 * TopK.largest(gpu, logits, Tensor.of(gpu.floats(rows * 50), Layout.of(rows, 50)), tokens, 1);
 * }
 *
 * <p>The results are the first k of a {@link Sort}: they are in order, equal elements come by their positions, and a NaN
 * is larger than any number. The outputs' length along the axis is k, which may be anything up to the input's. They may
 * overlap the input. Indices are ints or longs.
 */
public final class TopK {
    private TopK() {}

    /** The largest elements, in descending order. */
    public static <A extends DeviceArray> void largest(Launcher on, A in, A values, DeviceArray indices) {
        largest(on, line(in), line(values), line(indices), 0);
    }

    /** The largest elements of each line along an axis, in descending order. */
    public static <A extends DeviceArray> void largest(
            Launcher on, Tensor<A> in, Tensor<A> values, Tensor<?> indices, int axis) {
        of("TopK.largest", in, values, indices, axis).first(on, true);
    }

    /** The smallest elements, in ascending order. */
    public static <A extends DeviceArray> void smallest(Launcher on, A in, A values, DeviceArray indices) {
        smallest(on, line(in), line(values), line(indices), 0);
    }

    /** The smallest elements of each line along an axis, in ascending order. */
    public static <A extends DeviceArray> void smallest(
            Launcher on, Tensor<A> in, Tensor<A> values, Tensor<?> indices, int axis) {
        of("TopK.smallest", in, values, indices, axis).first(on, false);
    }

    private static AxisSort of(String call, Tensor<?> in, Tensor<?> values, Tensor<?> indices, int axis) {
        Objects.requireNonNull(indices, "indices");
        return new AxisSort(new Arguments(call), "in", in, "values", values, indices, axis);
    }

    private static <A extends DeviceArray> Tensor<A> line(A array) {
        return Tensor.of(array, Layout.of(array.length()));
    }
}
