package dev.sugarcube.runtime.stream;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.runtime.fault.ErrorQueue;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A device's one lock, its state (open, closed or lost), and the count of threads that keep it from closing. */
@SuppressWarnings("serial")
public final class DeviceLock extends ReentrantLock {
    /** What to do about a loss, unless the driver knows better. */
    public static final String REOPEN = "close it and open it again; its arrays are gone.";

    private final Condition unused = newCondition();
    private final String device;
    private int users;
    private volatile boolean closed;
    private volatile boolean exiting;
    private volatile @Nullable DeviceLostException loss;

    public DeviceLock(String device) {
        this.device = device;
    }

    /** Throws if the device is closed or lost. */
    public void requireOpen() {
        if (closed) {
            throw new SugarcubeException("The device " + device + " is closed"
                    + (exiting
                            ? " because the JVM is exiting.\nFix: finish the work before it does, not in a shutdown"
                                    + " hook or a daemon thread."
                            : ".\nFix: use a device and its arrays only until it is closed."));
        }
        DeviceLostException cause = loss;
        if (cause != null) {
            throw ErrorQueue.rethrowable(cause);
        }
    }

    /** Keeps the device from closing until {@link #release}, which any thread may call. */
    public void retain() {
        run(() -> {
            requireOpen();
            users++;
        });
    }

    /** It needs no heap, since a user that could not release it would keep the device open for ever. */
    public void release() {
        lock();
        try {
            if (--users == 0) {
                unused.signalAll();
            }
        } finally {
            unlock();
        }
    }

    /** Runs an action without the lock, while the device cannot close. */
    public void whileRetained(Runnable action) {
        retain();
        try {
            action.run();
        } finally {
            release();
        }
    }

    /** Runs an action under the lock. */
    public void run(Runnable action) {
        lock();
        try {
            action.run();
        } finally {
            unlock();
        }
    }

    /** Computes a result under the lock. */
    public <T extends @Nullable Object> T call(Supplier<T> action) {
        lock();
        try {
            return action.get();
        } finally {
            unlock();
        }
    }

    public boolean isClosed() {
        return closed;
    }

    /** Turns away all further work. The caller holds the lock. */
    void close(boolean exiting) {
        this.exiting = exiting;
        closed = true;
    }

    /** The caller holds the lock. */
    void awaitUnused() {
        while (users > 0) {
            unused.awaitUninterruptibly();
        }
    }

    @Nullable
    DeviceLostException loss() {
        return loss;
    }

    /** Records the device's loss. The first reason stands. The caller holds the lock. */
    DeviceLostException lose(String reason) {
        DeviceLostException first = loss;
        if (first == null) {
            first = new DeviceLostException("The device " + device + " was lost: " + reason
                    + (reason.contains("\nFix: ") ? "" : "\nFix: " + REOPEN));
            loss = first;
        }
        return first;
    }
}
