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
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Checks the tensors of a product, and reads them as batches of matrices. */
public record ProductArguments(Arguments arguments, Tensor<?> a, Tensor<?> b, Tensor<?> out) {
    public static final String EPILOGUE = "the epilogue";

    public ProductArguments(Arguments arguments, Tensor<?> a, Tensor<?> b, Tensor<?> out) {
        this.arguments = arguments;
        this.a = Arguments.apart(a, out);
        this.b = Arguments.apart(b, out);
        this.out = Arguments.apart(out, a, b);
    }

    public <T extends Number> Product<T> product(SumType<T> type, Finish<T> finish, boolean allowsTf32) {
        requireTypes(type, finish);
        ProductShape shape = ProductShape.of(arguments, Arguments.shape(a), Arguments.shape(b), out);
        arguments.requireApart("out", out, "a", a);
        arguments.requireApart("out", out, "b", b);
        Matrix right = b.layout().rank() == 1 ? Matrix.of(b).transposed() : Matrix.of(b);
        return new Product<>(
                type,
                Matrix.of(a),
                right,
                shape.out(),
                shape.outerCount(),
                shape.innerCount(),
                finish,
                allowsTf32,
                null);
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

    /** Refuses an epilogue that would race with the product, which has passed its other checks. */
    public void requireEpilogue(Launcher on, Product<?> product) {
        requireEpilogue(on, arguments, product, effects -> {
            LambdaChecks lambdas = new LambdaChecks(on, arguments);
            lambdas.requireUnwritten(EPILOGUE, effects, "a", a);
            lambdas.requireUnwritten(EPILOGUE, effects, "b", b);
        });
    }

    /** The same for any inputs, which the caller checks if the epilogue writes arrays. */
    public static void requireEpilogue(
            Launcher on, Arguments arguments, Product<?> product, Consumer<KernelEffects> inputs) {
        if (product.rows() == 0 || product.columns() == 0 || product.batches() == 0) {
            return;
        }
        KernelEffects effects = effectsOfEpilogue(on, product);
        Matrix result = product.out();
        Tensor<?> outputs = Tensor.of(
                result.array(),
                Layout.of(product.outerCount(), product.innerCount(), result.rows(), result.columns())
                        .withStrides(
                                result.outerStride(), result.innerStride(), result.rowStride(), result.columnStride())
                        .withOffset(result.offset()));
        if (effects.mayWriteArrays()) {
            new LambdaChecks(on, arguments).requireUnwritten(EPILOGUE, effects, "out", outputs);
            inputs.accept(effects);
        }
        if (!effects.readsOnlyOwnElementOf(outputs)) {
            throw arguments.refusal(
                    EPILOGUE + " may read other elements of out than the one that it replaces",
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
