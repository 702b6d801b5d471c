package dev.sugarcube.kernels.product;

import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Scratch;
import java.util.List;

/** Prepares the operands of a product on the matrix units, and picks its tiles. */
public final class TensorCorePlan {
    /** Each list has its best guess first. */
    public record Choices(List<TensorCoreProduct> large, List<TensorCoreProduct> medium, TensorCoreProduct small) {
        public static Choices of(DeviceInfo info) {
            return info.has(DeviceFeature.ASYNC_TILE_COPIES) ? WITH_ASYNC_COPIES : WITH_REGISTER_COPIES;
        }
    }

    private static final Choices WITH_ASYNC_COPIES = new Choices(
            List.of(
                    new TensorCoreProduct(128, 256, 64, 4, 256),
                    new TensorCoreProduct(128, 128, 64, 4, 256),
                    new TensorCoreProduct(128, 128, 32, 4, 128)),
            List.of(new TensorCoreProduct(64, 128, 64, 4, 128), new TensorCoreProduct(64, 128, 64, 3, 128)),
            new TensorCoreProduct(64, 64, 64, 4, 128));

    /** A second stage costs more here, in groups that no longer run side by side, than it saves. */
    private static final Choices WITH_REGISTER_COPIES = new Choices(
            List.of(
                    new TensorCoreProduct(128, 256, 32, 1, 256),
                    new TensorCoreProduct(128, 128, 32, 1, 128),
                    new TensorCoreProduct(256, 128, 32, 1, 256)),
            List.of(new TensorCoreProduct(64, 128, 32, 1, 128)),
            new TensorCoreProduct(64, 64, 32, 1, 128));

    /** In multiplications. Below this, a search would take longer than thousands of calls. */
    private static final long WORTH_TUNING = 1L << 35;

    /** About the number of a large GPU's compute units. */
    private static final int BUSY_GROUPS = 128;

    private TensorCorePlan() {}

    static boolean suits(DeviceInfo info, Product<?> product) {
        return TileOperand.hasUnits(
                        info,
                        product.allowsTf32(),
                        product.a().array(),
                        product.b().array())
                && Choices.of(info).small().fits(info);
    }

    @SuppressWarnings("unchecked") // No matrix units take doubles.
    static <T extends Number> void run(Launcher on, Product<T> suited) {
        Product<Float> product = (Product<Float>) suited;
        try (Scratch scratch = new Scratch(on)) {
            Matrix left = operand(on, scratch, product, product.a());
            Matrix right =
                    operand(on, scratch, product, product.b().transposed()).transposed();
            product.tuner("tensor cores' product", candidates(on.device().info(), product))
                    .run(on, tiles -> tiles.launch(on, product, left, right));
        }
    }

    /** The matrix's columns are the terms of the sums. The units transpose only elements of two bytes. */
    private static Matrix operand(Launcher on, Scratch scratch, Product<?> product, Matrix matrix) {
        return matrix.elementBytes() > Short.BYTES && !matrix.isRowMajor()
                ? TileOperand.inRows(on, scratch, matrix, product.outerCount(), product.innerCount())
                : TileOperand.aligned(on, scratch, matrix, product.outerCount(), product.innerCount());
    }

    private static List<TensorCoreProduct> candidates(DeviceInfo info, Product<?> product) {
        Choices choices = Choices.of(info);
        for (List<TensorCoreProduct> sizes : List.of(choices.large(), choices.medium())) {
            List<TensorCoreProduct> suitable = sizes.stream()
                    .filter(tiles -> tiles.fits(info))
                    .limit(product.multiplications() < WORTH_TUNING ? 1 : sizes.size())
                    .toList();
            if (!suitable.isEmpty() && keepsBusy(product, suitable.getFirst())) {
                return suitable;
            }
        }
        return List.of(choices.small());
    }

    private static boolean keepsBusy(Product<?> product, TensorCoreProduct tiles) {
        return product.rows() > tiles.rows() / 2
                && product.columns() > tiles.columns() / 2
                && product.tiles(tiles.rows(), tiles.columns()) >= BUSY_GROUPS * 3 / 4;
    }
}
