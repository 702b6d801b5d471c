package dev.sugarcube;

import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.Source;

/**
 * A tensor as a batch of matrices that kernels read and write in {@linkplain Tile tiles}. Its last two axes are the
 * rows and the columns, and the matrices are numbered in row-major order of the others. It is made on the host, owns
 * nothing, and is safe for use by any thread.
 *
 * <p>Any sizes and strides work. A kernel is recompiled when the element format changes, when the matrix changes
 * between row-major and column-major, when {@link #isAligned()} changes, and when the batch needs a different number of
 * strides.
 */
public final class TiledMatrix {
    final Source source;

    private TiledMatrix(Tensor<?> tensor, MatrixFormat format) {
        Layout layout = tensor.layout();
        if (layout.rank() < 2) {
            throw new IllegalArgumentException("A tiled matrix needs rows and columns, but the tensor has " + layout
                    + ".\nFix: give it two axes or more.");
        }
        DeviceArray array = tensor.array();
        this.source = new Source(array, array.view.offset() * format.bytes(), layout, format);
    }

    /**
     * The matrices of a tensor of halves, bfloat16s or floats. Floats are multiplied with all their bits, and so without
     * matrix units.
     *
     * @throws IllegalArgumentException for another array, or fewer than two axes
     */
    public static TiledMatrix of(Tensor<?> tensor) {
        return new TiledMatrix(
                tensor,
                switch (tensor.array()) {
                    case HalfArray _ -> MatrixFormat.HALF;
                    case BFloat16Array _ -> MatrixFormat.BFLOAT16;
                    case FloatArray _ -> MatrixFormat.FLOAT;
                    default ->
                        throw new IllegalArgumentException("A tiled matrix holds halves, bfloat16s or floats, not "
                                + tensor.array() + ".\nFix: convert the elements with a kernel.");
                });
    }

    /** Like {@link #of}, for floats of which a product may use only the first 11 bits, as matrix units do. */
    public static TiledMatrix ofTf32(Tensor<FloatArray> tensor) {
        return new TiledMatrix(tensor, MatrixFormat.TF32);
    }

    public int rows() {
        return source.rows();
    }

    public int columns() {
        return source.columns();
    }

    /**
     * Whether tiles can use fast copies. They can if the rows, or else the columns, are contiguous and do not overlap,
     * and the start and the length of each are multiples of 16 bytes.
     */
    public boolean isAligned() {
        return source.isAligned();
    }
}
