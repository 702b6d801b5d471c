package dev.sugarcube.routines.tiles;

import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.routines.tiles.common.AsyncProducts;
import dev.sugarcube.routines.tiles.common.Copier;
import dev.sugarcube.routines.tiles.common.Factor;
import dev.sugarcube.routines.tiles.common.MatrixBatch;
import dev.sugarcube.routines.tiles.common.PackedElements;
import dev.sugarcube.routines.tiles.common.Place;
import dev.sugarcube.routines.tiles.common.SharedTile;
import dev.sugarcube.routines.tiles.common.Source;
import dev.sugarcube.routines.tiles.common.SumStores;
import dev.sugarcube.routines.tiles.common.Sums;
import dev.sugarcube.routines.tiles.common.TileHardware;
import dev.sugarcube.routines.tiles.common.TileRules;
import dev.sugarcube.routines.tiles.computed.ComputedSource;
import dev.sugarcube.routines.tiles.cooperative.CooperativeProduct;
import dev.sugarcube.routines.tiles.cooperative.CooperativeSums;
import dev.sugarcube.routines.tiles.cooperative.FragmentFacts;
import dev.sugarcube.routines.tiles.cooperative.HeldTile;
import dev.sugarcube.routines.tiles.cooperative.RegisterCopier;
import dev.sugarcube.routines.tiles.cpu.CpuSums;
import dev.sugarcube.routines.tiles.cpu.LineCopier;
import dev.sugarcube.routines.tiles.mma.AsyncCopier;
import dev.sugarcube.routines.tiles.mma.BandSums;
import dev.sugarcube.routines.tiles.mma.BandTile;
import dev.sugarcube.routines.tiles.mma.DoubleProduct;
import dev.sugarcube.routines.tiles.mma.WarpProduct;
import dev.sugarcube.routines.tiles.plain.PlainProduct;
import dev.sugarcube.routines.tiles.plain.PlainSums;
import dev.sugarcube.routines.tiles.plain.WordCopier;
import dev.sugarcube.routines.tiles.wgmma.MatrixCopier;
import dev.sugarcube.routines.tiles.wgmma.UnfoldingCopier;
import dev.sugarcube.routines.tiles.wgmma.WarpgroupProduct;
import java.util.function.IntFunction;

/** Picks the copier and the product that suit a device. Its matrix units are a constant, so a kernel keeps only those. */
public final class Tiles {
    private Tiles() {}

    public static Sums sums(Item item, MatrixFormat format, int rows, int columns) {
        TileRules.requireAccumulator(item, format, rows, columns);
        return switch (TileHardware.units()) {
            case NONE -> new PlainSums(item, format, rows, columns);
            case CPU -> new CpuSums(item, format, rows, columns);
            case COOPERATIVE ->
                format != MatrixFormat.DOUBLE && FragmentFacts.suit(item.groupSize())
                        ? new CooperativeSums(item, format, rows, columns)
                        : new PlainSums(item, format, rows, columns);
            case WARP, WARPGROUP -> new BandSums(item, format, rows, columns);
        };
    }

    public static Copier<?> copier(
            Item item, MatrixBatch source, int rows, int columns, int stages, int steps, IntFunction<Place> places) {
        return copier(new Copier.Plan<>(item, source, rows, columns, stages, steps, places), true);
    }

    @SuppressWarnings("unchecked") // A plan's type is that of its source.
    private static Copier<?> copier(Copier.Plan<?> plan, boolean isSequence) {
        TileRules.requireTile(plan.item(), plan.rows(), plan.columns());
        TileRules.requireStages(plan.stages());
        return plan.source() instanceof ComputedSource
                ? computedCopier((Copier.Plan<ComputedSource>) plan, isSequence)
                : arrayCopier((Copier.Plan<Source>) plan, isSequence);
    }

    private static Copier<ComputedSource> computedCopier(Copier.Plan<ComputedSource> plan, boolean isSequence) {
        return AsyncProducts.exist() && UnfoldingCopier.takes(plan)
                ? new UnfoldingCopier(plan)
                : ComputedSource.copier(plan, isSequence);
    }

    private static Copier<Source> arrayCopier(Copier.Plan<Source> plan, boolean isSequence) {
        if (!plan.source().isAligned) {
            return new WordCopier(plan);
        }
        return switch (TileHardware.units()) {
            case NONE -> new WordCopier(plan);
            case CPU -> new LineCopier(plan);
            case COOPERATIVE -> new RegisterCopier(plan, Math.min(2, plan.stages()), isSequence);
            case WARP -> new AsyncCopier(plan);
            case WARPGROUP -> new MatrixCopier(plan);
        };
    }

