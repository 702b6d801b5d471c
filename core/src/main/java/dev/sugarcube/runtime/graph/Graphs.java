package dev.sugarcube.runtime.graph;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.frontend.capture.CompiledInArray;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.events.HostEvents;
import dev.sugarcube.runtime.memory.Allocator;
import dev.sugarcube.runtime.pool.Pools;
import dev.sugarcube.runtime.pool.ResourceCleaner;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.DeviceLock;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.StreamMode;
import dev.sugarcube.runtime.stream.StreamMode.TaskRecorder;
import dev.sugarcube.runtime.stream.StreamMode.Trial;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.Use;
import java.lang.ref.Reference;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes a device's streams through the states of a capture. A call that is out of order changes nothing. */
public final class Graphs {
    private final DeviceLock lock;
    private final Scheduler scheduler;
    private final Allocator allocator;
    private final Pools pools;
    private final Backend backend;
    private final HostEvents events;
    private final ResourceCleaner cleaner;
    private final Set<RecordedGraph> live = new HashSet<>();

    public Graphs(
            DeviceLock lock,
            Scheduler scheduler,
            Allocator allocator,
            Pools pools,
            Backend backend,
            HostEvents events,
            ResourceCleaner cleaner) {
        this.lock = lock;
        this.scheduler = scheduler;
        this.allocator = allocator;
        this.pools = pools;
        this.backend = backend;
        this.events = events;
        this.cleaner = cleaner;
    }

    public void prepare(TaskStream stream) {
        relocateAndThen(
                () -> requireState(!isCapturing(stream), "prepare a capture: the stream has one under way"),
                () -> stream.setMode(StreamMode.Running.WARMING_UP));
    }

    public void begin(TaskStream stream) {
        begin(stream, StreamMode.Capturing::new);
    }

    /** Records the work that an action gives a stream as a tuner's trial. */
    public RecordedGraph recordTrial(TaskStream stream, Trial trial, TaskStream replaced, Runnable action) {
        begin(stream, recorder -> new StreamMode.Tuning(recorder, trial, replaced));
        try {
            action.run();
            return end(stream, StreamMode.Tuning.class);
        } finally {
            abandon(stream);
        }
    }

    private void begin(TaskStream stream, Function<TaskRecorder, StreamMode> mode) {
        relocateAndThen(
                () -> requireState(!stream.isRecording(), "begin a capture: the stream is recording one"), () -> {
                    Capture capture = new Capture(scheduler);
                    capture.watch = cleaner.register(stream, () -> lock.run(capture::discard));
                    stream.setMode(mode.apply(capture));
                });
    }

    /** A graph keeps its arrays in place, so this is their last chance to leave sparse pages. */
    private void relocateAndThen(Runnable check, Runnable advance) {
        Headroom.require();
        scheduler.transactions().commitEarly();
        lock.run(check);
        allocator.relocate(false);
        lock.run(() -> {
            check.run();
            advance.run();
        });
    }

    /** Ends the capture, also if it has failed. */
    public RecordedGraph end(TaskStream stream) {
        return end(stream, StreamMode.Capturing.class);
    }

    private RecordedGraph end(TaskStream stream, Class<? extends StreamMode> begun) {
        scheduler.transactions().commitEarly();
        Capture capture = lock.call(() -> {
            requireState(begun.isInstance(stream.mode()), "end a capture: the stream has not begun one");
            Capture ended = (Capture) requireNonNull(stream.recorder());
            stream.setMode(StreamMode.Running.NORMAL);
            return ended;
        });
        try {
            lock.run(() -> finish(capture));
            return allocator.makingRoom("the graph", () -> build(capture));
        } catch (RuntimeException | Error e) {
            lock.run(capture::discard);
            throw e;
        } finally {
            Reference.reachabilityFence(stream);
        }
    }

    private void finish(Capture capture) {
        lock.requireOpen();
        if (capture.failure != null) {
            throw new SugarcubeException(
                    "The capture has failed, and makes no graph: " + capture.failure.getMessage(), capture.failure);
        }
        capture.renewTemporaries();
    }

    private RecordedGraph build(Capture capture) {
        List<Use> cells =
                capture.params.stream().flatMap(set -> set.uses().stream()).toList();
        EncodedGraph encoded = new EncodedGraph(capture.steps, cells, pools, backend);
        RecordedGraph graph = new RecordedGraph(lock, scheduler, events, capture, encoded, live::remove);
        capture.handOver();
        live.add(graph);
        return graph;
    }

    /** Drops whatever capture the stream has under way. */
    public void abandon(TaskStream stream) {
        lock.run(() -> {
            TaskRecorder recorder = stream.recorder();
            stream.setMode(StreamMode.Running.NORMAL);
            if (recorder instanceof Capture capture) {
                capture.discard();
            }
        });
    }

    /** Whether a capture has been prepared or has begun. */
    public boolean isCapturing(TaskStream stream) {
        return stream.mode() != StreamMode.Running.NORMAL;
    }

    /** Where the stream's capture keeps a parameter, if it does. */
    public @Nullable Allocation cellOf(TaskStream stream, ParamCell param) {
        return stream.recorder() instanceof Capture capture
                ? lock.<@Nullable Allocation>call(() -> capture.cells.get(param))
                : null;
    }

    /** Tells the stream's capture, if it has one, of a new allocation that may hold anything. */
    public void madeUninitialized(TaskStream stream, Allocation allocation) {
        if (stream.recorder() instanceof Capture capture) {
            lock.run(() -> capture.uninitialized.add(allocation));
        }
    }

    /** Tells the stream's capture, if it has one, what must not change for a launch to be replayed. */
    public void compiledIn(TaskStream stream, List<CompiledInArray> arrays) {
        if (stream.recorder() instanceof Capture capture) {
            lock.run(() -> capture.compiledIn.addAll(arrays));
        }
    }

    /** The guard of the user's capture on the stream, which is made at the first call. Null if there is no such capture. */
    public @Nullable ReplayGuard guardOf(TaskStream stream, Supplier<ReplayGuard> make) {
        return stream.mode() instanceof StreamMode.Capturing(Capture capture)
                ? lock.call(() -> capture.guard = capture.guard != null ? capture.guard : make.get())
                : null;
    }

    private static void requireState(boolean isRight, String refusal) {
        if (!isRight) {
            throw new SugarcubeException("Cannot " + refusal + ".\nFix: call prepareCapture (if at all), beginCapture"
                    + " and endCapture in that order, once each.");
        }
    }

    /** Called as the device closes, when nothing is in flight. */
    public void close() {
        lock.run(() -> List.copyOf(live).forEach(RecordedGraph::release));
    }
}
