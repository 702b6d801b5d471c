package dev.sugarcube.runtime.launch;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.compiler.Specializer;
import dev.sugarcube.compiler.Variant;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.frontend.LongRange;
import dev.sugarcube.compiler.frontend.Programs;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.abi.Extent;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.config.Log;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.DeviceRuntime;
import dev.sugarcube.runtime.array.ArrayView;
import dev.sugarcube.runtime.cache.Compiler;
import dev.sugarcube.runtime.cache.Executable;
import dev.sugarcube.runtime.cache.Executables;
import dev.sugarcube.runtime.events.HostEvent;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.Trial;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes a kernel object to a queued launch, on the caller's thread. */
public final class Launches {
    private final DeviceRuntime runtime;
    private final Programs<Specializer> programs;
    private final Programs<Specializer> fastPrograms;
    private final Compiler compiler;
    private final Executables executables;
    private final Set<Feature> features;
    private final Log log;
    private final boolean forcesChecks;
    private final boolean isDry;
    private final boolean traces;
    private final @Nullable Map<String, LongAdder> launchesByName;
    private final ReentrantLock probing = new ReentrantLock();
    private final SubgroupProbe subgroups =
            new SubgroupProbe((probe, shape) -> launchProbe(probe, shape, new Extent(shape.groupSize(), 1, 1, 1)));
    private @Nullable Arithmetic arithmetic;

    public Launches(
            DeviceRuntime runtime,
            Programs<Specializer> programs,
            Compiler compiler,
            Target target,
            Config config,
            Log log) {
        this.runtime = runtime;
        this.programs = programs;
        // The JVM has no approximate instructions.
        this.fastPrograms = target.isGrid() ? programs.withFastMath() : programs;
        this.compiler = compiler;
        this.executables = new Executables(config.get(Key.MAX_PIPELINES));
        this.features = target.features();
        this.log = log;
        // The JVM checks every index whatever we do.
        this.forcesChecks = config.get(Key.FORCE_CHECKS) || !target.isGrid();
        this.isDry = config.get(Key.DRY_RUN);
        this.traces = config.get(Key.LAUNCH_TRACES);
        this.launchesByName = log.isOn(Log.Topic.PROFILING, Log.Level.BASIC) ? new ConcurrentHashMap<>() : null;
    }

    /** Launches a kernel object whose size the host knows. */
    public void launch(TaskStream stream, LaunchOptions options, Object kernel, Shape shape, Extent extent) {
        launch(stream, options, kernel, shape, extent, null, null);
    }

    /** Checks, compiles and counts a launch like any other, but has the action do its work. */
    public void launchAsJava(
            TaskStream stream, LaunchOptions options, Object kernel, Shape shape, Extent extent, Runnable work) {
        launch(stream, options, kernel, shape, extent, null, work);
    }

    /** Launches as many groups as the three counts say, which are known to be within the limits. */
    public void launchIndirect(TaskStream stream, LaunchOptions options, Object kernel, Shape shape, ArrayView counts) {
        launch(stream, options, kernel, shape, Extent.UNKNOWN, counts, null);
    }

    private void launch(
            TaskStream stream,
            LaunchOptions options,
            Object kernel,
            Shape shape,
            Extent extent,
            @Nullable ArrayView counts,
            @Nullable Runnable asJava) {
        Headroom.require();
        try {
            queue(stream, options, kernel, shape, extent, counts, asJava);
        } catch (RuntimeException e) {
            throw runtime.scheduler().failCapture(stream, e);
        }
    }

