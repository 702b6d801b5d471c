package dev.sugarcube.headroom;

import static java.util.Objects.requireNonNull;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs an action on a new, large stack. Unlike an executor, it needs no class that may have yet to be initialised. */
final class RoomyThread<T> implements Runnable {
    private static final long STACK_BYTES = 8 << 20;

    private final Supplier<T> action;
    private @Nullable T result;
    private @Nullable Throwable thrown;

    private RoomyThread(Supplier<T> action) {
        this.action = action;
    }

    /** Returns or throws what the action does, and keeps an interrupt for the caller to find afterwards. */
    static <T> T call(Supplier<T> action) {
        RoomyThread<T> call = new RoomyThread<>(action);
        Thread thread = new Thread(null, call, "sugarcube-stack", STACK_BYTES, false);
        thread.start();
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException _) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        if (call.thrown instanceof Error error) {
            throw error;
        } else if (call.thrown != null) {
            throw (RuntimeException) call.thrown;
        }
        return requireNonNull(call.result);
    }

    @Override
    public void run() {
        try {
            result = action.get();
        } catch (RuntimeException | Error e) {
            thrown = e;
        }
    }
}
