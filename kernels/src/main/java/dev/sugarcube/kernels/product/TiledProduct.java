package dev.sugarcube.kernels.product;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.GroupSizes;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.DoubleType;
import dev.sugarcube.kernels.types.SumType;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.ObjIntConsumer;

/**
 * The general product. A group sums one tile, while the next terms travel from the arrays to registers, then to the other
 * half of shared memory, and the next step's factors from there to registers.
 *
 * @param storesRuns whether the output's rows are whole, aligned runs
 */
public record TiledProduct<T extends Number>(
        Product<T> product,
        Tiling tiling,
        Panel<T> a,
        Panel<T> b,
        int down,
        int across,
        @Comptime boolean storesRuns,
        @Comptime Schedule schedule)
        implements GridKernel {
    static final Tiling SMALL = new Tiling(32, 32, 16, 4, 4);
    public static final Tiling MEDIUM = new Tiling(64, 128, 8, 8, 8);
    public static final List<Tiling> LARGE = List.of(
            new Tiling(128, 256, 16, 8, 16), new Tiling(128, 128, 16, 8, 8), new Tiling(128, 128, 8, 8, 16), MEDIUM);
    static final List<Tiling> LARGE_OF_DOUBLES = List.of(MEDIUM, new Tiling(64, 64, 16, 4, 4));

    /** Those among which an estimate decides. */
    public static final List<Tiling> ESTIMATED = List.of(
            MEDIUM,
            new Tiling(64, 64, 8, 8, 8),
            new Tiling(128, 128, 16, 8, 8),
            new Tiling(32, 128, 16, 8, 4),
            new Tiling(128, 32, 16, 8, 4),
            new Tiling(32, 64, 16, 4, 8),
            new Tiling(16, 128, 16, 4, 8),
            SMALL,
            new Tiling(32, 32, 8, 8, 4),
            new Tiling(16, 32, 16, 4, 4));

    /** In multiplications. Below this, a search would take longer than thousands of calls. */
    private static final long WORTH_TUNING = 1L << 33;

    private static final int MIN_PART_DEPTH = 256;

    /** Fewer do not pay for the further launch. */
    private static final int MIN_PARTS = 4;

    /** An item with so many sums gains by {@link Block#copy}. With fewer, a compiler was seen to lose as often. */
    private static final int MANY_SUMS = 128;

    /** The output must be row-major. */
    static <T extends Number> void run(Launcher on, Product<T> product) {
        DeviceInfo info = on.device().info();
        int units = GroupSizes.units(info);
        if (!info.isGpu()) {
            SplitProduct.run(
                    on,
                    product,
                    partsFor(info, product, SMALL.groups(product)),
                    (next, part) -> run(next, part, SMALL));
        } else if (isTuned(info, product)) {
            List<Tiling> large = product.type() instanceof DoubleType ? LARGE_OF_DOUBLES : LARGE;
            product.tuner("matrix product", fitting(info, product, large)).run(on, tiling -> run(on, product, tiling));
        } else if (fillsOneWave(product, units) && fits(info, product, MEDIUM)) {
            run(on, product, MEDIUM);
        } else {
            Estimate<Tiling> best = Estimate.fastest(fitting(info, product, ESTIMATED), product, units);
            SplitProduct.run(on, product, best.parts(), (next, part) -> run(next, part, best.kernel()));
        }
    }

    /** With several waves of full tiles no split can gain, and only timing tells which large tiling suits a driver. */
    public static boolean isTuned(DeviceInfo info, Product<?> product) {
        return product.multiplications() >= WORTH_TUNING
                && Math.min(product.rows(), product.columns()) > 4 * MEDIUM.columns()
                && MEDIUM.groups(product) >= 8L * GroupSizes.units(info)
                && fits(info, product, MEDIUM);
    }

    /** Then no multiprocessor idles and no tile is empty, so a split could not repay its launch. */
    private static boolean fillsOneWave(Product<?> product, int units) {
        double tiles = product.multiplications() / product.depth() / MEDIUM.rows() / MEDIUM.columns();
        return MEDIUM.groups(product) <= units && tiles >= 0.95 * units;
    }

    /** Into how many parts to split the sums of so many groups, where there is no estimate. */
    static int partsFor(DeviceInfo info, Product<?> product, long groups) {
        int parts = (int) Math.min(product.depth() / MIN_PART_DEPTH, 2L * GroupSizes.units(info) / groups);
        return parts < MIN_PARTS ? 1 : parts;
    }

    public static <T extends Number> void run(Launcher on, Product<T> product, Tiling tiling) {
        int down = Math.ceilDiv(product.rows(), tiling.rows());
        int across = Math.ceilDiv(product.columns(), tiling.columns());
        Panel<T> a = Panel.of(product.type(), product.a(), tiling.rows(), tiling.depth());
        Panel<T> b = Panel.of(product.type(), product.b().transposed(), tiling.columns(), tiling.depth());
        boolean storesRuns = product.out().hasRunsOf(Tiling.RUN);
        on.launch(
                Grid.of(product.batches() * down * across, tiling.groupSize()),
                new TiledProduct<>(
                        product,
                        tiling,
                        a,
                        b,
                        down,
                        across,
                        storesRuns,
                        Schedule.of(on.device().info(), tiling)));
    }

    private static List<Tiling> fitting(DeviceInfo info, Product<?> product, List<Tiling> tilings) {
        return tilings.stream().filter(tiling -> fits(info, product, tiling)).toList();
    }

    public static boolean fits(DeviceInfo info, Product<?> product, Tiling tiling) {
        int cells = 2 * tiling.depth() * (Panel.pitch(tiling.rows()) + Panel.pitch(tiling.columns()));
        return cells * product.type().bytes() <= info.maxSharedBytes()
                && tiling.groupSize() <= info.maxGroupSize()
                && (product.type().words() == 1
                        || tiling.groupSize() * tiling.itemRows() * tiling.itemColumns()
                                <= MEDIUM.rows() * MEDIUM.columns());
    }

    @Override
    public void run(Item item) {
        int batch = item.groupIndex() / across / down;
        int top = item.groupIndex() / across % down * tiling.rows();
        int left = item.groupIndex() % across * tiling.columns();
        int y = tiling.y(item.localIndex());
        int x = tiling.x(item.localIndex());
        Block<T> sums = sum(item, batch, top, left, y, x);
        if (schedule == Schedule.IN_TURN || tiling.itemRows() * tiling.itemColumns() >= MANY_SUMS) {
            sums.copy();
        }
        for (@Unroll int i = 0; i < tiling.itemRows(); i++) {
            int row = top + tiling.row(y, i);
            if (row < product.rows()) {
                for (@Unroll int j = 0; j < tiling.itemColumns(); j += Tiling.RUN) {
                    product.storeRun(sums.row(i), j, batch, row, left + tiling.column(x, j), storesRuns);
                }
            }
        }
    }

    private Block<T> sum(Item item, int batch, int top, int left, int y, int x) {
        SumType<T> type = product.type();
        int aStart = product.aStart(batch);
        int bStart = product.bStart(batch);
        int terms = product.depth(batch);
        Cells<T> aShared = type.shared(item, 2 * a.sharedLength());
        Cells<T> bShared = type.shared(item, 2 * b.sharedLength());
        Cells<T> aFetched = a.registers(item);
        Cells<T> bFetched = b.registers(item);
        Factors<T> even = new Factors<>(type, tiling);
        Factors<T> odd = new Factors<>(type, tiling);
        Block<T> sums = new Block<>(type, tiling.itemRows(), tiling.itemColumns());

        // The short pass comes first, so that the loop needs no masks.
        int depth = tiling.depth();
        int laterPasses = (terms - 1) / depth;
        int second = terms - laterPasses * depth;
        a.fetchEdge(item, aFetched, aStart, top, second - depth, terms);
        b.fetchEdge(item, bFetched, bStart, left, second - depth, terms);
        a.stash(item, aFetched, aShared, 0);
        b.stash(item, bFetched, bShared, 0);
        // Loads stand before the barrier that ends the pass before their use, or compilers move them down to that use.
        IntConsumer fetchLater = later -> {
            if (later < laterPasses) {
                a.fetch(item, aFetched, aStart, top, second + later * depth);
                b.fetch(item, bFetched, bStart, left, second + later * depth);
            }
        };
        fetchLater.accept(0);
        item.barrier();
        ObjIntConsumer<Factors<T>> read = (factors, step) -> factors.read(aShared, bShared, step, y, x);
        Consumer<Factors<T>> add = factors -> {
            if (schedule == Schedule.LOOPED) {
                factors.addByColumnsTo(sums);
            } else {
                factors.addTo(sums);
            }
        };
        IntConsumer twoSteps = step -> {
            read.accept(odd, step + 1);
            add.accept(even);
            read.accept(even, step + 2);
            add.accept(odd);
        };
        IntConsumer endPass = pass -> {
            int other = 1 - (pass & 1);
            a.stash(item, aFetched, aShared, other * a.sharedLength());
            b.stash(item, bFetched, bShared, other * b.sharedLength());
            fetchLater.accept(pass + 1);
            item.barrier();
        };

        read.accept(even, 0);
        for (int pass = 0; pass <= laterPasses; pass++) {
            int first = (pass & 1) * depth;
            if (schedule == Schedule.IN_TURN) {
                for (@Unroll int step = 0; step < depth; step++) {
                    read.accept(even, first + step);
                    add.accept(even);
                }
                endPass.accept(pass);
                continue;
            }
            if (schedule == Schedule.LOOPED) {
                for (int step = 0; step < depth - 2; step += 2) {
                    twoSteps.accept(first + step);
                }
            } else {
                for (@Unroll int step = 0; step < depth - 2; step += 2) {
                    twoSteps.accept(first + step);
                }
            }
            read.accept(odd, first + depth - 1);
            add.accept(even);
            endPass.accept(pass);
            read.accept(even, (1 - (pass & 1)) * depth);
            add.accept(odd);
        }
        return sums;
    }
}
