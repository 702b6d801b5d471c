package dev.sugarcube.kernels;

/** What one item multiplies in one step of a tile: a factor for each of its rows, and one for each of its columns. */
final class Factors<T extends Number> {
    private final Tiling tiling;
    private final Cells<T> ofRows;
    private final Cells<T> ofColumns;

    Factors(RealType<T> type, Tiling tiling) {
        this.tiling = tiling;
        this.ofRows = type.local(tiling.itemRows());
        this.ofColumns = type.local(tiling.itemColumns());
    }

    /** Reads from two shared arrays that are laid out as {@link Panel}s, at a step of each. */
    void read(Cells<T> a, int aStep, Cells<T> b, int bStep, int y, int x) {
        Panel.read(a, aStep * Panel.pitch(tiling.rows()), tiling.rows(), y, ofRows);
        Panel.read(b, bStep * Panel.pitch(tiling.columns()), tiling.columns(), x, ofColumns);
    }

    void read(Cells<T> a, Cells<T> b, int step, int y, int x) {
        read(a, step, b, step, y, x);
    }

    void addTo(Block<T> sums) {
        sums.addOuterProduct(ofRows, ofColumns);
    }
}
