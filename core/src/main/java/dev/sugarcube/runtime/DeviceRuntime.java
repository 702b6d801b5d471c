package dev.sugarcube.runtime;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.Specializer;
import dev.sugarcube.compiler.frontend.Programs;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.config.Log;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Limits;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.array.DeviceArrays;
import dev.sugarcube.runtime.cache.Compiler;
import dev.sugarcube.runtime.events.FrameDebugger;
import dev.sugarcube.runtime.events.HostEvents;
import dev.sugarcube.runtime.fault.UnreportedErrors;
import dev.sugarcube.runtime.graph.Graphs;
import dev.sugarcube.runtime.keep.Scopes;
import dev.sugarcube.runtime.launch.Launches;
import dev.sugarcube.runtime.memory.Allocator;
import dev.sugarcube.runtime.memory.Relocator;
import dev.sugarcube.runtime.pool.Pools;
import dev.sugarcube.runtime.pool.ResourceCleaner;
import dev.sugarcube.runtime.pool.Usage;
import dev.sugarcube.runtime.profile.Profiler;
import dev.sugarcube.runtime.profile.QuerySets;
import dev.sugarcube.runtime.profile.Windows;
import dev.sugarcube.runtime.stream.DeviceLock;
import dev.sugarcube.runtime.stream.Observers;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.ThreadStreams;
import dev.sugarcube.runtime.stream.Tracer;
import dev.sugarcube.runtime.transfer.PinnedBlocks;
import dev.sugarcube.runtime.transfer.Transfers;
import dev.sugarcube.runtime.tune.Autotuner;
import dev.sugarcube.runtime.tune.TuningContext;
import dev.sugarcube.runtime.watchdog.PacedBackend;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** An open device: the one runtime's parts, put together over a driver. */
public final class DeviceRuntime {
    private final String id;
    private final Limits limits;
    private final MatrixUnits matrixUnits;
    private final boolean runsLambdas;
    private final Backend backend;
    private final Log log;
    private final DeviceLock lock;
    private final Pools pools;
    private final Scheduler scheduler;
    private final ResourceCleaner cleaner;
    private final Allocator allocator;
    private final PinnedBlocks pinned;
    private final Scopes scopes;
    private final Launches launches;
    private final Graphs graphs;
    private final QuerySets querySets;
    private final Windows windows;
    private final Autotuner autotuner;
    private final @Nullable Profiler profiler;
    private final ThreadStreams streams = new ThreadStreams();
    private final DeviceArrays arrays;
    private final Synchronizer synchronizer;
    private final ReentrantLock closing = new ReentrantLock();

    /** Guarded by {@link #closing}. */
    private boolean isDriverClosed;

    private boolean isClosed;

    public static DeviceRuntime open(String id, Adapter adapter, Programs<Specializer> programs, Config config) {
        Log log = Log.open(config);
        try {
            return new DeviceRuntime(id, adapter, programs, config, log);
        } catch (RuntimeException e) {
            log.close();
            throw e;
        }
    }

    private DeviceRuntime(String id, Adapter adapter, Programs<Specializer> programs, Config config, Log log) {
        this.id = id;
        this.limits = adapter.limits();
        this.matrixUnits = adapter.matrixUnits().limitedTo(config.get(Key.MATRIX_UNITS));
        this.runsLambdas = adapter.runsLambdas();
        this.profiler = Profiler.open(id, config);
        this.log = log;
        this.lock = new DeviceLock(id);
        this.backend = PacedBackend.open(adapter, config, lock);
        HostEvents events = new HostEvents(id, profiler == null ? null : profiler.listener());
        this.pools = new Pools(backend, limits, config, log, events);
        this.querySets = new QuerySets(backend.timestamps(), config);
        FrameDebugger debugger = config.get(Key.FRAME_CAPTURE) ? FrameDebugger.attached() : FrameDebugger.NONE;
        Tracer tracer = profiler == null ? null : profiler.tracer(querySets, pools);
        this.cleaner = new ResourceCleaner();
        Observers observers = new Observers(log, events, debugger, new UnreportedErrors(id, cleaner), tracer);
        this.scheduler = new Scheduler(lock, backend, pools, config, observers);
        this.allocator = new Allocator(
                lock, scheduler, new Relocator(lock, scheduler, pools, events, log), pools, backend, limits, cleaner);
        this.graphs = new Graphs(lock, scheduler, allocator, pools, backend, events, cleaner);
        this.windows = new Windows(lock, scheduler, allocator, querySets, events);
        Transfers transfers = new Transfers(lock, scheduler, allocator);
        this.pinned = new PinnedBlocks(lock, scheduler, allocator);
        this.arrays = new DeviceArrays(
                id, runsLambdas, lock, backend, scheduler, streams, allocator, transfers, pinned, graphs, cleaner);
        this.synchronizer = new Synchronizer(id, lock, scheduler, backend);
        Compiler compiler = new Compiler(adapter, backend, lock, config, log);
        this.scopes = new Scopes(arrays, programs.views(), limits.maxStorageBytes());
        this.launches = new Launches(arrays, limits, events, programs, scopes, compiler, config, log);
        this.autotuner = new Autotuner(
                new TuningContext(lock, scheduler, allocator, transfers, graphs, windows, streams),
                adapter,
                config,
                log);
        if (profiler != null) {
            profiler.calibrate(lock, scheduler, querySets, pools);
        }
    }

