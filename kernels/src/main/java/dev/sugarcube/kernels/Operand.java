package dev.sugarcube.kernels;

import dev.sugarcube.TiledMatrix;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.product.operand.Factor;
import dev.sugarcube.kernels.product.operand.OperandArguments;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * An input of {@link Matrices#multiply} that is never stored as a whole: a function of row and column, or a {@link
 * QuantizedMatrix}. It is one matrix, or a batch of them along one axis. It owns nothing, and is immutable.
 *
 * {@snippet :
 * Operand toeplitz = Operand.of(n, n, (batch, row, column) -> taps.get(row - column + n - 1));
 * Matrices.multiply(gpu, toeplitz, x, y);
 * }
 *
 * <p>The function is kernel code. It is called only inside the matrices, in any order, and maybe many times for an element. One
 * that writes an array, or may read the product's output, is refused. Neighbouring items take neighbouring columns, so
 * describe a matrix whose columns lie together in memory by its transpose, and call {@link #transposed}.
 */
public sealed class Operand permits QuantizedMatrix {
    private static final Arguments OF = new Arguments("Operand.of");

    final OperandArguments.Input input;

    Operand(OperandArguments.Input input) {
        this.input = input;
    }

    /** A matrix of floats. */
    public static Operand of(int rows, int columns, TiledMatrix.Elements elements) {
        return of(TiledMatrix.Format.FLOAT, rows, columns, elements);
    }

    /** A matrix whose elements are rounded to a format. A product takes matrix units if its other input has that format too. */
    public static Operand of(TiledMatrix.Format format, int rows, int columns, TiledMatrix.Elements elements) {
        return of(format, List.of(rows, columns), elements);
    }

    /** A batch of matrices, like a tensor of three axes. The function's first argument counts along the first. */
    public static Operand of(
            TiledMatrix.Format format, int matrices, int rows, int columns, TiledMatrix.Elements elements) {
        return of(format, List.of(matrices, rows, columns), elements);
    }

    private static Operand of(TiledMatrix.Format format, List<Integer> shape, TiledMatrix.Elements elements) {
        Objects.requireNonNull(elements, "elements");
        int matrices = shape.size() > 2 ? shape.getFirst() : 1;
        int rows = shape.get(shape.size() - 2);
        if (shape.stream().anyMatch(size -> size < 0) || (long) matrices * rows > Integer.MAX_VALUE) {
            throw OF.refusal(
                    "the shape is " + shape, "give sizes that are not negative, with fewer than 2^31 rows in all");
        }
        Factor factor = Factor.Computed.of(format, matrices, rows, shape.getLast(), elements);
        return new Operand(new OperandArguments.Input(factor, shape, null));
    }

    /** Of each matrix. */
    public final int rows() {
        return input.factor().rows();
    }

    public final int columns() {
        return input.factor().columns();
    }

    /** A view with the rows and the columns of each matrix exchanged. */
    public final Operand transposed() {
        List<Integer> shape = new ArrayList<>(input.shape());
        shape.add(shape.remove(shape.size() - 2));
        return new Operand(new OperandArguments.Input(input.factor().transposed(), List.copyOf(shape), input.memory()));
    }
}
