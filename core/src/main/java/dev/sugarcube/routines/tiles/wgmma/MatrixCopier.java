package dev.sugarcube.routines.tiles.wgmma;

import dev.sugarcube.compiler.ir.abi.TensorMap;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.routines.tiles.common.Indices;
import dev.sugarcube.routines.tiles.common.MatrixBatch;
import dev.sugarcube.routines.tiles.common.Source;
import dev.sugarcube.routines.tiles.common.TileHardware;

/** Copies the tiles of an aligned matrix in the engine's tiled mode. */
public final class MatrixCopier extends TensorCopier<Source> {
    public MatrixCopier(Plan<Source> plan) {
        super(plan);
    }

    @Override
    void start(int[] ring, int first, MatrixBatch.Window window) {
        MatrixFormat format = layout.format();
        TileHardware.copyTensor(
                memory,
                ring,
                source.array,
                first,
                window.firstElement(),
                window.firstLine(),
                Indices.divide(window.matrixOffset(), TensorMap.PLANE_BYTES / format.bytes()),
                layout.lineWords() / layout.panelWords(),
                format.code(),
                format.elementsIn(layout.panelWords()),
                layout.lines(),
                source.offset,
                source.width,
                source.lines,
                source.lineStride,
                source.planes);
    }
}
