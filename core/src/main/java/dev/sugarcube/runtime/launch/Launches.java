package dev.sugarcube.runtime.launch;

import dev.sugarcube.compiler.Specializer;
import dev.sugarcube.compiler.Variant;
import dev.sugarcube.compiler.frontend.Programs;
import dev.sugarcube.compiler.frontend.capture.Arguments;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.abi.Extent;
import dev.sugarcube.compiler.ir.matrix.FragmentLayouts;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.sharing.Verdict;
import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.config.Log;
import dev.sugarcube.driver.Limits;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.array.DeviceArrays;
import dev.sugarcube.runtime.cache.Compiler;
import dev.sugarcube.runtime.cache.Executable;
import dev.sugarcube.runtime.debug.SplitUpdates;
import dev.sugarcube.runtime.events.HostEvent;
import dev.sugarcube.runtime.events.HostEvents;
import dev.sugarcube.runtime.keep.KeptLaunches;
import dev.sugarcube.runtime.keep.Scopes;
import dev.sugarcube.runtime.stream.StreamMode;
import dev.sugarcube.runtime.stream.TaskStream;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Takes a {@link LaunchRequest} to a queued task, on the caller's thread. */
public final class Launches {
    private final DeviceArrays device;
    private final Limits limits;
    private final HostEvents events;
    private final Programs<Specializer> programs;
    private final Programs<Specializer> fastPrograms;
    private final Scopes scopes;
    private final KernelLoader loader;
    private final Watches watches;
    private final Log log;
    private final boolean forcesChecks;
    private final boolean isDry;
    private final boolean traces;
    private final boolean hasLongAtomics;
    private final @Nullable Map<String, LongAdder> launchesByName;

    public Launches(
            DeviceArrays device,
            Limits limits,
            HostEvents events,
            Programs<Specializer> programs,
            Scopes scopes,
            Compiler compiler,
            Config config,
            Log log) {
        boolean isGpu = device.backend().target().isGrid();
        this.device = device;
        this.limits = limits;
        this.events = events;
        this.programs = programs;
        // The JVM has no approximate instructions.
        this.fastPrograms = isGpu ? programs.withFastMath() : programs;
        this.scopes = scopes;
        this.loader = new KernelLoader(device, limits, events, programs, compiler, config);
        this.watches = new Watches(device, loader);
        this.log = log;
        // The JVM checks every index whatever we do.
        this.forcesChecks = config.get(Key.FORCE_CHECKS) || !isGpu;
        this.hasLongAtomics = device.backend().target().features().contains(Feature.LONG_ATOMICS);
        this.isDry = config.get(Key.DRY_RUN);
        this.traces = config.get(Key.LAUNCH_TRACES);
        this.launchesByName = log.isOn(Log.Topic.PROFILING, Log.Level.BASIC) ? new ConcurrentHashMap<>() : null;
    }

    public void launch(TaskStream stream, LaunchRequest request) {
        // The full probe would add a tenth to a routine launch, so each step that goes further asks for it.
        if (events.areHeard() || launchesByName != null) {
            Headroom.requireStack();
        }
        Headroom.requireShallowStack();
        Headroom.requireHeap();
        try {
            // Only the tuning thread has scratch arrays, so another's dry run must stay out of the trial.
            boolean isForeign = request.options().dry()
                    && stream.isTuning()
                    && device.streams().trial() == null;
            queueOnceMeasured(isForeign ? new TaskStream() : stream, request);
        } catch (RuntimeException e) {
            throw device.scheduler().failCapture(stream, e);
        }
    }

    private void queueOnceMeasured(TaskStream stream, LaunchRequest request) {
        try {
            queue(stream, request);
        } catch (FragmentLayouts.Unmeasured e) {
            loader.measure(request.shape().matrixUnits().fragments(), e.sums());
            queueOnceMeasured(stream, request);
        }
    }

    private void queue(TaskStream stream, LaunchRequest request) {
        HostEvent event = events.begin(HostEvent.Kind.LAUNCH);
        device.lock().requireOpen();
        Programs<Specializer> chosen = request.options().fastMath() ? fastPrograms : programs;
        KeptLaunches kept = scopes.launches();
        if (kept == null) {
            queue(stream, request, request.bind(chosen, chosen.views()), event);
        } else {
            kept.launch(stream, chosen, request.kernel(), request.shape(), (bound, redirection) -> {
                request.mode().extent().writeTo(bound.arguments().scalars());
                queue(stream, request.redirected(redirection), bound, event);
            });
        }
    }