    /** Copies one tile, which stays valid to the end of the kernel. */
    public static Factor load(Item item, MatrixBatch source, int rows, int columns, Place place) {
        TileRules.requireTile(item, rows, columns);
        if (TileHardware.units() == MatrixUnits.Kind.COOPERATIVE
                && source instanceof Source array
                && HeldTile.suits(item, source.format(), rows, columns)) {
            return new HeldTile(item, array, rows, columns, place);
        }
        SharedTile tile = copier(new Copier.Plan<>(item, source, rows, columns, 1, 1, _ -> place), false)
                .next();
        SharedTile.prepare(item, tile, tile);
        return tile.kept();
    }

    /** The same for a tile that is best kept in registers. */
    public static Factor loadLeft(Item item, MatrixBatch source, int rows, int columns, Place place) {
        return BandTile.of(item, load(item, source, rows, columns, place));
    }

    /** Sets the sums to the product of two tiles, or adds it to them. */
    public static void multiply(Sums sums, Factor left, Factor right, boolean adds) {
        TileRules.requireProduct(sums, left.rows(), left.columns(), right.shared());
        TileRules.requireSameFormat(left.format(), right.format());
        if (left instanceof HeldTile held) {
            if (!adds) {
                sums.fill(0);
            }
            CooperativeProduct.multiplyAdd((CooperativeSums) sums, held, right.shared());
        } else if (left instanceof BandTile held) {
            multiply((BandSums) sums, held.words, right.shared(), adds);
        } else {
            multiplyShared(sums, left.shared(), right.shared(), adds);
        }
    }

    private static void multiplyShared(Sums sums, SharedTile left, SharedTile right, boolean adds) {
        SharedTile.prepare(sums.item, left, right);
        if (sums instanceof BandSums bands
                && WarpgroupProduct.takes(sums.item, right)
                && WarpgroupProduct.takes(sums.item, left.transposed())) {
            WarpgroupProduct.multiply(bands, left, right, adds);
            return;
        }
        if (sums instanceof BandSums bands
                && WarpgroupProduct.takes(sums.item, right)
                && left.format() == MatrixFormat.TF32) {
            WarpgroupProduct.multiply(bands, WarpProduct.load(bands, left), right, adds);
            SharedTile.finishReads(sums.item, left, left);
            return;
        }
        if (sums instanceof CpuSums onCpu) {
            onCpu.multiply(left, right, adds);
            return;
        }
        if (!adds) {
            sums.fill(0);
        }
        if (sums instanceof CooperativeSums fragments && CooperativeProduct.takes(left, right)) {
            CooperativeProduct.multiplyAdd(fragments, left, right);
        } else if (!(sums instanceof BandSums bands
                && TileHardware.multiplies(right.format().code()))) {
            PlainProduct.multiplyAdd(sums, left, right);
        } else if (right.format() == MatrixFormat.DOUBLE) {
            DoubleProduct.multiplyAdd(bands, left, right);
        } else {
            WarpProduct.multiplyAdd(bands, left, right);
        }
        SharedTile.finishReads(sums.item, left, right);
    }

    /** Adds the product of other sums, rounded to the tile's format, and the tile. */
    public static void multiplyAdd(Sums sums, Sums left, SharedTile right) {
        TileRules.requireProduct(sums, left.rows(), left.columns(), right);
        if (left instanceof CooperativeSums fragments && CooperativeProduct.takes(fragments, right)) {
            CooperativeProduct.multiplyAdd((CooperativeSums) sums, fragments, right);
        } else if (sums instanceof BandSums bands && right.format().isNarrow()) {
            multiplyAdd(bands, (BandSums) left, right);
        } else {
            multiply(sums, SumStores.share(left, right.format()), right, true);
        }
    }

    private static void multiplyAdd(BandSums sums, BandSums left, SharedTile right) {
        MatrixFormat format = right.format();
        // Values lie in the order in which the units take a left operand.
        int[] words = TileHardware.ownWords(left.length() / 2);
        left.settle();
        AsyncProducts.await(words);
        for (@Unroll int i = 0; i < words.length; i++) {
            words[i] = PackedElements.pack(format, left.floats()[2 * i], left.floats()[2 * i + 1]);
        }
        multiply(sums, words, right, true);
    }

    private static void multiply(BandSums sums, int[] words, SharedTile right, boolean adds) {
        SharedTile.prepare(sums.item, right, right);
        if (WarpgroupProduct.takes(sums.item, right)) {
            WarpgroupProduct.multiply(sums, words, right, adds);
        } else {
            if (!adds) {
                sums.fill(0);
            }
            WarpProduct.multiplyAdd(sums, words, right);
            SharedTile.finishReads(sums.item, right, right);
        }
    }
}
