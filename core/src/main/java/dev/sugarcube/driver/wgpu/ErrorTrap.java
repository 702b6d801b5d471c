package dev.sugarcube.driver.wgpu;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.wgpu.ffi.Callback;
import dev.sugarcube.driver.wgpu.ffi.Code;
import dev.sugarcube.driver.wgpu.ffi.NativeFunction;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns what wgpu reports into exceptions. A failed call still returns an object, an invalid one, and submitting
 * anything made from it aborts the process, so every call that can fail goes through here.
 */
abstract sealed class ErrorTrap implements AutoCloseable permits CallbackTrap, ScopeTrap {
    /** How a validation error ends when its cause is a loss, which some calls report in no other way. */
    private static final String LOST = "Parent device is lost";

    private final AtomicReference<@Nullable String> loss = new AtomicReference<>();

    /** Runs the calls and returns the first error that they cause, if any. Traps may nest. */
    abstract Callback.@Nullable Event firstError(Runnable calls);

    /** Removes and returns the errors of calls outside any trap. */
    abstract List<String> takeStrayErrors();

    /** Whether the GPU itself may be gone, so that a wait for the device would fail. */
    abstract boolean isUnsafeToWaitFor();

    @Override
    public abstract void close();

    /** Runs the calls and throws their first error. The action finishes the sentence "wgpu cannot". */
    final void run(String action, Runnable calls) {
        requireNotLost();
        Callback.Event error = firstError(calls);
        if (error != null && error.message().endsWith(LOST)) {
            lose(error.message());
        }
        requireNotLost();
        if (error == null) {
            return;
        }
        if (error.code() == Code.ERROR_TYPE_OUT_OF_MEMORY.value) {
            throw new DeviceMemoryException("wgpu has no memory left to " + action);
        }
        throw new SugarcubeException("wgpu cannot " + action + ": " + error.message()
                + "\nFix: update the GPU's driver, or open another device.");
    }

    /** Like {@link #run} for calls that make an object, which is released if they fail. */
    final long create(String action, LongSupplier calls, NativeFunction release) {
        long[] made = new long[1];
        try {
            run(action, () -> made[0] = calls.getAsLong());
            return made[0];
        } catch (RuntimeException | Error e) {
            if (made[0] != 0) {
                release.call(made[0]);
            }
            throw e;
        }
    }

    final void lose(String reason) {
        loss.compareAndSet(null, reason);
    }

    final boolean isLost() {
        return loss.get() != null;
    }

    final void requireNotLost() {
        String reason = loss.get();
        if (reason != null) {
            throw new DeviceLostException("wgpu reports: " + reason);
        }
    }
}
