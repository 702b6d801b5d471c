package dev.sugarcube.kernels.product;

import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.SumType;

/** What one item multiplies in one step of a tile: a factor for each of its rows, and one for each of its columns. */
public final class Factors<T extends Number> {
    private final Tiling tiling;
    private final Cells<T> ofRows;
    private final Cells<T> ofColumns;

    public Factors(SumType<T> type, Tiling tiling) {
        this.tiling = tiling;
        this.ofRows = type.local(tiling.itemRows());
        this.ofColumns = type.local(tiling.itemColumns());
    }

    /** Reads from two shared arrays that are laid out as {@link Panel}s, at a step of each. */
    public void read(Cells<T> a, int aStep, Cells<T> b, int bStep, int y, int x) {
        Panel.read(a, aStep * Panel.pitch(tiling.rows()), tiling.rows(), y, ofRows);
        Panel.read(b, bStep * Panel.pitch(tiling.columns()), tiling.columns(), x, ofColumns);
    }

    public void read(Cells<T> a, Cells<T> b, int step, int y, int x) {
        read(a, step, b, step, y, x);
    }

    public void addTo(Block<T> sums) {
        sums.addOuterProduct(ofRows, ofColumns);
    }

    void addByColumnsTo(Block<T> sums) {
        sums.addOuterProductByColumns(ofRows, ofColumns);
    }
}
