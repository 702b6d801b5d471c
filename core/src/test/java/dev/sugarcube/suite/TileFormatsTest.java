package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Accumulator;
import dev.sugarcube.AccumulatorOfDoubles;
import dev.sugarcube.AccumulatorOfInts;
import dev.sugarcube.Comptime;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.Float8E4M3Array;
import dev.sugarcube.Float8E5M2Array;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.KernelCode;
import dev.sugarcube.Layout;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tensor;
import dev.sugarcube.Tile;
import dev.sugarcube.TilePipeline;
import dev.sugarcube.TilePosition;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.suite.TileSample.Format;
import dev.sugarcube.suite.TileSample.Order;
import dev.sugarcube.testing.CudaTools;
import dev.sugarcube.testing.Diagnostics;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.PtxModules;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tiles of bytes, fp8 and doubles. */
@NeverHangs
@SoftwareGpus("vulkan")
class TileFormatsTest {
    private static final int GPU_ROUNDS = Integer.getInteger("sugarcube.test.tiles", 18);
    private static final TilePosition CORNER = TilePosition.of(0, 0);

    private final Random random = new Random(Long.getLong("sugarcube.test.seed", 1));

    private record Sizes(
            @Comptime int rows,
            @Comptime int columns,
            @Comptime int depth,
            @Comptime int stages,
            int groupSize) {}

    private record Form(Format left, Format right, Format out, Order leftOrder, Order rightOrder, Order outOrder) {}

    private record Product(Sizes sizes, @Comptime Format format, TiledMatrix a, TiledMatrix b, TiledMatrix out)
            implements GridKernel {
        @Override
        public void run(Item item) {
            int steps = Math.ceilDiv(a.columns(), sizes.depth());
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
            TilePosition position = TilePosition.of(item.groupZ(), item.groupY(), item.groupX());
            if (format == Format.BYTE) {
                AccumulatorOfInts sums = AccumulatorOfInts.zeros(item, sizes.rows(), sizes.columns());
                for (int step = 0; step < steps; step++) {
                    sums.multiplyAdd(left.next(), right.next());
                }
                sums.store(out, position);
            } else if (format == Format.DOUBLE) {
                AccumulatorOfDoubles sums = AccumulatorOfDoubles.zeros(item, sizes.rows(), sizes.columns());
                for (int step = 0; step < steps; step++) {
                    sums.multiplyAdd(left.next(), right.next());
                }
                sums.store(out, position);
            } else {
                Accumulator sums = Accumulator.zeros(item, sizes.rows(), sizes.columns());
                for (int step = 0; step < steps; step++) {
                    sums.multiplyAdd(left.next(), right.next());
                }
                sums.store(out, position);
            }
        }
    }

    private static float stored(Format format, float sum) {
        return switch (format) {
            case BYTE -> (byte) sum;
            case E4M3 -> Float8E4M3Array.fromBits(Float8E4M3Array.toBits(sum));
            case E5M2 -> Float8E5M2Array.fromBits(Float8E5M2Array.toBits(sum));
            default -> sum;
        };
    }

    private void check(Device device, Sizes sizes, Form form, int rows, int depth, int columns) {
        TileSample a = new TileSample(device, random, form.left(), form.leftOrder(), 1, rows, depth);
        TileSample b = new TileSample(device, random, form.right(), form.rightOrder(), 1, depth, columns);
        TileSample out = new TileSample(device, random, form.out(), form.outOrder(), 1, rows, columns);
        device.launch(
                Grid.of(
                        Math.ceilDiv(columns, sizes.columns()),
                        Math.ceilDiv(rows, sizes.rows()),
                        2,
                        sizes.groupSize(),
                        1,
                        1),
                new Product(sizes, form.left(), a.matrix, b.matrix, out.matrix));
        TileSample.Elements sums = a.times(b);
        out.assertHolds((batch, row, column) -> stored(form.out(), sums.at(batch, row, column)), sizes + " " + form);
    }

    @OnEveryDevice
    void productsOfBytes(Device device) {
        Form form = new Form(Format.BYTE, Format.BYTE, Format.BYTE, Order.SCATTERED, Order.ROWS, Order.ROWS);
        check(device, new Sizes(16, 48, 32, 2, 32), form, 19, 37, 64);
    }

    @OnEveryDevice
    void productsOfBothFormatsOfFp8(Device device) {
        Form form = new Form(Format.E4M3, Format.E5M2, Format.E4M3, Order.ROWS, Order.COLUMNS, Order.ROWS);
        check(device, new Sizes(16, 16, 32, 2, 32), form, 19, 48, 32);
    }

    @OnEveryDevice
    void productsOfDoubles(Device device) {
        assumeTrue(device.info().has(DeviceFeature.DOUBLE));
        Form form = new Form(Format.DOUBLE, Format.DOUBLE, Format.DOUBLE, Order.COLUMNS, Order.SCATTERED, Order.ROWS);
        check(device, new Sizes(16, 16, 16, 2, 32), form, 18, 21, 20);
    }

