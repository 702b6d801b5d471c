package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.compiler.ir.matrix.MatrixFormat;

/** A tile, wherever it lies. */
public interface Factor {
    int rows();

    int columns();

    MatrixFormat format();

    /** For any use but as a left factor. */
    SharedTile shared();
}
