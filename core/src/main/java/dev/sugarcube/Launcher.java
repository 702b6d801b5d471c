package dev.sugarcube;

import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.abi.Extent;
import dev.sugarcube.driver.Limits;
import dev.sugarcube.routines.values.ClassProbe;
import dev.sugarcube.routines.values.LongRange;
import dev.sugarcube.routines.values.Volume;
import dev.sugarcube.runtime.DeviceRuntime;
import dev.sugarcube.runtime.debug.DebugLaunch;
import dev.sugarcube.runtime.debug.HostGroups;
import dev.sugarcube.runtime.launch.LaunchOptions;
import dev.sugarcube.runtime.launch.LaunchRequest;
import dev.sugarcube.runtime.launch.PromisedOutput;
import dev.sugarcube.runtime.stream.TaskStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Something that runs kernels: a {@link Device}, a {@link DeviceStream}, or a view of one. Safe for use by any thread.
 *
 * <p>A kernel's items run in parallel and in any order. What it captures (variables, fields and statics) is read at
 * every launch. A launch that uses only {@linkplain DeviceArray device arrays} is queued and returns at once, and a
 * fault is thrown by the stream's next sync, flush or read. One that uses a plain Java array copies it in and out as
 * needed, returns when it is done, and throws as a read does.
 */
public abstract sealed class Launcher permits Device, DeviceStream, Launcher.View {
    private static final long MAX_LONG_COUNT = 1L << 38;

    final DeviceRuntime runtime;
    final LaunchOptions options;

    Launcher(DeviceRuntime runtime, LaunchOptions options) {
        this.runtime = runtime;
        this.options = options;
    }

    /** The stream that a launch by the calling thread goes to. */
    abstract TaskStream target();

    /** The device that the launches run on. */
    public abstract Device device();

    /**
     * Runs the kernel for each index from 0 to {@code count - 1}.
     *
     * @throws KernelCompileException if the kernel cannot be compiled or its indices show a race
     * @throws KernelFaultException if the launch uses a plain array and an item fails
     */
    public final void forEach(int count, Kernel1D kernel) {
        requireSize("count", count);
        launch(kernel, Shape.LINE, Extent.of(count, 1));
    }

    /** Like {@link #forEach(int, Kernel1D)}, for up to 2^38 items. */
    public final void forEachLong(long count, LongKernel kernel) {
        requireSize("count", count);
        Objects.requireNonNull(kernel);
        if (count > MAX_LONG_COUNT) {
            throw new IllegalArgumentException("A launch has at most " + MAX_LONG_COUNT + " items, not " + count);
        }
        if (count <= Integer.MAX_VALUE) {
            forEach((int) count, new LongRange.Line(kernel));
        } else {
            int width = LongRange.Rows.WIDTH;
            forEach(width, (int) Math.ceilDiv(count, width), new LongRange.Rows(kernel, count));
        }
    }

    /** Runs the kernel for each column from 0 to {@code width - 1} in each row from 0 to {@code height - 1}. */
    public final void forEach(int width, int height, Kernel2D kernel) {
        requireSize("width", width);
        requireSize("height", height);
        launch(kernel, Shape.PLANE, Extent.of(width, height));
    }

    /**
     * Runs the kernel for each x, y and z from 0 to one less than the width, the height and the depth.
     *
     * @throws IllegalArgumentException if the height times the depth is over 2^31 - 1
     */
    public final void forEach(int width, int height, int depth, Kernel3D kernel) {
        requireSize("height", height);
        requireSize("depth", depth);
        if ((long) height * depth > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("A launch's height times its depth is at most " + Integer.MAX_VALUE
                    + ", not " + height + " x " + depth + ".\nFix: make the longest axis the width.");
        }
        forEach(width, height * depth, new Volume(Objects.requireNonNull(kernel), height));
    }

