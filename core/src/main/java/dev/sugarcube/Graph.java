package dev.sugarcube;

import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.DeviceRuntime;
import dev.sugarcube.runtime.graph.RecordedGraph;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;

/**
 * Launches, copies and writes that were {@linkplain DeviceStream#capture captured}, ready to run again at little cost to
 * the host. It keeps its arrays alive and in place, even those that are closed. Safe for use by any thread.
 */
public final class Graph implements AutoCloseable {
    private final DeviceRuntime runtime;
    private final RecordedGraph recorded;
    private final Cleaner.Cleanable cleanable;

    Graph(DeviceRuntime runtime, RecordedGraph recorded) {
        this.runtime = runtime;
        this.recorded = recorded;
        this.cleanable = runtime.cleaner().register(this, recorded::close);
    }

    /**
     * Queues the work on the calling thread's stream, like a launch. It sees the arrays' contents at that point, and
     * the values that each {@link IntParam} and {@link FloatParam} has now.
     *
     * @throws SugarcubeException if the graph is closed
     */
    public void replay() {
        try {
            recorded.replay(runtime.stream());
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /**
     * Releases the arrays once the queued replays are done. Closing twice does nothing. A graph that is not closed is
     * freed when it becomes unreachable, or with its device.
     */
    @Override
    public void close() {
        Headroom.requireLesserStack();
        cleanable.clean();
        // Another thread's close may have claimed the cleaning and not have finished it.
        recorded.close();
    }
}
