package dev.sugarcube.kernels.product;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.ElementType;

/**
 * Matrices of one shape in an array, along two batch axes, as plain numbers for a kernel. The stride of an axis of size
 * one is zero, so that it spoils no alignment.
 */
public record Matrix(
        DeviceArray array,
        int offset,
        int outerStride,
        int innerStride,
        int rows,
        int rowStride,
        int columns,
        int columnStride) {
    public static final int MAX_RANK = 4;

    /** The last two axes are the rows and the columns. Axes that are missing in front have size one. */
    public static Matrix of(Tensor<?> tensor) {
        Layout layout = tensor.layout();
        return new Matrix(
                tensor.array(),
                layout.offset(),
                stride(layout, 3),
                stride(layout, 2),
                size(layout, 1),
                stride(layout, 1),
                size(layout, 0),
                stride(layout, 0));
    }

    /** The size of an axis that is counted from the last. */
    public static int size(Layout layout, int fromLast) {
        return fromLast < layout.rank() ? layout.size(layout.rank() - 1 - fromLast) : 1;
    }

    private static int stride(Layout layout, int fromLast) {
        return size(layout, fromLast) == 1 ? 0 : layout.stride(layout.rank() - 1 - fromLast);
    }

    public Matrix transposed() {
        return new Matrix(array, offset, outerStride, innerStride, columns, columnStride, rows, rowStride);
    }

    /** The index of one matrix's first element. */
    public int start(int outer, int inner) {
        return offset + outer * outerStride + inner * innerStride;
    }

    /** With four axes. One of the batch along which the matrix repeats has size one. */
    Layout layout(int outerCount, int innerCount) {
        return Layout.of(outerStride == 0 ? 1 : outerCount, innerStride == 0 ? 1 : innerCount, rows, columns)
                .withStrides(outerStride, innerStride, rowStride, columnStride)
                .withOffset(offset);
    }

    public int elementBytes() {
        return ElementType.of(array).bytes();
    }

    /** Whether each row is made of whole, aligned runs of that many neighbours, which is a power of two. */
    public boolean hasRunsOf(int width) {
        return columnStride == 1 && (offset | outerStride | innerStride | rowStride | columns) % width == 0;
    }

    /**
     * Stores a run of the row that starts at an index, as far as it exists.
     *
     * @param isWhole whether the rows are whole, aligned runs
     */
    public void storeRun(Cells<? extends Number> values, int first, int line, int left, boolean isWhole) {
        if (!isWhole) {
            for (@Unroll int lane = 0; lane < Tiling.RUN; lane++) {
                if (left + lane < columns) {
                    ElementType.store(array, line + (left + lane) * columnStride, values.get(first + lane));
                }
            }
        } else if (left <= columns - Tiling.RUN) {
            for (@Unroll int lane = 0; lane < Tiling.RUN; lane++) {
                ElementType.store(array, line + left + lane, values.get(first + lane));
            }
        }
    }

    /** Whether elements lie closer together along a row than along a column. */
    public boolean isRowMajor() {
        return rows == 1 || (columns > 1 && Math.abs(columnStride) <= Math.abs(rowStride));
    }
}
