package dev.sugarcube.kernels.product;

import dev.sugarcube.ByteArray;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.types.ElementType;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A product of bytes without matrix units, as one of ints that hold four terms each, and whose product is their dot product. */
final class PackedProduct {
    /** A factor is worth copying if each of its elements is used so often. */
    private static final int MIN_USES = 32;

    private PackedProduct() {}

    static boolean suits(DeviceInfo info, Product<?> product) {
        return product.a().array() instanceof ByteArray
                && info.has(DeviceFeature.NATIVE_BYTE_DOTS)
                && Stream.of(product, product.transposed())
                        .allMatch(side -> isPacked(side, side.a()) || isWorthCopying(side));
    }

    /** Whether rows are made of whole words. */
    private static boolean isPacked(Product<?> product, Matrix matrix) {
        return matrix.columnStride() == 1
                && matrix.isRowMajor()
                && TileOperand.isAligned(matrix, product.outerCount(), product.innerCount());
    }

    private static boolean isWorthCopying(Product<?> product) {
        ElementType<?> bytes = ElementType.of(product.a().array());
        return product.columns() >= MIN_USES
                && TileOperand.lengthInRows(product.a(), bytes, product.outerCount(), product.innerCount())
                        <= Integer.MAX_VALUE;
    }

    @SuppressWarnings("unchecked") // Bytes are summed as ints.
    static void run(Launcher on, Product<?> suited, Consumer<Product<Integer>> kernel) {
        Product<Integer> product = (Product<Integer>) suited;
        try (Scratch scratch = new Scratch(on)) {
            kernel.accept(new Product<>(
                    ElementType.packedBytes(),
                    words(on, scratch, product, product.a()),
                    words(on, scratch, product, product.b().transposed()).transposed(),
                    product.out(),
                    product.outerCount(),
                    product.innerCount(),
                    product.finish(),
                    false,
                    null));
        }
    }

    private static Matrix words(Launcher on, Scratch scratch, Product<?> product, Matrix factor) {
        int outer = product.outerCount();
        int inner = product.innerCount();
        Matrix bytes = isPacked(product, factor) ? factor : TileOperand.inRows(on, scratch, factor, outer, inner);
        int end = bytes.start(outer - 1, inner - 1) + (bytes.rows() - 1) * bytes.rowStride() + bytes.columns();
        return new Matrix(
                bytes.array().slice(bytes.offset(), end - bytes.offset()).asInts(),
                0,
                bytes.outerStride() / Integer.BYTES,
                bytes.innerStride() / Integer.BYTES,
                bytes.rows(),
                bytes.rowStride() / Integer.BYTES,
                bytes.columns() / Integer.BYTES,
                1);
    }
}