    /**
     * Runs the kernel for each item of each group of the grid.
     *
     * @throws SugarcubeException if the group size is over {@link DeviceInfo#maxGroupSize()}, or a grid of two or three
     *     dimensions has more groups along an axis than {@link DeviceInfo#maxGroupsPerAxis()}
     * @throws KernelCompileException if only some items may reach a barrier, or the shared arrays are over
     *     {@link DeviceInfo#maxSharedBytes()}
     */
    public final void launch(Grid grid, GridKernel kernel) {
        try {
            launchGrid(grid, kernel);
        } catch (SugarcubeException e) {
            throw runtime.scheduler().failCapture(target(), e);
        }
    }

    private void launchGrid(Grid grid, GridKernel kernel) {
        Limits limits = runtime.limits();
        grid.requireWithin(limits, runtime);
        Shape shape = grid.shape(limits.subgroupSize(), runtime.matrixUnits());
        IntArray counts = grid.counts;
        if (counts == null) {
            launch(kernel, shape, grid.extent());
            return;
        }
        try (IntArray checked = new IntArray(counts.device, runtime.arrays().allocateCounts(target()))) {
            // Whatever refuses the kernel must do so before anything is queued.
            if (!target().isTuning()) {
                launch(kernel, shape, new LaunchRequest.Indirect(checked.view), options.asDry());
            }
            forEach(1, Grid.checkCounts(counts, checked, limits.maxGroups(), Integer.MAX_VALUE / grid.groupSize()));
            if (callsLambdas() && HostGroups.canStart()) {
                launch(kernel, shape, grid.counted(checked.toArray()).extent());
            } else {
                launch(kernel, shape, new LaunchRequest.Indirect(checked.view), options);
            }
        }
    }

    private void launch(Object kernel, Shape shape, Extent extent) {
        if (callsLambdas() && (!shape.isGrouped() || HostGroups.canStart())) {
            Consumer<Object> work = object -> DebugLaunch.run(runtime.arrays(), object, shape, extent, Item::new);
            launch(kernel, shape, new LaunchRequest.AsJava(extent, work), options);
        } else {
            launch(kernel, shape, new LaunchRequest.Direct(extent), options);
        }
    }

    private void launch(Object kernel, Shape shape, LaunchRequest.Mode mode, LaunchOptions chosen) {
        runtime.launches().launch(target(), new LaunchRequest(kernel, shape, mode, chosen));
    }

    /** A graph needs the values that a lambda has captured frozen, so it gets the compiled kernel. */
    private boolean callsLambdas() {
        return runtime.runsLambdas() && !options.dry() && !runtime.launches().isDry() && !target().isRecording();
    }

    /**
     * Finds what {@link #forEach(int, int, Kernel2D)} would read and write, and queues nothing. A repeated call costs
     * about as much as a launch.
     *
     * @throws KernelCompileException if the kernel uses Java that cannot be compiled
     */
    public final KernelEffects effectsOf(int width, int height, Kernel2D kernel) {
        requireSize("width", width);
        requireSize("height", height);
        return new KernelEffects(
                runtime.launches().inspect(target(), kernel, Shape.PLANE, Extent.of(width, height)), width, height);
    }

    /**
     * Finds the classes of the objects that some code may give its consumer in a kernel, and queues nothing. A library
     * can so choose how to store the results of a user's lambda. A repeated call costs about as much as a launch.
     *
     * @return the classes, with {@code Void.class} for a null
     * @throws KernelCompileException if the code uses Java that cannot be compiled
     */
    public final Set<Class<?>> classesOf(Consumer<Consumer<@Nullable Object>> code) {
        ClassProbe probe = new ClassProbe(Objects.requireNonNull(code));
        return runtime.launches()
                .inspect(target(), probe, Shape.PLANE, Extent.of(1, 1))
                .probedClasses();
    }

