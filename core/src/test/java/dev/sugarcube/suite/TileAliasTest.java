package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Accumulator;
import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Grid;
import dev.sugarcube.Item;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.Tile;
import dev.sugarcube.TilePipeline;
import dev.sugarcube.TilePosition;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.List;

/** Tiles and other accesses to the same array are refused, or else are in order. */
@NeverHangs
@SoftwareGpus("wgpu")
class TileAliasTest {
    private static final String WRITES_ITS_TILES = "may write elements that it reads as tiles";
    private static final Layout SQUARE = Layout.of(32, 32);
    private static final TilePosition CORNER = TilePosition.of(0, 0);

    private static FloatArray ones(Device device, int length) {
        FloatArray array = device.floats(length);
        array.fill(1);
        return array;
    }

    private static void square(Device device, Tensor<?> in, Tensor<?> out) {
        TiledMatrix from = TiledMatrix.of(in);
        TiledMatrix to = TiledMatrix.of(out);
        device.launch(Grid.of(2, 2, 32, 1), item -> {
            TilePipeline lefts = TilePipeline.of(item, from, 16, 16, 2, 2, k -> TilePosition.of(item.groupY(), k));
            TilePipeline rights = TilePipeline.of(item, from, 16, 16, 2, 2, k -> TilePosition.of(k, item.groupX()));
            Accumulator sums = Accumulator.zeros(item, 16, 16);
            for (int k = 0; k < 2; k++) {
                sums.multiplyAdd(lefts.next(), rights.next());
            }
            sums.store(to, TilePosition.of(item.groupY(), item.groupX()));
        });
    }

    @OnEveryDevice
    void aStoreToWhatIsReadIsRefusedThroughEveryAlias(Device device) {
        FloatArray array = ones(device, 4096);
        Tensor<FloatArray> in = Tensor.of(array, SQUARE.withOffset(1024));
        for (Tensor<?> out : List.of(
                in,
                in.transposed(0, 1),
                Tensor.of(array, SQUARE.withOffset(1)),
                Tensor.of(array.slice(2047, 1024), SQUARE))) {
            assertRefused(() -> square(device, in, out), WRITES_ITS_TILES, "TileAliasTest.java");
        }
        assertThat(array.toArray()).containsOnly(1);
    }

    @OnEveryDevice
    void disjointPartsOfOneArrayAreAllowedAtEachLaunch(Device device) {
        FloatArray array = ones(device, 32 * 96);
        Tensor<FloatArray> wide = Tensor.of(array, Layout.of(32, 96));

        square(device, wide.slice(1, 0, 32), wide.slice(1, 32, 32));
        assertRefused(() -> square(device, wide.slice(1, 0, 32), wide.slice(1, 28, 32)), WRITES_ITS_TILES);
        square(device, wide.slice(1, 32, 32), wide.slice(1, 64, 32));

        float[] row = array.slice(31 * 96, 96).toArray();
        assertThat(new float[] {row[31], row[32], row[64]}).containsExactly(1, 32, 32 * 32 * 32);
    }

    private static Accumulator squareOf(Item item, TiledMatrix matrix, TilePosition position) {
        Tile tile = Tile.load(item, matrix, 16, 16, position);
        Accumulator sums = Accumulator.zeros(item, 16, 16);
        sums.multiply(tile, tile);
        return sums;
    }

    private static void squareLastTile(Device device, TiledMatrix matrix, int column) {
        device.launch(
                Grid.of(1, 32),
                item -> squareOf(item, matrix, TilePosition.of(1, 1)).store(matrix, TilePosition.of(1, column)));
    }

    @OnEveryDevice
    void otherTilesOfTheSameMatrixMayBeWritten(Device device) {
        FloatArray array = ones(device, 1024);
        TiledMatrix matrix = TiledMatrix.of(Tensor.of(array, SQUARE));

        squareLastTile(device, matrix, 0);

        assertThat(array.slice(1024 - 17, 2).toArray()).containsExactly(16, 1);
        assertRefused(() -> squareLastTile(device, matrix, 1), WRITES_ITS_TILES);
    }

    private static void writePlainly(Device device, TiledMatrix matrix, FloatArray array, int firstColumn) {
        device.launch(Grid.of(1, 32), item -> {
            squareOf(item, matrix, CORNER);
            array.set(item.localIndex() * 32 + firstColumn, 2);
        });
    }

    @OnEveryDevice
    void plainStoresCountToo(Device device) {
        FloatArray array = ones(device, 1024);
        TiledMatrix matrix = TiledMatrix.of(Tensor.of(array, SQUARE));

        writePlainly(device, matrix, array, 16);

        assertRefused(() -> writePlainly(device, matrix, array, 15), WRITES_ITS_TILES);
        assertRefused(() -> writePlainly(device, matrix, array.slice(1, 1023), 14), WRITES_ITS_TILES);
        assertThat(array.slice(15, 2).toArray()).containsExactly(1, 2);
    }

    @OnEveryDevice
    void aStoreIsOrderedWithTheGroupsOtherAccesses(Device device) {
        FloatArray array = device.floats(64 * 16);
        FloatArray seen = device.floats(128);
        TiledMatrix matrix = TiledMatrix.of(Tensor.of(array, Layout.of(64, 16)));

        device.launch(Grid.of(1, 128), item -> {
            int mirrored = 8 * (127 - item.localIndex());
            Accumulator sums = Accumulator.zeros(item, 64, 16);
            sums.fill(3);
            array.set(mirrored, 1);
            sums.store(matrix, CORNER);
            seen.set(item.localIndex(), array.get(mirrored));
            array.set(mirrored + 1, 5);
        });

        assertThat(seen.toArray()).containsOnly(3);
        float[] stored = array.toArray();
        for (int i = 0; i < stored.length; i++) {
            assertThat(stored[i]).isEqualTo(i % 8 == 1 ? 5 : 3);
        }
    }

    @OnEveryDevice
    void storesThroughDifferentViewsKeepTheirOrder(Device device) {
        Tensor<FloatArray> tensor = Tensor.of(device.floats(64 * 64), Layout.of(64, 64));
        TiledMatrix plain = TiledMatrix.of(tensor);
        TiledMatrix turned = TiledMatrix.of(tensor.transposed(0, 1));

        device.launch(Grid.of(1, 128), item -> {
            Accumulator sums = Accumulator.zeros(item, 64, 64);
            sums.fill(1);
            sums.store(plain, CORNER);
            sums.fill(2);
            sums.store(turned, CORNER);
        });

        assertThat(tensor.array().toArray()).containsOnly(2);
    }

    private static void storeZeros(Device device, FloatArray array, Layout layout) {
        TiledMatrix matrix = TiledMatrix.of(Tensor.of(array, layout));
        device.launch(Grid.of(1, 32), item -> Accumulator.zeros(item, 16, 16).store(matrix, CORNER));
    }

    @OnEveryDevice
    void aLayoutThatRepeatsElementsTakesNoStore(Device device) {
        FloatArray array = ones(device, 256);
        for (Layout layout : List.of(
                Layout.of(16, 16).withStrides(0, 1),
                Layout.of(16, 16).withStrides(15, 1),
                Layout.of(4, 3).withStrides(2, 3),
                Layout.of(2, 4, 4).withStrides(0, 4, 1))) {
            assertRefused(() -> storeZeros(device, array, layout), "whose layout repeats elements");
        }

        storeZeros(device, array, Layout.of(3, 2).withStrides(2, 3));

        assertThat(array.slice(0, 8).toArray()).containsExactly(0, 1, 0, 0, 0, 0, 1, 0);
    }
}
