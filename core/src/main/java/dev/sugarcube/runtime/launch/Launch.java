package dev.sugarcube.runtime.launch;

import dev.sugarcube.KernelCompileException;
import dev.sugarcube.compiler.Variant;
import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.frontend.capture.Arguments;
import dev.sugarcube.compiler.frontend.capture.DeviceView;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.driver.Limits;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.routines.values.ItemNames;
import dev.sugarcube.runtime.array.ArrayView;
import dev.sugarcube.runtime.array.DeviceArrays;
import dev.sugarcube.runtime.cache.Executable;
import dev.sugarcube.runtime.graph.ParamCell;
import dev.sugarcube.runtime.graph.SetParam;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.StreamMode;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.TransferTask;
import dev.sugarcube.runtime.stream.Use;
import dev.sugarcube.runtime.transfer.PlainArray;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One launch on its way from the call to the queue: its variant, its arguments and the memory that they stand for. */
final class Launch {

    private final DeviceArrays device;
    private final Limits limits;
    private final TaskStream stream;
    private final ItemNames names;
    private final List<Effect> effects;
    private final List<PromisedOutput> outputs;
    private final Arguments arguments;
    private final long[] scalars;
    private final long items;
    private final @Nullable Use counts;
    private Variant variant;

    /** Those of the effects, then of any logs, then of any shadows, then of any counts. */
    private Use[] uses;

    /** The positions of the uses whose stores the launch logs. */
    private List<Integer> logged = List.of();

    private @Nullable PartPlan parts;
    /** Null unless the launch is watched. */
    private WatchSchedule.@Nullable Turn turn;

    private boolean mayWriteMarks;
    private boolean hasPlainArrays;
    private boolean hasParams;
    private boolean hasSnapshots;
    private final boolean isDirect;

    Launch(
            DeviceArrays device,
            Limits limits,
            TaskStream stream,
            LaunchRequest request,
            Variant variant,
            Arguments arguments) {
        this.device = device;
        this.limits = limits;
        this.names = arguments.itemNames(request.shape());
        this.isDirect = request.mode() instanceof LaunchRequest.Direct;
        this.stream = stream;
        this.variant = variant;
        this.arguments = arguments;
        this.scalars = arguments.scalars();
        this.items = LaunchSize.items(scalars);
        this.effects = variant.effects();
        this.outputs = request.options().outputs();
        this.counts = request.mode() instanceof LaunchRequest.Indirect indirect
                ? indirect.counts().reading()
                : null;
        this.uses = new Use[effects.size() + (counts == null ? 0 : 1)];
        if (counts != null) {
            uses[effects.size()] = counts;
        }
        // The caller expects the fault here, also when it comes before every access.
        hasPlainArrays = variant.canFail() && arguments.hasPlainArray();
        for (int i = 0; i < effects.size(); i++) {
            Effect effect = effects.get(i);
            if (arguments.array(effect.buffer()) instanceof ArrayView view) {
                view.requireUsableOn(device);
                uses[i] = view.use(extent(effect, view.length()), effect.reads(), effect.writes(), overwrites(effect));
                if (view.isRetyped()) {
                    requireApartFromOtherTypes(effect, view);
                }
                mayWriteMarks |= effect.writes() && uses[i].mayBeMarked();
            } else if (arguments.array(effect.buffer()) instanceof ParamCell) {
                hasParams = true;
            } else if (arguments.isSnapshot(effect.buffer())) {
                hasSnapshots = true;
            } else {
                hasPlainArrays = true;
            }
        }
        // With no device array to read later, nothing else would report a fault.
        hasPlainArrays |=
                hasSnapshots && variant.canFail() && Arrays.stream(uses).allMatch(Objects::isNull);
    }

    private void requireApartFromOtherTypes(Effect effect, ArrayView view) {
        for (Effect other : effects) {
            if ((effect.writes() || other.writes())
                    && arguments.array(other.buffer()) instanceof ArrayView second
                    && second.element() != view.element()
                    && second.overlaps(view)) {
                throw new KernelCompileException(new Diagnostic(
                                "The kernel uses the same memory as "
                                        + view.element().javaType() + "s and as "
                                        + second.element().javaType() + "s, and writes it",
                                variant.kernel().site(),
                                "use one of the views, and convert with Float.floatToRawIntBits and its kin; or use"
                                        + " slices that lie apart.")
                        .render());
            }
        }
    }

    /** How many leading elements the launch may touch. */
    private long extent(Effect effect, long length) {
        return effect.isDense(scalars) ? Math.min(items, length) : length;
    }

    private boolean writesAll(Effect effect) {
        return counts == null && effect.alwaysWritten() && effect.isDense(scalars);
    }

    private boolean overwrites(Effect effect) {
        return !effect.reads() && writesAll(effect);
    }

    /** Whether the launch does no more than put a task into a batch. */
    boolean isRoutine() {
        return isDirect
                && !hasPlainArrays
                && !hasParams
                && !mayWriteMarks
                && !effects.isEmpty()
                && !variant.isInDoubt()
                && !stream.isRecording()
                && stream.observer() == null;
    }

