package dev.sugarcube.kernels.product;

import dev.sugarcube.ByteArray;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.KernelEffects;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.LambdaChecks;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.FloatType;
import dev.sugarcube.kernels.types.RealType;
import dev.sugarcube.kernels.types.SumType;
import java.util.Arrays;
import java.util.stream.Stream;

/** Checks the tensors of a product, and reads them as batches of matrices. */
public record ProductArguments(Arguments arguments, Tensor<?> a, Tensor<?> b, Tensor<?> out) {
    public ProductArguments(Arguments arguments, Tensor<?> a, Tensor<?> b, Tensor<?> out) {
        this.arguments = arguments;
        this.a = Arguments.apart(a, out);
        this.b = Arguments.apart(b, out);
        this.out = Arguments.apart(out, a, b);
    }

    public <T extends Number> Product<T> product(SumType<T> type, Finish<T> finish, boolean allowsTf32) {
        requireTypes(type, finish);
        requireRank("a", a);
        requireRank("b", b);
        boolean isRow = a.layout().rank() == 1;
        boolean isColumn = b.layout().rank() == 1;
        Matrix left = Matrix.of(a);
        Matrix right = isColumn ? Matrix.of(b).transposed() : Matrix.of(b);
        if (left.columns() != right.rows()) {
            throw arguments.refusal(
                    inputs() + ", so rows of " + left.columns() + " meet columns of " + right.rows(),
                    "make those sizes equal; for a transpose, pass the view that Tensor.transposed gives");
        }
        int batchRank = Math.max(Math.max(a.layout().rank(), b.layout().rank()) - 2, 0);
        int[] shape = {batchSize(3), batchSize(2), left.rows(), right.columns()};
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
            arguments.requireShape("out", out, outShape, this::inputs);
        }
        arguments.requireWritable("out", out);
        arguments.requireApart("out", out, "a", a);
        arguments.requireApart("out", out, "b", b);

        int[] strides = new int[Matrix.MAX_RANK];
        for (int i = 0; i < rank; i++) {
            strides[axes[i]] = outShape[i] == 1 ? 0 : out.layout().stride(i);
        }
        Matrix result = new Matrix(
                out.array(), out.layout().offset(), strides[0], strides[1], shape[2], strides[2], shape[3], strides[3]);
        return new Product<>(type, left, right, result, shape[0], shape[1], finish, allowsTf32, null);
    }

    /** Each tensor must be computed in the type of the sums, but those of bytes may also be stored as floats. */
    private void requireTypes(SumType<?> type, Finish<?> finish) {
        DeviceArray result = out.array();
        boolean fit = type instanceof RealType
                ? Stream.of(a, b, out).allMatch(tensor -> type.getClass().isInstance(ElementType.of(tensor.array())))
                : a.array() instanceof ByteArray
                        && b.array() instanceof ByteArray
                        && (result instanceof IntArray
                                || ElementType.of(result) instanceof FloatType
                                || (result instanceof ByteArray && !(finish instanceof Finish.Unchanged)));
        if (!fit) {
            throw arguments.refusal(
                    "a, b and out have the types " + typeOf(a) + ", " + typeOf(b) + " and " + typeOf(out),
                    a.array() instanceof ByteArray || b.array() instanceof ByteArray
                            ? "multiply bytes by bytes, into ints, floats, halves, bfloat16s or fp8, or with an epilogue into bytes"
                            : "use any mix of floats, halves, bfloat16s and fp8, or doubles alone, whose epilogue goes to multiplyDoubles");
        }
    }

    private static String typeOf(Tensor<?> tensor) {
        return tensor.array().getClass().getSimpleName();
    }

    private void requireRank(String name, Tensor<?> tensor) {
        if (tensor.layout().rank() < 1 || tensor.layout().rank() > Matrix.MAX_RANK) {
            throw arguments.refusal(
                    name + " has shape " + Arguments.describe(tensor),
                    "pass a vector, a matrix, or matrices along one or two batch axes");
        }
    }

    private int batchSize(int fromLast) {
        int left = Matrix.size(a.layout(), fromLast);
        int right = Matrix.size(b.layout(), fromLast);
        if (left != right && left != 1 && right != 1) {
            throw arguments.refusal(
                    inputs() + ", so a batch of " + left + " meets one of " + right,
                    "make those sizes equal, or one of them 1");
        }
        return left == 1 ? right : left;
    }

    private String inputs() {
        return "a has shape " + Arguments.describe(a) + " and b has shape " + Arguments.describe(b);
    }

    /** Refuses an epilogue that would race with the product, which has passed its other checks. */
    public void requireEpilogue(Launcher on, Product<?> product) {
        if (product.rows() == 0 || product.columns() == 0 || product.batches() == 0) {
            return;
        }
        LambdaChecks lambdas = new LambdaChecks(on, arguments);
        String name = "the epilogue";
        KernelEffects effects = effectsOfEpilogue(on, product);
        Matrix result = product.out();
        Tensor<?> outputs = Tensor.of(
                result.array(),
                Layout.of(product.outerCount(), product.innerCount(), result.rows(), result.columns())
                        .withStrides(
                                result.outerStride(), result.innerStride(), result.rowStride(), result.columnStride())
                        .withOffset(result.offset()));
        if (effects.mayWriteArrays()) {
            lambdas.requireUnwritten(name, effects, "out", outputs);
            lambdas.requireUnwritten(name, effects, "a", a);
            lambdas.requireUnwritten(name, effects, "b", b);
        }
        if (!effects.readsOnlyOwnElementOf(outputs)) {
            throw arguments.refusal(
                    name + " may read other elements of out than the one that it replaces",
                    "compute that element's index from batch, row and column alone, and read any others from a copy");
        }
    }

    private static <T extends Number> KernelEffects effectsOfEpilogue(Launcher on, Product<T> product) {
        Finish<T> finish = product.finish();
        int rows = product.rows();
        SumType<T> type = product.type();
        return on.effectsOf(product.columns(), product.batches() * rows, (column, line) -> {
            T sum = LambdaChecks.unknown(type);
            finish.apply(sum, line / rows, line % rows, column);
        });
    }
}
