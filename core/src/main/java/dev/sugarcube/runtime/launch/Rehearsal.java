package dev.sugarcube.runtime.launch;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.Variant;
import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.frontend.capture.Arguments;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.driver.Span;
import dev.sugarcube.runtime.array.ArrayView;
import dev.sugarcube.runtime.array.DeviceArrays;
import dev.sugarcube.runtime.cache.Executable;
import dev.sugarcube.runtime.graph.ParamCell;
import dev.sugarcube.runtime.graph.SetParam;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskKind;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.Use;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;

/**
 * Watches a launch that runs as plain Java, which nothing can instrument. The watched code does the launch again, on
 * copies of what it writes, and as often as it takes for the samples to cover every element.
 */
final class Rehearsal implements AutoCloseable {
    private final DeviceArrays device;
    private final Variant watched;
    private final List<Effect> effects;
    private final Arguments arguments;
    private final TaskStream stream = TaskStream.internal();
    private final List<Allocation> temporaries = new ArrayList<>();

    /** In the order of the effects, a plain array or a {@link Use}, as it was before the launch. */
    private Object[] inputs = {};

    Rehearsal(DeviceArrays device, Variant watched, Arguments arguments) {
        this.device = device;
        this.watched = watched;
        this.effects = watched.effects();
        this.arguments = arguments;
    }

    /** Called before the Java runs. The watched code runs after it, so that a breakpoint can stop an endless loop. */
    void keepInputs() {
        arguments.peekAtCounters();
        Object[] originals = new Object[effects.size()];
        for (int i = 0; i < originals.length; i++) {
            Object array = arguments.array(effects.get(i).buffer());
            originals[i] = array instanceof ArrayView view
                    ? view.reading()
                    : array instanceof ParamCell param ? cellOf(param) : array;
        }
        inputs = copyOf(originals, temporaries);
    }

    private Use cellOf(ParamCell param) {
        Allocation cell = device.allocator().allocate(param.element(), 1, false, false);
        temporaries.add(cell);
        device.scheduler().enqueue(stream, new SetParam(param, cell));
        return Use.reading(cell, 0, cell.bytes());
    }

    /** Copies what the kernel writes. Slices that may overlap lie in the copy as they do in the original. */
    private Object[] copyOf(Object[] originals, List<Allocation> allocations) {
        Object[] copies = originals.clone();
        for (int i = 0; i < copies.length; i++) {
            if (!effects.get(i).writes() || copies[i] != originals[i]) {
                continue;
            }
            Element element = effects.get(i).buffer().element();
            if (!(originals[i] instanceof Use written)) {
                int length = Array.getLength(originals[i]);
                copies[i] = Array.newInstance(element.javaType(), length);
                System.arraycopy(originals[i], 0, copies[i], 0, length);
                continue;
            }
            List<Integer> slices = new ArrayList<>();
            long start = written.start();
            long end = written.end();
            for (int j = 0; j < copies.length; j++) {
                if (j == i
                        || (watched.kernel().buffersOverlap()
                                && originals[j] instanceof Use other
                                && other.allocation() == written.allocation())) {
                    slices.add(j);
                    start = Math.min(start, ((Use) originals[j]).start());
                    end = Math.max(end, ((Use) originals[j]).end());
                }
            }
            Allocation copy = copyOf(Use.reading(written.allocation(), start, end), element, allocations);
            for (int j : slices) {
                copies[j] = Use.reading(copy, ((Use) originals[j]).start() - start, ((Use) originals[j]).end() - start);
            }
        }
        return copies;
    }

    private Allocation copyOf(Use range, Element element, List<Allocation> allocations) {
        Allocation copy = device.allocator().allocate(element, range.bytes() / element.bytes(), false, false);
        allocations.add(copy);
        if (range.bytes() > 0) {
            device.scheduler()
                    .await(device.transfers()
                            .copy(stream, TaskKind.COPY, range, Use.overwriting(copy, 0, copy.bytes())));
        }
        return copy;
    }

    /** Throws if two items race. Other faults are the Java's to throw. */
    void requireNoRace(KernelLoader loader) {
        for (int seed = 0, seeds = 1; seed < seeds; seed++) {
            List<Allocation> own = new ArrayList<>();
            try {
                Watch watch = Watch.allocate(device.allocator(), watched, arguments, Watch.EXACT_INTS, seed, own);
                seeds = Math.max(seeds, watch.sample.seeds());
                Task task = queue(loader, watch, seeds == 1 ? inputs : copyOf(inputs, own));
                device.scheduler().await(task);
                if (watch.hasRaced()) {
                    device.scheduler().errors().report(stream, task.outcome());
                }
                device.scheduler().errors().take(stream, null);
            } finally {
                own.forEach(device.scheduler()::close);
            }
        }
    }

    private Task queue(KernelLoader loader, Watch watch, Object[] arrays) {
        Use[] uses = new Use[arrays.length + 1];
        for (int i = 0; i < arrays.length; i++) {
            Use range = arrays[i] instanceof Use use ? use : inPlace(arrays[i], effects.get(i));
            Effect effect = effects.get(i);
            uses[i] = new Use(range.allocation(), range.start(), range.end(), effect.reads(), effect.writes(), false);
        }
        uses[arrays.length] = watch.use;
        long[] scalars = watch.sample.scalars();
        Executable executable = loader.acquire(watched, arguments);
        try {
            Task task = new LaunchTask(
                    watched,
                    executable,
                    scalars,
                    LaunchSize.groups(watched, executable, scalars, uses, Integer.MAX_VALUE),
                    uses,
                    StoredElements.NONE,
                    watch,
                    arguments.itemNames(watched.kernel().shape()),
                    true,
                    false,
                    null);
            device.scheduler().enqueue(stream, task);
            return task;
        } catch (RuntimeException | Error e) {
            executable.release();
            throw e;
        }
    }

    private Use inPlace(Object array, Effect effect) {
        long bytes = (long) Array.getLength(array) * effect.buffer().element().bytes();
        return Use.reading(
                new Allocation(new Span(requireNonNull(device.backend().wrap(array)), 0, bytes)), 0, bytes);
    }

    @Override
    public void close() {
        temporaries.forEach(device.scheduler()::close);
    }
}
