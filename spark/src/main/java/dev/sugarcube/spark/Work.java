package dev.sugarcube.spark;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceStream;
import java.io.Serializable;
import java.util.List;

/** What a task does with each batch. */
record Work(List<BatchColumn> read, List<BatchColumn> added, BatchFunction function, DeviceChoice choice)
        implements Serializable {
    /** Fills in the results of at least one row. */
    void run(int rows, Values[] inputs, Values[] results) {
        SharedDevice shared = choice.deviceOfTask();
        var batch = new Batch(shared.device, rows);
        // Spark reuses its threads, so the thread's own stream could hand one task's errors to another.
        try (DeviceStream stream = shared.device.newStream()) {
            shared.forgotten.beforeBatch();
            stream.run(() -> {
                for (Values values : inputs) {
                    batch.place(values).copyFrom(values.elements(rows));
                }
                for (Values values : results) {
                    batch.place(values);
                }
                function.run(batch);
                for (Values values : results) {
                    batch.download(values);
                }
            });
        } catch (DeviceLostException e) {
            shared.discard(e);
            throw e;
        } finally {
            batch.close();
        }
    }
}
