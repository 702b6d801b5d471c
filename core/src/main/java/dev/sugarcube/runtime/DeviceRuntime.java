package dev.sugarcube.runtime;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.Specializer;
import dev.sugarcube.compiler.frontend.Programs;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.config.Log;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Limits;
import dev.sugarcube.driver.Span;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.array.ArrayView;
import dev.sugarcube.runtime.cache.Compiler;
import dev.sugarcube.runtime.events.FrameDebugger;
import dev.sugarcube.runtime.events.HostEvents;
import dev.sugarcube.runtime.fault.ResultFuture;
import dev.sugarcube.runtime.fault.UnreportedErrors;
import dev.sugarcube.runtime.graph.Graphs;
import dev.sugarcube.runtime.launch.Launches;
import dev.sugarcube.runtime.memory.Allocator;
import dev.sugarcube.runtime.pool.Pools;
import dev.sugarcube.runtime.pool.ResourceCleaner;
import dev.sugarcube.runtime.pool.Usage;
import dev.sugarcube.runtime.profile.Profiler;
import dev.sugarcube.runtime.profile.QuerySets;
import dev.sugarcube.runtime.profile.Windows;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.DeviceLock;
import dev.sugarcube.runtime.stream.Observers;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.Tracer;
import dev.sugarcube.runtime.stream.TransferTask;
import dev.sugarcube.runtime.stream.Trial;
import dev.sugarcube.runtime.transfer.PinnedBlocks;
import dev.sugarcube.runtime.transfer.Transfers;
import dev.sugarcube.runtime.tune.Autotuner;
import dev.sugarcube.runtime.tune.TuningContext;
import dev.sugarcube.runtime.watchdog.PacedBackend;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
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
    private final Transfers transfers;
    private final PinnedBlocks pinned;
    private final Launches launches;
    private final Graphs graphs;
    private final QuerySets querySets;
    private final Windows windows;
    private final Autotuner autotuner;
    private final HostEvents events;
    private final @Nullable Profiler profiler;
    private final ThreadLocal<TaskStream> current = ThreadLocal.withInitial(TaskStream::new);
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
        this.events = new HostEvents(id, profiler == null ? null : profiler.listener());
        this.pools = new Pools(backend, limits, config, log, events);
        this.querySets = new QuerySets(backend.timestamps(), config);
        FrameDebugger debugger = config.get(Key.FRAME_CAPTURE) ? FrameDebugger.attached() : FrameDebugger.NONE;
        Tracer tracer = profiler == null ? null : profiler.tracer(querySets, pools);
        this.cleaner = new ResourceCleaner();
        Observers observers = new Observers(log, events, debugger, new UnreportedErrors(id, cleaner), tracer);
        this.scheduler = Scheduler.start(lock, backend, pools, config, observers);
        this.allocator = new Allocator(lock, scheduler, pools, backend, limits, cleaner);
        this.graphs = new Graphs(lock, scheduler, allocator, pools, backend, events, cleaner);
        this.windows = new Windows(lock, scheduler, allocator, querySets, events);
        this.transfers = new Transfers(lock, scheduler, allocator);
        this.pinned = new PinnedBlocks(lock, scheduler, allocator);
        Compiler compiler = new Compiler(adapter, backend, lock, config, log);
        this.launches = new Launches(this, programs, compiler, backend.target(), config, log);
        this.autotuner = new Autotuner(
                new TuningContext(lock, scheduler, allocator, transfers, graphs, windows, current),
                adapter,
                config,
                log);
        if (profiler != null) {
            profiler.calibrate(lock, scheduler, querySets, pools);
        }
    }

    /** The calling thread's stream. */
    public TaskStream stream() {
        return current.get().forCaller();
    }

    /** The calling thread's stream, for a handle that may outlast the class initializer that asks. */
    public TaskStream streamToKeep() {
        return current.get().toKeep();
    }

    /** The stream of the trial that the calling thread's work is part of, if any. */
    public @Nullable TaskStream trialStream() {
        TaskStream stream = streamToKeep();
        return stream.trial == null ? null : stream;
    }

    public @Nullable Trial trial() {
        return streamToKeep().trial;
    }

    /** Runs an action with the given stream as the calling thread's. */
    public void runOn(TaskStream stream, Runnable action) {
        TaskStream outer = current.get();
        current.set(stream);
        try {
            action.run();
        } finally {
            current.set(outer);
        }
    }

    /** An array for the user. One of zeros that is made in a capture is zeros again at that point of each replay. */
    public ArrayView allocate(Element element, long length, boolean zeroed) {
        Headroom.requireShallowStack();
        Headroom.requireHeap();
        TaskStream stream = stream();
        try {
            requireLength(element, length);
            boolean isRecording = stream.recorder != null;
            if (isRecording || stream.trial != null) {
                Headroom.requireStack();
            }
            // A recorded write has not run yet, and until it does the array must not show what its memory held.
            Allocation allocation =
                    allocator.allocate(element, length, zeroed || isRecording, stream.persistentScopes.get() > 0);
            ArrayView view = ArrayView.owning(this, allocation, element, length);
            if (isRecording && zeroed && length > 0) {
                scheduler.enqueue(stream, TransferTask.clear(allocation));
            } else if (isRecording) {
                graphs.madeUninitialized(stream, allocation);
            }
            return view;
        } catch (RuntimeException e) {
            throw scheduler.failCapture(stream, e);
        }
    }

    /** An array in device memory that another library owns. */
    public ArrayView borrow(Element element, long address, long length) {
        Headroom.require();
        requireLength(element, length);
        if (address % element.bytes() != 0) {
            throw new IllegalArgumentException("The address of " + element.javaType() + "s must be a multiple of "
                    + element.bytes() + ", not 0x" + Long.toHexString(address));
        } else if (length == 0) {
            return allocate(element, 0, false);
        }
        try {
            return lock.call(() -> {
                lock.requireOpen();
                Span span = backend.borrow(address, length * element.bytes());
                if (span == null) {
                    throw new SugarcubeException("The device " + id + " cannot use another library's memory.\n"
                            + "Fix: open \"cuda\", or copy the data through the host.");
                }
                scheduler.followForeignWork();
                return ArrayView.borrowing(this, span, element);
            });
        } catch (DeviceLostException e) {
            throw scheduler.lose(e);
        }
    }

    /** An array with any contents, outside every scope. */
    public ArrayView allocateTemporary(Element element, long length) {
        return ArrayView.owning(this, allocator.allocate(element, length, false, false), element, length);
    }

    private void requireLength(Element element, long length) {
        if (length < 0) {
            throw new IllegalArgumentException("An array's length cannot be negative: " + length);
        }
        long most = backend.target().hasLongIndices() ? Long.MAX_VALUE / element.bytes() : Integer.MAX_VALUE;
        if (length > most) {
            throw new DeviceMemoryException("Cannot allocate " + length + " " + element.javaType() + "s: the limit of "
                    + id + " for one array is " + most + " elements.\nFix: split the data into several arrays.");
        }
    }

    /** Three ints for the group counts of an indirect launch. */
    public ArrayView allocateCounts(TaskStream stream) {
        Headroom.require();
        Allocation counts = allocator.allocateCounts();
        graphs.madeUninitialized(stream, counts);
        return ArrayView.owning(this, counts, Element.INT, 3);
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
        scheduler.awaitAll();
        return scheduler.takeLastErrors(stream, null);
    }

    public void flush(TaskStream stream) {
        Headroom.require();
        lock.requireOpen();
        scheduler.flush();
        scheduler.report(stream, null);
    }

    public void sync(TaskStream stream) {
        Headroom.require();
        lock.requireOpen();
        scheduler.refuseWhileRecording(stream, "A sync");
        scheduler.awaitAll();
        scheduler.report(stream, validationError());
    }

    public CompletableFuture<@Nullable Void> syncAsync(TaskStream stream) {
        Headroom.require();
        scheduler.refuseWhileRecording(stream, "A sync");
        ResultFuture<@Nullable Void> future = new ResultFuture<>(() -> null, () -> {});
        // Other streams' tasks go first, so that the marker retires after them however streams are interleaved.
        scheduler.flush();
        scheduler.enqueue(
                stream, Task.marker("sync").whenSettled(_ -> future.settle(scheduler, stream, this::validationError)));
        scheduler.hasten();
        return future;
    }

    private @Nullable SugarcubeException validationError() {
        List<String> messages = lock.call(backend::takeMessages);
        return messages.isEmpty()
                ? null
                : new SugarcubeException("The driver of " + id + " reports:\n" + String.join("\n", messages)
                        + "\nFix: this is a fault in Sugarcube or in the driver; please report it.");
    }

    /**
     * Finishes the queued work, frees everything, and returns the errors that the calling thread's stream still has.
     * If this throws, another call goes on from there.
     *
     * @param exiting whether the reason is that the JVM is exiting
     */
    public @Nullable SugarcubeException close(boolean exiting) {
        Headroom.requireStackToClose();
        closing.lock();
        try {
            if (isClosed) {
                return null;
            }
            if (profiler != null && !lock.isClosed()) {
                scheduler.awaitAll();
                profiler.calibrate(lock, scheduler, querySets, pools);
            }
            scheduler.stop(exiting);
            Headroom.requireHeap();
            pinned.closeAll();
            graphs.close();
            launches.close();
            lock.run(this::closeDriver);
            if (profiler != null) {
                profiler.report(querySets);
            }
            SugarcubeException errors = scheduler.takeLastErrors(stream(), validationError());
            isClosed = true;
            current.remove();
            log.close();
            return errors;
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

    public Scheduler scheduler() {
        return scheduler;
    }

    public Transfers transfers() {
        return transfers;
    }

    public PinnedBlocks pinned() {
        return pinned;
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

    public HostEvents events() {
        return events;
    }

    public ResourceCleaner cleaner() {
        return cleaner;
    }

    public Allocator allocator() {
        return allocator;
    }

    public Backend backend() {
        return backend;
    }

    @Override
    public String toString() {
        return id;
    }
}
