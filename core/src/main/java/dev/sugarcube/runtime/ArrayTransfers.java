package dev.sugarcube.runtime;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.HostArrays;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.Use;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The copies to, from and between device arrays, on the calling thread's stream. */
@SuppressWarnings("ReachabilityFenceUsage") // A call that throws has queued nothing more on its arrays.
public final class ArrayTransfers {
    private static final int ROWS_PER_TASK = 1024;
    private static final int ELEMENTS_ON_HOST = 1 << 26;

    private ArrayTransfers() {}

    public static void write(MemorySegment source, ArrayView target) {
        DeviceRuntime runtime = usable(target, source);
        MemorySegment direct = DirectAccess.to(target);
        Use pinned = direct == null ? runtime.pinned().find(source) : null;
        if (direct != null) {
            direct.copyFrom(source);
        } else if (pinned == null) {
            runtime.transfers().write(runtime.stream(), source, target.overwriting());
        } else {
            // The caller may reuse its memory once this returns.
            Use use = target.overwriting();
            runtime.scheduler()
                    .await(runtime.transfers().copy(runtime.stream(), pinned.span(), use.span(), pinned, use));
        }
        Reference.reachabilityFence(target);
    }

    public static void read(ArrayView source, MemorySegment target) {
        DeviceRuntime runtime = usable(source, target);
        if (target.isReadOnly()) {
            throw new IllegalArgumentException("Cannot copy into a read-only segment");
        }
        MemorySegment direct = DirectAccess.to(source);
        Use pinned = direct == null ? runtime.pinned().find(target) : null;
        if (direct != null) {
            target.copyFrom(direct);
        } else if (pinned == null) {
            runtime.transfers().read(runtime.stream(), source.reading(), target);
        } else {
            Use use = source.reading();
            Task task = runtime.transfers().copy(runtime.stream(), use.span(), pinned.span(), pinned, use);
            runtime.scheduler().await(task);
            runtime.scheduler().report(runtime.stream(), task.outcome());
        }
        Reference.reachabilityFence(source);
    }

    public static <T> CompletableFuture<T> readAsync(
            DeviceRuntime runtime, List<ArrayView> sources, List<MemorySegment> targets, T result) {
        sources.forEach(source -> source.requireUsableOn(runtime));
        List<Use> uses = sources.stream().map(ArrayView::reading).toList();
        CompletableFuture<T> future = runtime.transfers().readAsync(runtime.stream(), uses, targets, result);
        Reference.reachabilityFence(sources);
        return future;
    }

    /** Copies as if through a temporary, so the two may overlap. They may be on different devices. */
    public static void copy(ArrayView source, ArrayView target) {
        if (source.element() != target.element() || source.length() != target.length()) {
            throw new IllegalArgumentException("Cannot copy " + describe(source) + " into " + describe(target)
                    + ": use arrays of one type, and slice the longer one");
        }
        DeviceRuntime runtime = target.runtime();
        source.requireUsableOn(source.runtime());
        target.requireUsableOn(runtime);
        if (source.length() == 0) {
            return;
        }
        if (source.runtime() != runtime) {
            copyThroughHost(source, target);
        } else if (source.storage() == target.storage()) {
            ArrayView temporary = runtime.allocate(source.element(), source.length(), false);
            try {
                copy(source, temporary);
                copy(temporary, target);
            } finally {
                temporary.close();
            }
        } else {
            Use from = source.reading();
            Use to = target.overwriting();
            runtime.transfers().copy(runtime.stream(), from.span(), to.span(), from, to);
        }
        Reference.reachabilityFence(source);
        Reference.reachabilityFence(target);
    }

    private static void copyThroughHost(ArrayView source, ArrayView target) {
        int most = (int) Math.min(source.length(), ELEMENTS_ON_HOST);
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
        DeviceRuntime runtime = target.runtime();
        for (int row = 0; row < rows; ) {
            List<Command> copies = new ArrayList<>();
            List<Use> uses = new ArrayList<>();
            for (; row < rows && copies.size() < ROWS_PER_TASK; row++) {
                Use from = source.slice((long) row * sourcePitch, width).reading();
                Use to = target.slice((long) row * targetPitch, width).overwriting();
                copies.add(new Copy(from.span(), to.span()));
                Collections.addAll(uses, from, to);
            }
            Task task = Task.of("copy " + copies.size() + " rows", copies, _ -> {}, uses.toArray(Use[]::new));
            runtime.scheduler().enqueue(runtime.stream(), task);
        }
        Reference.reachabilityFence(source);
        Reference.reachabilityFence(target);
    }

    /** Pins the array for a user of its native handle, once the work on it has finished and its zeros are real. */
    public static Use lend(ArrayView view) {
        DeviceRuntime runtime = view.runtime();
        view.requireUsableOn(runtime);
        // Waiting covers all that is queued by now, readers too, and a failed write would mark the whole array.
        Use use = view.reading();
        if (use.span().storage().handle() == 0) {
            throw new SugarcubeException(
                    "The device " + runtime + " has no native buffers.\nFix: use copyTo and copyFrom.");
        }
        settleAndPin(runtime, use);
        Reference.reachabilityFence(view);
        return use;
    }

    static void settleAndPin(DeviceRuntime runtime, Use use) {
        Scheduler scheduler = runtime.scheduler();
        // The pin is taken before the task's own goes, so that a close in between cannot free the memory.
        Task task = Task.of("lend", List.of(), _ -> scheduler.lend(use.allocation()), use);
        scheduler.enqueue(runtime.stream(), task);
        scheduler.await(task);
        SugarcubeException errors = scheduler.takeErrors(runtime.stream(), task.outcome());
        if (errors != null) {
            scheduler.takeBack(use.allocation());
            throw errors;
        }
    }

    private static DeviceRuntime usable(ArrayView view, MemorySegment host) {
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
        view.requireUsableOn(view.runtime());
        return view.runtime();
    }

    private static String describe(ArrayView view) {
        return view.length() + " " + view.element().javaType() + "s";
    }
}
