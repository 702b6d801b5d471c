package dev.sugarcube.routines.tiles.wgmma;

import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.ir.abi.TensorMap;
import dev.sugarcube.routines.tiles.common.MatrixBatch;
import dev.sugarcube.routines.tiles.common.TileHardware;
import dev.sugarcube.routines.tiles.common.TileLayout;
import dev.sugarcube.routines.tiles.computed.ComputedSource;
import dev.sugarcube.routines.tiles.computed.GatheredRuns;
import dev.sugarcube.routines.tiles.computed.Unfolding;

/** Copies the tiles of unfolded images in the engine's im2col mode. A box has some channels under one tap of each window. */
public final class UnfoldingCopier extends TensorCopier<ComputedSource> {
    public UnfoldingCopier(Plan<ComputedSource> plan) {
        super(plan);
    }

    public static boolean takes(Plan<ComputedSource> plan) {
        TileLayout layout = plan.layout();
        return plan.source().runs instanceof GatheredRuns runs
                && runs.isAligned()
                && runs.indices() instanceof Unfolding unfolding
                && unfolding.widestBox() >= layout.format().elementsIn(layout.panelWords())
                && layout.lineWords() <= TensorMap.MAX_UNFOLDED_BOXES * layout.panelWords();
    }

    @Override
    void start(int[] ring, int first, MatrixBatch.Window window) {
        GatheredRuns runs = (GatheredRuns) source.runs;
        Unfolding images = (Unfolding) runs.indices();
        int boxes = layout.lineWords() / layout.panelWords();
        int boxWidth = layout.format().elementsIn(layout.panelWords());
        // The engine gives zeros for the images after the last, and likewise for channels.
        Unfolding.Position row = images.windowOf(window.firstLine());
        int[] channels = new int[TensorMap.MAX_UNFOLDED_BOXES];
        int[] taps = new int[TensorMap.MAX_UNFOLDED_BOXES];
        for (@Unroll int box = 0; box < boxes; box++) {
            Unfolding.Position column = images.tapOf(window.matrixOffset(), window.firstElement() + box * boxWidth);
            int packed = 0;
            for (@Unroll int axis = 0; axis < images.rank(); axis++) {
                packed |= column.distances()[axis] << (axis * TensorMap.tapBits(images.rank()));
            }
            channels[box] = source.ifHas(window, 0, box * boxWidth, column.plane(), images.channels());
            taps[box] = source.ifHas(window, 0, box * boxWidth, packed, 0);
        }
        TileHardware.copyUnfolded(
                memory,
                ring,
                runs.array(),
                first,
                row.distances()[0],
                row.distances()[1],
                row.distances()[2],
                boxes,
                layout.format().code(),
                boxWidth,
                layout.lines(),
                images.offset(),
                images.channels(),
                images.images(),
                images.imageStride(),
                images.rank(),
                images.x().size(),
                images.x().stride(),
                images.x().origin(),
                images.x().upper(),
                images.x().step(),
                images.y().size(),
                images.y().stride(),
                images.y().origin(),
                images.y().upper(),
                images.y().step(),
                images.z().size(),
                images.z().stride(),
                images.z().origin(),
                images.z().upper(),
                images.z().step(),
                row.plane(),
                channels[0],
                taps[0],
                channels[1],
                taps[1],
                channels[2],
                taps[2],
                channels[3],
                taps[3]);
    }
}
