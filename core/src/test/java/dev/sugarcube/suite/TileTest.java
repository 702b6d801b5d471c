package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Accumulator;
import dev.sugarcube.Adapters;
import dev.sugarcube.Atomics;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.RowValues;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tile;
import dev.sugarcube.TilePipeline;
import dev.sugarcube.TilePosition;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.suite.TileSample.Format;
import dev.sugarcube.suite.TileSample.Order;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.Diagnostics;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import dev.sugarcube.testing.VendorFragments;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each form is another kernel to compile, so only a real GPU gets them in random combinations. */
@NeverHangs
@SoftwareGpus("vulkan")
class TileTest {
    static final int GPU_ROUNDS = Integer.getInteger("sugarcube.test.tiles", 16);

    private final Random random = new Random(Long.getLong("sugarcube.test.seed", 1));

    record Sizes(int rows, int columns, int depth, int stages, int groupSize) {}

    private record Form(Format in, Order left, Order right, Format out, Order outOrder) {}

    private static final Sizes SMALL = new Sizes(32, 32, 16, 3, 32);
    private static final Form HALVES = new Form(Format.HALF, Order.ROWS, Order.ROWS, Format.HALF, Order.ROWS);

    private TileSample sample(Device device, Format format, Order order, int rows, int columns) {
        return new TileSample(device, random, format, order, 2, rows, columns);
    }

    static void multiply(Launcher on, Sizes sizes, TiledMatrix a, TiledMatrix b, TiledMatrix out) {
        int steps = Math.ceilDiv(a.columns(), sizes.depth());
        int across = Math.ceilDiv(out.columns(), sizes.columns());
        int down = Math.ceilDiv(out.rows(), sizes.rows());
        on.launch(Grid.of(across, down, 4, sizes.groupSize(), 1, 1), item -> {
            TilePipeline left = TilePipeline.of(
                    item,
                    a,
                    sizes.rows(),
                    sizes.depth(),
                    sizes.stages(),
                    steps,
                    step -> TilePosition.of(item.groupZ(), item.groupY(), step));
            TilePipeline right = TilePipeline.of(
                    item,
                    b,
                    sizes.depth(),
                    sizes.columns(),
                    sizes.stages(),
                    steps,
                    step -> TilePosition.of(item.groupZ(), step, item.groupX()));
            Accumulator sums = Accumulator.zeros(item, sizes.rows(), sizes.columns());
            for (int step = 0; step < steps; step++) {
                sums.multiplyAdd(left.next(), right.next());
            }
            sums.store(out, TilePosition.of(item.groupZ(), item.groupY(), item.groupX()));
        });
    }

    private void checkProduct(Device device, Sizes sizes, Form form, int rows, int depth, int columns) {
        TileSample a = sample(device, form.in(), form.left(), rows, depth);
        TileSample b = sample(device, form.in(), form.right(), depth, columns);
        TileSample out = sample(device, form.out(), form.outOrder(), rows, columns);
        multiply(device, sizes, a.matrix, b.matrix, out.matrix);
        out.assertHolds(a.times(b), sizes + " " + form);
    }

    @OnEveryDevice
    void productsOfAlignedHalvesEndAtTheMatricesEdges(Device device) {
        checkProduct(device, SMALL, HALVES, 41, 88, 40);
        checkProduct(device, SMALL, HALVES, 2, 8, 8);
    }

    @OnEveryDevice
    void productsOfColumnsAndScatteredElements(Device device) {
        Form form = new Form(Format.HALF, Order.COLUMNS, Order.SCATTERED, Format.FLOAT, Order.COLUMNS);
        checkProduct(device, new Sizes(32, 16, 32, 2, 64), form, 40, 37, 19);
    }

    @OnEveryDevice
    void productsOfTheOtherFormats(Device device) {
        Sizes least = new Sizes(16, 16, 16, 1, 32);
        checkProduct(
                device,
                least,
                new Form(Format.BFLOAT16, Order.ROWS, Order.COLUMNS, Format.BFLOAT16, Order.ROWS),
                9,
                24,
                24);
        checkProduct(device, least, new Form(Format.TF32, Order.ROWS, Order.ROWS, Format.FLOAT, Order.ROWS), 9, 20, 20);
    }

