package dev.sugarcube.kernels;

import dev.sugarcube.ByteArray;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.product.Finish;
import dev.sugarcube.kernels.product.Product;
import dev.sugarcube.kernels.product.ProductArguments;
import dev.sugarcube.kernels.product.ProductPlan;
import dev.sugarcube.kernels.product.operand.OperandArguments;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.SumType;
import java.io.Serializable;

/**
 * Matrix products.
 *
 * {@snippet :
 * Matrices.multiply(gpu, x, weights.transposed(0, 1), y, (sum, batch, row, column) -> sum + bias.get(column));
 * }
 *
 * <p>The last two axes of a tensor are its rows and columns, with any strides. Up to two axes before them make a batch,
 * along which an input repeats if it lacks the axis or has size one there. An input of rank one is a vector: a row on the
 * left and a column on the right, whose axis the output lacks.
 *
 * <p>Floats, halves, bfloat16s and fp8 may be mixed, and are added as floats. Doubles go only with doubles. Bytes go only with
 * bytes, and are added exactly as ints, which the output holds as they are or as floating-point numbers.
 */
public final class Matrices {
    /**
     * A step that is fused into a product. It is kernel code. One that writes the product's tensors is refused, and so is
     * one that reads any element of the output but the one that it replaces.
     */
    @FunctionalInterface
    public interface Epilogue extends Serializable {
        /**
         * The value to store for a sum.
         *
         * @param sum the element of the product
         * @param batch the matrix's number, counted along the last batch axis first
         */
        float apply(float sum, int batch, int row, int column);
    }

    /** An {@link Epilogue} of doubles. */
    @FunctionalInterface
    public interface DoubleEpilogue extends Serializable {
        /**
         * The value to store for a sum.
         *
         * @param sum the element of the product
         * @param batch the matrix's number, counted along the last batch axis first
         */
        double apply(double sum, int batch, int row, int column);
    }

    /** An {@link Epilogue} of ints, for products of bytes. */
    @FunctionalInterface
    public interface IntEpilogue extends Serializable {
        /**
         * The value to store for a sum.
         *
         * @param sum the element of the product
         * @param batch the matrix's number, counted along the last batch axis first
         */
        int apply(int sum, int batch, int row, int column);
    }

    private static final Arguments MULTIPLY_BYTES = new Arguments("Matrices.multiplyBytes");
    private static final Arguments MULTIPLY = new Arguments("Matrices.multiply");
    private static final Arguments MULTIPLY_TF32 = new Arguments("Matrices.multiplyTf32");
    private static final Arguments MULTIPLY_DOUBLES = new Arguments("Matrices.multiplyDoubles");

    private Matrices() {}

    /**
     * Overwrites {@code out} with the product of {@code a} and {@code b}, neither of which it may overlap.
     *
     * @param a the left factor
     * @param b the right factor
     */
    public static void multiply(Launcher on, Tensor<?> a, Tensor<?> b, Tensor<?> out) {
        ProductArguments arguments = new ProductArguments(MULTIPLY, a, b, out);
        if (a.array() instanceof DoubleArray) {
            run(on, arguments, ElementType.doubles(), new Finish.Unchanged<>(), false);
        } else if (a.array() instanceof ByteArray) {
            run(on, arguments, ElementType.ints(), new Finish.Unchanged<>(), false);
        } else {
            run(on, arguments, ElementType.floats(), new Finish.Unchanged<>(), false);
        }
    }

    /**
     * Stores what the epilogue makes of each element of the product. Doubles need {@link #multiplyDoubles}. The exact
     * sum of a product of bytes is rounded to a float for it.
     *
     * @param epilogue maps each element of the product before it is stored
     */
    public static void multiply(Launcher on, Tensor<?> a, Tensor<?> b, Tensor<?> out, Epilogue epilogue) {
        ProductArguments arguments = new ProductArguments(MULTIPLY, a, b, out);
        if (a.array() instanceof ByteArray) {
            Finish<Integer> finish = (sum, batch, row, column) -> epilogue.apply(sum.floatValue(), batch, row, column);
            run(on, arguments, ElementType.ints(), finish, false);
        } else {
            Finish<Float> finish = epilogue::apply;
            run(on, arguments, ElementType.floats(), finish, false);
        }
    }

