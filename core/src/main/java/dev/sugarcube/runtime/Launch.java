package dev.sugarcube.runtime;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.analysis.Effect;
import dev.sugarcube.driver.Command.Groups;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.frontend.Arguments;
import dev.sugarcube.ir.Buffer;
import dev.sugarcube.ir.Element;
import dev.sugarcube.ir.Scalar;
import dev.sugarcube.lower.GridMapping;
import dev.sugarcube.runtime.cache.Executable;
import dev.sugarcube.runtime.cache.Variant;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.Use;
import dev.sugarcube.runtime.transfer.PlainArray;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One launch on its way from the call to the queue: its variant, its arguments and the memory that they stand for. */
final class Launch {
    /** Such a launch takes longer than a submission does, so it has nothing to gain from waiting for a batch. */
    private static final long LARGE_ITEMS = 1 << 24;

    private final DeviceRuntime runtime;
    private final TaskStream stream;
    private final boolean isLongRange;
    private final Variant variant;
    private final Arguments arguments;
    private final long[] scalars;
    private final long items;
    private final Use[] uses;
    private final @Nullable Span[] buffers;
    private final @Nullable Use counts;
    private boolean hasPlainArrays;

    Launch(
            DeviceRuntime runtime,
            TaskStream stream,
            Variant variant,
            Arguments arguments,
            @Nullable ArrayView counts,
            boolean isLongRange) {
        this.runtime = runtime;
        this.isLongRange = isLongRange;
        this.stream = stream;
        this.variant = variant;
        this.arguments = arguments;
        this.scalars = arguments.scalars();
        this.items = scalars[Scalar.WIDTH.index()] * scalars[Scalar.HEIGHT.index()];
        List<Effect> effects = variant.effects();
        this.counts = counts == null ? null : counts.reading();
        this.uses = new Use[effects.size() + (counts == null ? 0 : 1)];
        if (counts != null) {
            uses[effects.size()] = this.counts;
        }
        this.buffers = new Span
                [effects.isEmpty()
                        ? Buffer.FIRST_CAPTURED
                        : effects.getLast().buffer().index() + 1];
        // The caller expects the fault here, also when it comes before every access.
        hasPlainArrays = variant.canFail() && arguments.hasPlainArray();
        for (int i = 0; i < effects.size(); i++) {
            Effect effect = effects.get(i);
            if (arguments.array(effect.buffer()) instanceof ArrayView view) {
                view.requireUsableOn(runtime);
                bind(i, view.use(extent(effect, view.length()), effect.reads(), effect.writes(), overwrites(effect)));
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

    private void bind(int position, Use use) {
        uses[position] = use;
        buffers[variant.effects().get(position).buffer().index()] = use.span();
    }

    /** Takes over the caller's reference to the executable. */
    void run(Executable executable, @Nullable Throwable trace) {
        List<Allocation> temporaries = hasPlainArrays ? new ArrayList<>() : List.of();
        try {
            List<PlainArray> copies = List.of();
            Task task;
            try {
                if (hasPlainArrays) {
                    copies = bindPlainArrays(temporaries);
                }
                task = new LaunchTask(
                        variant.kernel(), executable, scalars, buffers, groups(executable), uses, isLongRange, trace);
                runtime.scheduler().enqueue(stream, task);
            } catch (RuntimeException | Error e) {
                executable.release();
                throw e;
            }
            // A plain array that is null is no argument, yet its caller expects the fault here.
            if (hasPlainArrays || (uses.length == 0 && variant.canFail())) {
                finish(task, copies);
            } else if (items >= LARGE_ITEMS && counts == null) {
                runtime.scheduler().flush();
            }
        } finally {
            temporaries.forEach(runtime.scheduler()::close);
            Reference.reachabilityFence(arguments);
        }
    }

    private List<PlainArray> bindPlainArrays(List<Allocation> temporaries) {
        requireUnmarkedInputs();
        List<PlainArray> copies = new ArrayList<>();
        for (int i = 0; i < variant.effects().size(); i++) {
            Effect effect = variant.effects().get(i);
            Object array = arguments.array(effect.buffer());
            if (array instanceof ArrayView) {
                continue;
            }
            Element element = effect.buffer().element();
            long extent = extent(effect, Array.getLength(array));
            Storage inPlace = runtime.backend().wrap(array);
            Allocation allocation = inPlace == null
                    ? runtime.allocator().allocate(element, extent, false)
                    : new Allocation(new Span(inPlace, 0, extent * element.bytes()));
            temporaries.add(allocation);
            // The upload is an input even of a launch that only writes, since what it leaves alone is compared.
            boolean whole = writesAll(effect) && !variant.canFail();
            bind(
                    i,
                    new Use(
                            allocation,
                            0,
                            allocation.span().bytes(),
                            effect.reads() || !whole,
                            effect.writes(),
                            false));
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
            Task check = Task.of("check the inputs", List.of(), _ -> {}, inputs);
            runtime.scheduler().enqueue(stream, check);
            runtime.scheduler().await(check);
            if (check.outcome() != null) {
                runtime.scheduler().report(stream, check.outcome());
            }
        }
    }

    /** As in plain Java, what items stored before a fault stays stored. */
    private void finish(Task task, List<PlainArray> copies) {
        runtime.scheduler().await(task);
        SugarcubeException failure = task.outcome();
        for (PlainArray copy : failure == null || task.faulted() ? copies : List.<PlainArray>of()) {
            SugarcubeException unreadable = copy.download(runtime.transfers(), stream);
            failure = unreadable != null ? unreadable : failure;
        }
        runtime.scheduler().report(stream, failure);
    }

    private Groups groups(Executable executable) {
        if (counts != null) {
            return new Groups.Indirect(counts.span());
        }
        long wideItems = Long.MAX_VALUE;
        for (Effect effect : executable.mapping().wide()) {
            Span span = requireNonNull(buffers[effect.buffer().index()]);
            int size = effect.buffer().element().bytes();
            boolean aligned = span.offset() % ((long) GridMapping.LANES * size) == 0;
            wideItems = Math.min(wideItems, aligned ? span.bytes() / size : 0);
        }
        long groups = executable.mapping().groups(scalars, wideItems);
        int most = runtime.limits().maxGroups();
        long rows = Math.ceilDiv(groups, most);
        // A kernel numbers its group with an int, and the last row of groups may be padded.
        if (rows > most || groups + rows > Integer.MAX_VALUE) {
            throw new SugarcubeException("A launch of " + items + " items needs " + groups
                    + " groups: the limit is " + Math.min((long) most * most, Integer.MAX_VALUE - rows)
                    + ".\nFix: split it into several launches.");
        }
        return new Groups.Counted((int) Math.ceilDiv(groups, rows), (int) rows, 1);
    }
}
