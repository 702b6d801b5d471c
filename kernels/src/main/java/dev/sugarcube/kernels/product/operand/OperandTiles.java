package dev.sugarcube.kernels.product.operand;

import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Launcher;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Estimate;
import dev.sugarcube.kernels.product.Parts;
import dev.sugarcube.kernels.product.Product;
import dev.sugarcube.kernels.product.TensorCoreProduct;
import dev.sugarcube.kernels.product.TileOperand;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Picks the format and the tiles for a product of factors on a GPU, with or without matrix units. */
final class OperandTiles {
    /**
     * The size of a tile. An element of the costlier factor is made once for all of the tile's lines of the other.
     *
     * @param plain how many those are
     * @param costly how many lines of the costlier factor it has
     * @param resident about how many groups keep a multiprocessor busy
     */
    private record Size(int plain, int costly, int depth, int stages, int groupSize, int resident) {
        TensorCoreProduct tiles(boolean isCostlyLeft) {
            return new TensorCoreProduct(
                    isCostlyLeft ? costly : plain, isCostlyLeft ? plain : costly, depth, stages, groupSize);
        }

        /** An accumulator's rows are a multiple of half the group's size. */
        boolean allows(boolean isCostlyLeft) {
            return (isCostlyLeft ? costly : plain) % (groupSize / 2) == 0;
        }
    }

    /** In a deep tile neighbouring items read fewer rows of the weights, which would meet in the cache's banks. */
    private static final Size LARGEST = new Size(256, 128, 128, 2, 256, 1);

    /** The widths among which an estimate decides for it, with the microseconds that a step takes on Hopper. */
    private static final List<Timed> WIDTHS = List.of(
            new Timed(LARGEST, 1.8),
            new Timed(new Size(256, 112, 128, 2, 256, 1), 1.7),
            new Timed(new Size(256, 64, 128, 2, 256, 1), 1.17));

    private record Timed(Size size, double step) implements Estimate.Kernel {
        /** In microseconds, for a tile's first copies and its stores. */
        private static final double ENDS = 5;

        @Override
        public long groups(Product<?> product) {
            return product.tiles(size.plain(), size.costly());
        }

        @Override
        public int depth() {
            return size.depth();
        }

        @Override
        public int usefulGroups() {
            return 1;
        }

        @Override
        public double microseconds(Product<?> product, long groups, int terms) {
            return groups * (Math.ceilDiv(terms, size.depth()) * step + ENDS);
        }
    }

    /** Each list goes from the largest to the smallest. */
    private static final List<Size> WITH_ASYNC_COPIES = List.of(
            LARGEST,
            new Size(128, 128, 128, 2, 256, 1),
            new Size(128, 128, 64, 2, 256, 1),
            new Size(64, 64, 128, 2, 128, 3),
            new Size(32, 64, 128, 2, 128, 4),
            new Size(16, 64, 128, 2, 128, 4));

    private static final List<Size> WITH_REGISTER_COPIES = List.of(
            new Size(256, 128, 32, 1, 256, 1),
            new Size(128, 128, 32, 1, 128, 2),
            new Size(64, 64, 64, 1, 128, 4),
            new Size(32, 64, 128, 1, 128, 4),
            new Size(16, 64, 128, 1, 128, 4));

    private static final List<Size> OF_FLOATS =
            List.of(new Size(128, 128, 32, 1, 128, 2), new Size(64, 64, 32, 1, 64, 4), new Size(16, 64, 32, 1, 64, 8));

    /** Any device takes it, and a software GPU compiles it soonest. */
    private static final Size LEAST = new Size(16, 32, 32, 1, 32, 8);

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
        boolean isCostlyRight = given.b() instanceof Factor.Quantized
                || (given.b() instanceof Factor.Computed && !(given.a() instanceof Factor.Quantized));
        OperandProduct work = isCostlyRight ? given : given.transposed();
        Product<Float> product = work.product();
        int bytes = bytesOf(formatOf(info, work));
        int units = GroupSizes.units(info);
        int mostParts = Math.max(product.depth() / LEAST_PART_DEPTH, 1);
        Size size = sizesOf(info, bytes).stream()
                .filter(own -> own.tiles(false).fits(info, bytes)
                        && (product.rows() > own.plain() / 2 || own.plain() == LEAST.plain())
                        && product.columns() > own.costly() / 2
                        && (product.tiles(own.plain(), own.costly()) * mostParts >= units / 2
                                || own.plain() <= own.costly()))
                .findFirst()
                .orElse(LEAST);
        if (size.equals(LARGEST) && product.out().isRowMajor()) {
            Estimate<Timed> best = Estimate.fastest(WIDTHS, product, units);
            run(on, work, best.kernel().size().tiles(false), best.parts().count());
            return;
        }
        long parts = Math.min(mostParts, (long) units * size.resident() / product.tiles(size.plain(), size.costly()));
        // An output is stored fastest along its rows.
        boolean turns =
                size.allows(true) && (!size.allows(false) || !product.out().isRowMajor());
        run(on, turns ? work.transposed() : work, size.tiles(turns), (int) parts);
    }

    private static List<Size> sizesOf(DeviceInfo info, int elementBytes) {
        if (!info.isGpu()) {
            return List.of();
        }
        if (elementBytes == Float.BYTES) {
            return OF_FLOATS;
        }
        return info.has(DeviceFeature.ASYNC_TILE_COPIES) ? WITH_ASYNC_COPIES : WITH_REGISTER_COPIES;
    }

    private static void run(Launcher on, OperandProduct work, TensorCoreProduct tiles, int parts) {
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
}
