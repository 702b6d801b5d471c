package dev.sugarcube.spark;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceStream;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.Row;

/** What a task does with each batch. */
record Work(List<BatchColumn> read, List<BatchColumn> added, BatchFunction function, DeviceChoice choice)
        implements Serializable {
    /** Whether a row has all that the kernels read. */
    boolean takes(Row row) {
        for (BatchColumn column : read) {
            if (column.hasNullIn(row)) {
                return false;
            }
        }
        return true;
    }

    /** The elements of the arrays that a row puts in a batch. */
    long arrayElementsOf(Row row) {
        return arrayElements(read, row) + arrayElements(added, row);
    }

    private static long arrayElements(List<BatchColumn> columns, Row row) {
        long elements = 0;
        for (BatchColumn column : columns) {
            elements += column.isArray() ? column.shape().lengthIn(row) : 0;
        }
        return elements;
    }

    /** The added columns of rows that it {@linkplain #takes takes}. */
    List<Values> run(List<Row> rows) {
        List<Values> results =
                added.stream().map(column -> Values.zeros(column, rows)).toList();
        if (rows.isEmpty()) {
            return results;
        }
        Device device = choice.deviceOfTask();
        var batch = new Batch(device, rows.size());
        // Spark reuses its threads, so the thread's own stream could hand one task's errors to another.
        try (DeviceStream stream = device.newStream()) {
            stream.run(() -> {
                read.forEach(column -> upload(Values.read(column, rows), batch));
                results.forEach(batch::place);
                function.run(batch);
                results.forEach(batch::download);
            });
        } catch (DeviceLostException e) {
            SharedDevices.discard(device, e);
            throw e;
        } finally {
            batch.close();
        }
        return results;
    }

    private static void upload(Values values, Batch batch) {
        batch.place(values).copyFrom(values.elements);
    }
}