    /**
     * Stores what the epilogue makes of each exact element of a product of bytes, cast to the output's type.
     *
     * @param epilogue maps each element of the product before it is stored
     */
    public static void multiplyBytes(
            Launcher on, Tensor<ByteArray> a, Tensor<ByteArray> b, Tensor<?> out, IntEpilogue epilogue) {
        Finish<Integer> finish = epilogue::apply;
        run(on, new ProductArguments(MULTIPLY_BYTES, a, b, out), ElementType.ints(), finish, false);
    }

    /** A product whose right input is a function or quantised weights. The tensors hold floats, halves or bfloat16s. */
    public static void multiply(Launcher on, Tensor<?> a, Operand b, Tensor<?> out) {
        run(on, OperandArguments.Input.of(a, true, out), b.input, out, new Finish.Unchanged<>());
    }

    /**
     * The same, with an epilogue.
     *
     * @param epilogue maps each element of the product before it is stored
     */
    public static void multiply(Launcher on, Tensor<?> a, Operand b, Tensor<?> out, Epilogue epilogue) {
        run(on, OperandArguments.Input.of(a, true, out), b.input, out, epilogue::apply);
    }

    /** A product whose left input is a function or quantised weights. The tensors hold floats, halves or bfloat16s. */
    public static void multiply(Launcher on, Operand a, Tensor<?> b, Tensor<?> out) {
        run(on, a.input, OperandArguments.Input.of(b, false, out), out, new Finish.Unchanged<>());
    }

    /**
     * The same, with an epilogue.
     *
     * @param epilogue maps each element of the product before it is stored
     */
    public static void multiply(Launcher on, Operand a, Tensor<?> b, Tensor<?> out, Epilogue epilogue) {
        run(on, a.input, OperandArguments.Input.of(b, false, out), out, epilogue::apply);
    }

    /** A product of two functions or quantised matrices. The output holds floats, halves or bfloat16s. */
    public static void multiply(Launcher on, Operand a, Operand b, Tensor<?> out) {
        run(on, a.input, b.input, out, new Finish.Unchanged<>());
    }

    /**
     * The same, with an epilogue.
     *
     * @param epilogue maps each element of the product before it is stored
     */
    public static void multiply(Launcher on, Operand a, Operand b, Tensor<?> out, Epilogue epilogue) {
        run(on, a.input, b.input, out, epilogue::apply);
    }

    /**
     * Stores what the epilogue makes of each element of a product of doubles.
     *
     * @param epilogue maps each element of the product before it is stored
     */
    public static void multiplyDoubles(
            Launcher on,
            Tensor<DoubleArray> a,
            Tensor<DoubleArray> b,
            Tensor<DoubleArray> out,
            DoubleEpilogue epilogue) {
        Finish<Double> finish = epilogue::apply;
        run(on, new ProductArguments(MULTIPLY_DOUBLES, a, b, out), ElementType.doubles(), finish, false);
    }

    /**
     * Like {@link #multiply(Launcher, Tensor, Tensor, Tensor)}, but a device with tensor cores may keep only ten bits of
     * each input's fraction.
     */
    public static void multiplyTf32(Launcher on, Tensor<FloatArray> a, Tensor<FloatArray> b, Tensor<?> out) {
        Finish<Float> finish = new Finish.Unchanged<>();
        run(on, new ProductArguments(MULTIPLY_TF32, a, b, out), ElementType.floats(), finish, true);
    }

    /**
     * Like {@link #multiplyTf32(Launcher, Tensor, Tensor, Tensor)}, with an epilogue.
     *
     * @param epilogue maps each element of the product before it is stored
     */
    public static void multiplyTf32(
            Launcher on, Tensor<FloatArray> a, Tensor<FloatArray> b, Tensor<?> out, Epilogue epilogue) {
        Finish<Float> finish = epilogue::apply;
        run(on, new ProductArguments(MULTIPLY_TF32, a, b, out), ElementType.floats(), finish, true);
    }

    private static void run(
            Launcher on, OperandArguments.Input a, OperandArguments.Input b, Tensor<?> out, Finish<Float> finish) {
        new OperandArguments(MULTIPLY, a, b, out).product(on, finish).run(on.overwriting(out));
    }

    private static <T extends Number> void run(
            Launcher on, ProductArguments tensors, SumType<T> type, Finish<T> finish, boolean allowsTf32) {
        Product<T> product = tensors.product(type, finish, allowsTf32);
        if (!(finish instanceof Finish.Unchanged)) {
            tensors.requireEpilogue(on, product);
        }
        ProductPlan.run(on.overwriting(tensors.out()), product);
    }
}
