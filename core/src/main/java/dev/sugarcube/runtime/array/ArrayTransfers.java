package dev.sugarcube.runtime.array;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.ir.abi.HostArrays;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskKind;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.TransferTask;
import dev.sugarcube.runtime.stream.Use;
import dev.sugarcube.runtime.transfer.HostCopy;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The copies to, from and between device arrays, on the calling thread's stream. One that throws leaves a device array
 * as it was, or spoilt.
 */
@SuppressWarnings("ReachabilityFenceUsage") // A call that throws has queued nothing more on its arrays.
public final class ArrayTransfers {
    private static final int ROWS_PER_TASK = 1024;

    /** Small enough for any heap. One piece goes up to the target while the next comes down. */
    private static final int BYTES_ON_HOST = 16 << 20;

    private ArrayTransfers() {}

    public static void write(MemorySegment source, ArrayView target) {
        Headroom.require();
        DeviceArrays device = target.device();
        TaskStream stream = device.stream();
        try {
            requireUsable(target, source);
            MemorySegment direct = DirectAccess.to(target);
            Use pinned = direct == null ? device.pinned().find(source) : null;
            if (direct != null) {
                HostCopy.copy(source, direct);
            } else if (stream.isRecording()) {
                recordWrite(source, target);
            } else if (pinned == null) {
                device.transfers().write(stream, source, target.overwriting());
            } else {
                // The caller may reuse its memory once this returns.
                device.scheduler()
                        .awaitDespiteFullHeap(
                                device.transfers().copy(stream, TaskKind.WRITE, pinned, target.overwriting()));
            }
        } catch (RuntimeException | Error e) {
            device.scheduler().failCapture(stream, e);
            throw e;
        }
        Reference.reachabilityFence(target);
    }

    /** The bytes go to the device now, so that each replay only copies them there. */
    private static void recordWrite(MemorySegment source, ArrayView target) {
        if (target.length() == 0) {
            return;
        }
        DeviceArrays device = target.device();
        Allocation snapshot = device.allocator().allocate(target.element(), target.length(), false, false);
        try {
            TaskStream own = new TaskStream();
            device.transfers().write(own, source, Use.overwriting(snapshot, 0, snapshot.bytes()));
            device.scheduler().queue().awaitAll();
            device.scheduler().errors().report(own, null);
            device.transfers()
                    .copy(
                            device.stream(),
                            TaskKind.COPY,
                            Use.reading(snapshot, 0, snapshot.bytes()),
                            target.overwriting());
        } finally {
            device.scheduler().close(snapshot);
        }
    }

    public static void read(ArrayView source, MemorySegment target) {
        Headroom.require();
        DeviceArrays device = source.device();
        device.scheduler().refuseWhileRecording(device.stream(), "A read");
        requireUsable(source, target);
        if (target.isReadOnly()) {
            throw new IllegalArgumentException("Cannot copy into a read-only segment");
        }
        MemorySegment direct = DirectAccess.to(source);
        Use pinned = direct == null ? device.pinned().find(target) : null;
        if (direct != null) {
            HostCopy.copy(direct, target);
        } else if (pinned == null) {
            device.transfers().read(device.stream(), source.reading(), target);
        } else {
            Task task = device.transfers().copy(device.stream(), TaskKind.READ, source.reading(), pinned);
            device.scheduler().awaitDespiteFullHeap(task);
            device.scheduler().errors().report(device.stream(), task.outcome());
        }
        Reference.reachabilityFence(source);
    }

    public static <T> CompletableFuture<T> readAsync(
            DeviceArrays device, List<ArrayView> sources, List<MemorySegment> targets, T result) {
        Headroom.require();
        device.scheduler().refuseWhileRecording(device.stream(), "A read");
        sources.forEach(source -> source.requireUsableOn(device));
        List<Use> uses = sources.stream().map(ArrayView::reading).toList();
        CompletableFuture<T> future = device.transfers().readAsync(device.stream(), uses, targets, result);
        Reference.reachabilityFence(sources);
        return future;
    }

    /** Copies as if through a temporary, so the two may overlap. They may be on different devices. */
    public static void copy(ArrayView source, ArrayView target) {
        Headroom.require();
        try {
            queueCopy(source, target);
        } catch (RuntimeException e) {
            throw target.device().scheduler().failCapture(target.device().stream(), e);
        }
    }

