package dev.sugarcube.runtime.launch;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.Variant;
import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.frontend.Arguments;
import dev.sugarcube.compiler.frontend.DeviceView;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.lower.groups.GridMapping;
import dev.sugarcube.driver.Command.Groups;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.DeviceRuntime;
import dev.sugarcube.runtime.array.ArrayView;
import dev.sugarcube.runtime.cache.Executable;
import dev.sugarcube.runtime.graph.ParamCell;
import dev.sugarcube.runtime.graph.SetParam;
import dev.sugarcube.runtime.stream.Allocation;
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
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One launch on its way from the call to the queue: its variant, its arguments and the memory that they stand for. */
final class Launch {
    /** Such a launch takes longer than a submission does, so a device should not stand idle while it waits for a batch. */
    private static final long LARGE_ITEMS = 1 << 24;

    /** The same goes for fewer items that loop over large arrays. */
    private static final long LOOPING_ITEMS = 1 << 14;

    private static final long LARGE_BYTES = 1 << 25;

    private final DeviceRuntime runtime;
    private final TaskStream stream;
    private final boolean isLongRange;
    private final List<Effect> effects;
    private final List<PromisedOutput> outputs;
    private final Arguments arguments;
    private final long[] scalars;
    private final long items;
    private final @Nullable Use counts;
    private Variant variant;

    /** Those of the effects, then of any logs, then of any counts. */
    private Use[] uses;

    /** The positions of the uses whose stores the launch logs. */
    private List<Integer> logged = List.of();

    private boolean mayWriteMarks;
    private boolean hasPlainArrays;
    private boolean hasParams;

