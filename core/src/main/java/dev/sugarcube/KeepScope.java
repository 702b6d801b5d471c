package dev.sugarcube;

import dev.sugarcube.runtime.keep.Scopes;

/**
 * While this is open, a device's kernels have their own copy of some Java data. They do not see the host's changes, nor
 * the host theirs, until {@link #sync()} or {@link #close()}. That holds for all threads and streams of the device, and on
 * every device, {@code cpu} too. Safe for use by any thread.
 *
 * <p>Scopes may nest and overlap. Those that keep the same data share one copy, which each of them exchanges as it opens,
 * syncs and closes.
 *
 * @see Device#keep
 */
public final class KeepScope implements AutoCloseable {
    private final Scopes.Scope scope;

    KeepScope(Scopes.Scope scope) {
        this.scope = scope;
    }

    /**
     * Waits for the device, gives each side the elements that the other has changed, and throws the errors of the calling
     * thread's stream. Afterwards the two sides are equal, even if this throws one of the following.
     *
     * @throws KeepConflictException if both sides have changed one element
     * @throws KernelFaultException if a launch has failed. The elements that it has spoilt take the host's values.
     */
    public void sync() {
        scope.sync();
    }

    /**
     * Exchanges the changes and throws as {@link #sync()} does, and ends the scope. A graph that uses its data can no
     * longer be replayed. Closing twice does nothing.
     */
    @Override
    public void close() {
        scope.close();
    }
}