    private void queue(TaskStream stream, LaunchRequest request, Programs.Bound<Specializer> bound, HostEvent event) {
        LaunchOptions options = request.options();
        Arguments arguments = bound.arguments();
        Extent extent = request.mode().extent();
        if (extent.isEmpty()) {
            return;
        }
        bound.program().footprint().refuseWritesOfTiles(arguments);
        Verdict verdict = bound.program().conflicts().judge(arguments, options.allowsRaces());
        Variant variant = bound.program()
                .select(arguments.scalars(), options.checked() || forcesChecks)
                .under(verdict);
        variant = hasLongAtomics ? variant : variant.withoutLongAtomics(!options.allowsRaces());
        Launch launch = new Launch(device, limits, stream, request, variant, arguments);
        if (!launch.isRoutine()) {
            Headroom.requireStack();
        }
        StreamMode mode = stream.mode();
        if (mode instanceof StreamMode.Tuning tuning
                && !tuning.trial().admit(bound.program().kernel(), launch.isRecordable())) {
            return;
        }
        // A dry run still tunes.
        boolean onlyCompiles = mode instanceof StreamMode.Tuning ? !launch.isRecordable() : options.dry() || isDry;
        LaunchRequest.AsJava java = request.mode() instanceof LaunchRequest.AsJava asJava
                        && !SplitUpdates.areIn(bound.program().kernel(), variant.verdict())
                ? asJava
                : null;
        Variant watched = null;
        if (variant.isInDoubt() && !stream.isRecording()) {
            boolean isScheduled = !onlyCompiles && java == null;
            WatchSchedule.Turn turn = isScheduled ? watches.next(variant, arguments) : null;
            watched = isScheduled && turn == null ? null : watches.compile(bound.program(), variant, arguments);
            if (turn != null && watched != null) {
                launch = new Launch(device, limits, stream, request, watched, arguments);
                launch.takeTurn(turn);
            }
        }
        Executable executable = loader.acquire(launch.chooseCode(), arguments);
        if (onlyCompiles) {
            executable.release();
            return;
        }
        StackTraceElement frame = variant.kernel().site().frame();
        if (java != null) {
            executable.release();
            device.scheduler().enqueue(stream, new JavaLaunchTask(frame));
            runAsJava(stream, () -> java.work().accept(request.kernel()), watched, arguments);
        } else {
            run(launch, executable, arguments);
        }
        if (stream.mode() instanceof StreamMode.Capturing) {
            device.graphs().compiledIn(stream, arguments.compiledInArrays());
        } else if (!stream.isRecording()) {
            event.end(
                    frame,
                    request.mode() instanceof LaunchRequest.Indirect ? 0 : (long) extent.width() * extent.height());
            count(frame);
        }
    }

    private void runAsJava(TaskStream stream, Runnable java, @Nullable Variant watched, Arguments arguments) {
        if (watched == null) {
            device.streams().runOn(stream, java);
            return;
        }
        try (Rehearsal rehearsal = new Rehearsal(device, watched, arguments)) {
            rehearsal.keepInputs();
            device.streams().runOn(stream, java);
            rehearsal.requireNoRace(loader);
        }
    }

    private void run(Launch launch, Executable executable, Arguments arguments) {
        try {
            launch.run(executable, traces ? new Throwable("The kernel was launched here") : null);
        } catch (RuntimeException | Error e) {
            arguments.finishAfter(e);
            throw e;
        }
        arguments.finish();
    }

    private void count(StackTraceElement kernel) {
        if (launchesByName != null) {
            String name = kernel.toString();
            launchesByName.computeIfAbsent(name, _ -> new LongAdder()).increment();
            log.write(Log.Topic.PROFILING, Log.Level.FULL, () -> "launched " + name);
        }
    }

    /** Follows a kernel object's code, and neither compiles it for the device nor runs it. */
    public Inspection inspect(TaskStream stream, Object kernel, Shape shape, Extent extent) {
        Headroom.require();
        try {
            device.lock().requireOpen();
            Programs.Bound<Specializer> bound =
                    LaunchRequest.plain(kernel, shape, extent).bind(programs, scopes.views());
            Specializer program = bound.program();
            return new Inspection(
                    program.footprint(),
                    extent.isEmpty() ? List.of() : program.effects(),
                    extent.isEmpty() ? List::of : program::liveEffects,
                    bound.arguments(),
                    program.probedClasses());
        } catch (RuntimeException e) {
            throw device.scheduler().failCapture(stream, e);
        }
    }

    /** Whether the kernel uses kept data that any kernel may have written since the last exchange. */
    public boolean usesKeptChanges(Object kernel, Shape shape) {
        KeptLaunches kept = scopes.launches();
        if (kept == null) {
            return false;
        }
        Headroom.require();
        return kept.usesWrittenData(programs, kernel, shape);
    }

    /** Whether the settings make every launch a dry run. */
    public boolean isDry() {
        return isDry;
    }

    public void close() {
        loader.close();
        if (launchesByName != null) {
            new TreeMap<>(launchesByName)
                    .forEach((name, count) ->
                            log.write(Log.Topic.PROFILING, Log.Level.BASIC, () -> count + " launches of " + name));
        }
    }
}
