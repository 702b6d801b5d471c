package dev.sugarcube.kernels.product;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Grid;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Tile;
import dev.sugarcube.TilePipeline;
import dev.sugarcube.TilePosition;
import dev.sugarcube.kernels.common.Divisor;

/**
 * A product on the matrix units. A group computes one tile of the output at a time.
 *
 * @param depth how many terms of two bytes one step adds to each sum
 */
public record TensorCoreProduct(
        @Comptime int rows,
        @Comptime int columns,
        @Comptime int depth,
        @Comptime int stages,
        int groupSize) {
    /** Groups that run at once take a band of about this many rows, so that the cache serves most of their copies. */
    private static final int BAND_ROWS = 2048;

    private static final int MAX_SIDE = 256;

    /** In microseconds: for a multiply-add, a copied element, more for one beyond the edge, and a stored one. */
    private static final double MULTIPLY = 0.28e-6;

    /** With doubles: for a quarter of a multiply-add, more for a step, and the items that keep the units busy. */
    private static final double MULTIPLY_DOUBLES = 1.075e-6;

    private static final double STEP_OF_DOUBLES = 0.145;
    private static final double BUSY_ITEMS = 210;

    private static final double COPY = 19e-6;
    private static final double COPY_NOTHING = 8e-6;
    private static final double STORE = 62e-6;

    /** For each group, the wait for its first tiles, and the least for a step with and without later ones under way. */
    private static final double GROUP = 0.27;

    private static final double START = 1.3;
    private static final double STEP = 0.41;
    private static final double LONE_STEP = 1;

    /** What a multiprocessor has, and what a group or an item takes beside its tiles. */
    private static final int REGISTERS = 1 << 16;

    private static final int MAX_GROUPS = 32;
    private static final int RESERVED_BYTES = 1024;
    private static final int OTHER_REGISTERS = 40;

    /**
     * The order in which groups take the output's tiles: by matrix, by band, and down each column of that.
     *
     * @param band the height of a band, in tiles
     * @param factors how many matrices the factors have, after which the next part of the sums begins
     */
    private record Order(
            Divisor perMatrix,
            Divisor perBand,
            Divisor band,
            Divisor lastBand,
            Divisor inner,
            Divisor factors,
            int down,
            int count) {
        static Order of(Product<?> product, int rows, int columns) {
            int down = Math.ceilDiv(product.rows(), rows);
            int across = Math.ceilDiv(product.columns(), columns);
            int band = Math.min(down, BAND_ROWS / rows);
            return new Order(
                    Divisor.of(down * across),
                    Divisor.of(band * across),
                    Divisor.of(band),
                    Divisor.of((down - 1) % band + 1),
                    Divisor.of(product.innerCount()),
                    Divisor.of(product.outerCount() * product.innerCount()),
                    down,
                    down * across * product.batches());
        }

        Spot at(int tile) {
            int batch = perMatrix.quotient(tile);
            int rest = tile - batch * perMatrix.value();
            int bands = perBand.quotient(rest);
            int firstRow = bands * band.value();
            int inBand = rest - bands * perBand.value();
            boolean isLast = down - firstRow < band.value();
            int column = isLast ? lastBand.quotient(inBand) : band.quotient(inBand);
            int height = Math.min(band.value(), down - firstRow);
            return new Spot(batch, inner.quotient(batch), firstRow + inBand - column * height, column);
        }
    }

    private record Work(Product<?> product, TileOperand a, TileOperand b, TileOperand out, Order order, int steps) {}

    /** A tile of the output. */
    private record Spot(int batch, int outer, int row, int column) {
        Spot inBatch(int other, Order order) {
            return new Spot(other, order.inner().quotient(other), row, column);
        }

        int matrixIn(TileOperand operand, Order order) {
            return operand.matrixAt(outer, batch - outer * order.inner().value());
        }
    }

    /** The places of the order that a persistent group visits. Each is a stack of tiles of some height, of which it takes one. */
    private record Share(int first, int stride, int height, int own) {
        Spot of(Spot stack) {
            return new Spot(stack.batch(), stack.outer(), stack.row() * height + own, stack.column());
        }
    }

    /** Follows the steps of a group's tiles for one pipeline, and divides only when it comes to a new tile. */
    private static final class Cursor {
        private final Order order;
        private final TileOperand operand;
        private final boolean isLeft;
        private final Share share;
        private final int steps;
        private int tile;
        private int step;
        private int matrix;

        /** The row of a left operand's tiles, or the column of a right one's. */
        private int side;

        Cursor(Share share, Order order, TileOperand operand, boolean isLeft, int steps) {
            this.order = order;
            this.operand = operand;
            this.isLeft = isLeft;
            this.share = share;
            this.steps = steps;
            moveTo(share.first());
        }

        private void moveTo(int next) {
            Spot spot = share.of(order.at(next));
            tile = next;
            step = 0;
            matrix = next < order.count() ? spot.matrixIn(operand, order) : -1;
            side = isLeft ? spot.row() : spot.column();
        }

        TilePosition next() {
            if (step == steps) {
                moveTo(tile + share.stride());
            }
            int depth = step++;
            return isLeft ? TilePosition.of(matrix, side, depth) : TilePosition.of(matrix, depth, side);
        }
    }

    public boolean fits(DeviceInfo info) {
        return fits(info, Short.BYTES);
    }

    /** Here the depth counts the operands' elements, whatever their size. */
    public boolean fits(DeviceInfo info, int elementBytes) {
        int tiles = TileOperand.sharedBytes(info, rows, depth) + TileOperand.sharedBytes(info, depth, columns);
        return TileOperand.fits(info, groupSize, stages * tiles * elementBytes / Short.BYTES);
    }

    /**
     * The time in which one multiprocessor computes so many tiles of a matrix with asynchronous copies. It is limited by its units,
     * by its copies, or by the waits of the groups that it holds at once.
     *
     * @param isWhole whether the sums are in one part
     */
    double microseconds(
            int allRows, int allColumns, long terms, int elementBytes, long groups, boolean isWhole, int sharedBytes) {
        int area = rows * columns;
        long steps = Math.ceilDiv(terms * elementBytes, depth * Short.BYTES);
        int emptyLines = Math.max(rows - allRows, 0) + Math.max(columns - allColumns, 0);
        boolean areDoubles = elementBytes == Double.BYTES;
        double multiply = areDoubles ? MULTIPLY_DOUBLES + STEP_OF_DOUBLES / (depth * area) : MULTIPLY;
        double step = depth * Math.max(area * multiply, (rows + columns) * COPY + emptyLines * COPY_NOTHING);
        double busy = steps * step + area * STORE + GROUP;
        double loneStep = areDoubles ? step * Math.max(BUSY_ITEMS / groupSize, 1) : step;
        double alone = START + steps * Math.max(loneStep, stages == 1 ? LONE_STEP : STEP) + area * STORE;
        int fitting = sharedBytes / (stages * (rows + columns) * depth * Short.BYTES + RESERVED_BYTES);
        int resident = Math.clamp(
                Math.min(fitting, REGISTERS / ((areDoubles ? 2 : 1) * area + OTHER_REGISTERS * groupSize)),
                1,
                MAX_GROUPS);
        // A persistent group waits only for its first tile. With short sums that gains little, since no other group
        // hides its stores.
        boolean runsOn = isWhole && steps >= 2L * stages && fillsUnit(Short.BYTES, sharedBytes);
        double saved = runsOn ? (groups - 1) * (START - GROUP) : 0;
        return Math.max(groups * busy, Math.ceilDiv(groups, resident) * alone - saved);
    }

    /** Where a unit holds several groups, those hide each other's waits, so they need not be persistent. */
    private boolean fillsUnit(int elementBytes, int sharedBytes) {
        return 2 * stages * (rows + columns) * depth * elementBytes > sharedBytes;
    }

    /** How many terms of a size one step adds. */
    int terms(int elementBytes) {
        return Math.min(depth * Short.BYTES / elementBytes, MAX_SIDE);
    }

    /** The operands may have more columns or rows of zeros than the product. */
    public void launch(Launcher on, Product<?> product, Matrix left, Matrix right) {
        int terms = terms(left.elementBytes());
        TileOperand a = TileOperand.of(left, product.outerCount(), product.innerCount(), true);
        TileOperand b = TileOperand.of(right, product.outerCount(), product.innerCount(), true);
        new TensorCoreProduct(rows, columns, terms, stages, groupSize).launch(on, product, a, b, left.elementBytes());
    }

    /** Here the depth counts the operands' elements, whatever their size. */
    public void launch(Launcher on, Product<?> product, TileOperand a, TileOperand b, int elementBytes) {
        TileOperand out = TileOperand.of(product.out(), product.outerOutputs(), product.innerCount(), false);
        Order order = Order.of(product, rows, columns);
        int tiles = order.count();
        Parts parts = product.parts();
        int steps = Math.ceilDiv(parts == null ? product.depth() : parts.length(), depth);
        DeviceInfo info = on.device().info();
        boolean fillsUnit = fillsUnit(elementBytes, info.maxSharedBytes());
        int most = Integer.MAX_VALUE / groupSize;
        int groups = fillsUnit && parts == null ? info.computeUnits().orElse(most) : most;
        if (tiles <= groups) {
            Work work = new Work(product, a, b, out, order, steps);
            on.launch(Grid.of(tiles, groupSize), item -> oneTile(item, work));
        } else if (order.down() % 2 == 0 && groups > 1 && groups < most) {
            // Neighbours along x take tiles that lie one below the other, and so can share the copies of their right
            // operand.
            Work work = new Work(product, a, b, out, Order.of(product, 2 * rows, columns), steps);
            on.launch(
                    Grid.of(2, fewest(tiles / 2, groups / 2), groupSize, 1),
                    item -> tilesInTurn(item, work, new Share(item.groupY(), item.groupCountY(), 2, item.groupX())));
        } else {
            Work work = new Work(product, a, b, out, order, steps);
            on.launch(
                    Grid.of(groups, groupSize),
                    item -> tilesInTurn(item, work, new Share(item.groupIndex(), item.groupCount(), 1, 0)));
        }
    }

    /** The fewest groups that need no more rounds for some tiles than so many do. They stay in step, and share more in the cache. */
    private static int fewest(int tiles, int groups) {
        return Math.ceilDiv(tiles, Math.ceilDiv(tiles, groups));
    }

    private void oneTile(Item item, Work work) {
        Spot spot = work.order().at(item.groupIndex());
        Divisor matrices = work.order().factors();
        boolean isWhole = work.product().parts() == null;
        Spot factors = isWhole ? spot : spot.inBatch(matrices.remainder(spot.batch()), work.order());
        int inA = factors.matrixIn(work.a(), work.order());
        int inB = factors.matrixIn(work.b(), work.order());
        int first = isWhole ? 0 : matrices.quotient(spot.batch()) * work.steps();
        TilePipeline lefts = TilePipeline.of(
                item,
                work.a().tiles(),
                rows,
                depth,
                stages,
                work.steps(),
                step -> TilePosition.of(inA, spot.row(), first + step));
        TilePipeline rights = TilePipeline.of(
                item,
                work.b().tiles(),
                depth,
                columns,
                stages,
                work.steps(),
                step -> TilePosition.of(inB, first + step, spot.column()));
        compute(item, work, spot, lefts, rights);
    }

    /** A persistent kernel: the pipelines run on from one tile into the next, so that copies overlap the stores. */
    private void tilesInTurn(Item item, Work work, Share share) {
        Cursor inA = new Cursor(share, work.order(), work.a(), true, work.steps());
        Cursor inB = new Cursor(share, work.order(), work.b(), false, work.steps());
        TilePipeline lefts =
                TilePipeline.of(item, work.a().tiles(), rows, depth, stages, Integer.MAX_VALUE, _ -> inA.next());
        TilePipeline rights =
                TilePipeline.of(item, work.b().tiles(), depth, columns, stages, Integer.MAX_VALUE, _ -> inB.next());
        for (int tile = share.first(); tile < work.order().count(); tile += share.stride()) {
            compute(item, work, share.of(work.order().at(tile)), lefts, rights);
        }
    }

    private void compute(Item item, Work work, Spot spot, TilePipeline lefts, TilePipeline rights) {
        TileSums sums = TileSums.zeros(item, work.product(), rows, columns);
        for (int step = 0; step < work.steps(); step++) {
            if (work.b().isComputed()) {
                // It is made while the last product runs, for which a copy into one of two stages must wait.
                Tile right = rights.next();
                sums.multiplyAdd(lefts.next(), right);
            } else {
                sums.multiplyAdd(lefts.next(), rights.next());
            }
        }
        if (!(work.product().finish() instanceof Finish.Unchanged)) {
            finish(work.product(), sums, spot);
        }
        sums.store(
                work.out().tiles(),
                TilePosition.of(spot.matrixIn(work.out(), work.order()), spot.row(), spot.column()));
    }

    /** The clamps change nothing, but let the compiler prove the epilogue's checks. */
    private <T extends Number> void finish(Product<T> product, TileSums sums, Spot spot) {
        int batch = clamp(spot.batch(), product.batches());
        int firstRow = spot.row() * rows;
        int firstColumn = spot.column() * columns;
        TileSums.Update finish = (row, column, sum) -> product.finish()
                .apply(
                        product.type().cast(sum),
                        batch,
                        clamp(firstRow + row, product.rows()),
                        clamp(firstColumn + column, product.columns()));
        int rowsLeft = product.rows() - firstRow;
        int columnsLeft = product.columns() - firstColumn;
        if (rowsLeft >= rows && columnsLeft >= columns) {
            // With no branches between them, the epilogue's loads overlap.
            sums.update(finish, (_, _) -> true);
        } else {
            sums.update(finish, (row, column) -> row < rowsLeft && column < columnsLeft);
        }
    }

    private static int clamp(int index, int size) {
        return Math.max(Math.min(index, size - 1), 0);
    }
}
