package dev.sugarcube.spark;

import java.util.BitSet;
import java.util.NoSuchElementException;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * A partition's rows with their added columns filled in. It reads and computes a batch only when the last one is used up.
 * As with Spark's own operators, a row is valid until the next is asked for.
 */
final class Batches extends AbstractIterator<InternalRow> {
    /** So that a batch's elements have int indices. */
    static final int MAX_SIZE = 1 << 24;

    private static final long ELEMENTS_PER_ROW = 64;
    private static final long BYTES_PER_ROW = 1 << 10;

    private final Iterator<InternalRow> source;
    private final Work work;
    private final int maxRows;
    private final long maxElements;
    private final long maxBytes;
    private final Values[] inputs;
    private final Values[] results;
    private final ArrayValues[] inputArrays;
    private final ArrayValues[] resultArrays;
    private final HostRows rows;
    private final InputFiles files = new InputFiles();

    /** The fields that are read and may be null, as words of bits. */
    private final long[] nullableInputs;

    private int nextRow;

    Batches(Iterator<InternalRow> source, StructType schema, Work work, int size) {
        this.source = source;
        this.work = work;
        maxRows = size;
        maxElements = ELEMENTS_PER_ROW * size;
        maxBytes = Math.clamp(BYTES_PER_ROW * size, 32L << 20, 4L << 30);
        inputs = work.read().stream().map(Values::of).toArray(Values[]::new);
        results = work.added().stream().map(Values::of).toArray(Values[]::new);
        inputArrays = arraysAmong(inputs);
        resultArrays = arraysAmong(results);
        rows = new HostRows(schema.length());
        var nullable = new BitSet();
        for (Values values : inputs) {
            nullable.set(values.field, schema.apply(values.field).nullable());
        }
        nullableInputs = nullable.toLongArray();
    }

    private static ArrayValues[] arraysAmong(Values[] columns) {
        return Stream.of(columns).filter(ArrayValues.class::isInstance).toArray(ArrayValues[]::new);
    }

    @Override
    public boolean hasNext() {
        if (nextRow < rows.count()) {
            return true;
        }
        files.returnToSource();
        return source.hasNext();
    }

    @Override
    public InternalRow next() {
        if (nextRow == rows.count()) {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            computeBatch();
        }
        files.show(nextRow);
        return rows.get(nextRow++);
    }

    private void computeBatch() {
        rows.clear();
        nextRow = 0;
        long elements = 0;
        while (rows.count() < maxRows && elements < maxElements && rows.bytes() < maxBytes && source.hasNext()) {
            var row = (UnsafeRow) source.next();
            files.record(rows.count());
            rows.add(row);
            if (!rows.hasNullAmong(nullableInputs) && measureArrays(rows.selected(), row)) {
                elements += placeArrays(rows.selected(), row);
                rows.selectLast();
            } else {
                for (Values values : results) {
                    rows.setNullInLast(values.field);
                }
            }
        }
        if (rows.selected() > 0) {
            for (Values values : inputs) {
                values.gather(rows);
            }
            work.run(rows.selected(), inputs, results);
            for (Values values : results) {
                values.scatter(rows);
            }
        }
    }

    /** Returns false on meeting a null. The next row then overwrites the lengths. */
    private boolean measureArrays(int index, UnsafeRow row) {
        for (ArrayValues values : inputArrays) {
            if (!values.measure(index, row)) {
                return false;
            }
        }
        return true;
    }

    /** Gives a row's added arrays their lengths, and returns the elements of all its arrays in the batch. */
    private long placeArrays(int index, UnsafeRow row) {
        long elements = 0;
        for (ArrayValues values : inputArrays) {
            elements += values.lengthOf(index);
        }
        for (ArrayValues values : resultArrays) {
            int length = values.column.shape().lengthIn(row);
            values.setLength(index, length);
            rows.appendArray(values.field, length, values.width);
            elements += length;
        }
        return elements;
    }
}
