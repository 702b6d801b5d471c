package dev.sugarcube.kernels.product.operand;

import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Launcher;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Parts;
import dev.sugarcube.kernels.product.Product;
import dev.sugarcube.kernels.product.TensorCoreProduct;
import dev.sugarcube.kernels.product.TileOperand;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Picks the format and the tiles for a product of factors on a GPU, with or without matrix units. */
public final class OperandTiles {
    /** Each list goes from the largest to the smallest. The right factor is the costlier, so tall tiles make less of it. */
    private static final List<TensorCoreProduct> WITH_ASYNC_COPIES = List.of(
            new TensorCoreProduct(256, 128, 64, 4, 256),
            new TensorCoreProduct(128, 128, 64, 4, 256),
            new TensorCoreProduct(128, 128, 64, 2, 256),
            new TensorCoreProduct(64, 64, 64, 4, 128),
            new TensorCoreProduct(16, 32, 32, 2, 32));

    private static final List<TensorCoreProduct> WITH_REGISTER_COPIES = List.of(
            new TensorCoreProduct(256, 128, 32, 1, 256),
            new TensorCoreProduct(128, 128, 32, 1, 128),
            new TensorCoreProduct(64, 128, 32, 1, 128),
            new TensorCoreProduct(16, 32, 32, 1, 32));

    private static final List<TensorCoreProduct> OF_FLOATS = List.of(
            new TensorCoreProduct(128, 128, 32, 1, 128),
            new TensorCoreProduct(64, 64, 32, 1, 64),
            new TensorCoreProduct(16, 32, 32, 1, 32));

    private static final int LEAST_PART_DEPTH = 512;

    private OperandTiles() {}

    static boolean usesUnits(DeviceInfo info, OperandProduct work) {
        return formatOf(info, work) != TiledMatrix.Format.FLOAT;
    }

    /** That of both factors if the device has units for it, or else that of floats, which holds any. */
    private static TiledMatrix.Format formatOf(DeviceInfo info, OperandProduct work) {
        List<TiledMatrix.Format> formats = Stream.of(work.a().format(), work.b().format())
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        boolean hasUnits = formats.size() == 1
                && switch (formats.getFirst()) {
                    case HALF -> info.has(DeviceFeature.HALF_MATRIX_UNITS);
                    case BFLOAT16 -> info.has(DeviceFeature.BFLOAT16_MATRIX_UNITS);
                    case TF32 -> info.has(DeviceFeature.TF32_MATRIX_UNITS);
                    default -> false;
                };
        return hasUnits ? formats.getFirst() : TiledMatrix.Format.FLOAT;
    }

    private static int bytesOf(TiledMatrix.Format format) {
        return format == TiledMatrix.Format.FLOAT || format == TiledMatrix.Format.TF32 ? Float.BYTES : Short.BYTES;
    }

    static void run(Launcher on, OperandProduct given) {
        DeviceInfo info = on.device().info();
        OperandProduct work = given.b() instanceof Factor.Stored || given.a() instanceof Factor.Quantized
                ? given.transposed()
                : given;
        Product<Float> product = work.product();
        TiledMatrix.Format format = formatOf(info, work);
        int units = GroupSizes.units(info);
        List<TensorCoreProduct> sizes = bytesOf(format) == Float.BYTES
                ? OF_FLOATS
                : info.has(DeviceFeature.ASYNC_TILE_COPIES) ? WITH_ASYNC_COPIES : WITH_REGISTER_COPIES;
        int mostParts = Math.max(product.depth() / LEAST_PART_DEPTH, 1);
        TensorCoreProduct tiles = sizes.stream()
                .filter(size -> info.isGpu()
                        && fits(info, size, bytesOf(format))
                        && product.rows() > size.rows() / 2
                        && product.columns() > size.columns() / 2
                        && product.tiles(size.rows(), size.columns()) * mostParts >= units / 2)
                .findFirst()
                .orElse(sizes.getLast());
        int parts = (int) Math.min(mostParts, units / product.tiles(tiles.rows(), tiles.columns()));
        run(on, work, tiles, parts);
    }

    public static void run(Launcher on, OperandProduct work, TensorCoreProduct tiles, int parts) {
        TiledMatrix.Format format = formatOf(on.device().info(), work);
        try (Scratch scratch = new Scratch(on)) {
            TileOperand a = work.a().tiles(on, scratch, work.product(), format);
            TileOperand b = work.b().tiles(on, scratch, work.product(), format);
            work.inParts(
                    on,
                    Parts.of(work.product().depth(), parts, tiles.depth()),
                    part -> tiles.launch(on, part.product(), a, b, bytesOf(format)));
        }
    }

    private static boolean fits(DeviceInfo info, TensorCoreProduct tiles, int elementBytes) {
        int stage = TileOperand.sharedBytes(info, tiles.rows(), tiles.depth())
                + TileOperand.sharedBytes(info, tiles.depth(), tiles.columns());
        return TileOperand.fits(info, tiles.groupSize(), tiles.stages() * stage * elementBytes / Short.BYTES);
    }
}
