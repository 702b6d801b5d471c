package dev.sugarcube.kernels.product;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Unrolling;

/** Picks the kernel for a product. */
public final class ProductPlan {
    /** With so few rows or columns, a tile would be mostly empty. */
    private static final int MAX_VECTORS = 8;

    /** Shorter sums are not worth sharing among items. */
    private static final int MIN_SHARED_DEPTH = 33;

    /** A matrix with fewer elements would leave most of the smallest tile empty. */
    private static final int MIN_TILED_ELEMENTS = 128;

    /** With short sums, one with fewer than this does not repay a tile's start. */
    private static final int MIN_SHALLOW_ELEMENTS = 200;

    private ProductPlan() {}

    public static <T extends Number> void run(Launcher on, Product<T> product) {
        if (product.outerCount() == 0 || product.innerCount() == 0 || product.rows() == 0 || product.columns() == 0) {
            return;
        }
        DeviceInfo info = on.device().info();
        if (product.depth() == 0) {
            DirectProduct.run(on, product);
        } else if (info.runsInJvm()) {
            CpuProduct.run(on, product);
        } else {
            onGpu(on, info, product);
        }
    }

    private static <T extends Number> void onGpu(Launcher on, DeviceInfo info, Product<T> product) {
        Product<T> rowMajor = product.out().isRowMajor() ? product : product.transposed();
        boolean isShallow = product.depth() < MIN_SHARED_DEPTH;
        boolean isTiny = product.rows() * product.columns() < (isShallow ? MIN_SHALLOW_ELEMENTS : MIN_TILED_ELEMENTS);
        boolean isVectors = Math.min(product.rows(), product.columns()) <= MAX_VECTORS
                && (isTiny || !TensorCorePlan.suitsVectors(info, product));
        boolean takesUnits = !isVectors && !isTiny && TensorCorePlan.suits(info, product);
        if (!takesUnits && PackedProduct.suits(info, product)) {
            PackedProduct.run(on, product, words -> onGpu(on, info, words));
        } else if (!Unrolling.suits(info) || (isVectors ? isShallow : isTiny)) {
            SplitProduct.run(on, rowMajor, DirectProduct.partsFor(product), DirectProduct::run);
        } else if (isVectors) {
            Product<T> tall = product.columns() <= product.rows() ? product : product.transposed();
            SplitProduct.run(on, tall, VectorProduct.partsFor(info, tall), VectorProduct::run);
        } else if (takesUnits) {
            TensorCorePlan.run(on, rowMajor);
        } else {
            TiledProduct.run(on, rowMajor);
        }
    }
}
