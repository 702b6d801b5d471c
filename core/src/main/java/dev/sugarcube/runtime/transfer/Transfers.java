package dev.sugarcube.runtime.transfer;

import dev.sugarcube.KernelFaultException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.abi.HostArrays;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.runtime.fault.ResultFuture;
import dev.sugarcube.runtime.memory.Allocator;
import dev.sugarcube.runtime.pool.Block;
import dev.sugarcube.runtime.stream.DeviceLock;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskKind;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.TransferTask;
import dev.sugarcube.runtime.stream.Use;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Moves bytes between the host and a device. A large transfer goes in chunks, so that host and bus work at once. */
public final class Transfers {
    static final long CHUNK_BYTES = 16 << 20;
    private static final int CHUNKS_IN_FLIGHT = 4;

    /** Writes beyond these wait for the device, which bounds staging memory whatever the batch size. */
    private static final int MAX_UNSUBMITTED_WRITES = 64;

    private static final long MAX_STAGED_BYTES = 8 * CHUNK_BYTES;

    private record Chunk(Download download, Task task) {}

    private final DeviceLock lock;
    private final Scheduler scheduler;
    private final Allocator allocator;

    /** The writes that have not retired, oldest first. Guarded by the device's lock. */
    private final Set<Task> writes = new LinkedHashSet<>();

    private long stagedBytes;
    private @Nullable Task lastWrite;
    private int unsubmittedWrites;

    public Transfers(DeviceLock lock, Scheduler scheduler, Allocator allocator) {
        this.lock = lock;
        this.scheduler = scheduler;
        this.allocator = allocator;
    }

    /** Queues a write. The source has been copied when this returns. If it throws, the range is as it was or spoilt. */
    public void write(TaskStream stream, MemorySegment source, Use target) {
        if (source.byteSize() > CHUNK_BYTES) {
            scheduler.writeInParts(stream, target, () -> writeChunks(stream, source, target));
        } else {
            writeChunks(stream, source, target);
        }
    }

    private void writeChunks(TaskStream stream, MemorySegment source, Use target) {
        lock.whileRetained(() -> {
            for (long done = 0; done < source.byteSize(); done += CHUNK_BYTES) {
                long bytes = Math.min(CHUNK_BYTES, source.byteSize() - done);
                long start = target.start() + done;
                writeChunk(
                        stream,
                        source.asSlice(done, bytes),
                        Use.overwriting(target.allocation(), start, start + bytes));
                if (bytes == CHUNK_BYTES) {
                    scheduler.queue().flushQuietly();
                }
            }
        });
    }

    private void writeChunk(TaskStream stream, MemorySegment source, Use target) {
        long bytes = source.byteSize();
        Block staging = allocator.takeHost(Storage.Kind.UPLOAD, bytes);
        Span from = staging.span().slice(0, bytes);
        Consumer<Task> release = task -> {
            writes.remove(task);
            stagedBytes -= bytes;
            staging.release();
        };
        Task task =
                new TransferTask(TaskKind.WRITE, bytes, out -> out.add(new Copy(from, target.span())), release, target);
        lock.run(() -> stagedBytes += bytes);
        try {
            HostCopy.copy(source, scheduler.queue().map(from));
            scheduler.enqueue(stream, task);
        } catch (RuntimeException | Error e) {
            lock.run(() -> release.accept(task));
            throw e;
        }
        try {
            Task due = lock.<@Nullable Task>call(() -> track(task));
            if (due != null) {
                scheduler.await(due);
            }
        } catch (OutOfMemoryError _) {
            // The write is queued, so it must not throw. The next one waits instead.
        }
    }

    /** Returns the write to wait for, if there are too many. */
    private @Nullable Task track(Task write) {
        if (write.hasRetired() || write.isHeldBack()) {
            return null;
        }
        writes.add(write);
        unsubmittedWrites = lastWrite == null || lastWrite.isSubmitted() ? 1 : unsubmittedWrites + 1;
        lastWrite = write;
        if (unsubmittedWrites >= MAX_UNSUBMITTED_WRITES && !write.isSubmitted()) {
            return write;
        }
        return stagedBytes > MAX_STAGED_BYTES ? writes.iterator().next() : null;
    }