    @OnEveryDevice
    void anEmptyMatrixGivesZeros(Device device) {
        assumeTrue(!device.info().driver().equals("wgpu") || device.info().isGpu());
        checkProduct(device, new Sizes(16, 16, 16, 2, 32), HALVES, 5, 0, 8);
    }

    @OnEveryDevice
    void randomForms(Device device) {
        assumeTrue(device.info().isGpu() || System.getProperty("sugarcube.test.tiles") != null);
        forEachUse(device, gpu -> {
            for (int round = 0; round < GPU_ROUNDS; round++) {
                int groupSize = pick(32, 96, 128, 128, 128, 256);
                Sizes sizes = new Sizes(
                        groupSize / 2 * random.nextInt(1, 3),
                        pick(16, 32, 48, 64),
                        pick(16, 32, 48, 64),
                        random.nextInt(1, 6),
                        groupSize);
                Form form = new Form(
                        pick(Format.HALF, Format.HALF, Format.BFLOAT16, Format.TF32, pick(Format.ofTwoOrFourBytes())),
                        pick(Order.ROWS, Order.COLUMNS, pick(Order.values())),
                        pick(Order.ROWS, Order.COLUMNS, pick(Order.values())),
                        pick(Format.HALF, Format.FLOAT),
                        pick(Order.ROWS, pick(Order.values())));
                int bytes = 4 * sizes.stages() * (sizes.rows() + sizes.columns()) * (sizes.depth() + 8);
                if (bytes + 48 * groupSize <= gpu.info().maxSharedBytes()) {
                    checkProduct(
                            gpu,
                            sizes,
                            form,
                            8 * random.nextInt(1, 40),
                            8 * random.nextInt(1, 50),
                            8 * random.nextInt(1, 20));
                }
            }
        });
    }

    @SafeVarargs
    private <T> T pick(T... options) {
        return options[random.nextInt(options.length)];
    }

    @OnEveryDevice
    void featuresFollowTheSettingOfMatrixUnits(Device device) {
        assumeTrue(device.info().has(DeviceFeature.HALF_MATRIX_UNITS));
        try (Device without = Sugarcube.open(device.info().id(), Settings.of().with("matrixUnits", "none"))) {
            assertThat(without.info().features())
                    .doesNotContain(
                            DeviceFeature.HALF_MATRIX_UNITS,
                            DeviceFeature.ASYNC_TILE_COPIES,
                            DeviceFeature.ASYNC_MATRIX_UNITS);
        }
    }

    /** Also tests what other GPUs would run: on Hopper the older instructions, and on Vulkan those that all vendors have. */
    static void forEachUse(Device device, Consumer<Device> test) {
        test.accept(device);
        if (device.info().has(DeviceFeature.HALF_MATRIX_UNITS)) {
            try (Device older = Sugarcube.open(device.info().id(), Settings.of().with("matrixUnits", "basic"))) {
                test.accept(older);
            }
        }
    }

    /** Every operation on elements and rows, with the result as a left operand. */
    private void checkRows(Device device, Format format, int groupSize, int rows) {
        checkRows(device, format, Order.ROWS, groupSize, rows);
    }