    private void queue(
            TaskStream stream,
            LaunchOptions options,
            Object kernel,
            Shape shape,
            Extent extent,
            @Nullable ArrayView counts,
            @Nullable Runnable asJava) {
        HostEvent event = runtime.events().begin(HostEvent.Kind.LAUNCH);
        runtime.lock().requireOpen();
        Programs.Bound<Specializer> bound = bind(options.fastMath() ? fastPrograms : programs, kernel, shape, extent);
        if (extent.isEmpty()) {
            return;
        }
        bound.program().reach().refuseWritesOfTiles(bound.arguments());
        Variant variant = bound.program().select(bound.arguments().scalars(), options.checked() || forcesChecks);
        Launch launch = new Launch(
                runtime,
                stream,
                variant,
                bound.arguments(),
                options.outputs(),
                counts,
                kernel instanceof LongRange.Rows);
        Trial trial = stream.trial;
        if (trial != null && !trial.admit(bound.program().kernel(), launch.isRecordable())) {
            return;
        }
        Variant code = launch.chooseCode();
        Executable executable = executables.find(code);
        if (executable == null) {
            if (compiler.assumesSubgroups(code)) {
                subgroups.require(variant.kernel());
            }
            executable = compile(code, this::arithmetic);
        }
        // A dry run still tunes.
        if (trial == null ? options.dry() || isDry : !launch.isRecordable()) {
            executable.release();
            return;
        }
        if (asJava != null) {
            executable.release();
            runtime.scheduler()
                    .enqueue(stream, new JavaLaunchTask(variant.kernel().site().frame()));
            runtime.runOn(stream, asJava);
        } else {
            try {
                launch.run(executable, traces ? new Throwable("The kernel was launched here") : null);
            } catch (RuntimeException | Error e) {
                bound.arguments().finishAfter(e);
                throw e;
            }
            bound.arguments().finish();
        }
        if (stream.recorder != null) {
            if (trial == null) {
                runtime.graphs().compiledIn(stream, bound.arguments().compiledInArrays());
            }
            return;
        }
        event.end(variant.kernel().site().frame(), counts == null ? (long) extent.width() * extent.height() : 0);
        if (launchesByName != null) {
            String name = variant.kernel().site().frame().toString();
            launchesByName.computeIfAbsent(name, _ -> new LongAdder()).increment();
            log.write(Log.Topic.PROFILING, Log.Level.FULL, () -> "launched " + name);
        }
    }

    /** Follows a kernel object's code, and neither compiles it for the device nor runs it. */
    public Inspection inspect(TaskStream stream, Object kernel, Shape shape, Extent extent) {
        Headroom.require();
        try {
            runtime.lock().requireOpen();
            Programs.Bound<Specializer> bound = bind(programs, kernel, shape, extent);
            Specializer program = bound.program();
            return new Inspection(program.reach(), extent.isEmpty() ? List.of() : program.effects(), bound.arguments());
        } catch (RuntimeException e) {
            throw runtime.scheduler().failCapture(stream, e);
        }
    }

    /** Whether the settings make every launch a dry run. */
    public boolean isDry() {
        return isDry;
    }

    private static Programs.Bound<Specializer> bind(
            Programs<Specializer> programs, Object kernel, Shape shape, Extent extent) {
        Programs.Bound<Specializer> bound = programs.bind(kernel, shape);
        extent.writeTo(bound.arguments().scalars());
        return bound;
    }

    private Executable compile(Variant variant, Supplier<Arithmetic> assumed) {
        runtime.lock().retain();
        try {
            return executables.acquire(variant, () -> {
                HostEvent event = runtime.events().begin(HostEvent.Kind.COMPILE);
                Executable executable = compiler.compile(variant, assumed);
                event.end(variant.kernel().site().frame(), 1);
                return executable;
            });
        } catch (DeviceLostException e) {
            throw runtime.scheduler().lose(e);
        } catch (StackOverflowError _) {
            throw Programs.tooDeep(variant.kernel().site());
        } finally {
            runtime.lock().release();
        }
    }

    private Arithmetic arithmetic() {
        probing.lock();
        try {
            if (arithmetic == null) {
                arithmetic = ArithmeticProbe.measure(
                        features, (probe, items) -> launchProbe(probe, Shape.LINE, Extent.of(items, 1)));
            }
            return arithmetic;
        } finally {
            probing.unlock();
        }
    }

    private void launchProbe(Object probe, Shape shape, Extent extent) {
        Programs.Bound<Specializer> bound = bind(programs, probe, shape, extent);
        Variant variant = bound.program().select(bound.arguments().scalars(), true);
        new Launch(runtime, TaskStream.internal(), variant, bound.arguments(), List.of(), null, false)
                .run(compile(variant, () -> Arithmetic.EXACT), null);
    }

    public void close() {
        executables.clear();
        compiler.close();
        if (launchesByName != null) {
            new TreeMap<>(launchesByName)
                    .forEach((name, count) ->
                            log.write(Log.Topic.PROFILING, Log.Level.BASIC, () -> count + " launches of " + name));
        }
    }
}