    /** The calling thread's stream. */
    public TaskStream stream() {
        return streams.current();
    }

    public Usage usage() {
        Headroom.require();
        lock.requireOpen();
        return allocator.usage();
    }

    public void cleanup(TaskStream stream) {
        Headroom.require();
        lock.requireOpen();
        scheduler.refuseWhileRecording(stream, "A cleanup");
        if (graphs.isCapturing(stream)) {
            throw new SugarcubeException("A cleanup would undo the warm-up of the capture that has been prepared.\n"
                    + "Fix: clean up before prepareCapture or after endCapture.");
        }
        allocator.cleanup();
        lock.whileRetained(() -> lock.run(querySets::trim));
    }

    /** Ends what a stream has under way, waits for its work, and returns its errors. */
    public @Nullable SugarcubeException close(TaskStream stream) {
        graphs.abandon(stream);
        windows.abandonAll(stream);
        scheduler.queue().awaitAll();
        return scheduler.errors().takeAfterClose(stream, null);
    }

    /**
     * Finishes the queued work, frees everything, and returns the errors that the calling thread's stream still has.
     * If this throws, another call goes on from there.
     *
     * @param exiting whether the reason is that the JVM is exiting
     */
    public @Nullable SugarcubeException close(boolean exiting) {
        Headroom.requireLesserStack();
        closing.lock();
        try {
            if (isClosed) {
                return null;
            }
            SugarcubeException ofScopes = exiting || lock.isClosed() ? null : scopes.closeAll();
            if (profiler != null && !lock.isClosed()) {
                scheduler.queue().awaitAll();
                profiler.calibrate(lock, scheduler, querySets, pools);
            }
            scheduler.queue().stop(exiting);
            Headroom.requireHeap();
            pinned.closeAll();
            graphs.close();
            launches.close();
            lock.run(this::closeDriver);
            if (profiler != null) {
                profiler.report(querySets);
            }
            SugarcubeException errors = scheduler.errors().takeAfterClose(stream(), synchronizer.validationError());
            isClosed = true;
            streams.forget();
            log.close();
            if (ofScopes != null && errors != null) {
                ofScopes.addSuppressed(errors);
            }
            return ofScopes != null ? ofScopes : errors;
        } finally {
            closing.unlock();
        }
    }

    private void closeDriver() {
        querySets.close();
        pools.close();
        if (!isDriverClosed) {
            isDriverClosed = true;
            backend.close();
        }
    }

    public DeviceLock lock() {
        return lock;
    }

    public ThreadStreams streams() {
        return streams;
    }

    public DeviceArrays arrays() {
        return arrays;
    }

    public Synchronizer synchronizer() {
        return synchronizer;
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    public PinnedBlocks pinned() {
        return pinned;
    }

    public Scopes scopes() {
        return scopes;
    }

    public Launches launches() {
        return launches;
    }

    public MatrixUnits matrixUnits() {
        return matrixUnits;
    }

    public Limits limits() {
        return limits;
    }

    public boolean runsLambdas() {
        return runsLambdas;
    }

    public Map<String, Long> handles() {
        Headroom.require();
        return lock.call(() -> {
            lock.requireOpen();
            return backend.handles();
        });
    }

    public Graphs graphs() {
        return graphs;
    }

    public Autotuner autotuner() {
        return autotuner;
    }

    public Windows windows() {
        return windows;
    }

    /** Whether closing the device writes a profile. */
    public boolean isProfiled() {
        return profiler != null;
    }

    public ResourceCleaner cleaner() {
        return cleaner;
    }

    @Override
    public String toString() {
        return id;
    }
}
