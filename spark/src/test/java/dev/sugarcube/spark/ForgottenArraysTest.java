package dev.sugarcube.spark;

import static dev.sugarcube.spark.ForgottenArrays.BATCHES_PER_READING;
import static dev.sugarcube.spark.ForgottenArrays.SLACK_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ForgottenArraysTest {
    private long reachable;
    private long forgotten;
    private int collections;
    private final ForgottenArrays arrays = new ForgottenArrays(() -> reachable + forgotten, () -> {
        forgotten = 0;
        collections++;
    });

    @Test
    void whatIsForgottenIsCollectedOnceItPassesTheSlack() {
        long perBatch = 1 << 20;
        long most = 0;
        for (int batch = 0; batch < 400; batch++) {
            arrays.beforeBatch();
            forgotten += perBatch;
            most = Math.max(most, forgotten);
        }

        assertThat(most).isBetween(SLACK_BYTES, SLACK_BYTES + 2 * BATCHES_PER_READING * perBatch);
    }

    @Test
    void whatIsKeptCostsOneCollection() {
        reachable = 10 * SLACK_BYTES;
        for (int batch = 0; batch < 100_000; batch++) {
            arrays.beforeBatch();
        }

        assertThat(collections).isOne();
    }

    @Test
    void theArraysOfOtherTasksBatchesCostNone() {
        for (int batch = 0; batch < 400; batch++) {
            reachable = batch % 4 * SLACK_BYTES;
            arrays.beforeBatch();
        }

        assertThat(collections).isZero();
    }
}
