package dev.sugarcube.spark;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.apache.spark.sql.Row;
import scala.collection.mutable.ArraySeq;

/** One column of some rows on the host, with the rows' elements end to end. */
final class Values {
    final BatchColumn column;
    final MemorySegment elements;

    /** Where each row starts, and then where the last one ends. */
    final int[] offsets;

    private Values(BatchColumn column, List<Row> rows) {
        this.column = column;
        offsets = new int[rows.size() + 1];
        for (int row = 0; row < rows.size(); row++) {
            offsets[row + 1] = Math.addExact(offsets[row], column.shape().lengthIn(rows.get(row)));
        }
        elements = column.element().zerosOnHeap(length());
    }

    static Values zeros(BatchColumn column, List<Row> rows) {
        return new Values(column, rows);
    }

    static Values read(BatchColumn column, List<Row> rows) {
        var values = new Values(column, rows);
        int index = 0;
        for (Row row : rows) {
            if (column.isArray()) {
                for (Object box : row.getList(column.field())) {
                    column.element().set(values.elements, index++, box);
                }
            } else {
                column.element().set(values.elements, index++, row.get(column.field()));
            }
        }
        return values;
    }

    int length() {
        return offsets[offsets.length - 1];
    }

    int lengthOf(int row) {
        return offsets[row + 1] - offsets[row];
    }

    /** One row's value, as in Spark's own rows. */
    Object get(int row) {
        return column.isArray()
                ? ArraySeq.make(column.element().array(elements, offsets[row], lengthOf(row)))
                : column.element().box(elements, row);
    }
}
