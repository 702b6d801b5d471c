package dev.sugarcube.suite;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Accumulator;
import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.Tile;
import dev.sugarcube.TilePipeline;
import dev.sugarcube.TilePosition;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.suite.TileSample.Format;
import dev.sugarcube.suite.TileSample.Order;
import dev.sugarcube.testing.Diagnostics;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.Random;
import java.util.stream.IntStream;

/** Kernels whose tiles fill most of a multiprocessor, and which on Hopper get producers, clusters and turns at the units. */
@NeverHangs
class TileProducerTest {
    private static final int SHARED_BYTES = 200 << 10;

    private final Random random = new Random(Long.getLong("sugarcube.test.seed", 1));

    private record Sizes(int groupSize, int columns, int depth, int stages) {
        int rows() {
            return groupSize / 2;
        }
    }

    private TileSample sample(Device device, Format format, Order order, int rows, int columns) {
        assumeTrue(device.info().isGpu() && device.info().maxSharedBytes() >= SHARED_BYTES);
        return new TileSample(device, random, format, order, 2, rows, columns);
    }

    /** Each group takes one tile of each matrix in turn. Groups along x share their right tiles. */
    private void checkProduct(Device device, Sizes sizes, Format format, Order left, Order right, int tilesDown) {
        int depth = 8 * random.nextInt(25, 42);
        int rows = tilesDown * sizes.rows() - 8;
        TileSample a = sample(device, format, left, rows, depth);
        TileSample b = sample(device, format, right, depth, sizes.columns() + 8);
        TileSample out =
                sample(device, format == Format.HALF ? format : Format.FLOAT, Order.ROWS, rows, sizes.columns() + 8);
        TiledMatrix first = a.matrix;
        TiledMatrix second = b.matrix;
        TiledMatrix result = out.matrix;
        int steps = Math.ceilDiv(depth, sizes.depth());
        int batches = 4;
        device.launch(Grid.of(tilesDown, 2, sizes.groupSize(), 1), item -> {
            for (int turn = 0; turn < batches; turn++) {
                int batch = turn;
                TilePipeline lefts = TilePipeline.of(
                        item,
                        first,
                        sizes.rows(),
                        sizes.depth(),
                        sizes.stages(),
                        steps,
                        step -> TilePosition.of(batch, item.groupX(), step));
                TilePipeline rights = TilePipeline.of(
                        item,
                        second,
                        sizes.depth(),
                        sizes.columns(),
                        sizes.stages(),
                        steps,
                        step -> TilePosition.of(batch, step, item.groupY()));
                Accumulator sums = Accumulator.zeros(item, sizes.rows(), sizes.columns());
                for (int step = 0; step < steps; step++) {
                    sums.multiplyAdd(lefts.next(), rights.next());
                }
                sums.store(result, TilePosition.of(batch, item.groupX(), item.groupY()));
            }
        });
        out.assertHolds(a.times(b), sizes + " " + format + " " + left + " " + right + " " + tilesDown);
    }

    @OnEveryDevice
    void neighboursShareTilesInGridsOfAnyWidth(Device device) {
        for (int tilesDown = 1; tilesDown <= 3; tilesDown++) {
            checkProduct(device, new Sizes(256, 128, 64, 5), Format.HALF, Order.ROWS, Order.ROWS, tilesDown);
        }
        checkProduct(device, new Sizes(256, 256, 64, 4), Format.HALF, Order.ROWS, Order.COLUMNS, 2);
        checkProduct(device, new Sizes(128, 96, 128, 3), Format.HALF, Order.ROWS, Order.ROWS, 1);
        checkProduct(device, new Sizes(128, 128, 128, 3), Format.BFLOAT16, Order.COLUMNS, Order.COLUMNS, 3);
        checkProduct(device, new Sizes(384, 48, 256, 1), Format.HALF, Order.ROWS, Order.ROWS, 2);
    }

    @OnEveryDevice
    void aLeftOperandOfTf32MayLieInColumns(Device device) {
        checkProduct(device, new Sizes(256, 128, 32, 4), Format.TF32, Order.COLUMNS, Order.COLUMNS, 3);
    }

    @OnEveryDevice
    void tilesThatTheItemsCopyGoBesideThoseOfAProducer(Device device) {
        checkProduct(device, new Sizes(128, 128, 64, 7), Format.HALF, Order.SCATTERED, Order.ROWS, 3);
    }