    private static void queueCopy(ArrayView source, ArrayView target) {
        if (source.element() != target.element() || source.length() != target.length()) {
            throw new IllegalArgumentException("Cannot copy " + describe(source) + " into " + describe(target)
                    + ": use arrays of one type, and slice the longer one");
        }
        DeviceArrays device = target.device();
        source.requireUsableOn(source.device());
        target.requireUsableOn(device);
        if (source.length() == 0) {
            return;
        }
        if (!device.isSameDevice(source.device())) {
            device.scheduler().refuseWhileRecording(device.stream(), "A copy between devices");
            writeInParts(target, () -> copyThroughHost(source, target));
        } else if (source.allocation() == target.allocation()) {
            ArrayView temporary = device.allocateTemporary(source.element(), source.length());
            try {
                copy(source, temporary);
                copy(temporary, target);
            } finally {
                temporary.close();
            }
        } else {
            device.transfers().copy(device.stream(), TaskKind.COPY, source.reading(), target.overwriting());
        }
        Reference.reachabilityFence(source);
        Reference.reachabilityFence(target);
    }

    /** Runs an action that writes the view with several tasks. If it throws after queuing one, the view is spoilt. */
    public static void writeInParts(ArrayView target, Runnable action) {
        target.device().scheduler().writeInParts(target.device().stream(), target.overwriting(), action);
    }

    private static void copyThroughHost(ArrayView source, ArrayView target) {
        int most =
                (int) Math.min(source.length(), BYTES_ON_HOST / source.element().bytes());
        MemorySegment host =
                HostArrays.segmentOf(Array.newInstance(source.element().javaType(), most));
        for (long done = 0; done < source.length(); done += most) {
            ArrayView part = source.slice(done, Math.min(most, source.length() - done));
            read(part, host.asSlice(0, part.bytes()));
            write(host.asSlice(0, part.bytes()), target.slice(done, part.length()));
        }
    }

    /**
     * Copies evenly spaced rows between two allocations of one device, with a command for each. Unlike a kernel, this
     * needs no feature, and it heeds and clears the marks of exactly the rows.
     */
    public static void copyRows(
            ArrayView source, int sourcePitch, ArrayView target, int targetPitch, int width, int rows) {
        if (rows > ROWS_PER_TASK) {
            writeInParts(target, () -> queueRows(source, sourcePitch, target, targetPitch, width, rows));
        } else {
            queueRows(source, sourcePitch, target, targetPitch, width, rows);
        }
    }

    private static void queueRows(
            ArrayView source, int sourcePitch, ArrayView target, int targetPitch, int width, int rows) {
        DeviceArrays device = target.device();
        for (int row = 0; row < rows; ) {
            List<Use> uses = new ArrayList<>();
            for (; row < rows && uses.size() < 2 * ROWS_PER_TASK; row++) {
                uses.add(source.slice((long) row * sourcePitch, width).reading());
                uses.add(target.slice((long) row * targetPitch, width).overwriting());
            }
            Consumer<List<Command>> encoder = out -> {
                for (int i = 0; i < uses.size(); i += 2) {
                    out.add(new Copy(uses.get(i).span(), uses.get(i + 1).span()));
                }
            };
            long bytes = uses.size() / 2 * uses.getFirst().bytes();
            device.scheduler()
                    .enqueue(
                            device.stream(),
                            new TransferTask(TaskKind.COPY, bytes, encoder, _ -> {}, uses.toArray(Use[]::new)));
        }
        Reference.reachabilityFence(source);
        Reference.reachabilityFence(target);
    }

    /** Holds the array for a user of its native handle, once the work on it has finished and its zeros are real. */
    public static Use lend(ArrayView view) {
        Headroom.require();
        DeviceArrays device = view.device();
        view.requireUsableOn(device);
        // Waiting covers all that is queued by now, readers too, and a failed write would mark the whole array.
        Use use = view.reading();
        if (device.lock().call(() -> use.span().storage().handle()) == 0) {
            throw new SugarcubeException(
                    "The device " + device + " has no native buffers.\nFix: use copyTo and copyFrom.");
        }
        settleAndHold(device, use);
        Reference.reachabilityFence(view);
        return use;
    }

    static void settleAndHold(DeviceArrays device, Use use) {
        Scheduler scheduler = device.scheduler();
        scheduler.refuseWhileRecording(device.stream(), "Taking a native buffer");
        scheduler.hold(use);
        try {
            Task task = Task.marker("lend", use);
            scheduler.enqueue(device.stream(), task);
            scheduler.await(task);
            scheduler.errors().report(device.stream(), task.outcome());
        } catch (RuntimeException | Error e) {
            scheduler.lifetimes().release(use.allocation());
            throw e;
        }
    }

    private static void requireUsable(ArrayView view, MemorySegment host) {
        if (host.byteSize() != view.bytes()) {
            int size = view.element().bytes();
            String given =
                    host.byteSize() % size == 0 ? host.byteSize() / size + " elements" : host.byteSize() + " bytes";
            throw new IllegalArgumentException("The device array has " + describe(view) + " and the host's side has "
                    + given + ": slice the longer one");
        }
        if (!host.scope().isAlive()) {
            throw new IllegalStateException("The segment's arena is closed");
        }
        view.requireUsableOn(view.device());
    }

    private static String describe(ArrayView view) {
        return view.length() + " " + view.element().javaType() + "s";
    }
}