    boolean isRecordable() {
        return !hasPlainArrays;
    }

    /**
     * The code to run. Where data decide which marked elements a launch overwrites, only the device can tell, so it then
     * runs code that keeps a log.
     */
    Variant chooseCode() {
        parts = hasPlainArrays && parts == null ? planParts() : parts;
        if (parts != null) {
            return parts.code();
        }
        if (mayWriteMarks && !stream.isRecording()) {
            // The fault record takes one buffer.
            int room = Math.max(limits.maxBuffers() - 1 - effects.size(), 0);
            logged = IntStream.range(0, effects.size())
                    .filter(this::needsLog)
                    .limit(room)
                    .boxed()
                    .toList();
        }
        if (!logged.isEmpty()) {
            List<Buffer> buffers =
                    logged.stream().map(i -> effects.get(i).buffer()).toList();
            variant = Headroom.withAmpleStack(() -> variant.withLogsOf(buffers));
            addUses(logged.size());
        }
        return variant;
    }

    private @Nullable PartPlan planParts() {
        Kernel kernel = variant.kernel();
        if (kernel.shape().isGrouped()
                || kernel.buffersOverlap()
                || variant.watchPlan() != null
                || !outputs.isEmpty()
                || stream.isRecording()) {
            return null;
        }
        long[] lengths = new long[effects.size()];
        for (int i = 0; i < lengths.length; i++) {
            Object array = arguments.array(effects.get(i).buffer());
            if (!(array instanceof DeviceView) && device.backend().wrap(array) != null) {
                return null;
            }
            lengths[i] = array instanceof DeviceView ? -1 : extent(effects.get(i), Array.getLength(array));
        }
        PartPlan plan =
                PartPlan.of(variant, scalars, lengths, device.allocator().freeBytes(), limits.maxStorageBytes());
        return plan == null || writesMarks() ? null : plan;
    }

    /** Only a whole launch makes spoilt elements readable again. This waits until all earlier failures are known. */
    private boolean writesMarks() {
        List<Use> written =
                Arrays.stream(uses).filter(use -> use != null && use.writes()).toList();
        if (!written.isEmpty()) {
            device.scheduler().queue().awaitAll();
        }
        return written.stream()
                .anyMatch(use ->
                        device.scheduler().errors().isMarked(Use.reading(use.allocation(), use.start(), use.end())));
    }

    /** Called for a launch of a watched variant. */
    void takeTurn(WatchSchedule.Turn scheduled) {
        turn = scheduled;
        addUses(1);
    }

    private void addUses(int more) {
        uses = Arrays.copyOf(uses, uses.length + more);
        if (counts != null) {
            uses[uses.length - 1] = counts;
        }
    }

    private boolean needsLog(int position) {
        Use use = uses[position];
        Buffer buffer = effects.get(position).buffer();
        return use != null
                && use.writes()
                && !use.reads()
                && !use.overwrites()
                && outputs.stream().noneMatch(output -> output.isWrittenBy(use))
                && device.scheduler().errors().isMarked(Use.reading(use.allocation(), use.start(), use.end()))
                && (counts != null
                        || !Headroom.withAmpleStack(() -> variant.storeReplay(buffer, intParams()))
                                .isComplete());
    }

    private Set<Buffer> intParams() {
        Set<Buffer> params = Set.of();
        for (int i = 0; hasParams && i < effects.size(); i++) {
            Buffer buffer = effects.get(i).buffer();
            if (buffer.element() == Element.INT && arguments.view(buffer) instanceof ParamCell) {
                params = new HashSet<>(params);
                params.add(buffer);
            }
        }
        return params;
    }

    private void bindLogs(List<StoreLogBuffer> logs, List<Allocation> temporaries) {
        for (int position : logged) {
            long elements = uses[position].bytes()
                    / effects.get(position).buffer().element().bytes();
            logs.add(new StoreLogBuffer(device.allocator(), position, elements, temporaries));
            uses[effects.size() + logs.size() - 1] = logs.getLast().use;
        }
    }

    /** Takes over the caller's reference to the executable. */
    void run(Executable executable, @Nullable Throwable trace) {
        PartPlan plan = parts;
        if (plan != null) {
            TransferTask.onBehalfOf(variant.kernel().site().frame(), () -> runInParts(plan, executable, trace));
        } else if (hasPlainArrays) {
            TransferTask.onBehalfOf(variant.kernel().site().frame(), () -> queue(executable, trace));
        } else {
            queue(executable, trace);
        }
    }

