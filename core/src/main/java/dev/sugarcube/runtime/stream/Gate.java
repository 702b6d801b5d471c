package dev.sugarcube.runtime.stream;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.SugarcubeException;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A device's one lock, and what keeps it from closing under a thread that is using its native objects. */
public final class Gate {
    /** What to do about a loss, unless the driver knows better. */
    public static final String REOPEN = "close it and open it again; its arrays are gone.";

    final ReentrantLock lock = new ReentrantLock();
    private final Condition empty = lock.newCondition();
    private final String device;
    private int visitors;
    private volatile boolean shut;
    private volatile boolean exiting;
    private volatile @Nullable DeviceLostException loss;

    public Gate(String device) {
        this.device = device;
    }

    /** Throws if the device is closed or lost. */
    public void requireOpen() {
        if (shut) {
            throw new SugarcubeException("The device " + device + " is closed"
                    + (exiting
                            ? " because the JVM is exiting.\nFix: finish the work before it does, not in a shutdown"
                                    + " hook or a daemon thread."
                            : ".\nFix: use a device and its arrays only until it is closed."));
        }
        DeviceLostException cause = loss;
        if (cause != null) {
            throw Errors.rethrowable(cause);
        }
    }

    /** Keeps the device from closing until {@link #leave}, which any thread may call. */
    public void enter() {
        run(() -> {
            requireOpen();
            visitors++;
        });
    }

    /** It needs no heap, since a visitor that could not leave would keep the device open for ever. */
    public void leave() {
        lock.lock();
        try {
            if (--visitors == 0) {
                empty.signalAll();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Runs an action without the lock, while the device cannot close. */
    public void visit(Runnable action) {
        enter();
        try {
            action.run();
        } finally {
            leave();
        }
    }

    /** Runs an action under the lock. */
    public void run(Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }

    /** Computes a result under the lock. */
    public <T extends @Nullable Object> T call(Supplier<T> action) {
        lock.lock();
        try {
            return action.get();
        } finally {
            lock.unlock();
        }
    }

    public boolean isShut() {
        return shut;
    }

    /** Turns away all further work. The caller holds the lock. */
    void shut(boolean exiting) {
        this.exiting = exiting;
        shut = true;
    }

    /** The caller holds the lock. */
    void awaitEmpty() {
        while (visitors > 0) {
            empty.awaitUninterruptibly();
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
