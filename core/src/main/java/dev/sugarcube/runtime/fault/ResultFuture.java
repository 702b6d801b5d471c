package dev.sugarcube.runtime.fault;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.headroom.Headroom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The future of a read or a sync. Once it has taken a stream's errors it cannot be cancelled, which would lose them, and
 * they count as unreported until someone asks for its outcome.
 */
public final class ResultFuture<T extends @Nullable Object> extends CompletableFuture<T> {
    private final Supplier<T> result;
    private final Runnable release;
    private final AtomicBoolean claimed = new AtomicBoolean();
    private final ErrorQueue unobserved = new ErrorQueue();
    private volatile boolean isObserved;
    private boolean isWanted;
    private @Nullable SugarcubeException errors;

    /** The action gives back what the result is made from. It runs once, whatever becomes of this. */
    public ResultFuture(Supplier<T> result, Runnable release) {
        this.result = result;
        this.release = release;
    }

    /**
     * Completes with the stream's errors or the result, unless this has been cancelled. The caller holds the device's
     * lock, and calls again if the heap runs out.
     */
    public void settle(Supplier<@Nullable SugarcubeException> takeErrors, UnreportedErrors unreported) {
        isWanted = isWanted || (!claimed.getAndSet(true) && !isDone());
        if (!isWanted) {
            release.run();
            return;
        }
        errors = errors != null ? errors : takeErrors.get();
        if (errors != null && getNumberOfDependents() == 0) {
            unobserved.add(errors);
            unreported.watch(this, unobserved);
            if (isObserved) {
                markObserved();
            }
        }
        fulfil();
    }

    /** Completes away from the device's lock and its poller, because users' callbacks may block or use the device. */
    public void fulfil() {
        Thread.ofVirtual().name("sugarcube-future").start(() -> {
            try {
                complete(outcome());
            } catch (RuntimeException | Error e) {
                fail(e);
            }
        });
    }

    private T outcome() {
        try {
            if (errors != null) {
                throw errors;
            }
            return result.get();
        } finally {
            release.run();
        }
    }

    private void fail(Throwable cause) {
        while (true) {
            try {
                completeExceptionally(cause);
                return;
            } catch (OutOfMemoryError _) {
                Headroom.awaitHeap();
            }
        }
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        if (!claimed.getAndSet(true)) {
            return super.cancel(mayInterruptIfRunning);
        }
        // A future is done when this returns, cancelled or not.
        handle((_, _) -> true).join();
        return isCancelled();
    }

    private void markObserved() {
        isObserved = true;
        unobserved.take(null);
    }

    /** Every dependent stage starts here. */
    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        markObserved();
        return super.newIncompleteFuture();
    }

    @Override
    public T join() {
        markObserved();
        return super.join();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        markObserved();
        return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        try {
            return super.get(timeout, unit);
        } catch (ExecutionException e) {
            markObserved();
            throw e;
        }
    }

    @Override
    public T getNow(T valueIfAbsent) {
        return isDone() ? join() : valueIfAbsent;
    }

    @Override
    public Throwable exceptionNow() {
        Throwable thrown = super.exceptionNow();
        markObserved();
        return thrown;
    }
}
