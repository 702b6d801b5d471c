package dev.sugarcube.routines.values;

/** Names an item as the user's kernel sees it, which need not be by the launch's column and row. */
@FunctionalInterface
public interface ItemNames {
    ItemNames OF_LINE = (column, _) -> "item " + column;
    ItemNames OF_PLANE = (column, row) -> "column " + column + ", row " + row;
    ItemNames OF_LONG_RANGE = (column, row) -> "item " + LongRange.Rows.indexAt(column, row);

    /** The result does not keep the kernel object reachable. */
    static ItemNames of(Object kernel, int dimensions) {
        if (kernel instanceof Volume(var _, int height)) {
            return (column, row) -> "item at x " + column + ", y " + row % height + ", z " + row / height;
        }
        return dimensions == 1 ? OF_LINE : kernel instanceof LongRange.Rows ? OF_LONG_RANGE : OF_PLANE;
    }

    String at(int column, int row);
}
