package dev.sugarcube.kernels.product;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.Float8Array;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.common.Scratch;
import java.util.ArrayList;
import java.util.List;

/** Prepares the operands of a product on the matrix units, and picks its tiles. */
public final class TensorCorePlan {
    /**
     * The tiles that a kind of device chooses among.
     *
     * @param large for a tuner, with the best guess first
     * @param others for smaller products
     */
    public record Choices(List<TensorCoreProduct> large, List<TensorCoreProduct> others) {
        public static Choices of(DeviceInfo info) {
            if (info.has(DeviceFeature.ASYNC_MATRIX_UNITS)) {
                return WITH_ASYNC_UNITS;
            }
            return info.has(DeviceFeature.ASYNC_TILE_COPIES) ? WITH_ASYNC_COPIES : WITH_REGISTER_COPIES;
        }

        public static Choices of(DeviceInfo info, Product<?> product) {
            if (product.a().array() instanceof DoubleArray) {
                return OF_DOUBLES;
            }
            boolean areFloat8 =
                    product.a().array() instanceof Float8Array && product.b().array() instanceof Float8Array;
            return areFloat8 && info.has(DeviceFeature.FLOAT8_MATRIX_UNITS) ? OF_FLOAT8 : of(info);
        }
    }

    /** A step has a fixed cost, so small tiles take deep ones. Those of one stage are for short sums. */
    private static final Choices WITH_ASYNC_UNITS = new Choices(
            List.of(
                    new TensorCoreProduct(128, 256, 64, 4, 256),
                    new TensorCoreProduct(128, 128, 64, 4, 256),
                    new TensorCoreProduct(128, 128, 32, 4, 128)),
            List.of(
                    new TensorCoreProduct(128, 256, 64, 4, 256),
                    new TensorCoreProduct(128, 128, 128, 3, 256),
                    new TensorCoreProduct(128, 128, 64, 3, 128),
                    new TensorCoreProduct(128, 128, 32, 4, 128),
                    new TensorCoreProduct(64, 128, 128, 4, 128),
                    new TensorCoreProduct(64, 128, 64, 3, 128),
                    new TensorCoreProduct(64, 64, 128, 6, 128),
                    new TensorCoreProduct(64, 64, 256, 3, 128),
                    new TensorCoreProduct(64, 32, 256, 4, 128),
                    new TensorCoreProduct(64, 32, 128, 4, 128),
                    new TensorCoreProduct(128, 16, 128, 4, 128),
                    new TensorCoreProduct(64, 16, 256, 4, 128),
                    new TensorCoreProduct(64, 128, 64, 1, 128),
                    new TensorCoreProduct(128, 64, 64, 1, 128),
                    new TensorCoreProduct(256, 32, 32, 1, 128),
                    new TensorCoreProduct(64, 64, 64, 1, 128),
                    new TensorCoreProduct(32, 32, 32, 1, 64),
                    new TensorCoreProduct(16, 16, 16, 1, 32)));

    /** These fit the 99 KiB of a GeForce card. */
    private static final Choices WITH_ASYNC_COPIES = new Choices(
            List.of(
                    new TensorCoreProduct(128, 128, 64, 2, 128),
                    new TensorCoreProduct(128, 128, 32, 3, 128),
                    new TensorCoreProduct(128, 256, 32, 3, 256)),
            WITH_ASYNC_UNITS.others());

    /** Two of these share a multiprocessor, and each multiplies while the other copies. */
    private static final TensorCoreProduct IN_PAIRS = new TensorCoreProduct(128, 128, 32, 1, 128);

    /** A second stage costs more here, in groups that no longer run side by side, than it saves. */
    private static final Choices WITH_REGISTER_COPIES = new Choices(
            List.of(IN_PAIRS, new TensorCoreProduct(128, 256, 48, 1, 256), new TensorCoreProduct(128, 256, 32, 1, 256)),
            List.of(
                    IN_PAIRS,
                    new TensorCoreProduct(128, 128, 64, 1, 256),
                    new TensorCoreProduct(64, 128, 32, 1, 128),
                    new TensorCoreProduct(64, 64, 32, 1, 128)));

    /** The first leaves registers for two sets of short sums. The second is best under fast math, which needs none. */
    private static final Choices OF_FLOAT8 = new Choices(
            List.of(
                    new TensorCoreProduct(128, 128, 128, 3, 256),
                    new TensorCoreProduct(128, 256, 64, 4, 256),
                    new TensorCoreProduct(128, 128, 32, 4, 128)),
            WITH_ASYNC_COPIES.others());

    /** An item holds half as many sums of doubles, and a step takes at least 16 terms. */
    private static final Choices OF_DOUBLES = new Choices(
            List.of(new TensorCoreProduct(128, 128, 128, 3, 256), new TensorCoreProduct(128, 64, 64, 3, 128)),
            List.of(
                    new TensorCoreProduct(128, 128, 128, 3, 256),
                    new TensorCoreProduct(128, 64, 128, 4, 256),
                    new TensorCoreProduct(64, 64, 128, 3, 128),
                    new TensorCoreProduct(64, 32, 128, 3, 128),
                    new TensorCoreProduct(32, 16, 256, 3, 64),
                    new TensorCoreProduct(32, 32, 64, 4, 64)));

    /** In multiplications. Below this, a search would take longer than thousands of calls. */
    private static final long WORTH_TUNING = 1L << 35;

    /** Matrices up to this size are multiplied sooner than they are copied. */
    private static final int SMALL_SIDE = 32;

    private static final int MAX_LONE_STEPS = 8;

