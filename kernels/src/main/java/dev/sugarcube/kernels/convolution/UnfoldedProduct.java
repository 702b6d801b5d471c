package dev.sugarcube.kernels.convolution;

import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Launcher;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.product.Finish;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.product.Parts;
import dev.sugarcube.kernels.product.Product;
import dev.sugarcube.kernels.product.SplitProduct;
import dev.sugarcube.kernels.product.TensorCoreProduct;
import dev.sugarcube.kernels.product.TileOperand;
import dev.sugarcube.kernels.types.ElementType;
import java.util.List;

/** Picks the tiles and the split for a layer's products with its unfolded input, whose results are often narrow. */
final class UnfoldedProduct {
    private static final List<TensorCoreProduct> WITH_ASYNC_COPIES = List.of(
            new TensorCoreProduct(128, 256, 64, 4, 256),
            new TensorCoreProduct(128, 128, 64, 3, 128),
            new TensorCoreProduct(128, 64, 64, 4, 128),
            new TensorCoreProduct(64, 128, 64, 4, 128),
            new TensorCoreProduct(64, 64, 64, 4, 128),
            new TensorCoreProduct(128, 16, 64, 4, 128));

    private static final List<TensorCoreProduct> WITH_REGISTER_COPIES = List.of(
            new TensorCoreProduct(128, 128, 32, 1, 128),
            new TensorCoreProduct(128, 64, 32, 1, 128),
            new TensorCoreProduct(64, 128, 32, 1, 128),
            new TensorCoreProduct(64, 64, 32, 1, 128),
            new TensorCoreProduct(128, 16, 32, 1, 128));

    private static final List<TensorCoreProduct> OF_FLOATS = List.of(
            new TensorCoreProduct(128, 64, 16, 2, 64),
            new TensorCoreProduct(64, 64, 16, 2, 64),
            new TensorCoreProduct(64, 16, 16, 2, 32));

    private static final List<TensorCoreProduct> OF_DOUBLES =
            List.of(new TensorCoreProduct(64, 64, 16, 4, 128), new TensorCoreProduct(32, 32, 16, 2, 64));

    private static final List<TensorCoreProduct> ON_CPU = List.of(
            new TensorCoreProduct(128, 128, 128, 1, 128),
            new TensorCoreProduct(64, 128, 128, 1, 64),
            new TensorCoreProduct(128, 64, 128, 1, 64),
            new TensorCoreProduct(16, 128, 64, 1, 32));

    /** It fits any device, and a software GPU compiles it soonest. */
    private static final TensorCoreProduct SMALLEST = new TensorCoreProduct(16, 32, 16, 1, 32);

    private static final double COPY = 68;
    private static final double START = 256;
    private static final double ADDING = 7e6;
    private static final double PER_PARTIAL_SUM = 7;

    private record Choice(TensorCoreProduct tiles, Parts parts, double cost) {}

    private UnfoldedProduct() {}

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
        boolean hasUnits = TileOperand.hasUnits(info, false, layer.in().array());
        int units = GroupSizes.units(info);
        Choice best = new Choice(SMALLEST, Parts.of(product.depth(), 1, 1), Double.POSITIVE_INFINITY);
        for (TensorCoreProduct tiles : candidates(info, bytes, hasUnits)) {
            for (int waves = 0; waves <= 2 && fits(info, tiles, bytes); waves++) {
                long wanted = (long) waves * units / product.tiles(tiles.rows(), tiles.columns());
                Choice choice = choice(product, tiles, (int) wanted, units);
                best = choice.cost() < best.cost() ? choice : best;
            }
        }
        TensorCoreProduct tiles = best.tiles();
        TileOperand left = new TileOperand(a, 0, 1);
        TileOperand right = new TileOperand(b, 0, 1);
        SplitProduct.run(on, product, best.parts(), (next, part) -> tiles.launch(next, part, left, right, bytes));
    }

    private static boolean fits(DeviceInfo info, TensorCoreProduct tiles, int elementBytes) {
        int stage = TileOperand.sharedBytes(info, tiles.rows(), tiles.depth())
                + TileOperand.sharedBytes(info, tiles.depth(), tiles.columns());
        return TileOperand.fits(info, tiles.groupSize(), tiles.stages() * stage * elementBytes / Short.BYTES);
    }

    private static List<TensorCoreProduct> candidates(DeviceInfo info, int elementBytes, boolean hasUnits) {
        if (!info.isGpu() && !info.runsInJvm()) {
            return List.of(SMALLEST);
        }
        if (elementBytes == Double.BYTES) {
            return OF_DOUBLES;
        }
        if (info.runsInJvm()) {
            return ON_CPU;
        }
        if (!hasUnits) {
            return OF_FLOATS;
        }
        return info.has(DeviceFeature.ASYNC_TILE_COPIES) ? WITH_ASYNC_COPIES : WITH_REGISTER_COPIES;
    }

    private static Choice choice(Product<?> product, TensorCoreProduct tiles, int wantedParts, int units) {
        Parts parts = Parts.of(product.depth(), wantedParts, tiles.depth());
        long groups = Math.ceilDiv(product.tiles(tiles.rows(), tiles.columns()) * parts.count(), units);
        double term = tiles.rows() * tiles.columns() + COPY * (tiles.rows() + tiles.columns());
        double sums = (double) product.tiles(1, 1) * parts.count();
        double adding = parts.count() == 1 ? 0 : 2 * (ADDING + PER_PARTIAL_SUM * sums);
        return new Choice(tiles, parts, groups * (parts.length() + START) * term + adding);
    }
}
