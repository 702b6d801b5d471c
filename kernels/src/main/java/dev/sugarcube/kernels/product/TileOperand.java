package dev.sugarcube.kernels.product;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.transpose.TransposeKernel;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.FloatType;
import java.util.Arrays;

/**
 * A {@link Matrix} for tiles, without the repeats along its batch axes.
 *
 * @param outerStep what a step along the outer batch axis adds to a matrix's number; zero if it repeats there
 * @param isComputed whether the items make its tiles themselves
 */
public record TileOperand(
        TiledMatrix tiles,
        int outerStep,
        int innerStep,
        @Comptime boolean isComputed) {
    private static final int CHUNK_BYTES = 16;

    /** The shared memory through which some devices pass an accumulator's elements. */
    private static final int SUMS_BYTES_PER_ITEM = 28;

    /** For tiles that are copied. */
    public TileOperand(TiledMatrix tiles, int outerStep, int innerStep) {
        this(tiles, outerStep, innerStep, false);
    }

    public static TileOperand of(Matrix matrix, int outerCount, int innerCount, boolean isTf32) {
        int outer = matrix.outerStride() == 0 ? 1 : outerCount;
        int inner = matrix.innerStride() == 0 ? 1 : innerCount;
        Layout layout = matrix.layout(outer, inner);
        TiledMatrix tiles = isTf32 && matrix.array() instanceof FloatArray floats
                ? TiledMatrix.ofTf32(Tensor.of(floats, layout))
                : TiledMatrix.of(Tensor.of(matrix.array(), layout));
        return new TileOperand(tiles, outer == 1 ? 0 : inner, inner == 1 ? 0 : 1);
    }

    /** Whether the device has matrix units for arrays of this type, and the others have the same. */
    public static boolean hasUnits(DeviceInfo info, boolean allowsTf32, DeviceArray first, DeviceArray... others) {
        return Arrays.stream(others).allMatch(other -> other.getClass() == first.getClass())
                && ElementType.of(first) instanceof FloatType type
                && (type.bytes() == Short.BYTES || (allowsTf32 && type.bytes() == Float.BYTES))
                && info.has(type.matrixUnits());
    }

    /** The most that a tile with elements of two bytes takes, in either order. */
    public static int sharedBytes(DeviceInfo info, int rows, int columns) {
        int padding = info.has(DeviceFeature.ASYNC_TILE_COPIES) ? 0 : Math.max(rows, columns) * CHUNK_BYTES;
        return rows * columns * Short.BYTES + padding;
    }

    /** Whether a device takes a group with accumulators, and with tiles of so many bytes. */
    public static boolean fits(DeviceInfo info, int groupSize, int tileBytes) {
        return groupSize <= info.maxGroupSize() && tileBytes + groupSize * SUMS_BYTES_PER_ITEM <= info.maxSharedBytes();
    }

    static boolean isAligned(Matrix matrix, int outerCount, int innerCount) {
        return of(matrix, outerCount, innerCount, false).tiles().isAligned();
    }

    /** The matrix if its tiles take the fast way, or else a copy whose tiles do. */
    public static Matrix aligned(Launcher on, Scratch scratch, Matrix matrix, int outerCount, int innerCount) {
        if (isAligned(matrix, outerCount, innerCount)) {
            return matrix;
        }
        return matrix.isRowMajor()
                ? inRows(on, scratch, matrix, outerCount, innerCount)
                : inRows(on, scratch, matrix.transposed(), outerCount, innerCount)
                        .transposed();
    }

    /** A row-major copy, with columns of zeros up to a whole chunk. One too large to index is not made. */
    static Matrix inRows(Launcher on, Scratch scratch, Matrix matrix, int outerCount, int innerCount) {
        return inRows(on, scratch, matrix, ElementType.of(matrix.array()), outerCount, innerCount);
    }

    /** The same in another type. */
    static Matrix inRows(
            Launcher on, Scratch scratch, Matrix matrix, ElementType<?> type, int outerCount, int innerCount) {
        int outer = matrix.outerStride() == 0 ? 1 : outerCount;
        int inner = matrix.innerStride() == 0 ? 1 : innerCount;
        int rows = matrix.rows();
        int chunk = CHUNK_BYTES / type.bytes();
        long length = lengthInRows(matrix, type, outerCount, innerCount);
        if (length > Integer.MAX_VALUE) {
            return matrix;
        }
        int width = Math.ceilDiv(matrix.columns(), chunk) * chunk;
        DeviceArray copy = scratch.array(type, length);
        Matrix result = new Matrix(
                copy, 0, outer == 1 ? 0 : inner * rows * width, inner == 1 ? 0 : rows * width, rows, width, width, 1);
        if (matrix.rowStride() == 1
                && width == matrix.columns()
                && copy.getClass() == matrix.array().getClass()) {
            Tensor<?> in = Tensor.of(matrix.array(), matrix.transposed().layout(outer, inner));
            TransposeKernel.copy(
                    on.unchecked(), in, matrix.layout(outer, inner), Tensor.of(copy, result.layout(outer, inner)));
            return result;
        }
        on.unchecked().forEach(width / chunk, rows * outer * inner, (run, line) -> {
            int batch = line / rows;
            int start = matrix.start(batch / inner, batch % inner) + line % rows * matrix.rowStride();
            copyRun(ElementType.of(matrix.array()), matrix, start, run, copy, line * width);
        });
        return result;
    }

    static long lengthInRows(Matrix matrix, ElementType<?> type, int outerCount, int innerCount) {
        int chunk = CHUNK_BYTES / type.bytes();
        long matrices = (matrix.outerStride() == 0 ? 1L : outerCount) * (matrix.innerStride() == 0 ? 1 : innerCount);
        return Math.ceilDiv((long) matrix.columns(), chunk) * chunk * matrix.rows() * matrices;
    }

    private static <T extends Number> void copyRun(
            ElementType<T> type, Matrix matrix, int start, int run, DeviceArray copy, int line) {
        int chunk = CHUNK_BYTES / ElementType.of(copy).bytes();
        Registers<T> values = Registers.generate(
                chunk,
                i -> type.get(
                        matrix.array(),
                        start + Math.min(run * chunk + i, matrix.columns() - 1) * matrix.columnStride()));
        for (@Unroll int i = 0; i < chunk; i++) {
            int column = run * chunk + i;
            ElementType.store(copy, line + column, type.select(column < matrix.columns(), values.get(i), type.zero()));
        }
    }

    /** The number of a matrix for a {@link dev.sugarcube.TilePosition}. */
    public int matrixAt(int outer, int inner) {
        return outer * outerStep + inner * innerStep;
    }
}
