package dev.sugarcube.routines.tiles.common;

import dev.sugarcube.Comptime;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;

/**
 * Matrices of one shape that tiles come from. A line is a row, or a column if those lie together. Only the format and the
 * flags are compiled in.
 */
public abstract class MatrixBatch {
    /** Where a tile begins. If it lies outside, the first line is past the last. */
    public record Window(int matrixOffset, int firstLine, int firstElement) {}

    public final int lines;
    public final int width;

    @Comptime
    public final boolean isColumnMajor;

    /** Zero if there are no elements. */
    protected final int count;

    @Comptime
    private final int formatCode;

    protected MatrixBatch(MatrixFormat format, int count, int lines, int width, boolean isColumnMajor) {
        this.formatCode = format.code();
        this.count = count;
        this.lines = lines;
        this.width = width;
        this.isColumnMajor = isColumnMajor;
    }

    public abstract boolean isAligned();

    public abstract MatrixBatch transposed();

    /** What stands for a matrix in a window. */
    protected abstract int offsetOf(int matrix);

    /** Tells the compiler that the tile at a place is read or written, and returns the place. */
    protected abstract Place note(Place place, int tileRows, int tileColumns, boolean writes);

    public int rows() {
        return isColumnMajor ? width : lines;
    }

    public int columns() {
        return isColumnMajor ? lines : width;
    }

    public MatrixFormat format() {
        return MatrixFormat.of(formatCode);
    }

    /** The place may be any at all. */
    Window windowAt(Place place, int tileRows, int tileColumns) {
        TileHardware.agree(place.matrix(), place.row(), place.column());
        int row = place.row() * tileRows;
        int column = place.column() * tileColumns;
        int line = isColumnMajor ? column : row;
        line = TileHardware.ifBelow(place.matrix(), count, line, lines);
        line = TileHardware.ifBelow(place.row(), Indices.divide(rows() - 1, tileRows) + 1, line, lines);
        line = TileHardware.ifBelow(place.column(), Indices.divide(columns() - 1, tileColumns) + 1, line, lines);
        return new Window(
                offsetOf(TileHardware.ifBelow(place.matrix(), count, place.matrix(), 0)),
                line,
                isColumnMajor ? row : column);
    }

    /** The same for a tile that has elements. Each number depends only on one of the place's. */
    Window windowInside(Place place, int tileRows, int tileColumns) {
        int row = place.row() * tileRows;
        int column = place.column() * tileColumns;
        return new Window(offsetOf(place.matrix()), isColumnMajor ? column : row, isColumnMajor ? row : column);
    }

    /** Whether a window has any elements. */
    public boolean has(Window window) {
        return window.firstLine() < lines;
    }

    public boolean has(Window window, int line, int element) {
        return Indices.isBelow(window.firstElement() + element, widthOf(window, line));
    }

    /** How many elements the window has in a line, from one on. */
    int room(Window window, int line, int element) {
        return ifHas(window, line, element, width - (window.firstElement() + element), 0);
    }

    /** How many lines of the window have an element, from one on. */
    public int linesLeft(Window window, int line, int element) {
        return ifHas(window, line, element, lines - (window.firstLine() + line), 0);
    }

    public int ifHas(Window window, int line, int element, int then, int otherwise) {
        return TileHardware.ifBelow(window.firstElement() + element, widthOf(window, line), then, otherwise);
    }

    private int widthOf(Window window, int line) {
        return TileHardware.ifBelow(window.firstLine() + line, lines, width, 0);
    }
}
