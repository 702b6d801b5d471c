package dev.sugarcube;

import dev.sugarcube.compiler.ir.abi.TensorMap;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.Formats;
import dev.sugarcube.routines.tiles.common.MatrixBatch;
import dev.sugarcube.routines.tiles.common.Source;
import dev.sugarcube.routines.tiles.computed.ComputedSource;
import dev.sugarcube.routines.tiles.computed.DecodedRuns;
import dev.sugarcube.routines.tiles.computed.ElementRuns;
import dev.sugarcube.routines.tiles.computed.GatheredRuns;
import dev.sugarcube.routines.tiles.computed.Runs;
import dev.sugarcube.routines.tiles.computed.Unfolding;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;

/**
 * A tensor as a batch of matrices that kernels read and write in {@linkplain Tile tiles}. Its last two axes are the
 * rows and the columns, and the matrices are numbered in row-major order of the others. It is made on the host, owns
 * nothing, and is safe for use by any thread.
 *
 * <p>Any sizes and strides work. A kernel is recompiled when the element format changes, when the matrix changes
 * between row-major and column-major, when {@link #isAligned()} changes, and when the batch needs a different number of
 * strides.
 *
 * <p>The elements can also come from functions: see {@link #computed}, {@link #gathered} and {@link #decoded}. Those are
 * kernel code. Any item may call them, more than once for a position and at any time after the pipeline has started, but
 * only inside the matrix and the tiles that the kernel asks for. Such a matrix cannot be stored to.
 */
public final class TiledMatrix {
    /** What a function's elements are rounded to. Tiles of one format can be multiplied, wherever they come from. */
    public enum Format {
        HALF,
        BFLOAT16,
        /** Floats, of which a product may use only the first 11 bits. */
        TF32,
        FLOAT,
        E4M3,
        E5M2,
        /** Signed bytes, to which the elements are cast. */
        BYTE
    }

    /** Gives one element of a batch of matrices. */
    @FunctionalInterface
    public interface Elements extends Serializable {
        float get(int matrix, int row, int column);
    }

    /** Gives the index in an array of the run that starts at a column, or a negative number for a run of zeros. */
    @FunctionalInterface
    public interface Indices extends Serializable {
        int indexOf(int matrix, int row, int column);
    }

    /** Fills {@code words} with what is needed to decode the run that starts at a column. */
    @FunctionalInterface
    public interface Loader extends Serializable {
        void load(int matrix, int row, int column, int[] words);
    }

    /** Fills in the elements of a run, from the words that were loaded for it. */
    @FunctionalInterface
    public interface Decoder extends Serializable {
        void decode(int[] words, float[] elements);
    }

    /**
     * How windows slide along one axis of some images. A tap is one of a window's pixels.
     *
     * @param stride the distance between windows
     * @param dilation the distance between taps
     * @param origin the coordinate of the first window's first tap, which is negative with padding
     */
    public record Slide(int windows, int taps, int stride, int dilation, int origin) {
        /** @throws IllegalArgumentException for a negative count, a distance below 1, or a tap beyond an int's range */
        public Slide {
            long last = origin + (windows - 1L) * stride + (taps - 1L) * dilation;
            if (windows < 0 || taps < 0 || stride < 1 || dilation < 1 || last > Integer.MAX_VALUE) {
                throw new IllegalArgumentException("An axis cannot have " + windows + " windows with stride " + stride
                        + " and " + taps + " taps with dilation " + dilation + ".\nFix: give counts from 0 and"
                        + " distances from 1 up, which keep each tap's coordinate below 2^31.");
            }
        }
    }

    private static final int LEAST_RUN = 8;
    private static final int LONGEST_RUN = 64;
    private static final int MAX_WORDS = 64;

    final MatrixBatch source;

    private TiledMatrix(MatrixBatch source) {
        this.source = source;
    }

    private static TiledMatrix of(Tensor<?> tensor, MatrixFormat format) {
        Layout layout = tensor.layout();
        if (layout.rank() < 2) {
            throw new IllegalArgumentException("A tiled matrix needs rows and columns, but the tensor has " + layout
                    + ".\nFix: give it two axes or more.");
        }
        DeviceArray array = tensor.array();
        return new TiledMatrix(new Source(array, array.view.offset() * format.bytes(), layout, format));
    }

    /**
     * The matrices of a tensor of floating-point numbers, bytes or ints. Floats are multiplied with all their bits, and so
     * without matrix units. Ints are not multiplied, only stored.
     *
     * @throws IllegalArgumentException for another array, or fewer than two axes
     */
    public static TiledMatrix of(Tensor<?> tensor) {
        return of(tensor, formatOf(tensor.array()));
    }

    private static MatrixFormat formatOf(DeviceArray array) {
        MatrixFormat format = Formats.of(array);
        if (format == null) {
            throw new IllegalArgumentException("A tiled matrix holds floating-point numbers, bytes or ints, not "
                    + array + ".\nFix: convert the elements with a kernel.");
        }
        return format;
    }

    /** Like {@link #of}, for floats of which a product may use only the first 11 bits, as matrix units do. */
    public static TiledMatrix ofTf32(Tensor<FloatArray> tensor) {
        return of(tensor, MatrixFormat.TF32);
    }

    /**
     * Matrices whose elements a function gives.
     *
     * @param matrices how many the batch has
     * @throws IllegalArgumentException for a negative size
     */
    public static TiledMatrix computed(Format format, int matrices, int rows, int columns, Elements elements) {
        MatrixFormat own = MatrixFormat.valueOf(format.name());
        Runs runs = new ElementRuns(Objects.requireNonNull(elements, "elements"), chunkOf(own), true);
        return of(runs, own, matrices, rows, columns);
    }

