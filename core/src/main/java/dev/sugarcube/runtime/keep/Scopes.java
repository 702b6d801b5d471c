package dev.sugarcube.runtime.keep;

import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.frontend.capture.DeviceViews;
import dev.sugarcube.compiler.frontend.capture.Matrix;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.array.DeviceArrays;
import dev.sugarcube.runtime.stream.TaskStream;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The open scopes of one device. Opening, syncing and closing one are exchanges, after which host and kernels agree on all
 * that it keeps.
 */
public final class Scopes {
    /** The data that one call has named, and what has been reached from them. */
    public final class Scope {
        private final List<Object> roots;
        private List<Kept> held = List.of();
        private int relinksSeen;

        private Scope(List<Object> roots) {
            this.roots = roots;
        }

        private void begin(Outcome outcome) {
            List<Object> hosts = Reachable.from(roots);
            List<Kept> shared =
                    hosts.stream().map(data::find).filter(Objects::nonNull).toList();
            hold(!shared.isEmpty() && merge(shared, false, outcome) ? Reachable.from(roots) : hosts);
            open.add(this);
            for (Object root : roots) {
                if (data.of(root) instanceof KeptView view) {
                    view.copy.prepare(false);
                }
            }
        }

        public void sync() {
            Headroom.require();
            device.scheduler().refuseWhileRecording(device.streams().current(), "The sync of a keep scope");
            exchange(outcome -> {
                if (!open.contains(this)) {
                    device.lock().requireOpen();
                    throw new SugarcubeException("The keep scope is closed.\nFix: call sync() only inside the scope.");
                }
                merge(held, false, outcome);
                if (relinksSeen != relinks) {
                    hold(Reachable.from(roots));
                }
            });
        }

        private void hold(List<Object> hosts) {
            @Nullable
            Kept[] known = hosts.stream()
                    // A segment may be confined to this thread.
                    .map(host -> data.find(host) == null && Contents.isMemory(host) ? new Kept(host) : data.find(host))
                    .toArray(Kept[]::new);
            List<Kept> next = IntStream.range(0, known.length)
                    .parallel()
                    .mapToObj(i -> Objects.requireNonNullElseGet(known[i], () -> new Kept(hosts.get(i))))
                    .toList();
            next.forEach(data::hold);
            held.forEach(data::release);
            held = next;
            relinksSeen = relinks;
            for (Kept kept : held) {
                if (Matrix.isNested(kept.host.getClass())) {
                    KeptMatrix.place(kept, data, maxArrayBytes);
                } else if (Reachable.isJdkList(kept.host) && kept.asList == null) {
                    kept.asList = new KeptList(kept, data);
                }
            }
        }

        /** Closing twice does nothing. */
        public void close() {
            if (open.contains(this)) {
                Headroom.requireLesserStack();
                exchange(this::end);
            }
        }

        private void end(Outcome outcome) {
            try {
                if (open.contains(this)) {
                    merge(held, true, outcome);
                }
            } catch (DeviceMemoryException e) {
                // As with a full heap, the scope stays open, since another call may yet save the results.
                throw e;
            } catch (RuntimeException e) {
                drop();
                throw e;
            }
            drop();
        }

        private void drop() {
            held.forEach(data::release);
            held = List.of();
            open.remove(this);
        }
    }

    private final DeviceArrays device;
    private final DeviceViews deviceArrays;
    private final KeptData data;
    private final KeptLaunches launches;
    private final long maxArrayBytes;
    private final List<Scope> open = new CopyOnWriteArrayList<>();

    /** How many exchanges have changed a reference. Any of them may have changed what a scope leads to. */
    private int relinks;

    public Scopes(DeviceArrays device, DeviceViews deviceArrays, long maxArrayBytes) {
        this.device = device;
        this.deviceArrays = deviceArrays;
        this.data = new KeptData(device, deviceArrays);
        this.launches = new KeptLaunches(device, data);
        this.maxArrayBytes = maxArrayBytes;
    }

    /** Null while no scope is open. */
    public @Nullable KeptLaunches launches() {
        return open.isEmpty() ? null : launches;
    }

    public boolean keeps(Object host) {
        return views().isKept(host);
    }

    /** Takes an array of references or a list. */
    public @Nullable List<?> keptElements(Object container) {
        Headroom.require();
        return open.isEmpty() ? null : data.<@Nullable List<?>>locked(() -> data.keptElements(container));
    }

    /** What kernels see. */
    public DeviceViews views() {
        return open.isEmpty() ? deviceArrays : data;
    }

    public Scope open(List<Object> roots) {
        Headroom.require();
        device.lock().requireOpen();
        Reachable.requireKeepable(roots);
        device.scheduler().refuseWhileRecording(device.streams().current(), "A call of keep");
        Scope scope = new Scope(roots);
        try {
            exchange(scope::begin);
        } catch (RuntimeException | Error e) {
            data.locked(() -> {
                scope.drop();
                return true;
            });
            throw e;
        }
        return scope;
    }

    private void exchange(Consumer<Outcome> exchange) {
        device.scheduler().transactions().commitEarly();
        Outcome outcome = data.locked(() -> {
            Outcome own = new Outcome();
            exchange.accept(own);
            return own;
        });
        TaskStream stream = device.streams().current();
        outcome.report(device.scheduler().errors().take(stream, outcome.failure()));
    }

    /**
     * Waits for the device, and gives each side the other's changes. Returns whether a reference has changed.
     *
     * @param isClosing whether the kernels need only what another scope keeps too
     */
    private boolean merge(List<Kept> all, boolean isClosing, Outcome outcome) {
        device.lock().requireOpen();
        device.scheduler().queue().awaitAll();
        Set<DeviceCopy> copies = new LinkedHashSet<>();
        all.forEach(kept -> kept.forEachCopy(copies::add));
        copies.forEach(copy -> outcome.fail(copy.flush(true)));
        boolean isRelinked = false;
        for (Kept kept : all) {
            if (!kept.contents.isAccessible(kept.host)) {
                outcome.fail(
                        new SugarcubeException(
                                "A kept segment cannot be exchanged: its arena is closed, or belongs"
                                        + " to another thread.\nFix: sync and close the keep scope on the arena's thread, before the arena."));
                continue;
            }
            isRelinked |= KeptList.giveToHost(kept, data, outcome);
            isRelinked |= kept.giveToHost(outcome);
        }
        // A segment shares its bytes with other views, so the host has all changes before any is taken back.
        for (Kept kept : all) {
            if (kept.contents.isAccessible(kept.host) && (!isClosing || kept.scopes > 1)) {
                isRelinked |= kept.takeFromHost();
            }
        }
        for (Kept kept : all) {
            isRelinked |= kept.asList != null && kept.asList.closeIfChanged();
        }
        relinks += isRelinked ? 1 : 0;
        return isRelinked;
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
