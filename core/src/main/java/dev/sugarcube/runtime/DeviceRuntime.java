package dev.sugarcube.runtime;

import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.config.Log;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Limits;
import dev.sugarcube.frontend.Programs;
import dev.sugarcube.ir.Element;
import dev.sugarcube.runtime.cache.Compiler;
import dev.sugarcube.runtime.cache.Specializer;
import dev.sugarcube.runtime.memory.Pools;
import dev.sugarcube.runtime.stream.Gate;
import dev.sugarcube.runtime.stream.Promise;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.transfer.PinnedBlocks;
import dev.sugarcube.runtime.transfer.Transfers;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** An open device: the one runtime's parts, put together over a driver. */
public final class DeviceRuntime {
    private final String id;
    private final Limits limits;
    private final boolean runsLambdas;
    private final Backend backend;
    private final Log log;
    private final Gate gate;
    private final Pools pools;
    private final Scheduler scheduler;
    private final Owners owners;
    private final Allocator allocator;
    private final Transfers transfers;
    private final PinnedBlocks pinned;
    private final Launches launches;
    private final ThreadLocal<TaskStream> current = ThreadLocal.withInitial(TaskStream::new);
    private final ReentrantLock closing = new ReentrantLock();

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
        this.runsLambdas = adapter.runsLambdas();
        this.backend = adapter.open();
        this.log = log;
        this.gate = new Gate(id);
        this.pools = new Pools(backend, limits, config.get(Key.POOL_LAYOUT), log);
        this.scheduler = Scheduler.start(gate, backend, pools, config, log);
        this.owners = new Owners(scheduler);
        this.allocator = new Allocator(gate, scheduler, pools, limits, owners);
        this.transfers = new Transfers(gate, scheduler, allocator);
        this.pinned = new PinnedBlocks(gate, scheduler, allocator);
        Compiler compiler = new Compiler(adapter, backend, gate, config, log);
        this.launches = new Launches(this, programs, compiler, backend.target(), config, log);
    }

    /** The calling thread's stream. */
    public TaskStream stream() {
        return current.get();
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

    public ArrayView allocate(Element element, long length, boolean zeroed) {
        if (length < 0) {
            throw new IllegalArgumentException("An array's length cannot be negative: " + length);
        }
        long most = backend.target().hasLongIndices() ? Long.MAX_VALUE / element.bytes() : Integer.MAX_VALUE;
        if (length > most) {
            throw new DeviceMemoryException("Cannot allocate " + length + " " + element.javaType() + "s: the limit of "
                    + id + " for one array is " + most + " elements.\nFix: split the data into several arrays.");
        }
        return ArrayView.owning(this, allocator.allocate(element, length, zeroed), element, length);
    }

    /** Three ints for the group counts of an indirect launch. */
    public ArrayView allocateCounts() {
        return ArrayView.owning(this, allocator.allocateCounts(), Element.INT, 3);
    }

    public void flush(TaskStream stream) {
        gate.requireOpen();
        scheduler.flush();
        scheduler.report(stream, null);
    }

    public void sync(TaskStream stream) {
        gate.requireOpen();
        scheduler.awaitAll();
        scheduler.report(stream, validationError());
    }

    public CompletableFuture<@Nullable Void> syncAsync(TaskStream stream) {
        Promise<@Nullable Void> future = new Promise<>();
        // Other streams' tasks go first, so that the marker retires after them however streams are interleaved.
        scheduler.flush();
        scheduler.enqueue(stream, Task.of("sync", List.of(), _ -> {
            if (!future.claim()) {
                return;
            }
            SugarcubeException errors = scheduler.takeErrors(stream, validationError());
            future.fulfil(() -> {
                if (errors != null) {
                    throw errors;
                }
                return null;
            });
        }));
        scheduler.flush();
        return future;
    }

    private @Nullable SugarcubeException validationError() {
        List<String> messages = gate.call(backend::takeMessages);
        return messages.isEmpty()
                ? null
                : new SugarcubeException("The driver of " + id + " reports:\n" + String.join("\n", messages)
                        + "\nFix: this is a fault in Sugarcube or in the driver; please report it.");
    }

    /**
     * Finishes the queued work, frees everything, and returns the errors that the calling thread's stream still has.
     *
     * @param abandon whether to drop the work that has not been submitted
     */
    public @Nullable SugarcubeException close(boolean abandon) {
        closing.lock();
        try {
            if (gate.isShut()) {
                return null;
            }
            scheduler.stop(abandon);
            pinned.closeAll();
            launches.close();
            gate.run(() -> {
                pools.close();
                backend.close();
            });
            SugarcubeException errors = scheduler.takeLastErrors(stream(), validationError());
            if (!abandon) {
                scheduler.warnOfErrorsLeft();
            }
            current.remove();
            log.close();
            return errors;
        } finally {
            closing.unlock();
        }
    }

    public Gate gate() {
        return gate;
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

    public Limits limits() {
        return limits;
    }

    public boolean runsLambdas() {
        return runsLambdas;
    }

    public Map<String, Long> handles() {
        return gate.call(() -> {
            gate.requireOpen();
            return backend.handles();
        });
    }

    Owners owners() {
        return owners;
    }

    Allocator allocator() {
        return allocator;
    }

    Backend backend() {
        return backend;
    }

    @Override
    public String toString() {
        return id;
    }
}