    @OnEveryDevice
    void randomForms(Device device) {
        assumeTrue(device.info().isGpu() || System.getProperty("sugarcube.test.tiles") != null);
        TileTest.forEachUse(device, gpu -> {
            for (int round = 0; round < GPU_ROUNDS; round++) {
                Format left =
                        round % 3 == 0 ? Format.BYTE : round % 3 == 1 ? Format.DOUBLE : pick(Format.E4M3, Format.E5M2);
                boolean isWide = left == Format.DOUBLE;
                int groupSize = pick(32, 96, 128, 128, 128, 256);
                Sizes sizes = new Sizes(
                        groupSize / 2 * random.nextInt(1, 3),
                        isWide ? pick(16, 32, 48) : pick(16, 32, 48, 64),
                        isWide ? pick(16, 32, 48) : pick(32, 64, 96, 160),
                        random.nextInt(1, 6),
                        groupSize);
                Form form = new Form(
                        left,
                        round % 3 == 2 ? pick(Format.E4M3, Format.E5M2) : left,
                        pick(left, Format.HALF, Format.FLOAT, Format.INT),
                        pick(Order.ROWS, pick(Order.values())),
                        pick(Order.COLUMNS, pick(Order.values())),
                        pick(Order.ROWS, pick(Order.values())));
                int bytes = (isWide ? 8 : 1)
                        * sizes.stages()
                        * (sizes.rows() + sizes.columns() + 32)
                        * (sizes.depth() + 16);
                if (bytes + 48 * groupSize <= gpu.info().maxSharedBytes()
                        && (!isWide || gpu.info().has(DeviceFeature.DOUBLE))) {
                    check(
                            gpu,
                            sizes,
                            form,
                            16 * random.nextInt(1, 15),
                            16 * random.nextInt(1, 25),
                            16 * random.nextInt(1, 8));
                }
            }
        });
    }

    @ParameterizedTest
    @CsvSource({
        "BYTE, BYTE, 128, wgmma.mma_async.sync.aligned.m64n16k32.s32.s8.s8",
        "BYTE, BYTE, 32, mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32",
        "E4M3, E5M2, 128, wgmma.mma_async.sync.aligned.m64n16k32.f32.e4m3.e5m2",
        "E5M2, E4M3, 32, mma.sync.aligned.m16n8k32.row.col.f32.e5m2.e4m3.f32",
        "DOUBLE, DOUBLE, 32, mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64"
    })
    void ptxTakesTheMatrixUnits(Format left, Format right, int groupSize, String instruction) {
        assumeTrue(CudaTools.ptxas().isPresent());
        try (Device cpu = Sugarcube.open("cpu")) {
            TiledMatrix a = new TileSample(cpu, random, left, Order.ROWS, 1, 32, 32).matrix;
            TiledMatrix b = new TileSample(cpu, random, right, Order.COLUMNS, 1, 32, 32).matrix;
            TiledMatrix out = new TileSample(cpu, random, left, Order.ROWS, 1, 32, 32).matrix;
            Product product = new Product(new Sizes(groupSize / 2, 16, 32, 2, groupSize), left, a, b, out);

            String ptx =
                    KernelCode.of(Grid.of(1, 1, 2, groupSize, 1, 1), product).text(KernelCode.Language.PTX);

            assertThat(ptx).contains(instruction);
            assertThat(PtxModules.complaintAbout(List.of(ptx), "sm_90a")).isEmpty();
        }
    }

    @SafeVarargs
    private <T> T pick(T... options) {
        return options[random.nextInt(options.length)];
    }

    @OnEveryDevice
    void sumsOfBytesKeepAllTheirBitsAndWrapAround(Device device) {
        byte[] bytes = new byte[16 * 32];
        random.nextBytes(bytes);
        Arrays.fill(bytes, 0, 32, Byte.MIN_VALUE);
        TiledMatrix matrix = TiledMatrix.of(Tensor.of(device.bytes(bytes), Layout.of(16, 32)));
        int[] sums = new int[256];
        float[] scaled = new float[256];

        device.launch(Grid.of(1, 32), item -> {
            Tile tile = Tile.load(item, matrix, 16, 32, CORNER);
            AccumulatorOfInts products = AccumulatorOfInts.zeros(item, 16, 16);
            products.fill(7);
            products.multiply(tile, tile.transposed());
            products.update((row, column, sum) -> Integer.MAX_VALUE - sum - row);
            products.multiplyAdd(tile, tile.transposed());
            products.multiplyAdd(tile, tile.transposed());
            products.forEach((row, column, sum) -> sums[row * 16 + column] = sum);
            products.toFloats((row, column, sum) -> (sum >> 8) * 0.5f + column)
                    .forEach((row, column, value) -> scaled[row * 16 + column] = value);
        });

        for (int i = 0; i < sums.length; i++) {
            int row = i / 16;
            int column = i % 16;
            int expected = Integer.MAX_VALUE
                    - row
                    + IntStream.range(0, 32)
                            .map(k -> bytes[row * 32 + k] * bytes[column * 32 + k])
                            .sum();
            assertThat(sums[i]).isEqualTo(expected);
            assertThat(scaled[i]).isEqualTo((expected >> 8) * 0.5f + column);
        }
    }

