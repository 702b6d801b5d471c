package dev.sugarcube.runtime.fault;

import dev.sugarcube.runtime.pool.ResourceCleaner;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Prints the errors that no call will throw any more: when their stream or future becomes unreachable, when the device
 * closes and when the JVM exits. It does not take the device's lock, which a thread that is stuck in a driver may hold.
 */
public final class UnreportedErrors {
    private final String device;
    private final ResourceCleaner cleaner;
    private final Set<ErrorQueue> watched = ConcurrentHashMap.newKeySet();

    public UnreportedErrors(String device, ResourceCleaner cleaner) {
        this.device = device;
        this.cleaner = cleaner;
    }

    /** Takes note of errors that only their owner can throw. Doing so again changes nothing. */
    public void watch(Object owner, ErrorQueue errors) {
        if (!watched.contains(errors)) {
            cleaner.register(owner, () -> {
                print(errors);
                watched.remove(errors);
            });
            watched.add(errors);
        }
    }

    public void printAll() {
        watched.forEach(this::print);
    }

    private void print(ErrorQueue errors) {
        for (String message : errors.unprinted()) {
            String text = "Work on " + device + " has failed, and no call has thrown the error: " + message;
            if (!isExiting()) {
                System.getLogger("dev.sugarcube").log(System.Logger.Level.WARNING, text);
            }
            // Logging libraries drop their handlers in shutdown hooks of their own, which may have begun meanwhile.
            if (isExiting()) {
                System.err.println(text);
            }
        }
        errors.markPrinted();
    }

    private static boolean isExiting() {
        try {
            Runtime.getRuntime().removeShutdownHook(Thread.ofVirtual().unstarted(() -> {}));
            return false;
        } catch (IllegalStateException _) {
            return true;
        }
    }
}
