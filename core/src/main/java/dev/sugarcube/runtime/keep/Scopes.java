package dev.sugarcube.runtime.keep;

import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.frontend.capture.Arguments;
import dev.sugarcube.compiler.frontend.capture.DeviceViews;
import dev.sugarcube.compiler.frontend.capture.Matrix;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.array.DeviceArrays;
import dev.sugarcube.runtime.stream.TaskStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The open scopes of one device. Opening, syncing and closing one are exchanges, after which host and kernels agree on all
 * that it keeps. No launch or replay is queued during an exchange.
 */
public final class Scopes {
    /** The data that one call has named, and what has been reached from them. */
    public final class Scope {
        private final List<Object> roots;
        private Set<Kept> held = Set.of();

        private Scope(List<Object> roots) {
            this.roots = roots;
        }

        public void sync() {
            Headroom.require();
            device.scheduler().refuseWhileRecording(device.streams().current(), "The sync of a keep scope");
            exchange((stream, outcome) -> {
                if (!open.contains(this)) {
                    device.lock().requireOpen();
                    throw new SugarcubeException("The keep scope is closed.\nFix: call sync() only inside the scope.");
                }
                if (merge(stream, held, _ -> true, outcome)) {
                    hold(stream, Reachable.from(roots));
                }
            });
        }

        private void hold(TaskStream stream, List<Object> hosts) {
            Set<Kept> next = new LinkedHashSet<>();
            try {
                data.hold(stream, hosts, held, next);
            } catch (RuntimeException | Error e) {
                // What has been laid out anew is in use by now, so the scope holds both.
                held.stream().filter(kept -> !next.add(kept)).forEach(kept -> kept.scopes--);
                held = next;
                throw e;
            }
            data.release(held);
            held = next;
            hasNewMatrices |= hosts.stream().anyMatch(host -> Matrix.isNested(host.getClass()));
        }

        /** Closing twice does nothing. */
        public void close() {
            if (open.contains(this)) {
                Headroom.requireLesserStack();
                exchange(this::end);
            }
        }

        private void end(TaskStream stream, Outcome outcome) {
            if (open.contains(this)) {
                try {
                    merge(stream, held, kept -> kept.scopes > 1, outcome);
                } catch (SugarcubeException e) {
                    // Only a lack of memory leaves the scope open, since another call may then save the results.
                    if (!(e instanceof DeviceMemoryException)) {
                        drop();
                    }
                    throw e;
                }
                drop();
            }
        }

        private void drop() {
            data.release(held);
            held = Set.of();
            open.remove(this);
        }
    }

    private interface Exchange {
        void run(TaskStream stream, Outcome outcome);
    }

    private final DeviceArrays device;
    private final KeptData data;
    private final List<Scope> open = new CopyOnWriteArrayList<>();
    private volatile long exchanges;
    private boolean hasNewMatrices;

    public Scopes(DeviceArrays device, DeviceViews deviceArrays, long maxArrayBytes) {
        this.device = device;
        this.data = new KeptData(device, deviceArrays, maxArrayBytes);
    }

    public boolean isEmpty() {
        return open.isEmpty();
    }

    public boolean keeps(Object host) {
        return data.find(host) != null;
    }

    /** What kernels see while a scope is open. */
    public DeviceViews views() {
        return data;
    }

    /** Reads a launch's arguments through the {@link #views} and queues it, with no exchange between the two. */
    public <T> void launch(Supplier<T> read, Consumer<T> queue) {
        // The first reading takes no lock, since it may run a class's initializer.
        long before = exchanges;
        T arguments = read.get();
        Lock lock = device.scheduler().exchanges().readLock();
        lock.lock();
        try {
            queue.accept(exchanges == before ? arguments : read.get());
        } finally {
            lock.unlock();
        }
    }

    public boolean keepAnyOf(Arguments arguments) {
        return !isEmpty() && arguments.anyObject(object -> data.find(object) != null);
    }

    public Scope open(List<Object> roots) {
        Headroom.require();
        device.lock().requireOpen();
        Reachable.requireKeepable(roots);
        device.scheduler().refuseWhileRecording(device.streams().current(), "A call of keep");
        Scope scope = new Scope(roots);
        try {
            exchange((stream, outcome) -> {
                List<Object> hosts = Reachable.from(roots);
                Set<Kept> shared = new LinkedHashSet<>();
                hosts.stream().map(data::find).filter(kept -> kept != null).forEach(shared::add);
                scope.hold(stream, merge(stream, shared, _ -> true, outcome) ? Reachable.from(roots) : hosts);
                open.add(scope);
            });
        } catch (RuntimeException | Error e) {
            exclusively(scope::drop);
            throw e;
        }
        return scope;
    }

    private void exchange(Exchange exchange) {
        device.scheduler().transactions().commitEarly();
        TaskStream own = device.streams().current();
        // A scope that closes during a capture must still save its results.
        TaskStream stream = own.isRecording() ? new TaskStream() : own;
        Outcome outcome = new Outcome();
        exclusively(() -> exchange.run(stream, outcome));
        outcome.report(device.scheduler().errors().take(stream, outcome.failure()));
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // The lock is held.
    private void exclusively(Runnable action) {
        Lock lock = device.scheduler().exchanges().writeLock();
        lock.lock();
        try {
            action.run();
        } finally {
            try {
                if (hasNewMatrices && !device.lock().isClosed()) {
                    data.findRows();
                    hasNewMatrices = false;
                }
            } finally {
                exchanges++;
                lock.unlock();
            }
        }
    }

    /**
     * Waits for the device, and gives each side the other's changes. Returns whether references may have changed.
     *
     * @param stays whether something is still kept afterwards
     */
    private boolean merge(TaskStream stream, Set<Kept> all, Predicate<Kept> stays, Outcome outcome) {
        device.lock().requireOpen();
        device.scheduler().queue().awaitAll();
        Map<KeptBlock, List<KeptBlock.Row>> rowsByBlock = new LinkedHashMap<>();
        boolean hasChanged = false;
        for (Kept kept : all) {
            if (kept instanceof KeptBlock.Row row) {
                rowsByBlock.computeIfAbsent(row.block(), _ -> new ArrayList<>()).add(row);
            } else if (kept instanceof KeptObject object) {
                hasChanged |= object.download(outcome);
                if (stays.test(object) && object.upload()) {
                    hasChanged = true;
                    hasNewMatrices |= Matrix.isNested(object.host.getClass());
                }
            }
        }
        rowsByBlock.forEach((block, rows) -> {
            rows.sort(Comparator.comparingInt(row -> row.index));
            for (int first = 0, end = 1; first < rows.size(); first = end++) {
                while (end < rows.size() && rows.get(end).index == rows.get(end - 1).index + 1) {
                    end++;
                }
                block.exchange(stream, rows.subList(first, end), stays, outcome);
            }
        });
        return hasChanged;
    }

    /** Closes the scopes that are still open, the latest first, and returns what they throw. */
    public @Nullable SugarcubeException closeAll() {
        SugarcubeException first = null;
        for (Scope scope : List.copyOf(open).reversed()) {
            try {
                scope.close();
            } catch (SugarcubeException e) {
                if (first == null) {
                    first = e;
                } else {
                    first.addSuppressed(e);
                }
            }
        }
        return first;
    }
}
