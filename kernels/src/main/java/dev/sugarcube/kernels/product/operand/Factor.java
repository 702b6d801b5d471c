package dev.sugarcube.kernels.product.operand;

import dev.sugarcube.BFloat16Array;
import dev.sugarcube.Comptime;
import dev.sugarcube.Float8E4M3Array;
import dev.sugarcube.Float8E5M2Array;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.product.Product;
import dev.sugarcube.kernels.product.TileOperand;
import dev.sugarcube.kernels.product.quantized.Blocks;
import dev.sugarcube.kernels.types.ElementType;
import org.jspecify.annotations.Nullable;

/** An input of a product: matrices in an array, from a function, or in quantised blocks. */
public sealed interface Factor {
    int rows();

    int columns();

    /** Whether a row's elements are likely to lie closer together in memory than a column's. */
    boolean isRowMajor();

    /** Whether the whole batch has the same matrix. */
    boolean isShared();

    Factor transposed();

    /** A format of at least two bytes that holds the elements, or null for weights, which take that of the other factor. */
    TiledMatrix.@Nullable Format format();

    /** Takes the number of a matrix in the product's batch. */
    float get(Product<?> product, int batch, int row, int column);

    /** The format is the factor's own, or that of floats. */
    TileOperand tiles(Launcher on, Scratch scratch, Product<?> product, TiledMatrix.Format format);

    /** Of matrices that lie along the last batch axis, or of one for all, that which meets a matrix of the product. */
    private static int matrixOf(int matrices, Product<?> product, int batch) {
        return Math.min(batch % product.innerCount(), matrices - 1);
    }

    private static TileOperand operand(TiledMatrix tiles, int matrices, boolean isTransposed) {
        return new TileOperand(isTransposed ? tiles.transposed() : tiles, 0, matrices == 1 ? 0 : 1, true);
    }

    /** The flags tell which strides are one, so that neighbours can be loaded at once. */
    record Stored(
            Matrix matrix,
            @Comptime boolean hasDenseRows,
            @Comptime boolean hasDenseColumns) implements Factor {
        public static Stored of(Matrix matrix) {
            return new Stored(matrix, matrix.columnStride() == 1, matrix.rowStride() == 1);
        }

        @Override
        public int rows() {
            return matrix.rows();
        }

        @Override
        public int columns() {
            return matrix.columns();
        }

        @Override
        public boolean isRowMajor() {
            return matrix.isRowMajor();
        }

        @Override
        public boolean isShared() {
            return matrix.outerStride() == 0 && matrix.innerStride() == 0;
        }

        @Override
        public Stored transposed() {
            return of(matrix.transposed());
        }

        @Override
        public TiledMatrix.Format format() {
            return switch (matrix.array()) {
                case FloatArray _ -> TiledMatrix.Format.FLOAT;
                case BFloat16Array _ -> TiledMatrix.Format.BFLOAT16;
                default -> TiledMatrix.Format.HALF;
            };
        }

        @Override
        public float get(Product<?> product, int batch, int row, int column) {
            int start = matrix.start(batch / product.innerCount(), batch % product.innerCount());
            int down = hasDenseColumns ? row : row * matrix.rowStride();
            int across = hasDenseRows ? column : column * matrix.columnStride();
            return ElementType.floats().load(matrix.array(), start + down + across);
        }

        @Override
        public TileOperand tiles(Launcher on, Scratch scratch, Product<?> product, TiledMatrix.Format format) {
            int outer = product.outerCount();
            int inner = product.innerCount();
            if (format == format() && matrix.elementBytes() > 1) {
                Matrix aligned = TileOperand.aligned(on, scratch, matrix, outer, inner);
                return TileOperand.of(aligned, outer, inner, false);
            }
            Stored lines = isRowMajor() ? this : transposed();
            TiledMatrix widened = TiledMatrix.computed(
                    format,
                    outer * inner,
                    lines.rows(),
                    lines.columns(),
                    (batch, row, column) -> lines.get(product, batch, row, column));
            return new TileOperand(isRowMajor() ? widened : widened.transposed(), inner, 1, true);
        }
    }

    /** The height and the width are those that the function knows. */
    record Computed(
            TiledMatrix.Elements elements,
            TiledMatrix.Format format,
            TiledMatrix.Elements rounded,
            int matrices,
            int height,
            int width,
            @Comptime boolean isTransposed)
            implements Factor {
        public static Computed of(
                TiledMatrix.Format format, int matrices, int rows, int columns, TiledMatrix.Elements elements) {
            TiledMatrix.Elements rounded = switch (format) {
                case HALF -> (m, r, c) -> Float.float16ToFloat(Float.floatToFloat16(elements.get(m, r, c)));
                case BFLOAT16 -> (m, r, c) -> BFloat16Array.fromBits(BFloat16Array.toBits(elements.get(m, r, c)));
                case E4M3 -> (m, r, c) -> Float8E4M3Array.fromBits(Float8E4M3Array.toBits(elements.get(m, r, c)));
                case E5M2 -> (m, r, c) -> Float8E5M2Array.fromBits(Float8E5M2Array.toBits(elements.get(m, r, c)));
                case BYTE -> (m, r, c) -> (byte) elements.get(m, r, c);
                case TF32, FLOAT -> elements;
            };
            return switch (format) {
                case E4M3, E5M2, BYTE ->
                    new Computed(rounded, TiledMatrix.Format.HALF, rounded, matrices, rows, columns, false);
                default -> new Computed(elements, format, rounded, matrices, rows, columns, false);
            };
        }

        @Override
        public int rows() {
            return isTransposed ? width : height;
        }

        @Override
        public int columns() {
            return isTransposed ? height : width;
        }

        @Override
        public boolean isRowMajor() {
            return !isTransposed;
        }

        @Override
        public boolean isShared() {
            return matrices == 1;
        }

        @Override
        public Computed transposed() {
            return new Computed(elements, format, rounded, matrices, height, width, !isTransposed);
        }

        @Override
        public float get(Product<?> product, int batch, int row, int column) {
            return rounded.get(
                    matrixOf(matrices, product, batch), isTransposed ? column : row, isTransposed ? row : column);
        }

        @Override
        public TileOperand tiles(Launcher on, Scratch scratch, Product<?> product, TiledMatrix.Format wanted) {
            TiledMatrix tiles =
                    TiledMatrix.computed(wanted, matrices, height, width, wanted == format ? elements : rounded);
            return operand(tiles, matrices, isTransposed);
        }
    }

    record Quantized(Blocks blocks, @Comptime boolean isTransposed) implements Factor {
        @Override
        public int rows() {
            return isTransposed ? blocks.columns() : blocks.rows();
        }

        @Override
        public int columns() {
            return isTransposed ? blocks.rows() : blocks.columns();
        }

        @Override
        public boolean isRowMajor() {
            return !isTransposed;
        }

        @Override
        public boolean isShared() {
            return blocks.matrices() == 1;
        }

        @Override
        public Quantized transposed() {
            return new Quantized(blocks, !isTransposed);
        }

        @Override
        public TiledMatrix.@Nullable Format format() {
            return null;
        }

        int matrixOf(Product<?> product, int batch) {
            return Factor.matrixOf(blocks.matrices(), product, batch);
        }

        @Override
        public float get(Product<?> product, int batch, int row, int column) {
            return blocks.get(matrixOf(product, batch), isTransposed ? column : row, isTransposed ? row : column);
        }

        @Override
        public TileOperand tiles(Launcher on, Scratch scratch, Product<?> product, TiledMatrix.Format format) {
            return operand(blocks.tiles(format), blocks.matrices(), isTransposed);
        }
    }
}
