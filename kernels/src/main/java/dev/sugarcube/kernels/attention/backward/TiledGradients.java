package dev.sugarcube.kernels.attention.backward;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.attention.heads.Heads;
import dev.sugarcube.kernels.attention.heads.Sight;
import dev.sugarcube.kernels.attention.heads.TileMap;
import dev.sugarcube.kernels.attention.heads.Walk;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.product.Block;
import dev.sugarcube.kernels.product.Factors;
import dev.sugarcube.kernels.product.Matrix;
import dev.sugarcube.kernels.product.Panel;
import dev.sugarcube.kernels.product.Tiling;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;
import java.util.function.IntConsumer;

/**
 * One gradient without matrix units. A group takes a tile of its rows and its features through the other positions, with two
 * tiled products that give the factors, and one that adds them up.
 *
 * @param scoring the tiling of own and other positions
 * @param mixing that of own positions and the target's features, whose items have the same rows
 */
public record TiledGradients(
        Side side,
        TileMap map,
        Tiling scoring,
        Tiling mixing,
        Pair scores,
        Pair changes,
        Panel<Float> mixed,
        Divisor down,
        int across,
        @Comptime boolean storesRuns)
        implements GridKernel {
    private static final Tiling SMALL = new Tiling(32, 32, 8, 4, 4);
    private static final Tiling LARGE = new Tiling(64, 64, 16, 4, 4);
    private static final int LARGE_SHARED_BYTES = 40 << 10;
    private static final RealType<Float> FLOAT = ElementType.floats();

    /** The factors of a product, each with a row for each position. */
    record Pair(Panel<Float> own, Panel<Float> other) {
        static Pair of(Tiling tiling, Matrix own, Matrix other) {
            return new Pair(
                    Panel.of(FLOAT, own, tiling.rows(), tiling.depth()),
                    Panel.of(FLOAT, other, tiling.columns(), tiling.depth()));
        }
    }

    public static void run(Launcher on, Side side) {
        DeviceInfo info = on.device().info();
        Tiling scoring = info.isGpu() && info.maxSharedBytes() >= LARGE_SHARED_BYTES ? LARGE : SMALL;
        Matrix target = side.target();
        Tiling mixing = scoring.widenedFor(target.columns());
        int down = Math.ceilDiv(target.rows(), mixing.rows());
        int across = Math.ceilDiv(target.columns(), mixing.columns());
        try (Scratch scratch = new Scratch(on)) {
            TiledGradients kernel = new TiledGradients(
                    side,
                    TileMap.of(on, scratch, side.heads(), side.tiles(scoring.rows(), scoring.columns())),
                    scoring,
                    mixing,
                    Pair.of(scoring, side.ownScoring(), side.otherScoring()),
                    Pair.of(scoring, side.ownChange(), side.otherChange()),
                    Panel.of(FLOAT, side.mixed().transposed(), mixing.columns(), mixing.depth()),
                    Divisor.of(down),
                    across,
                    target.hasRunsOf(Tiling.RUN));
            on.fastMath().launch(Grid.of(side.owners() * down * across, scoring.groupSize()), kernel);
        }
    }

    @Override
    public void run(Item item) {
        Heads.Turn turn = side.turn(item.groupIndex() / across, down);
        Work work = new Work(
                this,
                item,
                turn.tile() * scoring.rows(),
                item.groupIndex() % across * mixing.columns(),
                scoring.y(item.localIndex()),
                scoring.x(item.localIndex()),
                FLOAT.shared(item, scores.own.sharedLength()),
                FLOAT.shared(item, mixed.sharedLength()),
                FLOAT.shared(item, scoring.columns() * Panel.pitch(scoring.rows())));
        Block<Float> sums = new Block<>(FLOAT, scoring.itemRows(), mixing.itemColumns());
        Walk walk = map.walk(side.sight(turn.head(), 0), turn.tile());
        int tiles = (side.mixed().rows() - 1) / scoring.columns() + 1;
        for (int member = 0; member < side.members(); member++) {
            Sight sight = side.sight(turn.head(), member);
            for (int step = 0; step < walk.steps(); step++) {
                int other = Sight.clamp(walk.tile(step), tiles) * scoring.columns();
                work.findFactors(sight, other);
                work.mix(sight, other, sums);
            }
        }
        work.store(side.sight(turn.head(), 0), sums);
    }

    /**
     * One item's part in its group's work.
     *
     * @param first the panel of own positions
     * @param second that of the others
     * @param factors a panel with a step for each other position
     */
    private record Work(
            TiledGradients kernel,
            Item item,
            int top,
            int left,
            int y,
            int x,
            Cells<Float> first,
            Cells<Float> second,
            Cells<Float> factors) {
        void findFactors(Sight sight, int other) {
            Side side = kernel.side;
            Tiling tiling = kernel.scoring;
            Block<Float> products = multiply(kernel.scores, sight, other);
            Block<Float> changes = side.isOfValues() ? products : multiply(kernel.changes, sight, other);
            for (@Unroll int j = 0; j < tiling.itemColumns(); j++) {
                for (@Unroll int i = 0; i < tiling.itemRows(); i++) {
                    int row = tiling.row(y, i);
                    int column = tiling.column(x, j);
                    float factor = side.sees(sight, top + row, other + column)
                            ? side.factor(
                                    sight,
                                    top + row,
                                    other + column,
                                    products.row(i).get(j),
                                    changes.row(i).get(j))
                            : 0;
                    factors.set(column * Panel.pitch(tiling.rows()) + row, factor);
                }
            }
        }

        /** Each panel is fetched while the one before it is multiplied. */
        private Block<Float> multiply(Pair pair, Sight sight, int other) {
            Tiling tiling = kernel.scoring;
            Block<Float> sums = new Block<>(FLOAT, tiling.itemRows(), tiling.itemColumns());
            Cells<Float> fromOwn = pair.own.registers(item);
            Cells<Float> fromOther = pair.other.registers(item);
            int size = pair.own.matrix().columns();
            int depth = tiling.depth();
            IntConsumer fetch = feature -> {
                if (feature < size) {
                    pair.own.fetchClamped(
                            item, fromOwn, kernel.side.ownStart(sight, pair.own.matrix(), 0), top, feature);
                    pair.other.fetchClamped(
                            item, fromOther, kernel.side.otherStart(sight, pair.other.matrix(), 0), other, feature);
                }
            };
            fetch.accept(0);
            for (int pass = 0; pass < (size + depth - 1) / depth; pass++) {
                if (size - pass * depth < depth) {
                    pair.own.clearEdge(item, fromOwn, pass * depth, size);
                    pair.other.clearEdge(item, fromOther, pass * depth, size);
                }
                pair.own.stash(item, fromOwn, first, 0);
                pair.other.stash(item, fromOther, second, 0);
                fetch.accept((pass + 1) * depth);
                add(tiling, first, 0, sums);
            }
            return sums;
        }

        void mix(Sight sight, int other, Block<Float> sums) {
            Panel<Float> panel = kernel.mixed;
            Cells<Float> fetched = panel.registers(item);
            int start = kernel.side.otherStart(sight, kernel.side.mixed(), 0);
            int passes = kernel.scoring.columns() / panel.depth();
            panel.fetchClamped(item, fetched, start, left, other);
            for (int pass = 0; pass < passes; pass++) {
                for (@Unroll int i = 0; i < fetched.length(); i++) {
                    fetched.set(i, Side.tamed(fetched.get(i)));
                }
                panel.stash(item, fetched, second, 0);
                if (pass < passes - 1) {
                    panel.fetchClamped(item, fetched, start, left, other + (pass + 1) * panel.depth());
                }
                add(kernel.mixing, factors, pass * panel.depth(), sums);
            }
        }

        /** Adds the product of a panel, from one of its steps on, and the second. */
        private void add(Tiling tiling, Cells<Float> panel, int firstStep, Block<Float> sums) {
            Factors<Float> own = new Factors<>(FLOAT, tiling);
            item.barrier();
            for (@Unroll int step = 0; step < tiling.depth(); step++) {
                own.read(panel, firstStep + step, second, step, y, x);
                own.addTo(sums);
            }
            item.barrier();
        }

        void store(Sight sight, Block<Float> sums) {
            Side side = kernel.side;
            float squares = 0;
            for (@Unroll int i = 0; i < kernel.mixing.itemRows(); i++) {
                Cells<Float> row = sums.row(i);
                for (@Unroll int j = 0; j < row.length(); j++) {
                    row.set(j, row.get(j) * side.scale());
                    squares = Math.fma(row.get(j), row.get(j), squares);
                }
                int own = top + kernel.mixing.row(y, i);
                if (own < side.target().rows()) {
                    int line = side.ownStart(sight, side.target(), own);
                    for (@Unroll int j = 0; j < row.length(); j += Tiling.RUN) {
                        side.target().storeRun(row, j, line, left + kernel.mixing.column(x, j), kernel.storesRuns);
                    }
                }
            }
            side.terms().report(squares);
        }
    }
}
