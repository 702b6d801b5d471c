package dev.sugarcube.kernels.product;

import dev.sugarcube.Tuner;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;
import java.util.List;

/**
 * A batch of products {@code out = finish(a b)} whose shapes fit. A matrix's number in the batch is {@code outer *
 * innerCount + inner}. The kernels clamp their indices, which lets the compiler prove all checks but an epilogue's.
 *
 * @param allowsTf32 whether floats may be rounded to ten bits of fraction before they are multiplied
 */
public record Product<T extends Number>(
        RealType<T> type,
        Matrix a,
        Matrix b,
        Matrix out,
        int outerCount,
        int innerCount,
        Finish<T> finish,
        boolean allowsTf32) {
    int batches() {
        return outerCount * innerCount;
    }

    int rows() {
        return out.rows();
    }

    int columns() {
        return out.columns();
    }

    /** The length of each sum. */
    int depth() {
        return a.columns();
    }

    double multiplications() {
        return (double) batches() * rows() * columns() * depth();
    }

    /** How many tiles of a size cover the output. */
    long tiles(int tileRows, int tileColumns) {
        return (long) batches() * Math.ceilDiv(rows(), tileRows) * Math.ceilDiv(columns(), tileColumns);
    }

    /** A name for a tuner, with what matters to a kernel's speed beside the sizes. */
    <C> Tuner<C> tuner(String kernel, List<C> candidates) {
        // Every candidate takes any size, so rounding spares each new size the tuner's trial.
        return Tuner.of(kernel + " of " + describe(a) + " and " + describe(b), candidates)
                .forSizes(rounded(batches()), rounded(rows()), rounded(columns()), rounded(depth()));
    }

    private static long rounded(long size) {
        return size <= 1 ? size : Long.highestOneBit(size - 1) << 1;
    }

    private static String describe(Matrix matrix) {
        boolean isWide = (matrix.isRowMajor() ? matrix : matrix.transposed()).hasRunsOf(Tiling.RUN);
        return (isWide ? "aligned " : "")
                + (matrix.isRowMajor() ? "rows in a " : "columns in a ")
                + matrix.array().getClass().getSimpleName();
    }

    int start(Matrix matrix, int batch) {
        return matrix.start(batch / innerCount, batch % innerCount);
    }

    /** The same work, with the roles of rows and columns exchanged. */
    Product<T> transposed() {
        return new Product<>(
                type,
                b.transposed(),
                a.transposed(),
                out.transposed(),
                outerCount,
                innerCount,
                finish.transposed(),
                allowsTf32);
    }

    /** Finishes and stores one element. */
    void store(T sum, int batch, int row, int column) {
        int index = start(out, batch) + row * out.rowStride() + column * out.columnStride();
        ElementType.store(out.array(), index, finish.apply(sum, batch, row, column));
    }
}
