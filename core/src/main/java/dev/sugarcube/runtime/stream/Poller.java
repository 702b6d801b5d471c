package dev.sugarcube.runtime.stream;

import dev.sugarcube.headroom.Headroom;
import java.util.concurrent.locks.Condition;

/**
 * A device's one background thread. It retires the batches that nobody is waiting for, submits tasks that have waited too
 * long on an idle device, and sleeps when there are neither. Callers hold the lock.
 */
final class Poller implements Runnable {
    private static final long MAX_IDLE_NANOS = 1_000_000;

    private final DeviceLock lock;
    private final Condition work;
    private final Timeline timeline;
    private final Backlog backlog;
    private final Runnable submit;
    private boolean stopped;

    Poller(DeviceLock lock, Timeline timeline, Backlog backlog, Runnable submit) {
        this.lock = lock;
        this.work = lock.newCondition();
        this.timeline = timeline;
        this.backlog = backlog;
        this.submit = submit;
    }

    void stop() {
        stopped = true;
        work.signal();
    }

    void wake() {
        if (timeline.needsPolling() || (timeline.isIdle() && !backlog.isEmpty())) {
            work.signal();
        }
    }

    @Override
    public void run() {
        lock.lock();
        try {
            while (!stopped) {
                try {
                    pollOrSubmit();
                } catch (RuntimeException | Error e) {
                    warn(e);
                    pause(Headroom.HEAP_PAUSE_NANOS);
                }
            }
        } finally {
            lock.unlock();
        }
    }

    @SuppressWarnings("WaitNotInLoop") // The loop is the poller's.
    private void pollOrSubmit() {
        if (timeline.needsPolling()) {
            timeline.poll();
        } else if (timeline.isIdle() && !backlog.isEmpty()) {
            long remaining = backlog.startedAt() + MAX_IDLE_NANOS - System.nanoTime();
            if (remaining <= 0) {
                submit.run();
            } else {
                pause(remaining);
            }
        } else {
            work.awaitUninterruptibly();
        }
    }

    @SuppressWarnings("WaitNotInLoop") // The loop is the poller's.
    private void pause(long nanos) {
        try {
            long _ = work.awaitNanos(nanos);
        } catch (InterruptedException | OutOfMemoryError _) {
            // Only closing the device ends the poller.
        }
    }

    /** For what has no caller to be thrown to. */
    static void warn(Throwable thrown) {
        try {
            if (!(thrown instanceof OutOfMemoryError)) {
                System.getLogger("dev.sugarcube")
                        .log(System.Logger.Level.WARNING, "A device's housekeeping has failed", thrown);
            }
        } catch (RuntimeException | Error _) {
            // The logger may be what has failed.
        }
    }
}
