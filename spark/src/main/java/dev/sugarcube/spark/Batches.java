package dev.sugarcube.spark;

import java.util.BitSet;
import java.util.NoSuchElementException;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * A partition's rows with their added columns. It reads and computes a batch only when the last one is used up. As with
 * Spark's own operators, a row is valid until the next is asked for.
 */
final class Batches extends AbstractIterator<InternalRow> {
    /** So that a batch's elements have int indices. */
    static final int MAX_SIZE = 1 << 24;

    private static final long ELEMENTS_PER_ROW = 64;
    private static final long BYTES_PER_ROW = 1 << 10;

    private final Iterator<UnsafeRow> source;
    private final Work work;
    private final int maxRows;
    private final long maxElements;
    private final long maxBytes;
    private final Values[] inputs;
    private final Values[] results;
    private final ArrayValues[] inputArrays;
    private final ArrayValues[] resultArrays;
    private final RowQueue waiting;
    private final InputFiles files = new InputFiles();
    private final UnsafeRowWriter added;
    private final JoinedRow joined;

    /** Which of the rows have a null in what is read, and so no results. */
    private final BitSet skipped = new BitSet();

    private int rows;
    private int nextRow;
    private int nextResult;
    private boolean hasAddedNulls;

    Batches(Iterator<UnsafeRow> source, int fields, Work work, int size) {
        this.source = source;
        this.work = work;
        maxRows = size;
        maxElements = ELEMENTS_PER_ROW * size;
        maxBytes = Math.clamp(BYTES_PER_ROW * size, 32L << 20, 4L << 30);
        inputs = work.read().stream().map(Values::of).toArray(Values[]::new);
        results = work.added().stream().map(Values::of).toArray(Values[]::new);
        inputArrays = arraysAmong(inputs);
        resultArrays = arraysAmong(results);
        waiting = new RowQueue(fields);
        added = new UnsafeRowWriter(results.length);
        joined = new JoinedRow(waiting.head, added.getRow());
    }

    private static ArrayValues[] arraysAmong(Values[] columns) {
        return Stream.of(columns).filter(ArrayValues.class::isInstance).toArray(ArrayValues[]::new);
    }

    @Override
    public boolean hasNext() {
        if (nextRow < rows) {
            return true;
        }
        files.returnToSource();
        return source.hasNext();
    }

    @Override
    public InternalRow next() {
        if (nextRow == rows) {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            computeBatch();
        }
        files.show(nextRow);
        waiting.advance();
        added.reset();
        if (skipped.get(nextRow++)) {
            for (int field = 0; field < results.length; field++) {
                added.setNullAt(field);
            }
            hasAddedNulls = true;
        } else {
            if (hasAddedNulls) {
                added.zeroOutNullBytes();
                hasAddedNulls = false;
            }
            for (int field = 0; field < results.length; field++) {
                results[field].write(nextResult, added, field);
            }
            nextResult++;
        }
        // This brings the row's size up to date.
        added.getRow();
        return joined;
    }

    private void computeBatch() {
        skipped.clear();
        rows = 0;
        nextRow = 0;
        nextResult = 0;
        int taken = 0;
        long elements = 0;
        while (rows < maxRows && elements < maxElements && waiting.bytes() < maxBytes && source.hasNext()) {
            UnsafeRow row = source.next();
            if (read(taken, row)) {
                elements += placeArrays(taken++, row);
            } else {
                skipped.set(rows);
            }
            waiting.add(row);
            files.record(rows++);
        }
        if (taken > 0) {
            work.run(taken, inputs, results);
        }
    }

    /** Returns false on meeting a null. The next row then overwrites what has been read. */
    private boolean read(int index, UnsafeRow row) {
        for (Values values : inputs) {
            if (!values.read(index, row)) {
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
            values.setLength(index, values.column.shape().lengthIn(row));
            elements += values.lengthOf(index);
        }
        return elements;
    }
}