    private void checkRows(Device device, Format format, Order order, int groupSize, int rows) {
        TileSample a = sample(device, format, order, order == Order.COLUMNS ? rows - 8 : rows - 3, 16);
        TileSample b = sample(device, format, Order.ROWS, 16, 16);
        TileSample out = sample(device, Format.FLOAT, Order.ROWS, rows - 3, 16);
        int[] visits = new int[4 * rows * 16];
        float[] maxima = new float[4 * rows];
        TiledMatrix left = a.matrix;
        TiledMatrix right = b.matrix;
        TiledMatrix result = out.matrix;
        device.launch(Grid.of(4, groupSize), item -> {
            TilePosition corner = TilePosition.of(item.groupIndex(), 0, 0);
            Tile square =
                    TilePipeline.of(item, right, 16, 16, 1, 1, _ -> corner).next();
            Accumulator scores = Accumulator.zeros(item, rows, 16);
            scores.fill(7);
            scores.multiply(Tile.loadLeft(item, left, rows, 16, corner), square.transposed());
            scores.update((row, column, value) -> column == row % 16 ? 3 : value);
            RowValues most = scores.reduceRows(Math::max).zip(scores.rowValues(5), Math::max);
            scores.update(most.map(value -> value - 1), (value, shift) -> value - shift);
            Accumulator sums = Accumulator.zeros(item, rows, 16);
            // Where a subgroup's rows all have the factor one, a device may skip them.
            sums.update((row, _, _) -> row == 9 ? 0.5f : 1);
            RowValues factors = sums.reduceRows(Math::max);
            sums.update((row, column, _) -> (row - 2 * column) * (row == 9 ? 2 : 1));
            sums.scaleRows(factors);
            sums.multiplyAdd(scores, square);
            scores.zip(sums, (score, sum) -> sum - 2 * score);
            sums.zip(sums, (value, same) -> 3 * value - same);
            sums.zip(scores, (value, other) -> value - other);
            sums.store(result, corner);
            int first = item.groupIndex() * rows;
            sums.forEach((row, column, value) -> Atomics.add(visits, (first + row) * 16 + column, 1 + 2 * (int) value));
            sums.forEachRow(most, (row, value) -> Atomics.add(maxima, first + row, value));
        });
        TileSample.Elements score = (batch, row, column) -> column == row % 16
                ? 3
                : (float) IntStream.range(0, 16)
                        .mapToDouble(k -> a.at(batch, row, k) * b.at(batch, column, k))
                        .sum();
        float[] most = new float[maxima.length];
        for (int i = 0; i < most.length * 16; i++) {
            most[i / 16] = Math.max(Math.max(most[i / 16], 5), score.at(i / 16 / rows, i / 16 % rows, i % 16));
        }
        TileSample.Elements expected = (batch, row, column) -> row
                - 2 * column
                + 2 * (score.at(batch, row, column) - most[batch * rows + row] + 1)
                + (float) IntStream.range(0, 16)
                        .mapToDouble(
                                k -> (score.at(batch, row, k) - most[batch * rows + row] + 1) * b.at(batch, k, column))
                        .sum();
        out.assertHolds(expected, format + " in groups of " + groupSize);
        assertThat(maxima).isEqualTo(most);
        assertThat(visits)
                .isEqualTo(IntStream.range(0, visits.length)
                        .map(i -> 1 + 2 * (int) expected.at(i / 16 / rows, i / 16 % rows, i % 16))
                        .toArray());
    }

    @OnEveryDevice
    void elementsAndRowsAreReachedOnceEach(Device device) {
        forEachUse(device, any -> checkRows(any, Format.HALF, 32, 32));
        if (device.info().isGpu()) {
            forEachUse(
                    device,
                    gpu -> Stream.of(Format.ofTwoOrFourBytes())
                            .forEach(format -> checkRows(gpu, format, pick(Order.values()), 128, 128)));
        }
    }

    /** Lavapipe's subgroups are so narrow that two then share each row. */
    @OnEveryDevice
    void theLeastAccumulatorHasRowsToo(Device device) {
        checkRows(device, Format.HALF, Order.COLUMNS, 32, 16);
    }

    /** A loaded tile may be in registers until the compiler finds that it is a right factor too. */
    @OnEveryDevice
    void aLoadedTileServesOnBothSidesOfAKernelWithRows(Device device) {
        TileSample a = sample(device, Format.HALF, Order.ROWS, 16, 16);
        TileSample out = sample(device, Format.FLOAT, Order.ROWS, 16, 16);
        TiledMatrix factor = a.matrix;
        TiledMatrix result = out.matrix;
        device.launch(Grid.of(4, 32), item -> {
            TilePosition corner = TilePosition.of(item.groupIndex(), 0, 0);
            Tile tile = Tile.load(item, factor, 16, 16, corner);
            Accumulator sums = Accumulator.zeros(item, 16, 16);
            sums.update(sums.rowValues(3), Float::sum);
            sums.multiplyAdd(tile, tile);
            sums.store(result, corner);
        });
        out.assertHolds((batch, row, column) -> 3 + a.times(a).at(batch, row, column), "a tile's square");
    }

