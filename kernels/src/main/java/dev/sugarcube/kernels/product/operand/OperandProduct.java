package dev.sugarcube.kernels.product.operand;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.product.Finish;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.product.Parts;
import dev.sugarcube.kernels.product.Product;
import dev.sugarcube.kernels.product.ProductShape;
import dev.sugarcube.kernels.product.SplitProduct;
import dev.sugarcube.kernels.types.ElementType;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A product of {@link Factor}s.
 *
 * @param product gives the sizes, the output and the epilogue. Its own inputs have the factors' shapes, and are never read.
 */
public record OperandProduct(Product<Float> product, Factor a, Factor b) {
    /** With more rows or columns than this, tiles are faster. */
    private static final int MAX_VECTORS = 8;

    /** Matrix units decode weights once for all vectors, at about the cost of this many. */
    private static final int MAX_VECTORS_BESIDE_UNITS = 4;

    private static final int MAX_VECTORS_ON_CPU = 2;

    public static OperandProduct of(ProductShape shape, Factor a, Factor b, Finish<Float> finish) {
        Matrix out = shape.out();
        Product<Float> product = new Product<>(
                ElementType.floats(),
                new Matrix(out.array(), 0, 0, 0, a.rows(), 0, a.columns(), 0),
                new Matrix(out.array(), 0, 0, 0, b.rows(), 0, b.columns(), 0),
                out,
                shape.outerCount(),
                shape.innerCount(),
                finish,
                false,
                null);
        return new OperandProduct(product, a, b);
    }

    OperandProduct transposed() {
        return new OperandProduct(product.transposed(), b.transposed(), a.transposed());
    }

    /** Runs a kernel on the parts of the sums, as {@link SplitProduct} does. The factors' functions keep their checks. */
    void inParts(Launcher on, Parts parts, Consumer<OperandProduct> kernel) {
        SplitProduct.run(on, product, parts, (_, part) -> kernel.accept(new OperandProduct(part, a, b)));
    }

    public void run(Launcher on) {
        if (product.outerCount() == 0 || product.innerCount() == 0 || product.rows() == 0 || product.columns() == 0) {
            return;
        }
        OperandProduct folded = b.isShared() ? folded() : transposed().folded();
        boolean isTall = folded.product.rows() >= folded.product.columns();
        OperandProduct tall = isTall ? folded : folded.transposed();
        DeviceInfo info = on.device().info();
        int vectors = tall.product.columns();
        boolean isQuantized = tall.a instanceof Factor.Quantized;
        int most = isQuantized && OperandTiles.usesUnits(info, tall) ? MAX_VECTORS_BESIDE_UNITS : MAX_VECTORS;
        boolean isFew = vectors <= (info.runsInJvm() ? MAX_VECTORS_ON_CPU : most);
        boolean hasNoTiles = info.runsInJvm() && !CpuPanels.take(product);
        if (product.depth() > 0
                && isQuantized
                && tall.a.isRowMajor()
                && (isFew || hasNoTiles)
                && PreparedVectors.fit(tall)) {
            QuantizedVectors.run(on, tall);
        } else if (product.depth() == 0 || (isFew && !isQuantized) || hasNoTiles) {
            FewVectors.run(on, tall);
        } else if (info.runsInJvm()) {
            CpuPanels.run(on, folded);
        } else {
            OperandTiles.run(on, folded);
        }
    }

    /** A batch of left matrices that meet one on the right becomes one tall matrix if its strides allow, so that one is read once. */
    private OperandProduct folded() {
        if (product.batches() == 1 || !b.isShared() || !(a instanceof Factor.Stored left)) {
            return this;
        }
        Matrix rows = stacked(left.matrix());
        Matrix out = stacked(product.out());
        if (rows == null || out == null) {
            return this;
        }
        Finish<Float> own = product.finish();
        int height = product.rows();
        Finish<Float> finish = own instanceof Finish.Unchanged
                ? own
                : (sum, _, row, column) -> own.apply(sum, row / height, row % height, column);
        return of(new ProductShape(1, 1, out), Factor.Stored.of(rows), b, finish);
    }

    /** The matrices of the batch one below the other, or null if no one stride leads through their rows. */
    private @Nullable Matrix stacked(Matrix matrix) {
        int[] sizes = {matrix.rows(), product.innerCount(), product.outerCount()};
        int[] strides = {matrix.rowStride(), matrix.innerStride(), matrix.outerStride()};
        int rows = 1;
        int stride = 0;
        for (int axis = 0; axis < sizes.length; axis++) {
            stride = rows == 1 ? strides[axis] : stride;
            if (sizes[axis] > 1 && strides[axis] != (long) stride * rows) {
                return null;
            }
            rows *= sizes[axis];
        }
        return new Matrix(matrix.array(), matrix.offset(), 0, 0, rows, stride, matrix.columns(), matrix.columnStride());
    }
}
