package dev.sugarcube;

import dev.sugarcube.runtime.DeviceRuntime;
import dev.sugarcube.runtime.LaunchMode;
import dev.sugarcube.runtime.stream.TaskStream;
/**
 * Something that runs kernels: a {@link Device}, a {@link DeviceStream}, or a view of one. Safe for use by any thread.
 *
 * <p>A kernel's items run at once and in any order. What it captures (variables, fields and statics) is read at every
 * launch. A launch that uses only {@linkplain DeviceArray device arrays} is queued and returns at once, and a fault is
 * thrown by the stream's next sync, flush or read. One that uses a plain Java array copies it in and out as needed,
 * returns when it is done, and throws as a read does.
 */
public abstract sealed class Launcher permits Device, DeviceStream, Launcher.View {
    final DeviceRuntime runtime;
    private final LaunchMode mode;

    Launcher(DeviceRuntime runtime, LaunchMode mode) {
        this.runtime = runtime;
        this.mode = mode;
    }

    /** The stream that a launch by the calling thread goes to. */
    abstract TaskStream target();

    /**
     * Runs the kernel for each index from 0 to {@code count - 1}.
     *
     * @throws KernelCompileException if the kernel cannot be compiled or has an obvious race
     * @throws KernelFaultException if the launch uses a plain array and an item fails
     */
    public final void forEach(int count, Kernel1D kernel) {
        requireSize("count", count);
        runtime.launches().forEach(target(), mode, kernel, 1, count, 1);
    }

    /** Runs the kernel for each column from 0 to {@code width - 1} in each row from 0 to {@code height - 1}. */
    public final void forEach(int width, int height, Kernel2D kernel) {
        requireSize("width", width);
        requireSize("height", height);
        runtime.launches().forEach(target(), mode, kernel, 2, width, height);
    }

    /**
     * A view whose launches may go without checks of indices and divisors. A bad index can then corrupt other arrays or
     * crash the process. The {@code forceChecks} setting brings the checks back.
     */
    public final Launcher unchecked() {
        return new View(this, new LaunchMode(false, mode.dry()));
    }

    /** A view whose launches are compiled, and refused if they would be, but not run. */
    public final Launcher dryRun() {
        return new View(this, new LaunchMode(mode.checked(), true));
    }

    private static void requireSize(String name, int size) {
        if (size < 0) {
            throw new IllegalArgumentException("A launch's " + name + " cannot be negative: " + size);
        }
    }

    static final class View extends Launcher {
        private final Launcher base;

        View(Launcher base, LaunchMode mode) {
            super(base.runtime, mode);
            this.base = base;
        }

        @Override
        TaskStream target() {
            return base.target();
        }
    }
}