    /** Products of floats never meet the units, so any device can hold their sums in another's layout. */
    @OnEveryDevice
    void sumsMayLieAsAnyVendorHoldsThem(Device device) {
        assumeTrue(device.info().driver().equals("vulkan") && device.info().has(DeviceFeature.HALF_MATRIX_UNITS));
        assumeTrue(device.info().isGpu() || Breadth.isThorough());
        for (VendorFragments vendor : VendorFragments.values()) {
            try (Device posing = vendor.posedBy(device.info())) {
                checkRows(posing, Format.FLOAT, 64, 32);
            }
        }
    }

    /** Otherwise the other tests would pass on scalar products. */
    @OnEveryDevice
    void theLayoutOfCooperativeMatricesIsFound(Device device) {
        MatrixUnits units = Adapters.of(device.info()).matrixUnits();
        assumeTrue(units.kind() == MatrixUnits.Kind.COOPERATIVE);
        checkProduct(device, SMALL, HALVES, 8, 8, 8);
        assertThat(units.fragments().suit(64)).isTrue();
    }

    @Test
    void rowsAreReducedInSubgroupsOfAnySize() {
        try (Device device = Sugarcube.open("cpu", Settings.of().with("cpuSubgroupSize", "2"))) {
            checkRows(device, Format.FLOAT, 64, 32);
        }
    }

    @Test
    void theDebugDeviceRunsTilesAsJava() {
        try (Device device = Sugarcube.open("debug")) {
            checkRows(device, Format.BFLOAT16, 32, 16);
            checkProduct(device, SMALL, HALVES, 33, 24, 8);
        }
    }

    /** Each pass makes a pipeline and leaves it with copies in flight, or takes more than it has. */
    private void checkLeftEarly(Device device, Grid grid, int rows) {
        TileSample a = sample(device, Format.HALF, Order.ROWS, rows, 80);
        TileSample b = sample(device, Format.HALF, Order.COLUMNS, 16, 16);
        TileSample out = sample(device, Format.FLOAT, Order.ROWS, rows, 16);
        TiledMatrix left = a.matrix;
        TiledMatrix right = b.matrix;
        TiledMatrix result = out.matrix;
        int[] outside = {0, -1, 1 << 28, 2, Integer.MIN_VALUE, 4, 1};
        device.launch(grid, item -> {
            int batch = item.groupIndex();
            Tile square = Tile.load(item, right, 16, 16, TilePosition.of(batch % 4, 0, 0));
            Accumulator sums = Accumulator.zeros(item, rows, 16);
            for (int taken = 0; taken < 9; taken++) {
                TilePipeline tiles = TilePipeline.of(
                        item, left, rows, 16, 4, 6, step -> TilePosition.of(batch % 4, 0, outside[step]));
                for (int step = 0; step < taken; step++) {
                    sums.multiplyAdd(tiles.next(), square);
                }
            }
            sums.store(result, TilePosition.of(batch, 0, 0));
        });
        int[] uses = {8, 0, 5, 0, 3};
        out.assertHolds(
                (batch, row, column) -> (float) IntStream.range(0, 80)
                        .mapToDouble(k -> uses[k / 16] * a.at(batch, row, k) * b.at(batch, k % 16, column))
                        .sum(),
                "pipelines in a loop");
    }

    @OnEveryDevice
    void aPipelineMayBeLeftAtAnyPointAndGivesZerosOutside(Device device) {
        checkLeftEarly(device, Grid.of(6, 32), 16);
        if (device.info().isGpu()) {
            forEachUse(device, gpu -> checkLeftEarly(gpu, Grid.indirect(gpu.ints(new int[] {5000, 1, 1}), 128), 64));
        }
    }

    @OnEveryDevice
    void tilesMayBeSkippedOrUsedTwice(Device device) {
        checkUnevenUse(device, 1);
        if (device.info().isGpu()) {
            forEachUse(device, gpu -> IntStream.rangeClosed(1, 4).forEach(stages -> checkUnevenUse(gpu, stages)));
        }
    }