    @OnEveryDevice
    void sumsOfDoublesKeepAllTheirBits(Device device) {
        assumeTrue(device.info().has(DeviceFeature.DOUBLE));
        double[] values = random.ints(256, -1 << 22, 1 << 22)
                .mapToDouble(whole -> whole * 0x1p100)
                .toArray();
        DoubleArray array = device.doubles(values);
        TiledMatrix matrix = TiledMatrix.of(Tensor.of(array, Layout.of(16, 16)));
        double[] sums = new double[256];

        device.launch(Grid.of(1, 32), item -> {
            Tile tile = Tile.load(item, matrix, 16, 16, CORNER);
            AccumulatorOfDoubles products = AccumulatorOfDoubles.zeros(item, 16, 16);
            products.fill(0x1p200);
            products.update((row, column, sum) -> sum * (row - 2 * column));
            products.multiplyAdd(tile, tile);
            products.forEach((row, column, sum) -> sums[row * 16 + column] = sum);
        });

        assertThat(sums)
                .isEqualTo(IntStream.range(0, 256)
                        .mapToDouble(i -> 0x1p200 * (i / 16 - 2 * (i % 16))
                                + IntStream.range(0, 16)
                                        .mapToDouble(k -> values[i / 16 * 16 + k] * values[k * 16 + i % 16])
                                        .sum())
                        .toArray());
    }

    /** Each later step adds less than the last of the 14 bits that NVIDIA's units would keep. */
    @OnEveryDevice
    void aLongSumOfFp8KeepsItsSmallTermsAndCanBeALeftFactor(Device device) {
        int items = device.info().isGpu() ? 128 : 32;
        float[] values = new float[64 * 32];
        Arrays.fill(values, 0x1p-4f);
        float[] sums = new float[items / 2 * 32];
        float[] again = new float[sums.length];

        TileTest.forEachUse(device, gpu -> {
            TiledMatrix own = TiledMatrix.of(Tensor.of(gpu.float8E4M3s(values), Layout.of(64, 32)));
            gpu.launch(Grid.of(1, items), item -> {
                Tile left = Tile.load(item, own, item.groupSize() / 2, 32, CORNER);
                Tile right = Tile.load(item, own, 32, 32, CORNER).transposed();
                Accumulator products = Accumulator.zeros(item, left.rows(), 32);
                products.fill(1 << 14);
                for (int step = 0; step < 8; step++) {
                    products.multiplyAdd(left, right);
                }
                products.forEach((row, column, sum) -> sums[row * 32 + column] = sum);
                products.update((row, column, _) -> column == row % 32 ? 17 * (row % 3 + 1) : 0);
                Accumulator next = Accumulator.zeros(item, left.rows(), 32);
                next.multiplyAdd(products, right);
                next.forEach((row, column, sum) -> again[row * 32 + column] = sum);
            });

            assertThat(sums).containsOnly((1 << 14) + 1);
            for (int i = 0; i < again.length; i++) {
                assertThat(again[i]).isEqualTo(new float[] {16, 32, 52}[i / 32 % 3] / 16);
            }
        });
    }

    @OnEveryDevice
    void formatsThatDoNotFitAreRefused(Device device) {
        assumeTrue(!device.info().driver().equals("debug"));
        TiledMatrix bytes = TiledMatrix.of(Tensor.of(device.bytes(1024), Layout.of(32, 32)));
        Diagnostics.assertRefused(
                () -> device.launch(Grid.of(1, 32), item -> {
                    Tile tile = Tile.load(item, bytes, 32, 32, CORNER);
                    Accumulator.zeros(item, 32, 32).multiplyAdd(tile, tile);
                }),
                "An accumulator of FLOAT cannot take a product of tiles of BYTE",
                "AccumulatorOfInts");
        Diagnostics.assertRefused(
                () -> device.launch(Grid.of(1, 32), item -> {
                    Tile tile = Tile.load(item, bytes, 16, 16, CORNER);
                    AccumulatorOfInts.zeros(item, 16, 16).multiplyAdd(tile, tile);
                }),
                "cannot have a depth of 16, only a multiple of 32");
        Diagnostics.assertRefused(
                () -> device.launch(
                        Grid.of(1, 32),
                        item -> AccumulatorOfDoubles.zeros(item, 64, 64).fill(1)),
                "a group of 32 items holds 2048 elements");
    }
}
