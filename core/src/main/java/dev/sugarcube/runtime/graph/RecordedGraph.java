package dev.sugarcube.runtime.graph;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.frontend.capture.CompiledInArray;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.events.HostEvent;
import dev.sugarcube.runtime.events.HostEvents;
import dev.sugarcube.runtime.stream.DeviceLock;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A finished capture. It keeps its memory and its pipelines until it is closed and its replays have retired. */
public final class RecordedGraph {
    private final DeviceLock lock;
    private final Scheduler scheduler;
    private final HostEvents events;
    private final Capture capture;
    private final EncodedGraph encoded;
    private final CompiledInArray[] compiledIn;
    private final Consumer<RecordedGraph> released;
    private int replays;
    private volatile boolean closed;
    private boolean isReleased;

    RecordedGraph(
            DeviceLock lock,
            Scheduler scheduler,
            HostEvents events,
            Capture capture,
            EncodedGraph encoded,
            Consumer<RecordedGraph> released) {
        this.lock = lock;
        this.scheduler = scheduler;
        this.events = events;
        this.capture = capture;
        this.encoded = encoded;
        this.compiledIn = capture.compiledIn.toArray(CompiledInArray[]::new);
        this.released = released;
    }

    public void replay(TaskStream stream) {
        Headroom.require();
        ReplayGuard guard = capture.guard;
        if (guard == null || closed) {
            queueReplay(stream);
        } else {
            lock.requireOpen();
            guard.replay(() -> queueReplay(stream));
        }
    }

    private void queueReplay(TaskStream stream) {
        HostEvent event = events.begin(HostEvent.Kind.REPLAY);
        scheduler.refuseWhileRecording(stream, "A replay");
        requireUnchangedTables();
        List<Task> setParams = new ArrayList<>();
        capture.params.forEach(set -> setParams.add(new SetParam(set.param, set.cell)));
        Task task = encoded.replay(setParams, this::replayEnded);
        lock.run(() -> {
            lock.requireOpen();
            if (closed) {
                throw new SugarcubeException(
                        "The graph is closed.\nFix: close a graph only after its last replay is queued.");
            }
            replays++;
        });
        try {
            scheduler.enqueue(stream, task);
        } catch (RuntimeException | Error e) {
            lock.run(this::replayEnded);
            throw e;
        }
        event.end("", task.launches());
    }

    private void requireUnchangedTables() {
        for (CompiledInArray array : compiledIn) {
            if (array.hasChanged()) {
                throw new SugarcubeException("The graph cannot be replayed: " + array.name()
                        + " has changed since it was compiled into a kernel.\nFix: keep data that changes in a device"
                        + " array, or capture the graph again.");
            }
        }
    }

    private void replayEnded() {
        if (--replays == 0 && closed) {
            release();
        }
    }

    /** Closing twice does nothing. */
    public void close() {
        lock.run(() -> {
            closed = true;
            if (replays == 0) {
                release();
            }
        });
    }

    /** Called when no replay is in flight. */
    void release() {
        if (!isReleased) {
            isReleased = true;
            encoded.close();
            capture.releaseMemory();
            released.accept(this);
        }
    }
}