    /** Each tile is used as often as its step leaves when divided by three. */
    private void checkUnevenUse(Device device, int stages) {
        TileSample a = sample(device, Format.HALF, Order.ROWS, 29, 128);
        TileSample b = sample(device, Format.HALF, Order.ROWS, 128, 24);
        TileSample out = sample(device, Format.FLOAT, Order.ROWS, 29, 24);
        TiledMatrix left = a.matrix;
        TiledMatrix right = b.matrix;
        TiledMatrix result = out.matrix;
        device.launch(Grid.of(4, 64), item -> {
            int batch = item.groupIndex();
            TilePipeline lefts =
                    TilePipeline.of(item, left, 32, 16, stages, 8, step -> TilePosition.of(batch, 0, step));
            TilePipeline rights =
                    TilePipeline.of(item, right, 16, 32, stages, 8, step -> TilePosition.of(batch, step, 0));
            Accumulator sums = Accumulator.zeros(item, 32, 32);
            for (int step = 0; step < left.columns() / 16; step++) {
                Tile first = lefts.next();
                Tile second = rights.next();
                for (int use = 0; use < step % 3; use++) {
                    sums.multiplyAdd(first, second);
                }
            }
            sums.store(result, TilePosition.of(batch, 0, 0));
        });
        out.assertHolds(
                (batch, row, column) -> (float) IntStream.range(0, 128)
                        .mapToDouble(k -> k / 16 % 3 * a.at(batch, row, k) * b.at(batch, k, column))
                        .sum(),
                stages + " stages");
    }

    @OnEveryDevice
    void theLastStoreToAPlaceWins(Device device) {
        TileSample updatedLast = sample(device, Format.FLOAT, Order.ROWS, 32, 32);
        TileSample filledLast = sample(device, Format.FLOAT, Order.ROWS, 32, 32);
        TiledMatrix first = updatedLast.matrix;
        TiledMatrix second = filledLast.matrix;
        device.launch(Grid.of(4, 64), item -> {
            TilePosition corner = TilePosition.of(item.groupIndex(), 0, 0);
            Accumulator updated = Accumulator.zeros(item, 32, 32);
            updated.update((row, column, _) -> row - 2 * column);
            Accumulator filled = Accumulator.zeros(item, 32, 32);
            filled.fill(7);
            updated.store(second, corner);
            filled.store(second, corner);
            filled.store(first, corner);
            updated.store(first, corner);
        });
        updatedLast.assertHolds((_, row, column) -> row - 2 * column, "updated sums");
        filledLast.assertHolds((_, _, _) -> 7, "filled sums");
    }

    @OnEveryDevice
    void aFaultAmidPipelinesEndsTheLaunch(Device device) {
        int groupSize = device.info().isGpu() ? 256 : 32;
        forEachUse(device, gpu -> {
            TiledMatrix a = sample(gpu, Format.HALF, Order.ROWS, 64, 64).matrix;
            IntArray columns = gpu.ints(12);
            for (int failing : new int[] {0, 1, 2}) {
                FloatArray out = gpu.floats(4096);
                Diagnostics.assertFault(
                        () -> {
                            gpu.launch(Grid.of(2, groupSize), item -> {
                                TilePipeline tiles = TilePipeline.of(
                                        item,
                                        a,
                                        groupSize / 2,
                                        16,
                                        4,
                                        failing == 0 ? 40 : 12,
                                        step -> TilePosition.of(0, columns.get(step)));
                                Tile square = Tile.load(item, a, 16, 16, TilePosition.of(0, 0));
                                Accumulator sums = Accumulator.zeros(item, groupSize / 2, 16);
                                for (int pass = 0; pass < 8; pass++) {
                                    Tile first = tiles.next();
                                    for (int step = 0; step < (failing == 1 ? pass : 0); step++) {
                                        sums.multiplyAdd(tiles.next(), square);
                                    }
                                    sums.multiplyAdd(first, square);
                                    out.set(failing == 2 && item.localIndex() == 9 ? -pass : item.globalIndex(), 1);
                                    sums.multiplyAdd(tiles.next(), square);
                                }
                                sums.multiplyAdd(tiles.next(), square);
                                sums.forEach((row, column, value) -> Atomics.add(out, row * 16 + column, value));
                            });
                            gpu.sync();
                        },
                        List.of(
                                        "Index 12 out of bounds",
                                        "a tile is used after its pipeline's next()",
                                        "Index -1 out of bounds")
                                .get(failing));
            }
        });
    }
}
