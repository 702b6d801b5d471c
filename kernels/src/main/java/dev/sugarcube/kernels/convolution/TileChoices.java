package dev.sugarcube.kernels.convolution;

import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.kernels.product.Parts;
import dev.sugarcube.kernels.product.Product;
import dev.sugarcube.kernels.product.TensorCoreProduct;
import dev.sugarcube.kernels.product.TileOperand;
import dev.sugarcube.kernels.types.ElementType;
import java.util.List;

/**
 * The tiles that one kind of work chooses among, and a guess at their times. A layer's products are tall or deep, narrow, and only a
 * few waves long, so what counts most is how full the last wave is. The figures were fitted to a Hopper GPU, and only rank the choices.
 *
 * @param multiply the microseconds of a multiply-add in one multiprocessor
 * @param copy those of an element's way into a tile, which overlaps the products
 * @param store those of a stored sum
 * @param resident groups that are smaller than so many items run side by side, and partly hide each other's stores
 */
record TileChoices(double multiply, double copy, double store, int resident, List<TensorCoreProduct> sizes) {
    record Choice(TensorCoreProduct tiles, Parts parts, double microseconds) {}

    /** Each fills a multiprocessor's shared memory, and so gets a producer and is persistent. */
    private static final TileChoices WITH_COPY_ENGINE = new TileChoices(
            0.28e-6,
            19e-6,
            78e-6,
            0,
            List.of(
                    new TensorCoreProduct(128, 256, 64, 4, 256),
                    new TensorCoreProduct(192, 128, 64, 5, 384),
                    new TensorCoreProduct(128, 128, 128, 3, 256),
                    new TensorCoreProduct(128, 128, 64, 6, 256),
                    new TensorCoreProduct(256, 64, 64, 5, 256),
                    new TensorCoreProduct(64, 192, 64, 6, 128),
                    new TensorCoreProduct(64, 128, 128, 4, 128),
                    new TensorCoreProduct(64, 64, 128, 6, 128),
                    new TensorCoreProduct(128, 16, 64, 4, 128)));

    private static final TileChoices WITH_ASYNC_COPIES = new TileChoices(
            0.5e-6,
            42e-6,
            78e-6,
            256,
            List.of(
                    new TensorCoreProduct(128, 256, 64, 4, 256),
                    new TensorCoreProduct(128, 128, 64, 3, 256),
                    new TensorCoreProduct(128, 128, 32, 4, 128),
                    new TensorCoreProduct(256, 64, 64, 5, 256),
                    new TensorCoreProduct(128, 64, 64, 3, 128),
                    new TensorCoreProduct(64, 128, 64, 4, 128),
                    new TensorCoreProduct(64, 64, 64, 4, 128),
                    new TensorCoreProduct(128, 16, 64, 4, 128)));

    private static final TileChoices WITH_REGISTER_COPIES = new TileChoices(
            1.07e-6,
            68e-6,
            140e-6,
            256,
            List.of(
                    new TensorCoreProduct(128, 256, 32, 1, 256),
                    new TensorCoreProduct(128, 128, 64, 1, 256),
                    new TensorCoreProduct(128, 128, 32, 1, 128),
                    new TensorCoreProduct(128, 64, 32, 1, 128),
                    new TensorCoreProduct(64, 128, 32, 1, 128),
                    new TensorCoreProduct(64, 64, 32, 1, 128),
                    new TensorCoreProduct(128, 16, 32, 1, 128)));

    private static final TileChoices WITHOUT_UNITS = new TileChoices(
            7e-6,
            300e-6,
            78e-6,
            128,
            List.of(
                    new TensorCoreProduct(128, 64, 16, 2, 64),
                    new TensorCoreProduct(64, 64, 16, 2, 64),
                    new TensorCoreProduct(64, 16, 16, 2, 32)));

    /** Copies through registers leave room for only half as many sums. */
    private static final TileChoices WITHOUT_UNITS_OR_ASYNC_COPIES = new TileChoices(
            7e-6,
            300e-6,
            78e-6,
            128,
            List.of(
                    new TensorCoreProduct(128, 64, 16, 1, 128),
                    new TensorCoreProduct(64, 64, 16, 1, 128),
                    new TensorCoreProduct(64, 16, 16, 1, 32)));

