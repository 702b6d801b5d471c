package dev.sugarcube;

import dev.sugarcube.driver.Driver;
import dev.sugarcube.runtime.DeviceRuntime;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/** Closes the devices that are still open as the JVM exits, because some drivers crash it otherwise. */
final class OpenDevices {
    /** A kernel that never ends must not keep the JVM from exiting. */
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private static final Set<DeviceRuntime> OPEN = ConcurrentHashMap.newKeySet();

    /** Held for reading while a driver is in use outside any device. */
    private static final ReadWriteLock DRIVERS = new ReentrantReadWriteLock();

    private static boolean exiting;

    static {
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(OpenDevices::closeAllInTime, "sugarcube-exit"));
        } catch (IllegalStateException _) {
            // The first use is in another shutdown hook, which must close its own device.
        }
    }

    private OpenDevices() {}

    /** Runs an action that lists or opens devices, unless the drivers have been shut down. */
    static <T> T usingDrivers(Supplier<T> action) {
        DRIVERS.readLock().lock();
        try {
            if (exiting) {
                throw new SugarcubeException("The JVM is exiting.\nFix: finish the work before it does.");
            }
            return action.get();
        } finally {
            DRIVERS.readLock().unlock();
        }
    }

    static void add(DeviceRuntime runtime) {
        OPEN.add(runtime);
    }

    static void remove(DeviceRuntime runtime) {
        OPEN.remove(runtime);
    }

    private static void closeAllInTime() {
        try {
            boolean _ =
                    Thread.ofPlatform().daemon().start(OpenDevices::closeAll).join(PATIENCE);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private static void closeAll() {
        DRIVERS.writeLock().lock();
        try {
            exiting = true;
        } finally {
            DRIVERS.writeLock().unlock();
        }
        OPEN.forEach(runtime -> runtime.close(true));
        Drivers.ALL.forEach(Driver::shutDown);
    }
}
