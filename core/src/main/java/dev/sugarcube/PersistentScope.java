package dev.sugarcube;

import dev.sugarcube.runtime.stream.TaskStream;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * While this is open, each array that is made on its stream gets memory of exactly its size. That suits arrays that
 * live long, such as a model's weights: they waste nothing and never move. Scopes nest.
 */
public final class PersistentScope implements AutoCloseable {
    private final TaskStream stream;
    private final AtomicBoolean closed = new AtomicBoolean();

    PersistentScope(TaskStream stream) {
        this.stream = stream;
        stream.openPersistentScope();
    }

    /** Ends the scope. Its arrays stay open. Closing twice does nothing. */
    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            stream.closePersistentScope();
        }
    }
}
