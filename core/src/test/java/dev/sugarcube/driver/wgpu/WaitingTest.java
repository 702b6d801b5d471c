package dev.sugarcube.driver.wgpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.driver.Span;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class WaitingTest {
    private static final Duration A_WHILE = Duration.ofMillis(400);

    @AutoClose
    private final Rig rig = new Rig();

    private final Pipeline add = rig.kernel(BinaryOp.ADD);
    private final Span sum = rig.ints(1);

    /** No device's speed decides how long a wait for this ticket takes. */
    private long nextTicket() {
        return rig.backend.submit(List.of()) + 1;
    }

    @Test
    void aWaitEndsAtItsTimeoutAndKeepsNoCoreBusyEvenIfInterrupted() {
        long ticket = nextTicket();
        var threads = ManagementFactory.getThreadMXBean();
        long busyBefore = threads.getCurrentThreadCpuTime();
        long start = System.nanoTime();
        Thread.currentThread().interrupt();

        boolean completed = rig.backend.await(ticket, A_WHILE);

        assertThat(Thread.interrupted()).isTrue();
        assertThat(completed).isFalse();
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isBetween(A_WHILE, Rig.PATIENCE);
        assertThat(Duration.ofNanos(threads.getCurrentThreadCpuTime() - busyBefore))
                .isLessThan(A_WHILE.dividedBy(4));
    }

    @Test
    void submittingGoesOnWhileAnotherThreadWaits() throws Exception {
        long last = nextTicket() + 199;

        // Even if the test fails, the wait must end before the backend is closed.
        try (ExecutorService thread = Executors.newSingleThreadExecutor()) {
            Future<Boolean> waiter = thread.submit(() -> rig.backend.await(last, Rig.PATIENCE));
            for (int i = 0; i < 200; i++) {
                rig.backend.submit(List.of(Rig.launch(add, sum, sum, 1)));
            }

            assertThat(waiter.get()).isTrue();
        }
        assertThat(rig.readInt(sum)).isEqualTo(200);
    }
}
