package dev.sugarcube.spark;

import dev.sugarcube.ByteArray;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.DoubleArray;
import dev.sugarcube.FloatArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Layout;
import dev.sugarcube.LongArray;
import dev.sugarcube.ShortArray;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Some rows of a partition, with each column that is read or added in a device array. A column of numbers has an
 * element for each row, and a column of arrays has the rows' arrays concatenated. Added columns start as zeros.
 *
 * <p>The arrays are closed when the {@link BatchFunction} has returned. Get them before a launch, not in its kernel.
 * Asking for a column or a type that the batch lacks throws {@link IllegalArgumentException}.
 */
public final class Batch {
    private record Placed(Values values, DeviceArray array) {}

    private final Device device;
    private final int rows;
    private final Map<String, Placed> columns = new LinkedHashMap<>();
    private final Map<String, IntArray> offsets = new HashMap<>();

    Batch(Device device, int rows) {
        this.device = device;
        this.rows = rows;
    }

    /** The device of the task's GPU. The executor's tasks share it, so do not close it. */
    public Device device() {
        return device;
    }

    /** The number of rows, at least one. Rows with nulls are left out. */
    public int rows() {
        return rows;
    }

    /** A column of {@code tinyint}, or of arrays of that. */
    public ByteArray bytes(String column) {
        return (ByteArray) array(column, Element.BYTE);
    }

    /** A column of {@code smallint}, or of arrays of that. */
    public ShortArray shorts(String column) {
        return (ShortArray) array(column, Element.SHORT);
    }

    /** A column of {@code int}, or of arrays of that. */
    public IntArray ints(String column) {
        return (IntArray) array(column, Element.INT);
    }

    /** A column of {@code bigint}, or of arrays of that. */
    public LongArray longs(String column) {
        return (LongArray) array(column, Element.LONG);
    }

    /** A column of {@code float}, or of arrays of that. */
    public FloatArray floats(String column) {
        return (FloatArray) array(column, Element.FLOAT);
    }

    /** A column of {@code double}, or of arrays of that. */
    public DoubleArray doubles(String column) {
        return (DoubleArray) array(column, Element.DOUBLE);
    }

    /** For a column of arrays, {@code rows() + 1} indices: row {@code i} starts at the i-th and ends before the next. */
    public IntArray offsets(String column) {
        IntArray found = offsets.get(find(column).values().column.name());
        if (found == null) {
            throw new IllegalArgumentException(
                    "The column \"" + column + "\" holds no arrays.\nFix: index it with the row's number.");
        }
        return found;
    }

    /**
     * The layout of a column as a matrix, with one row for each row of the batch, for {@link dev.sugarcube.Tensor#of}.
     * A column of numbers counts as arrays of length one.
     *
     * @throws IllegalArgumentException if the batch's arrays differ in length
     */
    public Layout layout(String column) {
        Values values = find(column).values();
        int length = values.lengthOf(0);
        for (int row = 1; row < rows; row++) {
            if (values.lengthOf(row) != length) {
                throw new IllegalArgumentException("The column \"" + column + "\" is no matrix: it has arrays of "
                        + length + " and of " + values.lengthOf(row) + " elements.\nFix: find its rows with offsets.");
            }
        }
        return Layout.of(rows, length);
    }

    private DeviceArray array(String column, Element wanted) {
        Placed placed = find(column);
        Element element = placed.values().column.element();
        if (element != wanted) {
            throw new IllegalArgumentException("The column \"" + column + "\" holds " + element.plural() + ", not "
                    + wanted.plural() + ".\nFix: call " + element.plural() + ", or cast the column.");
        }
        return placed.array();
    }

    private Placed find(String column) {
        Placed placed = columns.get(column);
        if (placed == null) {
            throw new IllegalArgumentException("The batch has no column \"" + column + "\", only " + columns.keySet()
                    + ".\nFix: name it in DeviceColumns.from, add or addArray.");
        }
        return placed;
    }

    /** Gives a column its array of zeros. */
    DeviceArray place(Values values) {
        BatchColumn column = values.column;
        DeviceArray array = column.element().zerosOn(device, values.startOf(rows));
        columns.put(column.name(), new Placed(values, array));
        if (values instanceof ArrayValues arrays) {
            offsets.put(column.name(), device.ints(arrays.offsets(rows)));
        }
        return array;
    }

    void download(Values values) {
        find(values.column.name()).array().copyTo(values.elements(rows));
    }

    void close() {
        columns.values().forEach(placed -> placed.array().close());
        offsets.values().forEach(IntArray::close);
    }
}