    /** Tiles on the product, or on its transpose. The units take at least 64 rows, but as few as 16 columns. */
    private record Placed(TensorCoreProduct tiles, boolean isTurned, int elementBytes, int sharedBytes)
            implements Estimate.Kernel {
        @Override
        public long groups(Product<?> product) {
            return isTurned
                    ? product.tiles(tiles.columns(), tiles.rows())
                    : product.tiles(tiles.rows(), tiles.columns());
        }

        @Override
        public int depth() {
            return Math.max(tiles.depth(), tiles.terms(elementBytes));
        }

        @Override
        public int usefulGroups() {
            return 2;
        }

        @Override
        public double microseconds(Product<?> product, long groups, int depth) {
            return tiles.microseconds(
                    isTurned ? product.columns() : product.rows(),
                    isTurned ? product.rows() : product.columns(),
                    depth,
                    elementBytes,
                    groups,
                    depth == product.depth(),
                    sharedBytes);
        }
    }

    private TensorCorePlan() {}

    static boolean suits(DeviceInfo info, Product<?> product) {
        UnitOperands operands = UnitOperands.of(info, product);
        return operands != null
                && operands.canBeCopied()
                && Choices.of(info, product).others().getLast().fits(info)
                && (Math.max(product.rows(), product.columns()) > SMALL_SIDE || operands.needNoCopies());
    }

    /** Whether the units read a matrix as fast as a kernel for a few vectors does, which is slow to widen fp8. */
    static boolean suitsVectors(DeviceInfo info, Product<?> product) {
        UnitOperands operands = UnitOperands.of(info, product);
        return info.has(DeviceFeature.ASYNC_TILE_COPIES)
                && operands != null
                && operands.type().bytes() <= Short.BYTES
                && (Math.min(product.rows(), product.columns()) > 1
                        || product.a().array() instanceof Float8Array)
                && suits(info, product)
                && operands.needNoCopies();
    }

    /** The output must be row-major. */
    static void run(Launcher on, Product<?> product) {
        DeviceInfo info = on.device().info();
        Choices choices = Choices.of(info, product);
        int units = GroupSizes.units(info);
        List<TensorCoreProduct> large = product.multiplications() < WORTH_TUNING
                ? List.of()
                : choices.large().stream().filter(tiles -> tiles.fits(info)).toList();
        if (!large.isEmpty() && keepsBusy(product, large.getFirst(), 2 * units)) {
            run(on, product, Parts.of(product.depth(), 1), sparesCopy(info, product), large);
        } else if (info.has(DeviceFeature.ASYNC_TILE_COPIES)) {
            Estimate<Placed> best = Estimate.fastest(placings(info, product), product, units);
            run(
                    on,
                    product,
                    best.parts(),
                    best.kernel().isTurned(),
                    List.of(best.kernel().tiles()));
        } else {
            TensorCoreProduct tiles = choices.others().stream()
                    .filter(size -> size.fits(info))
                    .filter(size -> keepsBusy(product, size, units * 3 / (size.equals(IN_PAIRS) ? 2 : 4)))
                    .findFirst()
                    .orElse(choices.others().getLast());
            int parts = TiledProduct.partsFor(info, product, product.tiles(tiles.rows(), tiles.columns()));
            run(on, product, Parts.of(product.depth(), parts), false, List.of(tiles));
        }
    }

    private static List<Placed> placings(DeviceInfo info, Product<?> product) {
        int bytes = requireNonNull(UnitOperands.of(info, product)).type().bytes();
        boolean isTurned = sparesCopy(info, product);
        List<Placed> placings = new ArrayList<>();
        for (TensorCoreProduct tiles : Choices.of(info, product).others()) {
            boolean takesProduct = tiles.stages() > 1 || product.depth() <= MAX_LONE_STEPS * tiles.depth();
            // A transposed output is stored element by element, so it must be small beside the inputs.
            boolean takesTranspose =
                    tiles.stages() > 1 && tiles.columns() < tiles.rows() && product.rows() <= tiles.columns();
            if (takesProduct && tiles.fits(info)) {
                placings.add(new Placed(tiles, isTurned, bytes, info.maxSharedBytes()));
            }
            if (takesTranspose && tiles.fits(info)) {
                placings.add(new Placed(tiles, true, bytes, info.maxSharedBytes()));
            }
        }

        return placings;
    }

    private static <T extends Number> void run(
            Launcher on, Product<T> whole, Parts parts, boolean isTurned, List<TensorCoreProduct> candidates) {
        SplitProduct.run(on, whole, parts, (next, part) -> {
            Product<T> product = isTurned ? part.transposed() : part;
            UnitOperands operands = requireNonNull(UnitOperands.of(on.device().info(), product));
            try (Scratch scratch = new Scratch(next)) {
                Matrix left = operands.prepare(next, scratch, product.a(), true);
                Matrix right = operands.prepare(next, scratch, product.b().transposed(), false)
                        .transposed();
                if (candidates.size() == 1) {
                    candidates.getFirst().launch(next, product, left, right);
                } else {
                    product.tuner("tensor cores' product", candidates)
                            .run(next, tiles -> tiles.launch(next, product, left, right));
                }
            }
        });
    }

    private static boolean sparesCopy(DeviceInfo info, Product<?> product) {
        return requireNonNull(UnitOperands.of(info, product)).areBetterTransposed();
    }

    private static boolean keepsBusy(Product<?> product, TensorCoreProduct tiles, int groups) {
        return product.rows() > tiles.rows() / 2
                && product.columns() > tiles.columns() / 2
                && product.tiles(tiles.rows(), tiles.columns()) >= groups;
    }
}
