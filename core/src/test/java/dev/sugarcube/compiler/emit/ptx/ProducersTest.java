package dev.sugarcube.compiler.emit.ptx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Accumulator;
import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.Item;
import dev.sugarcube.KernelCode;
import dev.sugarcube.Layout;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tensor;
import dev.sugarcube.TilePipeline;
import dev.sugarcube.TilePosition;
import dev.sugarcube.TiledMatrix;
import java.io.Serializable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Which kernels get producers and clusters on Hopper. {@code TileProducerTest} runs such kernels. */
class ProducersTest {
    private static final String MULTICAST = ".multicast::cluster";

    @AutoClose
    private final Device device = Sugarcube.open("cpu");

    private TiledMatrix matrix() {
        return TiledMatrix.of(Tensor.of(device.halves(256 * 256), Layout.of(256, 256)));
    }

    private interface Row extends Serializable {
        int of(Item item);
    }

    private record Squares(TiledMatrix matrix, TiledMatrix out, int stages, Row row) {
        String ptx() {
            return KernelCode.of(Grid.of(2, 2, 256, 1), item -> {
                        int own = row.of(item);
                        int steps = matrix.columns() / 128;
                        TilePipeline tiles = TilePipeline.of(
                                item, matrix, 128, 128, stages, steps, step -> TilePosition.of(own, step));
                        Accumulator sums = Accumulator.zeros(item, 128, 128);
                        for (int step = 0; step < steps; step++) {
                            var tile = tiles.next();
                            sums.multiplyAdd(tile, tile);
                        }
                        sums.store(out, TilePosition.of(item.groupY(), item.groupX()));
                    })
                    .text(KernelCode.Language.PTX);
        }
    }

    @Test
    void tilesThatAreTheSameAlongXAreCopiedOnceForTwoGroups() {
        assertThat(new Squares(matrix(), matrix(), 4, Item::groupY).ptx())
                .contains(".reqntid 384", ".reqnctapercluster 2", MULTICAST, "setmaxnreg.inc.sync.aligned.u32 232");
    }

    @Test
    void aProducerReadsPositionsFromAnArrayThatDoesNotChange() {
        IntArray rows = device.ints(2);
        assertThat(new Squares(matrix(), matrix(), 4, item -> rows.get(item.groupX())).ptx())
                .contains(".reqntid 384", "ld.global.nc")
                .doesNotContain(".reqnctapercluster", MULTICAST);
    }

    @Test
    void theItemsCopyTilesWhosePositionsOnlyTheyKnow() {
        assertThat(new Squares(matrix(), matrix(), 4, item -> item.broadcast(item.localIndex(), 1)).ptx())
                .contains(".reqntid 256")
                .doesNotContain("setmaxnreg");
    }

    @Test
    void groupsThatShareAMultiprocessorKeepAllItsRegisters() {
        assertThat(new Squares(matrix(), matrix(), 3, Item::groupY).ptx()).contains(".reqntid 256");
    }
}
