package dev.sugarcube.kernels.convolution;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Launcher;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.kernels.product.Finish;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.product.Product;
import dev.sugarcube.kernels.product.SplitProduct;
import dev.sugarcube.kernels.product.TensorCoreProduct;
import dev.sugarcube.kernels.product.TileOperand;
import dev.sugarcube.kernels.types.ElementType;

/** A layer's products of tiled matrices, of which one may be its unfolded input. */
final class LayerProduct {
    private LayerProduct() {}

    /** Each of the matrices has one for each group. */
    static <T extends Number> void run(
            Launcher on, Layer<T> layer, TiledMatrix a, TiledMatrix b, Matrix out, Finish<T> finish) {
        // The product's own factors only tell the length of the sums.
        Product<T> product = new Product<>(
                layer.type(),
                new Matrix(out.array(), 0, 0, 0, out.rows(), 0, a.columns(), 0),
                new Matrix(out.array(), 0, 0, 0, a.columns(), 0, out.columns(), 0),
                out,
                1,
                layer.groups(),
                finish,
                false,
                null);
        if (out.isRowMajor()) {
            run(on, layer, product, a, b);
        } else {
            run(on, layer, product.transposed(), b.transposed(), a.transposed());
        }
    }

    private static void run(Launcher on, Layer<?> layer, Product<?> product, TiledMatrix a, TiledMatrix b) {
        DeviceInfo info = on.device().info();
        int bytes = ElementType.of(layer.in().array()).bytes();
        TileChoices.Choice best = TileChoices.of(info, layer).fastest(info, product, bytes);
        TensorCoreProduct tiles = best.tiles();
        TileOperand left = new TileOperand(a, 0, 1);
        TileOperand right = new TileOperand(b, 0, 1);
        SplitProduct.run(on, product, best.parts(), (next, part) -> tiles.launch(next, part, left, right, bytes));
    }
}