    /** The window's bytes start at an offset in the array. */
    public PlainWindow window(Object array, Element element, long start, long bytes) {
        return new PlainWindow(lock, scheduler, allocator, array, element, start, bytes);
    }

    /** Reads into a segment, and throws the stream's errors and any mark on the source. */
    public void read(TaskStream stream, Use source, MemorySegment target) {
        scheduler.errors().report(stream, read(stream, source, into(target), false));
    }

    /** Reads into an array of primitives even what a failing kernel left behind, and returns the reason if it cannot. */
    public @Nullable SugarcubeException readDespiteFault(TaskStream stream, Use source, Object array) {
        Download.Sink sink = (chunk, offset) -> HostCopy.inPieces(
                        chunk.byteSize(),
                        (start, bytes) -> HostArrays.write(chunk.asSlice(start, bytes), array, offset + start))
                .join();
        return read(stream, source, sink, true);
    }

    static Download.Sink into(MemorySegment target) {
        return (piece, offset) -> HostCopy.copy(piece, target.asSlice(offset, piece.byteSize()));
    }

    /**
     * Reads a range, and returns the reason if it could not.
     *
     * @param despiteFault whether what a failing kernel left behind is wanted
     */
    @Nullable
    SugarcubeException read(TaskStream stream, Use source, Download.Sink sink, boolean despiteFault) {
        Iterator<Download.Piece> pieces = Download.cut(source, sink).iterator();
        Deque<Chunk> inFlight = new ArrayDeque<>();
        lock.retain();
        try {
            while (pieces.hasNext() || !inFlight.isEmpty()) {
                while (pieces.hasNext() && inFlight.size() < CHUNKS_IN_FLIGHT) {
                    Download download = new Download(lock, allocator, List.of(pieces.next()));
                    inFlight.add(new Chunk(download, download.enqueue(scheduler, stream, _ -> {})));
                    if (pieces.hasNext() || inFlight.size() > 1) {
                        scheduler.queue().flush();
                    }
                }
                Chunk chunk = inFlight.getFirst();
                scheduler.await(chunk.task());
                SugarcubeException outcome = chunk.task().outcome();
                if (outcome != null && !(despiteFault && outcome instanceof KernelFaultException)) {
                    return outcome;
                }
                chunk.download().deliver(scheduler);
                inFlight.removeFirst().download().release();
            }
            return null;
        } finally {
            try {
                inFlight.forEach(chunk -> chunk.download().release());
            } finally {
                lock.release();
            }
        }
    }

    /** Reads several ranges, as of one point in the stream, with one submission. */
    public <T> CompletableFuture<T> readAsync(
            TaskStream stream, List<Use> sources, List<MemorySegment> targets, T result) {
        List<Download.Piece> pieces = new ArrayList<>();
        for (int i = 0; i < sources.size(); i++) {
            pieces.addAll(Download.cut(sources.get(i), into(targets.get(i))));
        }
        Download download = new Download(lock, allocator, pieces);
        Supplier<T> delivery = () -> {
            download.deliver(scheduler);
            return result;
        };
        ResultFuture<T> future = new ResultFuture<>(delivery, () -> leave(download));
        lock.retain();
        try {
            download.enqueue(scheduler, stream, task -> scheduler.errors().settle(future, stream, task::outcome));
        } catch (RuntimeException | Error e) {
            lock.release();
            throw e;
        }
        scheduler.queue().flushQuietly();
        return future;
    }

    private void leave(Download download) {
        try {
            download.release();
        } catch (OutOfMemoryError _) {
            // The staging memory goes with the device.
        } finally {
            lock.release();
        }
    }

    /** Queues a copy between ranges of one size that are not empty, on the device or in its pinned memory. */
    public Task copy(TaskStream stream, TaskKind work, Use from, Use to) {
        Task task = new TransferTask(
                work, from.bytes(), out -> out.add(new Copy(from.span(), to.span())), _ -> {}, from, to);
        scheduler.enqueue(stream, task);
        return task;
    }
}
