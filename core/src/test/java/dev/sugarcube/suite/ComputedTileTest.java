package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Accumulator;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DeviceFeature;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Grid;
import dev.sugarcube.HalfArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tensor;
import dev.sugarcube.Tile;
import dev.sugarcube.TilePosition;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.suite.TileSample.Format;
import dev.sugarcube.suite.TileSample.Order;
import dev.sugarcube.suite.TileTest.Sizes;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.Diagnostics;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.Map;
import java.util.Random;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Tiles of matrices that come from functions. The arrays behind them end with the matrices, so a call outside is a fault. */
@NeverHangs
@SoftwareGpus("vulkan")
class ComputedTileTest {
    private static final int BATCH = 4;
    private static final Sizes SMALL = new Sizes(32, 32, 32, 3, 32);

    private final Random random = new Random(Long.getLong("sugarcube.test.seed", 1));

    private enum Kind {
        COMPUTED,
        GATHERED,
        GATHERED_FROM_SLICE,
        DECODED
    }

    private record Operand(TiledMatrix matrix, TileSample.Elements elements) {
        Operand transposed() {
            return new Operand(matrix.transposed(), (batch, row, column) -> elements.at(batch, column, row));
        }
    }

    private float[] smallIntegers(int count) {
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = random.nextInt(-2, 3);
        }
        return values;
    }

    private Operand operand(Device device, Kind kind, Format format, int rows, int columns) {
        TiledMatrix.Format own = TiledMatrix.Format.valueOf(format.name());
        return switch (kind) {
            case COMPUTED -> {
                float[] values = smallIntegers(BATCH * rows * columns);
                FloatArray array = device.floats(values);
                yield new Operand(
                        TiledMatrix.computed(
                                own, BATCH, rows, columns, (m, r, c) -> array.get((m * rows + r) * columns + c)),
                        (m, r, c) -> values[(m * rows + r) * columns + c]);
            }
            case GATHERED -> gathered(device, format, rows, columns, 0);
            case GATHERED_FROM_SLICE -> gathered(device, format, rows, columns, 1);
            case DECODED -> {
                int[] nibbles = random.ints(BATCH * rows * columns / 8).toArray();
                IntArray array = device.ints(nibbles);
                TiledMatrix.Loader loader = (m, r, c, words) -> {
                    words[0] = array.get(((m * rows + r) * columns + c) / 8);
                    words[1] = array.get(((m * rows + r) * columns + c) / 8 + 1);
                };
                TiledMatrix.Decoder decoder = (words, elements) -> {
                    for (int i = 0; i < elements.length; i++) {
                        elements[i] = words[i / 8] >> (4 * i) & 1;
                    }
                };
                yield new Operand(
                        TiledMatrix.decoded(own, BATCH, rows, columns, 16, 2, loader, decoder),
                        (m, r, c) -> nibbles[((m * rows + r) * columns + c) / 8] >> (4 * c) & 1);
            }
        };
    }

    /** Each run is a random one of a few, or zeros. */
    private Operand gathered(Device device, Format format, int rows, int columns, int offset) {
        int run = format == Format.HALF || format == Format.BFLOAT16 ? 8 : 4;
        float[] values = smallIntegers(offset + 50 * run);
        DeviceArray whole = TileSample.upload(device, format, values);
        DeviceArray array = whole.slice(offset, 50L * run);
        int[] starts = random.ints(BATCH * rows * columns / run, -9, 50)
                .map(i -> i * run)
                .toArray();
        IntArray table = device.ints(starts);
        TiledMatrix.Indices indices = (m, r, c) -> table.get(((m * rows + r) * columns + c) / run);
        TiledMatrix matrix = format == Format.TF32
                ? TiledMatrix.gatheredTf32((FloatArray) array, BATCH, rows, columns, indices)
                : TiledMatrix.gathered(array, BATCH, rows, columns, indices);
        return new Operand(matrix, (m, r, c) -> {
            int start = starts[((m * rows + r) * columns + c) / run];
            return start < 0 ? 0 : values[offset + start + c % run];
        });
    }

    /** Random windows over images that have gaps, in as many groups as the batch has matrices. */
    private Operand unfolded(Device device, Format format, int rank, int channels) {
        TiledMatrix.Slide[] slides = new TiledMatrix.Slide[rank];
        int[] shape = new int[rank + 2];
        shape[0] = random.nextInt(1, 4);
        shape[rank + 1] = BATCH * channels + 8;
        for (int axis = 0; axis < rank; axis++) {
            int longest = rank == 1 ? 90 : 12 / rank;
            shape[axis + 1] = random.nextInt(1, longest);
            slides[axis] = new TiledMatrix.Slide(
                    random.nextInt(1, longest),
                    random.nextInt(1, rank == 3 ? 3 : 4),
                    random.nextInt(1, 3),
                    random.nextInt(1, 3),
                    random.nextInt(-3, 2));
        }
        Layout layout = Layout.of(shape).slice(rank + 1, 8, BATCH * channels);
        float[] values = smallIntegers(layout.requiredLength());
        Tensor<?> images = Tensor.of(TileSample.upload(device, format, values), layout);
        return new Operand(TiledMatrix.unfolded(images, BATCH, slides), (group, row, column) -> {
            int[] at = new int[rank + 2];
            at[0] = row;
            at[rank + 1] = group * channels + column % channels;
            for (int axis = rank, tap = column / channels; axis > 0; axis--) {
                TiledMatrix.Slide slide = slides[axis - 1];
                at[axis] = slide.origin()
                        + at[0] % slide.windows() * slide.stride()
                        + tap % slide.taps() * slide.dilation();
                at[0] /= slide.windows();
                tap /= slide.taps();
                if (at[axis] < 0 || at[axis] >= shape[axis]) {
                    return 0;
                }
            }
            return values[layout.indexOf(at)];
        });
    }

    /** On Hopper, 8 channels are gathered, and the others take the copy engine. */
    @OnEveryDevice
    void imagesAreUnfolded(Device device) {
        boolean isFull = Breadth.isFull(device);
        int depth = device.info().maxSharedBytes() > 64 << 10 ? 64 : 32;
        Sizes sizes = device.info().isGpu() ? new Sizes(64, 128, depth, 2, 128) : SMALL;
        for (int rank = isFull ? 1 : 2; rank <= (isFull ? 3 : 2); rank++) {
            for (int channels : isFull ? new int[] {64, 128, 64, 8} : new int[] {8, 32}) {
                Operand images = unfolded(device, Format.HALF, rank, channels);
                Operand weights = operand(device, Kind.GATHERED, Format.HALF, images.matrix.columns(), 24);
                check(device, sizes, images, weights, "unfolded on the left along " + rank);
                if (isFull) {
                    Operand gradient = operand(device, Kind.COMPUTED, Format.HALF, 20, images.matrix.rows());
                    check(device, sizes, gradient, images, "unfolded on the right along " + rank);
                }
            }
        }
    }

    @Test
    void imagesThatCannotBeUnfoldedAreRefused() {
        try (Device cpu = Sugarcube.open("cpu")) {
            Tensor<HalfArray> images = Tensor.of(cpu.halves(256), Layout.of(2, 8, 16));
            TiledMatrix.Slide slide = new TiledMatrix.Slide(6, 3, 1, 1, 0);
            Map<String, ThrowingCallable> refused = Map.of(
                    "along 2 axes", () -> TiledMatrix.unfolded(images, 1, slide, slide),
                    "in 4 groups", () -> TiledMatrix.unfolded(images, 4, slide),
                    "aligned runs of 8", () -> TiledMatrix.unfolded(images.transposed(1, 2), 1, slide),
                    "2^31 rows", () -> TiledMatrix.unfolded(images, 1, new TiledMatrix.Slide(1 << 30, 1, 1, 1, 0)),
                    "with stride 0", () -> new TiledMatrix.Slide(6, 3, 0, 1, 0));
            refused.forEach((problem, call) ->
                    assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(problem));
        }
    }

    private void check(Device device, Sizes sizes, Operand a, Operand b, String what) {
        TileSample out = new TileSample(
                device, random, Format.FLOAT, Order.ROWS, BATCH / 2, a.matrix.rows(), b.matrix.columns());
        TileTest.multiply(device, sizes, a.matrix, b.matrix, out.matrix);
        out.assertHolds(
                (batch, row, column) -> {
                    float sum = 0;
                    for (int k = 0; k < a.matrix.columns(); k++) {
                        sum += a.elements.at(batch, row, k) * b.elements.at(batch, k, column);
                    }
                    return sum;
                },
                what);
    }

    @OnEveryDevice
    void gatheredRunsTimesElementsOfAnyWidth(Device device) {
        for (int[] size : new int[][] {{41, 136, 37}, {1, 8, 1}}) {
            Operand a = operand(device, Kind.GATHERED, Format.HALF, size[0], size[1]);
            check(device, SMALL, a, operand(device, Kind.COMPUTED, Format.HALF, size[1], size[2]), "");
        }
    }

    @OnEveryDevice
    void aSliceTimesDecodedColumns(Device device) {
        for (int depth : new int[] {112, 0}) {
            Operand a = operand(device, Kind.GATHERED_FROM_SLICE, Format.HALF, 19, depth);
            Operand b = operand(device, Kind.DECODED, Format.HALF, 35, depth).transposed();
            check(device, new Sizes(32, 16, 32, 1, 64), a, b, "depth " + depth);
        }
    }

    @OnEveryDevice
    void warpgroupsThatTakeTurns(Device device) {
        assumeTrue(device.info().has(DeviceFeature.ASYNC_TILE_COPIES));
        for (int stages = 2; stages <= 3; stages++) {
            for (int depth : new int[] {16, 1040}) {
                Operand a = operand(device, Kind.COMPUTED, Format.HALF, 150, depth);
                Operand b =
                        operand(device, Kind.DECODED, Format.HALF, 70, depth).transposed();
                check(device, new Sizes(128, 64, 64, stages, 256), a, b, stages + " stages, depth " + depth);
            }
        }
    }

    @OnEveryDevice
    void randomForms(Device device) {
        assumeTrue(device.info().isGpu() || System.getProperty("sugarcube.test.tiles") != null);
        TileTest.forEachUse(device, gpu -> {
            for (int round = 0; round < TileTest.GPU_ROUNDS; round++) {
                int groupSize = pick(32, 96, 128, 128, 128, 256);
                Sizes sizes = new Sizes(
                        groupSize / 2, 16 * random.nextInt(1, 5), 16 * random.nextInt(1, 5), 1 + round % 4, groupSize);
                Format format = random.nextBoolean() ? Format.HALF : pick(Format.ofTwoOrFourBytes());
                int bytes = 4 * sizes.stages() * (sizes.rows() + sizes.columns()) * (sizes.depth() + 8);
                if (bytes + 48 * groupSize <= gpu.info().maxSharedBytes()) {
                    int depth = 16 * random.nextInt(1, 30);
                    Operand a = anyOperand(gpu, format, 16 * random.nextInt(1, 20), depth);
                    Operand b = anyOperand(gpu, format, depth, 16 * random.nextInt(1, 10));
                    check(gpu, sizes, a, b, "round " + round + ", " + sizes + " " + format);
                }
            }
        });
    }

    @SafeVarargs
    private <T> T pick(T... options) {
        return options[random.nextInt(options.length)];
    }

    @SuppressWarnings("ArgumentSelectionDefectChecker")
    private Operand anyOperand(Device device, Format format, int rows, int columns) {
        Kind kind = pick(Kind.values());
        return random.nextBoolean()
                ? operand(device, kind, format, rows, columns)
                : operand(device, kind, format, columns, rows).transposed();
    }

    private static void square(Device device, TiledMatrix matrix, FloatArray out) {
        device.launch(Grid.of(1, 32), item -> {
            Tile tile = Tile.load(item, matrix, 16, 16, TilePosition.of(0, 0));
            Accumulator sums = Accumulator.zeros(item, 16, 16);
            sums.multiply(tile, tile);
            sums.forEach((row, column, sum) -> out.set(16 * row + column, sum));
        });
    }

    @OnEveryDevice
    void aRunOutsideItsArrayOrAskewIsAFault(Device device) {
        HalfArray array = device.halves(20);
        array.fill(1);
        for (int index : new int[] {16, 4, Integer.MAX_VALUE - 7, 8}) {
            FloatArray out = device.floats(256);
            TiledMatrix matrix = TiledMatrix.gathered(array, 1, 16, 16, (_, row, _) -> row == 5 ? index : 0);
            if (index == 8) {
                square(device, matrix, out);
                assertThat(out.toArray()).containsOnly(16);
            } else {
                assertThatThrownBy(() -> {
                            square(device, matrix, out);
                            out.toArray();
                        })
                        .hasMessageContaining("starts at " + index + ", but must start at a multiple of 8");
            }
        }
    }

    @Test
    void mistakesAreNamed() {
        try (Device cpu = Sugarcube.open("cpu")) {
            FloatArray floats = cpu.floats(256);
            TiledMatrix.Format half = TiledMatrix.Format.HALF;
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> TiledMatrix.computed(half, 1, -1, 1, (_, _, _) -> 0))
                    .withMessageContaining("1 matrices of -1 x 1");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> TiledMatrix.gathered(floats, 1, 1, 6, (_, _, _) -> 0))
                    .withMessageContaining("Rows of 6 elements cannot be made of runs of 4");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> TiledMatrix.decoded(half, 1, 1, 24, 24, 1, (_, _, _, _) -> {}, (_, _) -> {}))
                    .withMessageContaining("A run cannot have 24 elements");
            TiledMatrix wide = TiledMatrix.decoded(half, 1, 32, 32, 32, 1, (_, _, _, _) -> {}, (_, _) -> {});
            Diagnostics.assertRefused(() -> square(cpu, wide, floats), "side of 16 cannot be made of runs of 32");
            Diagnostics.assertRefused(
                    () -> cpu.launch(
                            Grid.of(1, 32),
                            item -> Accumulator.zeros(item, 16, 16).store(wide, TilePosition.of(0, 0))),
                    "cannot be stored in a matrix that comes from a function");
            assertThatThrownBy(() -> square(cpu, TiledMatrix.gathered(floats, 1, 16, 16, (_, _, _) -> 0), floats))
                    .hasMessageContaining("may write elements that it reads as tiles");
        }
    }
}