    /**
     * Matrices whose rows are made of runs of 16 bytes from an array, such as 8 halves or 4 floats. A device copies
     * each at once, and ahead of its use. An index that is no multiple of a run's length, or whose run passes the array's
     * end, is a fault. The launch must not write the array.
     *
     * @param matrices how many the batch has
     * @param columns a multiple of a run's length
     * @throws IllegalArgumentException for another array, or sizes that do not fit
     */
    public static TiledMatrix gathered(DeviceArray array, int matrices, int rows, int columns, Indices indices) {
        return gathered(array, formatOf(array), matrices, rows, columns, indices);
    }

    /** Like {@link #gathered}, for floats as {@link #ofTf32} takes them. */
    public static TiledMatrix gatheredTf32(FloatArray array, int matrices, int rows, int columns, Indices indices) {
        return gathered(array, MatrixFormat.TF32, matrices, rows, columns, indices);
    }

    private static TiledMatrix gathered(
            DeviceArray array, MatrixFormat format, int matrices, int rows, int columns, Indices indices) {
        int length = chunkOf(format);
        requireWholeRuns(columns, length);
        boolean isAligned = array.length() >= length && array.view.offset() % length == 0;
        Runs runs =
                new GatheredRuns(array, Objects.requireNonNull(indices, "indices"), format.code(), length, isAligned);
        return of(runs, format, matrices, rows, columns);
    }

    /**
     * The windows over a batch of images, as the left factor of a convolution (im2col). Nothing is copied. There is a matrix for
     * each group of channels, a row for each window of each image, and a column for each of the group's channels under each tap,
     * all in row-major order. What lies outside an image is zero. The launch must not write the array.
     *
     * @param images with the axes {@code [image, spatial..., channel]}. Each group of each pixel must be made of aligned runs, as
     *     {@link #gathered} takes them.
     * @param groups into how many equal parts the channels fall
     * @param slides one for each of the one to three spatial axes
     * @throws IllegalArgumentException for arguments that do not fit
     */
    public static TiledMatrix unfolded(Tensor<?> images, int groups, Slide... slides) {
        Layout layout = images.layout();
        int run = chunkOf(formatOf(images.array()));
        Unfolding unfolding = Unfolding.of(layout, groups, List.of(slides), run);
        return gathered(images.array(), groups, unfolding.rows(), unfolding.columns(), unfolding);
    }

    /**
     * Matrices of packed data, such as quantised weights, whose rows are made of runs. One item loads a run's words into
     * its registers while the tile before is in use, and later decodes them. So the loader should only load. Both
     * arrays stay in registers if the functions' loops are {@linkplain Unroll unrolled}.
     *
     * @param matrices how many the batch has
     * @param columns a multiple of a run's length, as the width of each tile must be
     * @param runLength 16, 32 or 64, or 8 if an element has more than one byte
     * @param words how many the loader may fill, from 1 to 64. They start as zeros.
     * @throws IllegalArgumentException for sizes that do not fit
     */
    public static TiledMatrix decoded(
            Format format,
            int matrices,
            int rows,
            int columns,
            int runLength,
            int words,
            Loader loader,
            Decoder decoder) {
        int least = Math.max(LEAST_RUN, chunkOf(MatrixFormat.valueOf(format.name())));
        if (runLength < least || runLength > LONGEST_RUN || Integer.bitCount(runLength) != 1) {
            throw new IllegalArgumentException("A run cannot have " + runLength + " elements.\nFix: give it "
                    + (least == LEAST_RUN ? "8, " : "") + "16, 32 or 64.");
        }
        if (words < 1 || words > MAX_WORDS) {
            throw new IllegalArgumentException(
                    "A run cannot be loaded as " + words + " words.\nFix: give it from 1 to " + MAX_WORDS + ".");
        }
        requireWholeRuns(columns, runLength);
        Runs runs = new DecodedRuns(
                Objects.requireNonNull(loader, "loader"), Objects.requireNonNull(decoder, "decoder"), runLength, words);
        return of(runs, MatrixFormat.valueOf(format.name()), matrices, rows, columns);
    }

    private static TiledMatrix of(Runs runs, MatrixFormat format, int matrices, int rows, int columns) {
        if (matrices < 0 || rows < 0 || columns < 0) {
            throw new IllegalArgumentException("A batch cannot have " + matrices + " matrices of " + rows + " x "
                    + columns + ".\nFix: give sizes that are not negative.");
        }
        return new TiledMatrix(new ComputedSource(runs, format, matrices, rows, columns, false));
    }

    private static int chunkOf(MatrixFormat format) {
        return TensorMap.PLANE_BYTES / format.bytes();
    }

    private static void requireWholeRuns(int columns, int runLength) {
        if (columns % runLength != 0) {
            throw new IllegalArgumentException("Rows of " + columns + " elements cannot be made of runs of " + runLength
                    + ".\nFix: pad the rows, or use TiledMatrix.computed.");
        }
    }

    /** The same elements with rows and columns exchanged. A function keeps its own, so its runs go down the columns. */
    public TiledMatrix transposed() {
        return new TiledMatrix(source.transposed());
    }

    public int rows() {
        return source.rows();
    }

    public int columns() {
        return source.columns();
    }

    /**
     * Whether tiles can use fast copies. They can if the rows, or else the columns, are contiguous and do not overlap,
     * and the start and the length of each are multiples of 16 bytes. Those of functions can, unless they gather from a
     * slice that starts elsewhere.
     */
    public boolean isAligned() {
        return source.isAligned();
    }
}