    Launch(
            DeviceRuntime runtime,
            TaskStream stream,
            Variant variant,
            Arguments arguments,
            List<PromisedOutput> outputs,
            @Nullable ArrayView counts,
            boolean isLongRange) {
        this.runtime = runtime;
        this.isLongRange = isLongRange;
        this.stream = stream;
        this.variant = variant;
        this.arguments = arguments;
        this.scalars = arguments.scalars();
        this.items = scalars[Scalar.WIDTH.index()] * scalars[Scalar.HEIGHT.index()];
        this.effects = variant.effects();
        this.outputs = outputs;
        this.counts = counts == null ? null : counts.reading();
        this.uses = new Use[effects.size() + (counts == null ? 0 : 1)];
        if (counts != null) {
            uses[effects.size()] = this.counts;
        }
        // The caller expects the fault here, also when it comes before every access.
        hasPlainArrays = variant.canFail() && arguments.hasPlainArray();
        for (int i = 0; i < effects.size(); i++) {
            Effect effect = effects.get(i);
            if (arguments.array(effect.buffer()) instanceof ArrayView view) {
                view.requireUsableOn(runtime);
                uses[i] = view.use(extent(effect, view.length()), effect.reads(), effect.writes(), overwrites(effect));
                mayWriteMarks |= effect.writes() && uses[i].mayBeMarked();
            } else if (arguments.array(effect.buffer()) instanceof ParamCell) {
                hasParams = true;
            } else {
                hasPlainArrays = true;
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

    boolean isRecordable() {
        return !hasPlainArrays;
    }

    /**
     * The code to run. Where data decide which marked elements a launch overwrites, only the device can tell, so it then
     * runs code that keeps a log.
     */
    Variant chooseCode() {
        if (mayWriteMarks && stream.recorder == null) {
            // The fault record takes one buffer.
            int room = Math.max(runtime.limits().maxBuffers() - 1 - effects.size(), 0);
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
            uses = Arrays.copyOf(uses, uses.length + logged.size());
            if (counts != null) {
                uses[uses.length - 1] = counts;
            }
        }
        return variant;
    }

    private boolean needsLog(int position) {
        Use use = uses[position];
        Buffer buffer = effects.get(position).buffer();
        return use != null
                && use.writes()
                && !use.reads()
                && !use.overwrites()
                && outputs.stream().noneMatch(output -> output.isWrittenBy(use))
                && runtime.scheduler().isMarked(Use.reading(use.allocation(), use.start(), use.end()))
                && (counts != null
                        || !Headroom.withAmpleStack(() -> variant.rerun(buffer, intParams()))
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
            logs.add(new StoreLogBuffer(runtime.allocator(), position, elements, temporaries));
            uses[effects.size() + logs.size() - 1] = logs.getLast().use;
        }
    }

    /** Takes over the caller's reference to the executable. */
    void run(Executable executable, @Nullable Throwable trace) {
        if (hasPlainArrays) {
            TransferTask.onBehalfOf(variant.kernel().site().frame(), () -> queue(executable, trace));
        } else {
            queue(executable, trace);
        }
    }

    private void queue(Executable executable, @Nullable Throwable trace) {
        boolean hasLogs = !logged.isEmpty();
        List<Allocation> temporaries = hasPlainArrays || hasParams || hasLogs ? new ArrayList<>() : List.of();
        List<StoreLogBuffer> logs = hasLogs ? new ArrayList<>() : List.of();
        try {
            List<PlainArray> copies = List.of();
            Task task;
            try {
                if (hasPlainArrays) {
                    arguments.begin();
                    copies = bindPlainArrays(temporaries);
                }
                if (hasParams) {
                    bindParams(temporaries);
                }
                if (hasLogs) {
                    bindLogs(logs, temporaries);
                }
                task = new LaunchTask(
                        variant,
                        executable,
                        scalars,
                        groups(executable),
                        uses,
                        hasParams || hasLogs || !outputs.isEmpty()
                                ? new StoredElements(outputs, intParams(), logs)
                                : StoredElements.NONE,
                        isLongRange,
                        hasPlainArrays,
                        isLarge(),
                        trace);
                if (!runtime.scheduler().enqueue(stream, task)) {
                    return;
                }
            } catch (RuntimeException | Error e) {
                executable.release();
                runtime.lock().run(() -> logs.forEach(StoreLogBuffer::release));
                throw e;
            }
            // A plain array that is null is no argument, yet its caller expects the fault here.
            if (hasPlainArrays || (uses.length == 0 && variant.canFail())) {
                finish(task, copies);
            }
        } finally {
            for (int i = 0; i < temporaries.size(); i++) {
                runtime.scheduler().close(temporaries.get(i));
            }
            Reference.reachabilityFence(arguments);
        }
    }

    private boolean isLarge() {
        if (counts != null || items < LOOPING_ITEMS) {
            return false;
        }
        long bytes = 0;
        for (Use use : uses) {
            bytes += use.bytes();
        }
        return items >= LARGE_ITEMS || bytes >= LARGE_BYTES;
    }

    private void bindParams(List<Allocation> temporaries) {
        for (int i = 0; i < effects.size(); i++) {
            if (arguments.array(effects.get(i).buffer()) instanceof ParamCell param) {
                Allocation cell = runtime.graphs().cellOf(stream, param);
                if (cell == null) {
                    cell = runtime.allocator().allocate(param.element(), 1, false, false);
                    temporaries.add(cell);
                    if (!runtime.scheduler().enqueue(stream, new SetParam(param, cell))) {
                        // The capture has taken it over.
                        temporaries.removeLast();
                    }
                }
                uses[i] = Use.reading(cell, 0, cell.bytes());
            }
        }
    }

    private List<PlainArray> bindPlainArrays(List<Allocation> temporaries) {
        if (stream.recorder != null) {
            throw new SugarcubeException(
                    "The launch of " + variant.kernel().site().frame() + " uses a plain Java array or prints,"
                            + " so it cannot be captured in a graph: a replay does not wait to copy the array in and out.\n"
                            + "Fix: give the kernel device arrays only, and do not print from it.");
        }
        requireUnmarkedInputs();
        List<PlainArray> copies = new ArrayList<>();
        for (int i = 0; i < effects.size(); i++) {
            Effect effect = effects.get(i);
            Object array = arguments.array(effect.buffer());
            if (array instanceof DeviceView) {
                continue;
            }
            Element element = effect.buffer().element();
            long extent = extent(effect, Array.getLength(array));
            Storage inPlace = runtime.backend().wrap(array);
            Allocation allocation = inPlace == null
                    ? runtime.allocator().allocate(element, extent, false, false)
                    : new Allocation(new Span(inPlace, 0, extent * element.bytes()));
            temporaries.add(allocation);
            // The upload is an input even of a launch that only writes, since what it leaves alone is compared.
            boolean whole = writesAll(effect) && !variant.canFail();
            uses[i] = new Use(allocation, 0, allocation.bytes(), effect.reads() || !whole, effect.writes(), false);
            if (inPlace == null) {
                copies.add(new PlainArray(array, element, uses[i]));
                copies.getLast().upload(runtime.transfers(), stream, whole);
            }
        }
        return copies;
    }

    /** A plain array cannot be marked, so what is computed from a marked array must never reach one. */
    private void requireUnmarkedInputs() {
        Use[] inputs =
                Arrays.stream(uses).filter(use -> use != null && use.reads()).toArray(Use[]::new);
        if (inputs.length > 0) {
            Task check = Task.marker("check the inputs", inputs);
            runtime.scheduler().enqueue(stream, check);
            runtime.scheduler().await(check);
            if (check.outcome() != null) {
                runtime.scheduler().report(stream, check.outcome());
            }
        }
    }

    /** As in plain Java, what items stored before a fault stays stored. */
    private void finish(Task task, List<PlainArray> copies) {
        runtime.scheduler().awaitDespiteFullHeap(task);
        SugarcubeException failure = task.outcome();
        for (PlainArray copy : failure == null || task.faulted() ? copies : List.<PlainArray>of()) {
            SugarcubeException unreadable = copy.download(runtime.transfers(), stream);
            failure = unreadable != null ? unreadable : failure;
        }
        runtime.scheduler().report(stream, failure);
    }

    /** Null for an indirect launch. */
    private Groups.@Nullable Counted groups(Executable executable) {
        if (counts != null) {
            return null;
        }
        Shape shape = variant.kernel().shape();
        if (shape.counts() == Shape.Counts.AXES) {
            int x = (int) scalars[Scalar.GRID_FIRST.index()];
            int y = (int) scalars[Scalar.GRID_SECOND.index()];
            return new Groups.Counted(x, y, (int) (items / shape.groupSize() / x / y));
        }
        long wideItems = Long.MAX_VALUE;
        for (Effect effect : executable.mapping().wide()) {
            Use use = useOf(effect.buffer());
            int size = effect.buffer().element().bytes();
            // Wherever an allocation lies, it is aligned for any access.
            boolean aligned = use.start() % ((long) GridMapping.LANES * size) == 0;
            wideItems = Math.min(wideItems, aligned ? use.bytes() / size : 0);
        }
        long groups = executable.mapping().groups(scalars, wideItems);
        int most = runtime.limits().maxGroups();
        long rows = executable.mapping().rows(scalars, groups, most);
        // A kernel numbers its group with an int, and the last row of groups may be padded.
        if (rows > most || groups + rows > Integer.MAX_VALUE) {
            throw new SugarcubeException("A launch of " + items + " items needs " + groups
                    + " groups: the limit is " + Math.min((long) most * most, Integer.MAX_VALUE - rows)
                    + ".\nFix: split it into several launches.");
        }
        return new Groups.Counted(executable.mapping().columns(scalars, groups, rows), (int) rows, 1);
    }

    private Use useOf(Buffer buffer) {
        int position = 0;
        while (effects.get(position).buffer().index() != buffer.index()) {
            position++;
        }
        return uses[position];
    }
}
