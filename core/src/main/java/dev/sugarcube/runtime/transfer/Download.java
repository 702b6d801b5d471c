package dev.sugarcube.runtime.transfer;

import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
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
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A task that copies ranges to staging memory, which the reader releases. */
final class Download {
    /** Takes a piece of what was read. The segment is valid only during the call. */
    interface Sink {
        void accept(MemorySegment piece, long offset);
    }

    /** A range to read, and the offset in its sink of the range's first byte. */
    record Piece(Use use, Sink sink, long offset) {}

    private final DeviceLock lock;
    private final Allocator allocator;
    private final List<Piece> pieces;
    private final List<Block> staging;

    /** Guarded by the device's lock. */
    private boolean isInFlight;

    private boolean isReleased;

    Download(DeviceLock lock, Allocator allocator, List<Piece> pieces) {
        this.lock = lock;
        this.allocator = allocator;
        this.pieces = pieces;
        this.staging = new ArrayList<>(pieces.size());
    }

    /** Cuts a range into pieces that each fit a staging block. */
    static List<Piece> cut(Use use, Sink sink) {
        List<Piece> pieces = new ArrayList<>();
        for (long start = use.start(); start < use.end(); start += Transfers.CHUNK_BYTES) {
            long end = Math.min(use.end(), start + Transfers.CHUNK_BYTES);
            pieces.add(new Piece(Use.reading(use.allocation(), start, end), sink, start - use.start()));
        }
        return pieces;
    }

    /** Queues the task. If this throws, nothing is held. */
    Task enqueue(Scheduler scheduler, TaskStream stream, Consumer<Task> settled) {
        try {
            long total = 0;
            for (Piece piece : pieces) {
                staging.add(
                        allocator.takeHost(Storage.Kind.DOWNLOAD, piece.use().bytes()));
                total += piece.use().bytes();
            }
            Use[] uses = pieces.stream().map(Piece::use).toArray(Use[]::new);
            Task task = new TransferTask(TaskKind.READ, total, this::encode, _ -> retire(), uses).whenSettled(settled);
            isInFlight = true;
            scheduler.enqueue(stream, task);
            return task;
        } catch (RuntimeException | Error e) {
            isInFlight = false;
            release();
            throw e;
        }
    }

    private void encode(List<Command> out) {
        for (int i = 0; i < pieces.size(); i++) {
            out.add(new Copy(pieces.get(i).use().span(), stagingOf(i)));
        }
    }

    private Span stagingOf(int piece) {
        return staging.get(piece).span().slice(0, pieces.get(piece).use().bytes());
    }

    /** Hands the bytes to the sinks, once the task has retired. */
    void deliver(Scheduler scheduler) {
        for (int i = 0; i < pieces.size(); i++) {
            Piece piece = pieces.get(i);
            piece.sink().accept(scheduler.queue().map(stagingOf(i)), piece.offset());
        }
    }

    private void retire() {
        isInFlight = false;
        if (isReleased) {
            release();
        }
    }

    /** Gives the staging memory back, as soon as the device is done with it. */
    void release() {
        lock.run(() -> {
            isReleased = true;
            while (!isInFlight && !staging.isEmpty()) {
                staging.removeLast().release();
            }
        });
    }
}
