package dev.sugarcube.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.sugarcube.Accumulator;
import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.HalfArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tensor;
import dev.sugarcube.Tile;
import dev.sugarcube.TilePipeline;
import dev.sugarcube.TilePosition;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.testing.Diagnostics;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Mistakes with tiles are refused alike on every device. */
@NeverHangs
@SoftwareGpus("vulkan")
class TileRulesTest {
    private static final TilePosition CORNER = TilePosition.of(0, 0);

    private static TiledMatrix halves(Device device) {
        return TiledMatrix.of(Tensor.of(device.halves(4096), Layout.of(64, 64)));
    }

    private static void assertRefused(Device device, int groupSize, GridKernel kernel, String... parts) {
        Diagnostics.assertRefused(() -> device.launch(Grid.of(1, groupSize), kernel), parts);
    }

    @OnEveryDevice
    void sizesThatSomeDeviceCannotTake(Device device) {
        TiledMatrix a = halves(device);
        assertRefused(
                device, 48, item -> Accumulator.zeros(item, 48, 16), "a multiple of 32, not 48", "TileRulesTest.java");
        for (int side : new int[] {0, -16, 24, 272}) {
            assertRefused(device, 32, item -> Tile.load(item, a, 16, side, CORNER), "A tile cannot be 16 x " + side);
        }
        for (int stages : new int[] {0, 9}) {
            assertRefused(
                    device,
                    32,
                    item -> TilePipeline.of(item, a, 16, 16, stages, 1, _ -> CORNER),
                    "1 to 8 stages, not " + stages);
        }
        assertRefused(device, 128, item -> Accumulator.zeros(item, 32, 16), "needs a multiple of 64 rows, not 32");
        assertRefused(device, 32, item -> Accumulator.zeros(item, 32, 256), "a group of 32 items holds 4096 elements");
        assertRefused(device, 512, item -> Accumulator.zeros(item, 256, 256), "holds 32768 elements");
        assertRefused(
                device,
                32,
                item -> Accumulator.zeros(item, 16, 16 * item.groupIndex()),
                "known only as the kernel runs");
    }

    @OnEveryDevice
    void operandsThatDoNotFit(Device device) {
        TiledMatrix a = halves(device);
        TiledMatrix floats = TiledMatrix.of(Tensor.of(device.floats(4096), Layout.of(64, 64)));
        assertRefused(
                device,
                32,
                item -> {
                    Tile tile = Tile.load(item, a, 16, 32, CORNER);
                    Accumulator.zeros(item, 16, 32).multiplyAdd(tile, tile);
                },
                "An accumulator of 16 x 32 cannot take the product of 16 x 32 and 16 x 32");
        assertRefused(
                device,
                32,
                item -> Accumulator.zeros(item, 16, 16)
                        .multiply(Tile.load(item, a, 16, 16, CORNER), Tile.load(item, floats, 16, 16, CORNER)),
                "A tile of HALF cannot be multiplied by one of FLOAT");
        assertRefused(
                device,
                32,
                item -> Accumulator.zeros(item, 16, 16)
                        .update(Accumulator.zeros(item, 32, 16).rowValues(1), Float::sum),
                "Values for 32 rows cannot be combined with 16 rows");
        assertRefused(
                device,
                32,
                item -> Accumulator.zeros(item, 16, 16).zip(Accumulator.zeros(item, 16, 32), Float::sum),
                "An accumulator of 16 x 16 cannot be zipped with one of 16 x 32");
        assertRefused(
                device,
                32,
                item -> {
                    Tile tile = Tile.load(item, floats, 256, 256, CORNER);
                    Accumulator sums = Accumulator.zeros(item, 16, 256);
                    sums.multiplyAdd(Tile.load(item, floats, 16, 256, CORNER), tile);
                    sums.store(a, CORNER);
                },
                "shared arrays take");
    }

    @OnEveryDevice
    void callsThatOnlySomeItemsMakeOrDifferIn(Device device) {
        TiledMatrix a = halves(device);
        assertRefused(
                device,
                64,
                item -> {
                    Accumulator sums = Accumulator.zeros(item, 32, 16);
                    if (item.localIndex() < 32) {
                        sums.store(a, CORNER);
                    }
                },
                "Only part of a group may reach this operation on tiles");
        assertRefused(
                device,
                32,
                item -> Tile.load(item, a, 16, 16, TilePosition.of(item.localIndex(), 0)),
                "may pass different numbers");
        assertRefused(
                device,
                32,
                item -> TilePipeline.of(item, a, 16, 16, 2, item.localIndex(), _ -> CORNER)
                        .next(),
                "tiles");
    }

    @OnEveryDevice
    void anAccumulatorCannotOutliveItsPass(Device device) {
        TiledMatrix a = halves(device);
        assertRefused(
                device,
                32,
                item -> {
                    Accumulator latest = Accumulator.zeros(item, 16, 16);
                    for (int pass = 0; pass < a.rows(); pass++) {
                        latest.store(a, CORNER);
                        latest = Accumulator.zeros(item, 16, 16);
                    }
                },
                "for the next pass of the loop that makes it");
    }

    @Test
    void aTiledMatrixChecksItsTensorOnTheHost() {
        try (Device device = Sugarcube.open("cpu")) {
            HalfArray array = device.halves(4096);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> TiledMatrix.of(Tensor.of(array, Layout.of(16))))
                    .withMessageContaining("needs rows and columns");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> TiledMatrix.of(Tensor.of(device.longs(4), Layout.of(2, 2))))
                    .withMessageContaining("floating-point numbers, bytes or ints");
            Tensor<HalfArray> aligned = Tensor.of(array, Layout.of(3, 5, 8));
            Diagnostics.assertRefused(
                    () -> device.launch(
                            Grid.of(1, 32),
                            item -> Accumulator.zeros(item, 16, 16).store(TiledMatrix.of(aligned), CORNER)),
                    "A kernel cannot make a TiledMatrix");
            assertThat(Stream.of(aligned, aligned.transposed(1, 2), aligned.transposed(0, 1), aligned.slice(1, 1, 1)))
                    .allMatch(tensor -> TiledMatrix.of(tensor).isAligned());
            assertThat(Stream.of(
                            aligned.slice(2, 0, 7),
                            aligned.transposed(0, 2),
                            aligned.slice(0, 0, 0),
                            Tensor.of(array.slice(4, 120), aligned.layout()),
                            Tensor.of(array, aligned.layout().withOffset(4)),
                            Tensor.of(array, aligned.layout().withStrides(44, 8, 1)),
                            Tensor.of(array, aligned.layout().withStrides(80, 12, 1)),
                            Tensor.of(array, aligned.layout().withStrides(40, 0, 1))))
                    .noneMatch(tensor -> TiledMatrix.of(tensor).isAligned());
        }
    }
}
