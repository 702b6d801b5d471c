package dev.sugarcube.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for conditions, so that no test depends on how fast the machine is. */
public final class Waits {
    /** Only turns a hang into a failure. */
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    /** An action on a thread of its own. */
    public record Background(Thread thread, CompletableFuture<Void> done) {
        /** Returns once the thread is waiting for work on a device, and fails if it ends instead. */
        public Background blockedOnDevice() {
            until("the thread waits or ends", () -> done.isDone() || isIn(thread, "Timeline", "await"));
            assertThat(done).as("a call that should be waiting").isNotDone();
            return this;
        }

        public void join() {
            until("the thread ends", done::isDone);
            done.join();
        }
    }

    private Waits() {}

    public static void until(String what, BooleanSupplier condition) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new AssertionError("Gave up waiting until " + what);
            }
            LockSupport.parkNanos(200_000);
        }
    }

    public static Background inBackground(Runnable action) {
        return inBackground(Thread.ofPlatform().daemon(), action);
    }

    public static Background inBackground(Thread.Builder builder, Runnable action) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        Thread thread = builder.start(() -> {
            try {
                action.run();
                done.complete(null);
            } catch (RuntimeException | Error e) {
                done.completeExceptionally(e);
            }
        });
        return new Background(thread, done);
    }

    /** Whether the thread is inside a method of a class with that simple name. */
    public static boolean isIn(Thread thread, String type, String method) {
        return Arrays.stream(thread.getStackTrace())
                .anyMatch(frame -> frame.getClassName().endsWith("." + type)
                        && frame.getMethodName().equals(method));
    }

    /** Waits for a future that must fail, and returns why it did. */
    public static Throwable failureOf(CompletableFuture<?> future) {
        Throwable thrown = catchThrowable(future::join);
        assertThat(thrown).as("what the future throws").isInstanceOf(CompletionException.class);
        return thrown.getCause();
    }
}