    /**
     * Whether some code uses {@linkplain Device#keep kept} data that kernels may have written since the last exchange, and
     * so could give its consumer other values on the host than in a kernel. A library asks before it calls a user's lambda
     * on the host. Nothing is queued, and outside a scope nothing is compiled.
     *
     * @throws KernelCompileException if the code uses Java that cannot be compiled
     */
    public final boolean seesKeptChanges(Consumer<Consumer<@Nullable Object>> code) {
        return runtime.launches().usesKeptChanges(new ClassProbe(Objects.requireNonNull(code)), Shape.PLANE);
    }

    /**
     * A view whose launches may skip bounds checks and checks for division by zero. A bad index can then corrupt other
     * arrays or crash the process. The {@code forceChecks} setting brings the checks back.
     */
    public final Launcher unchecked() {
        return new View(this, options.asUnchecked());
    }

    /**
     * A view for kernels that race on purpose: its launches are neither refused nor watched for races. An item may then
     * read an element's old or new value. Indices are still checked, and updates such as {@code bins[k]++} stay atomic.
     */
    public final Launcher allowRaces() {
        return new View(this, options.allowingRaces());
    }

    /**
     * A view whose launches trade Java's exact float results for speed: a GPU may fuse and reorder operations, flush
     * subnormals to zero, and use its approximate instructions, which need not treat NaNs and infinities as Java does.
     * Matrix units may keep as few as 14 bits of a sum of fp8 products. Integers, doubles and checks stay as they are.
     */
    public final Launcher fastMath() {
        return new View(this, options.asFastMath());
    }

    /** Whether this is a view with {@link #fastMath}. */
    public final boolean hasFastMath() {
        return options.fastMath();
    }

    /**
     * Whether launches are now recorded, for a {@link Graph} or a {@link Tuner}, and not queued. If not, a library may read an
     * {@link IntParam} on the host, which saves its upload.
     */
    public final boolean isCapturing() {
        return target().isRecording();
    }

    /** A view whose launches are compiled, and refused if they cannot be, but not run. */
    public final Launcher dryRun() {
        return new View(this, options.asDry());
    }

    /**
     * A view that promises full overwrites: each of its launches that writes a tensor's array and succeeds must
     * overwrite every element of that tensor. Those elements are then readable again, even if an earlier fault had
     * spoilt them.
     *
     * <p>Only a kernel that stores at data-dependent indices, such as a sort, needs this. The promise is not checked:
     * if it is false, you can read what a failed launch left behind. It replaces any promise that this launcher makes.
     */
    public final Launcher overwriting(Tensor<?>... outputs) {
        List<PromisedOutput> promised = new ArrayList<>(outputs.length);
        for (Tensor<?> output : outputs) {
            promised.add(new PromisedOutput(output.array().view, output.layout(), null));
        }
        return new View(this, options.overwriting(promised));
    }

    /**
     * Like {@link #overwriting(Tensor...)}, for a launch that overwrites the start of an array and stores that part's
     * length in a count, as a filter does.
     *
     * @param count one int, in which the launch stores how many elements of {@code output} it has written
     * @throws IllegalArgumentException unless the count has one element
     */
    public final Launcher overwriting(DeviceArray output, IntArray count) {
        if (count.longLength() != 1) {
            throw new IllegalArgumentException(
                    "A count is one int, not " + count + ".\nFix: pass a slice of one element.");
        }
        return new View(
                this,
                options.overwriting(List.of(
                        new PromisedOutput(output.view, Layout.of(output.length()), count.view),
                        new PromisedOutput(count.view, Layout.of(), null))));
    }

    private static void requireSize(String name, long size) {
        if (size < 0) {
            throw new IllegalArgumentException("A launch's " + name + " cannot be negative: " + size);
        }
    }

    static final class View extends Launcher {
        private final Launcher base;

        View(Launcher base, LaunchOptions options) {
            super(base.runtime, options);
            this.base = base;
        }

        @Override
        TaskStream target() {
            return base.target();
        }

        @Override
        public Device device() {
            return base.device();
        }
    }
}
