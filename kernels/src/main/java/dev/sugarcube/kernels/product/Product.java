package dev.sugarcube.kernels.product;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Tuner;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.SumType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A batch of products {@code out = finish(a b)} whose shapes fit. A matrix's number in the batch is {@code outer *
 * innerCount + inner}. The kernels clamp their indices, which lets the compiler prove all checks but an epilogue's.
 *
 * @param allowsTf32 whether floats may be rounded to ten bits of fraction before they are multiplied
 * @param parts if not null, each part of the sums has an output of its own, and the batch repeats for each part
 */
public record Product<T extends Number>(
        SumType<T> type,
        Matrix a,
        Matrix b,
        Matrix out,
        int outerCount,
        int innerCount,
        Finish<T> finish,
        boolean allowsTf32,
        @Nullable Parts parts) {
    public int batches() {
        return parts == null ? outerCount * innerCount : parts.count() * outerCount * innerCount;
    }

    /** The outer size of the output's batch. */
    int outerOutputs() {
        return parts == null ? outerCount : parts.count() * outerCount;
    }

    /** The same sums in parts, whose unfinished results go to an array, part after part. */
    Product<T> inParts(Parts cut, DeviceArray partial) {
        int each = rows() * columns();
        Matrix results = new Matrix(partial, 0, innerCount * each, each, rows(), columns(), columns(), 1);
        return new Product<>(type, a, b, results, outerCount, innerCount, new Finish.Unchanged<>(), allowsTf32, cut);
    }

    /** Which matrix of the factors' batch makes one of the output's. */
    public int factorsOf(int batch) {
        return parts == null ? batch : batch % (outerCount * innerCount);
    }

    int partOf(int batch) {
        return parts == null ? 0 : batch / (outerCount * innerCount);
    }

    public int firstTerm(int batch) {
        return parts == null ? 0 : partOf(batch) * parts.length();
    }

    /** The index of the first element of {@code a} that goes into one matrix of the output. */
    int aStart(int batch) {
        return start(a, factorsOf(batch)) + firstTerm(batch) * a.columnStride();
    }

    int bStart(int batch) {
        return start(b, factorsOf(batch)) + firstTerm(batch) * b.rowStride();
    }

    /** The length of the sums of one matrix of the output. */
    public int depth(int batch) {
        return parts == null ? depth() : Math.min(parts.length(), depth() - firstTerm(batch));
    }

    public int rows() {
        return out.rows();
    }

    public int columns() {
        return out.columns();
    }

    /** The length of each whole sum. */
    public int depth() {
        return a.columns();
    }

    public double multiplications() {
        return (double) outerCount * innerCount * rows() * columns() * depth();
    }

    /** How many tiles of a size cover the output. */
    public long tiles(int tileRows, int tileColumns) {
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
    public Product<T> transposed() {
        return new Product<>(
                type,
                b.transposed(),
                a.transposed(),
                out.transposed(),
                outerCount,
                innerCount,
                finish.transposed(),
                allowsTf32,
                parts);
    }

    /**
     * Finishes and stores a run of a row, as far as it exists.
     *
     * @param isWhole whether the output's rows are whole, aligned runs
     */
    void storeRun(Cells<T> sums, int first, int batch, int row, int left, boolean isWhole) {
        if (!isWhole) {
            for (@Unroll int lane = 0; lane < Tiling.RUN; lane++) {
                int column = left + lane;
                if (column < columns()) {
                    store(sums.get(first + lane), batch, row, column);
                }
            }
        } else if (left <= columns() - Tiling.RUN) {
            // An epilogue's branches and checks would part the stores.
            Registers<Number> results = Registers.generate(
                    Tiling.RUN, lane -> finish.apply(sums.get(first + lane), batch, row, left + lane));
            int index = start(out, batch) + row * out.rowStride() + left;
            for (@Unroll int lane = 0; lane < Tiling.RUN; lane++) {
                ElementType.store(out.array(), index + lane, results.get(lane));
            }
        }
    }

    /** Finishes and stores one element. */
    public void store(T sum, int batch, int row, int column) {
        int index = start(out, batch) + row * out.rowStride() + column * out.columnStride();
        ElementType.store(out.array(), index, finish.apply(sum, batch, row, column));
    }
}
