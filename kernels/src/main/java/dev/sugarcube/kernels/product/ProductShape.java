package dev.sugarcube.kernels.product;

import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import java.util.Arrays;

/** The batch and the output of a product whose shapes fit. */
public record ProductShape(int outerCount, int innerCount, Matrix out) {
    /** Takes the shapes of the inputs. */
    public static ProductShape of(Arguments arguments, int[] a, int[] b, Tensor<?> out) {
        requireRank(arguments, "a", a);
        requireRank(arguments, "b", b);
        boolean isRow = a.length == 1;
        boolean isColumn = b.length == 1;
        int depth = size(b, isColumn ? 0 : 1);
        if (size(a, 0) != depth) {
            throw arguments.refusal(
                    inputs(a, b) + ", so rows of " + size(a, 0) + " meet columns of " + depth,
                    "make those sizes equal; for a transpose, pass the view that Tensor.transposed gives");
        }
        int batchRank = Math.max(Math.max(a.length, b.length) - 2, 0);
        int[] shape = {
            batchSize(arguments, a, b, 3), batchSize(arguments, a, b, 2), size(a, 1), isColumn ? 1 : size(b, 0)
        };
        int[] axes = new int[Matrix.MAX_RANK];
        int rank = 0;
        for (int axis = 2 - batchRank; axis < shape.length; axis++) {
            if (!(axis == 2 && isRow) && !(axis == 3 && isColumn)) {
                axes[rank++] = axis;
            }
        }
        int[] outShape = new int[rank];
        Arrays.setAll(outShape, i -> shape[axes[i]]);
        if (!Arrays.equals(Arguments.shape(out), outShape)) {
            arguments.requireShape("out", out, outShape, () -> inputs(a, b));
        }
        arguments.requireWritable("out", out);

        int[] strides = new int[Matrix.MAX_RANK];
        for (int i = 0; i < rank; i++) {
            strides[axes[i]] = outShape[i] == 1 ? 0 : out.layout().stride(i);
        }
        Matrix result = new Matrix(
                out.array(), out.layout().offset(), strides[0], strides[1], shape[2], strides[2], shape[3], strides[3]);
        return new ProductShape(shape[0], shape[1], result);
    }

    private static int size(int[] shape, int fromLast) {
        return fromLast < shape.length ? shape[shape.length - 1 - fromLast] : 1;
    }

    private static void requireRank(Arguments arguments, String name, int[] shape) {
        if (shape.length < 1 || shape.length > Matrix.MAX_RANK) {
            throw arguments.refusal(
                    name + " has shape " + Arrays.toString(shape),
                    "pass a vector, a matrix, or matrices along one or two batch axes");
        }
    }

    private static int batchSize(Arguments arguments, int[] a, int[] b, int fromLast) {
        int left = size(a, fromLast);
        int right = size(b, fromLast);
        if (left != right && left != 1 && right != 1) {
            throw arguments.refusal(
                    inputs(a, b) + ", so a batch of " + left + " meets one of " + right,
                    "make those sizes equal, or one of them 1");
        }
        return left == 1 ? right : left;
    }

    private static String inputs(int[] a, int[] b) {
        return "a has shape " + Arrays.toString(a) + " and b has shape " + Arrays.toString(b);
    }
}
