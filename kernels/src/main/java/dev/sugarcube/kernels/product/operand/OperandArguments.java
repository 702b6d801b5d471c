package dev.sugarcube.kernels.product.operand;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.KernelEffects;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.common.LambdaChecks;
import dev.sugarcube.kernels.product.Finish;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.product.ProductArguments;
import dev.sugarcube.kernels.product.ProductShape;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.FloatType;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks the arguments of a product of factors. */
public record OperandArguments(Arguments arguments, Input a, Input b, Tensor<?> out) {
    /**
     * A factor as the caller gave it.
     *
     * @param memory where its elements lie, unless a function gives them
     */
    public record Input(
            Factor factor, List<Integer> shape, @Nullable DeviceArray memory) {
        /** A vector is a row on the left, and a column on the right. */
        public static Input of(Tensor<?> given, boolean isLeft, Tensor<?> out) {
            Tensor<?> tensor = Arguments.apart(given, out);
            Matrix matrix = Matrix.of(tensor);
            return new Input(
                    Factor.Stored.of(isLeft || tensor.layout().rank() > 1 ? matrix : matrix.transposed()),
                    Arrays.stream(Arguments.shape(tensor)).boxed().toList(),
                    Arguments.span(tensor));
        }

        private Tensor<?> apart(Tensor<?> out) {
            return memory == null ? out : Arguments.apart(out, memory);
        }

        private int[] sizes() {
            return shape.stream().mapToInt(Integer::intValue).toArray();
        }
    }

    public OperandArguments {
        out = b.apart(a.apart(out));
    }

    public OperandProduct product(Launcher on, Finish<Float> finish) {
        requireFloats("out", out.array());
        ProductShape shape = ProductShape.of(arguments, a.sizes(), b.sizes(), out);
        require(on, "a", a);
        require(on, "b", b);
        OperandProduct work = OperandProduct.of(shape, a.factor(), b.factor(), finish);
        if (!(finish instanceof Finish.Unchanged)) {
            ProductArguments.requireEpilogue(on, arguments, work.product(), effects -> {
                requireUnwritten(effects, "a", a);
                requireUnwritten(effects, "b", b);
            });
        }
        return work;
    }

    private void require(Launcher on, String name, Input input) {
        DeviceArray memory = input.memory();
        if (memory != null) {
            if (input.factor() instanceof Factor.Stored) {
                requireFloats(name, memory);
            }
            arguments.requireApart("out", Arguments.span(out), name, memory);
        } else if (input.factor() instanceof Factor.Computed function
                && !input.shape().contains(0)) {
            TiledMatrix.Elements elements = function.elements();
            int matrices = function.matrices();
            int rows = function.height();
            KernelEffects effects = on.effectsOf(function.width(), matrices * rows, (column, line) -> {
                var _ = elements.get(line / rows, line % rows, column);
            });
            new LambdaChecks(on, arguments).requireHarmless("the function of " + name, effects, "out", out);
        }
    }

    private void requireFloats(String name, DeviceArray array) {
        if (!(ElementType.of(array) instanceof FloatType)) {
            throw arguments.refusal(
                    name + " is a " + array.getClass().getSimpleName(),
                    "use floats, halves, bfloat16s or fp8 beside a function or quantised weights");
        }
    }

    private void requireUnwritten(KernelEffects effects, String name, Input input) {
        DeviceArray memory = input.memory();
        if (input.factor() instanceof Factor.Computed && effects.mayWriteArrays()) {
            throw arguments.refusal(
                    ProductArguments.EPILOGUE + " writes an array, which the function of " + name + " might read",
                    "return the value, and write other arrays in a kernel after the call");
        }
        if (memory != null && effects.mayWrite(memory)) {
            throw arguments.refusal(
                    ProductArguments.EPILOGUE + " may write " + name,
                    "leave " + name + " to the call, and return the value");
        }
    }
}