    private static final TileChoices OF_DOUBLES = new TileChoices(
            7e-6,
            300e-6,
            78e-6,
            256,
            List.of(new TensorCoreProduct(64, 64, 16, 4, 128), new TensorCoreProduct(32, 32, 16, 2, 64)));

    /** It fits any device, and a software GPU compiles it soonest. */
    private static final TensorCoreProduct SMALLEST = new TensorCoreProduct(16, 32, 16, 1, 32);

    /** Hopper's copy engine unfolds so many channels of two bytes at a time. */
    private static final int BOX_CHANNELS = 64;

    /** In microseconds: the launch that adds the parts, and each partial sum's way there. */
    private static final double ADDING = 2;

    private static final double PER_PARTIAL_SUM = 1.2e-6;

    /** For a driver that does not tell: the multiprocessors of the GPU behind the figures. */
    private static final int USUAL_UNITS = 132;

    /** Parts are tried that give each multiprocessor up to so many groups. */
    private static final int MAX_WAVES = 4;

    /** Longer sums are split, so that late terms do not drown in the rounding, as long as the partial sums are few. */
    private static final int MAX_DEPTH = 1 << 14;

    private static final int MAX_PARTIAL_SUMS = 1 << 24;

    static TileChoices of(DeviceInfo info, Layer<?> layer) {
        int bytes = ElementType.of(layer.in().array()).bytes();
        if (!info.isGpu()) {
            return new TileChoices(
                    WITHOUT_UNITS.multiply, WITHOUT_UNITS.copy, WITHOUT_UNITS.store, 0, List.of(SMALLEST));
        } else if (bytes == Double.BYTES) {
            return OF_DOUBLES;
        } else if (!TileOperand.hasUnits(info, false, layer.in().array())) {
            return info.has(DeviceFeature.ASYNC_TILE_COPIES) ? WITHOUT_UNITS : WITHOUT_UNITS_OR_ASYNC_COPIES;
        } else if (!info.has(DeviceFeature.ASYNC_TILE_COPIES)) {
            return WITH_REGISTER_COPIES;
        }
        boolean suitsEngine = layer.isPointwise() || layer.groupChannels() % BOX_CHANNELS == 0;
        return suitsEngine && WITH_COPY_ENGINE.sizes.getFirst().fits(info) ? WITH_COPY_ENGINE : WITH_ASYNC_COPIES;
    }

    /** The earlier size wins a tie. */
    Choice fastest(DeviceInfo info, Product<?> product, int elementBytes) {
        int units = info.computeUnits().orElse(USUAL_UNITS);
        long least = Math.min(product.depth() / MAX_DEPTH, MAX_PARTIAL_SUMS / product.tiles(1, 1));
        Choice best = new Choice(SMALLEST, Parts.of(product.depth(), (int) least, 1), Double.POSITIVE_INFINITY);
        for (TensorCoreProduct tiles : sizes) {
            for (int waves = 0; waves <= MAX_WAVES && tiles.fits(info, elementBytes); waves++) {
                long parts = Math.max((long) waves * units / product.tiles(tiles.rows(), tiles.columns()), least);
                Choice choice = choice(product, tiles, Parts.of(product.depth(), (int) parts, tiles.depth()), units);
                best = choice.microseconds() < best.microseconds() ? choice : best;
            }
        }
        return best;
    }

    private Choice choice(Product<?> product, TensorCoreProduct tiles, Parts parts, int units) {
        long waves = Math.ceilDiv(product.tiles(tiles.rows(), tiles.columns()) * parts.count(), units);
        int together = Math.max(resident / tiles.groupSize(), 1);
        int area = tiles.rows() * tiles.columns();
        // Partial sums are floats, and so take twice the bytes.
        double storing = area * store * Math.min(parts.count(), 2) / Math.sqrt(together);
        double terms = Math.ceil((double) Math.min(parts.length(), product.depth()) / tiles.depth()) * tiles.depth();
        double each = terms * Math.max(area * multiply, (tiles.rows() + tiles.columns()) * copy) + storing;
        double adding = parts.count() == 1 ? 0 : ADDING + PER_PARTIAL_SUM * product.tiles(1, 1) * parts.count();
        return new Choice(tiles, parts, Math.ceilDiv(waves, together) * together * each + adding);
    }
}
