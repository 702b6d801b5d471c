package dev.sugarcube.driver.wgpu;

import dev.sugarcube.driver.AdapterKind;
import dev.sugarcube.driver.Struct;
import dev.sugarcube.driver.wgpu.ffi.Callback;
import dev.sugarcube.driver.wgpu.ffi.Wgpu;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Submits to the queue and waits for it. wgpu's own wait has no timeout and keeps other threads from submitting, so
 * this one polls: without a pause at first, and then with pauses that add a few percent to the wait.
 */
final class Submissions implements AutoCloseable {
    private static final long GPU_SPIN_NANOS = 2_000_000;

    /** A software device needs the core that a spinning thread would take. */
    private static final long SOFTWARE_SPIN_NANOS = 50_000;

    private static final int WAIT_PER_PAUSE = 32;
    private static final long MAX_PAUSE_NANOS = 1_000_000;

    private final WgpuDevice device;
    private final long spinNanos;
    private final AtomicLong completed = new AtomicLong();
    private final Callback done = new Callback(event -> completed.accumulateAndGet(event.value(), Math::max));
    private final Struct.Instance doneInfo = done.info(Callback.Shape.WORK_DONE, Arena.ofAuto());
    private final MemorySegment commandBuffers = Arena.ofAuto().allocate(ValueLayout.JAVA_LONG);
    private long submitted;
    private volatile boolean submitting;

    Submissions(WgpuDevice device, AdapterKind kind) {
        this.device = device;
        this.spinNanos = kind == AdapterKind.SOFTWARE ? SOFTWARE_SPIN_NANOS : GPU_SPIN_NANOS;
    }

    /** Submits and releases a valid command buffer, and returns its ticket. */
    long submit(long commandBuffer) {
        commandBuffers.set(ValueLayout.JAVA_LONG, 0, commandBuffer);
        submitting = true;
        try {
            Wgpu.QUEUE_SUBMIT.call(device.queue, 1, commandBuffers.address());
            Wgpu.QUEUE_ON_SUBMITTED_WORK_DONE.call(
                    device.queue, doneInfo.set("userdata2", ++submitted).address());
        } finally {
            submitting = false;
            Wgpu.COMMAND_BUFFER_RELEASE.call(commandBuffer);
        }
        return submitted;
    }

    @SuppressWarnings("ThreadPriorityCheck") // Yielding only spares a core that another thread wants.
    boolean await(long ticket, Duration timeout) {
        long start = System.nanoTime();
        boolean interrupted = false;
        try {
            while (!hasCompleted(ticket)) {
                long waited = System.nanoTime() - start;
                if (waited >= timeout.toNanos()) {
                    return false;
                }
                if (waited < spinNanos) {
                    Thread.yield();
                } else {
                    // An interrupted thread does not park.
                    interrupted |= Thread.interrupted();
                    LockSupport.parkNanos(Math.min(waited / WAIT_PER_PAUSE, MAX_PAUSE_NANOS));
                }
            }
            return true;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private boolean hasCompleted(long ticket) {
        // A submission polls too, and would only be held up by the locks that a second poll takes.
        if (completed.get() < ticket && !submitting) {
            device.poll();
        }
        return completed.get() >= ticket;
    }

    @Override
    public void close() {
        done.close();
    }
}