    private void runInParts(PartPlan plan, Executable executable, @Nullable Throwable trace) {
        List<Allocation> temporaries = new ArrayList<>();
        try {
            arguments.begin();
            PlainArguments plain = bindPlainArrays(temporaries);
            bindParams(temporaries);
            Variant code = plan.code();
            PartPipeline.Tasks tasks = (numbers, own) -> new LaunchTask(
                    code,
                    executable,
                    numbers,
                    LaunchSize.groups(code, executable, numbers, own, limits.maxGroups()),
                    own,
                    StoredElements.NONE,
                    null,
                    names,
                    true,
                    false,
                    trace);
            PartPipeline pipeline = new PartPipeline(device, stream, plan, variant, arguments, uses, executable, tasks);
            pipeline.run();
            plain.finish(pipeline.outcome(), pipeline.hasResults());
        } finally {
            executable.release();
            temporaries.forEach(device.scheduler()::close);
            Reference.reachabilityFence(arguments);
        }
    }

    private void queue(Executable executable, @Nullable Throwable trace) {
        boolean hasLogs = !logged.isEmpty();
        List<Allocation> temporaries =
                hasPlainArrays || hasParams || hasSnapshots || hasLogs || turn != null ? new ArrayList<>() : List.of();
        List<StoreLogBuffer> logs = hasLogs ? new ArrayList<>() : List.of();
        try {
            PlainArguments plain = null;
            Watch watch = null;
            Task task = null;
            try {
                if (hasPlainArrays) {
                    arguments.begin();
                    plain = bindPlainArrays(temporaries);
                } else if (hasSnapshots) {
                    bindSnapshots(temporaries);
                }
                if (hasParams) {
                    bindParams(temporaries);
                }
                if (hasLogs) {
                    bindLogs(logs, temporaries);
                }
                if (turn != null) {
                    watch = Watch.allocate(device, variant, arguments, turn, temporaries);
                    uses[effects.size() + logged.size()] = watch.use;
                }
                long[] all = watch == null ? scalars : watch.sample.scalars();
                task = new LaunchTask(
                        variant,
                        executable,
                        all,
                        counts != null ? null : LaunchSize.groups(variant, executable, all, uses, limits.maxGroups()),
                        uses,
                        hasParams || hasLogs || !outputs.isEmpty()
                                ? new StoredElements(outputs, intParams(), logs)
                                : StoredElements.NONE,
                        watch,
                        names,
                        hasPlainArrays,
                        counts == null && LaunchSize.isLarge(items, uses),
                        trace);
                if (watch != null) {
                    watch.began(task);
                }
                if (!device.scheduler().enqueue(stream, task)) {
                    return;
                }
            } catch (RuntimeException | Error e) {
                executable.release();
                if (watch != null && task != null) {
                    watch.ended(task);
                }
                device.lock().run(() -> logs.forEach(StoreLogBuffer::release));
                throw e;
            }
            if (plain != null) {
                plain.finish(task);
            } else if (effects.isEmpty() && counts == null && variant.canFail()) {
                // A plain array that is null is no argument, yet its caller expects the fault here.
                device.scheduler().awaitDespiteFullHeap(task);
                device.scheduler().errors().report(stream, task.outcome());
            }
        } finally {
            for (int i = 0; i < temporaries.size(); i++) {
                device.scheduler().close(temporaries.get(i));
            }
            Reference.reachabilityFence(arguments);
        }
    }

    private void bindSnapshots(List<Allocation> temporaries) {
        // A graph holds on to the copy, and has no step that writes it.
        TaskStream uploads = stream.mode() instanceof StreamMode.Capturing ? TaskStream.internal() : stream;
        for (int i = 0; i < effects.size(); i++) {
            Buffer buffer = effects.get(i).buffer();
            if (arguments.isSnapshot(buffer)) {
                Object array = arguments.array(buffer);
                Allocation copy = device.allocator().allocate(buffer.element(), Array.getLength(array), false, false);
                temporaries.add(copy);
                uses[i] = Use.reading(copy, 0, copy.bytes());
                new PlainArray(array, buffer.element(), uses[i]).upload(device.transfers(), uploads, false);
            }
        }
    }

    private void bindParams(List<Allocation> temporaries) {
        for (int i = 0; i < effects.size(); i++) {
            if (arguments.array(effects.get(i).buffer()) instanceof ParamCell param) {
                Allocation cell = device.graphs().cellOf(stream, param);
                if (cell == null) {
                    cell = device.allocator().allocate(param.element(), 1, false, false);
                    temporaries.add(cell);
                    if (!device.scheduler().enqueue(stream, new SetParam(param, cell))) {
                        // The capture has taken it over.
                        temporaries.removeLast();
                    }
                }
                uses[i] = Use.reading(cell, 0, cell.bytes());
            }
        }
    }

    private PlainArguments bindPlainArrays(List<Allocation> temporaries) {
        PlainArguments plain =
                new PlainArguments(device, stream, variant.kernel().site().frame(), uses);
        for (int i = 0; i < effects.size(); i++) {
            Effect effect = effects.get(i);
            Object array = arguments.array(effect.buffer());
            if (!(array instanceof DeviceView)
                    && (parts == null || !parts.windowed().contains(i))) {
                boolean whole = writesAll(effect) && !variant.canFail();
                uses[i] = plain.bind(array, effect, extent(effect, Array.getLength(array)), whole, temporaries);
            }
        }
        return plain;
    }
}