    /** Each pass makes a pipeline and leaves it with copies in flight, or takes more than it has. It skips every third tile. */
    @OnEveryDevice
    void aPipelineMayBeLeftAtAnyPoint(Device device) {
        TileSample a = sample(device, Format.HALF, Order.ROWS, 128, 5 * 128);
        TileSample b = sample(device, Format.HALF, Order.COLUMNS, 128, 48);
        TileSample out = sample(device, Format.FLOAT, Order.ROWS, 128, 48);
        TiledMatrix left = a.matrix;
        TiledMatrix right = b.matrix;
        TiledMatrix result = out.matrix;
        device.launch(Grid.of(3, 4, 256, 1), item -> {
            int batch = item.groupY();
            Tile part = Tile.load(item, right, 128, 16, TilePosition.of(batch, 0, item.groupX()));
            Accumulator sums = Accumulator.zeros(item, 128, 16);
            for (int taken = 0; taken < 9; taken++) {
                TilePipeline tiles =
                        TilePipeline.of(item, left, 128, 128, 4, 5, step -> TilePosition.of(batch, 0, step));
                for (int step = 0; step < taken; step++) {
                    Tile tile = tiles.next();
                    if (step % 3 != 1) {
                        sums.multiplyAdd(tile, part);
                    }
                }
            }
            sums.store(result, TilePosition.of(batch, 0, item.groupX()));
        });
        int[] uses = {8, 0, 6, 5, 0};
        out.assertHolds(
                (batch, row, column) -> (float) IntStream.range(0, 5 * 128)
                        .mapToDouble(k -> uses[k / 128] * a.at(batch, row, k) * b.at(batch, k % 128, column))
                        .sum(),
                "pipelines in a loop");
    }

    /** As in attention, each step's product is changed and then becomes the left factor of a running sum. */
    @OnEveryDevice
    void aFreshProductMayOvertakeARunningSum(Device device) {
        TileSample a = sample(device, Format.HALF, Order.ROWS, 128, 128);
        TileSample b = sample(device, Format.HALF, Order.ROWS, 300, 128);
        TileSample out = sample(device, Format.FLOAT, Order.ROWS, 128, 128);
        TiledMatrix queries = a.matrix;
        TiledMatrix keys = b.matrix;
        TiledMatrix result = out.matrix;
        int steps = Math.ceilDiv(keys.rows(), 128);
        device.launch(Grid.of(2, 256), item -> {
            for (int turn = item.groupIndex(); turn < 4; turn += item.groupCount()) {
                int batch = turn;
                TilePipeline first =
                        TilePipeline.of(item, keys, 128, 128, 2, steps, step -> TilePosition.of(batch, step, 0));
                TilePipeline again =
                        TilePipeline.of(item, keys, 128, 128, 2, steps, step -> TilePosition.of(batch, step, 0));
                Tile asking = Tile.loadLeft(item, queries, 128, 128, TilePosition.of(batch, 0, 0));
                Accumulator scores = Accumulator.zeros(item, 128, 128);
                Accumulator sums = Accumulator.zeros(item, 128, 128);
                for (int step = 0; step < steps; step++) {
                    if (step == 0) {
                        scores.multiply(asking, first.next().transposed());
                    } else {
                        sums.multiplyAdd(scores, again.next());
                        scores.multiply(asking, first.next().transposed());
                    }
                    scores.update((_, _, score) -> Math.signum(score));
                }
                sums.multiplyAdd(scores, again.next());
                sums.store(result, TilePosition.of(batch, 0, 0));
            }
        });
        float[] signs = new float[4 * 128 * 300];
        for (int i = 0; i < signs.length; i++) {
            float score = 0;
            for (int k = 0; k < 128; k++) {
                score += a.at(i / 300 / 128, i / 300 % 128, k) * b.at(i / 300 / 128, i % 300, k);
            }
            signs[i] = Math.signum(score);
        }
        out.assertHolds(
                (batch, row, column) -> (float) IntStream.range(0, 300)
                        .mapToDouble(key -> signs[(batch * 128 + row) * 300 + key] * b.at(batch, key, column))
                        .sum(),
                "two products in each step");
    }

    @OnEveryDevice
    void aFaultInOneGroupOfAClusterEndsTheLaunch(Device device) {
        TiledMatrix a = sample(device, Format.HALF, Order.ROWS, 128, 512).matrix;
        IntArray places = device.ints(new int[] {0, -1});
        IntArray out = device.ints(1);
        Diagnostics.assertFault(
                () -> {
                    device.launch(Grid.of(2, 1, 256, 1), item -> {
                        TilePipeline tiles = TilePipeline.of(item, a, 128, 128, 4, 8, step -> TilePosition.of(0, step));
                        Accumulator sums = Accumulator.zeros(item, 128, 128);
                        for (int step = 0; step < a.columns() / 128; step++) {
                            Tile tile = tiles.next();
                            sums.multiplyAdd(tile, tile);
                        }
                        if (item.localIndex() == 0) {
                            out.set(places.get(item.groupX()), 1);
                        }
                    });
                    device.sync();
                },
                "Index -1 out of bounds");
    }
}
