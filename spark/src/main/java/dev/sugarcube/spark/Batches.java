package dev.sugarcube.spark;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.GenericRowWithSchema;
import org.apache.spark.sql.types.StructType;

/** A partition's rows with their added columns. It reads and computes a batch only when the last one is used up. */
final class Batches implements Iterator<Row> {
    /** So that a batch's elements have int indices. */
    static final int MAX_SIZE = 1 << 24;

    private static final long ELEMENTS_PER_ROW = 64;

    private final Iterator<Row> source;
    private final StructType schema;
    private final Work work;
    private final int size;
    private final List<Row> rows = new ArrayList<>();

    /** Which of the rows have results. */
    private final BitSet taken = new BitSet();

    private List<Values> results = List.of();
    private int nextRow;
    private int nextResult;

    /** The schema is the result's. Fields of the source that it has no place for are dropped. */
    Batches(Iterator<Row> source, StructType schema, Work work, int size) {
        this.schema = schema;
        this.source = source;
        this.work = work;
        this.size = size;
    }

    @Override
    public boolean hasNext() {
        return nextRow < rows.size() || source.hasNext();
    }

    @Override
    public Row next() {
        if (nextRow == rows.size()) {
            if (!source.hasNext()) {
                throw new NoSuchElementException();
            }
            computeBatch();
        }
        Row row = rows.get(nextRow);
        Object[] fields = new Object[schema.length()];
        for (int field = 0; field < fields.length - results.size(); field++) {
            fields[field] = row.get(field);
        }
        if (taken.get(nextRow++)) {
            for (Values values : results) {
                fields[values.column.field()] = values.get(nextResult);
            }
            nextResult++;
        }
        // Spark may hand this very object to a later map, which can ask for fields by name.
        return new GenericRowWithSchema(fields, schema);
    }

    private void computeBatch() {
        rows.clear();
        taken.clear();
        results = List.of();
        nextRow = 0;
        nextResult = 0;
        List<Row> complete = new ArrayList<>();
        long elements = 0;
        while (rows.size() < size && elements < ELEMENTS_PER_ROW * size && source.hasNext()) {
            Row row = source.next();
            if (work.takes(row)) {
                taken.set(rows.size());
                complete.add(row);
            }
            // A row with a null is held too, with its arrays.
            elements += work.arrayElementsOf(row);
            rows.add(row);
        }
        results = work.run(complete);
    }
}
