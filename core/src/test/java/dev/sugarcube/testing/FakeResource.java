package dev.sugarcube.testing;

/** A native object of the fake driver, which must be closed once, and not while the device may use it. */
abstract class FakeResource {
    final FakeBackend backend;
    private final String name;
    volatile long lastTicket;
    private volatile boolean closed;

    FakeResource(FakeBackend backend, String name) {
        this.backend = backend;
        this.name = name;
        backend.live.add(this);
    }

    final void requireOpen() {
        backend.calls.check(!closed, name + " was used after it was closed");
    }

    final boolean isInFlight() {
        return !backend.queue.hasCompleted(lastTicket);
    }

    public void close() {
        closed = backend.calls.exclusively("close", () -> {
            backend.calls.check(backend.live.remove(this), name + " was closed twice");
            backend.calls.check(!isInFlight(), name + " was closed while in flight");
            return true;
        });
    }

    @Override
    public final String toString() {
        return name;
    }
}
