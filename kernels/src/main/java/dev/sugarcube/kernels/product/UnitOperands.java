package dev.sugarcube.kernels.product;

import dev.sugarcube.ByteArray;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.Float8Array;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.FloatType;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The form in which a device's matrix units take the factors of a product.
 *
 * @param type that of the factors, or one of 16 bits to which fp8 is widened, which is exact
 */
record UnitOperands(Product<?> product, ElementType<?> type) {
    /** For each term of the sums. With more, a copy of the right factor costs little beside the product. */
    private static final int MAX_TRANSPOSED_ROWS = 8;

    /** Null if they cannot take them. */
    static @Nullable UnitOperands of(DeviceInfo info, Product<?> product) {
        DeviceArray a = product.a().array();
        DeviceArray b = product.b().array();
        ElementType<?> type = ElementType.of(a instanceof Float8Array ? b : a);
        boolean hasUnits;
        if (a instanceof ByteArray || a instanceof DoubleArray) {
            hasUnits = info.has(
                    a instanceof ByteArray ? DeviceFeature.BYTE_MATRIX_UNITS : DeviceFeature.DOUBLE_MATRIX_UNITS);
        } else if (a instanceof Float8Array && b instanceof Float8Array) {
            type = info.has(DeviceFeature.FLOAT8_MATRIX_UNITS) ? type : ElementType.halves();
            hasUnits = info.has(((FloatType) type).matrixUnits());
        } else if (a instanceof Float8Array || b instanceof Float8Array) {
            hasUnits = TileOperand.hasUnits(info, false, a instanceof Float8Array ? b : a);
        } else {
            hasUnits = TileOperand.hasUnits(info, product.allowsTf32(), a, b);
        }
        return hasUnits ? new UnitOperands(product, type) : null;
    }

    boolean needNoCopies() {
        return Stream.of(product.a(), product.b().transposed())
                .allMatch(matrix -> !isWidened(matrix)
                        && !isTurned(matrix)
                        && TileOperand.isAligned(matrix, product.outerCount(), product.innerCount()));
    }

    /** Whether the copies that must be made can be indexed. */
    boolean canBeCopied() {
        return Stream.of(product.a(), product.b())
                .filter(this::isWidened)
                .map(matrix -> matrix.isRowMajor() ? matrix : matrix.transposed())
                .allMatch(matrix -> TileOperand.lengthInRows(matrix, type, product.outerCount(), product.innerCount())
                        <= Integer.MAX_VALUE);
    }

    /** A factor, or a copy that the units take at their full speed. The matrix's columns are the terms of the sums. */
    Matrix prepare(Launcher on, Scratch scratch, Matrix matrix, boolean isLeft) {
        int outer = product.outerCount();
        int inner = product.innerCount();
        if (!isWidened(matrix)) {
            return isTurned(matrix) && !(isLeft && type.bytes() == Float.BYTES)
                    ? TileOperand.inRows(on, scratch, matrix, outer, inner)
                    : TileOperand.aligned(on, scratch, matrix, outer, inner);
        }
        return matrix.isRowMajor()
                ? TileOperand.inRows(on, scratch, matrix, type, outer, inner)
                : TileOperand.inRows(on, scratch, matrix.transposed(), type, outer, inner)
                        .transposed();
    }

    /** Tf32 may lie either way in a left factor. So the product's transpose can spare a copy, at the price of slower stores. */
    boolean areBetterTransposed() {
        return type.bytes() == Float.BYTES
                && isTurned(product.b().transposed())
                && !isTurned(product.a())
                && product.rows() / MAX_TRANSPOSED_ROWS <= product.depth();
    }

    private boolean isWidened(Matrix matrix) {
        return matrix.elementBytes() < type.bytes();
    }

    /** The units transpose only elements of two bytes, and doubles. */
    private boolean isTurned(Matrix matrix) {
        return (type.bytes() == Byte.BYTES || type.bytes() == Float.BYTES) && !matrix.isRowMajor();
    }
}
