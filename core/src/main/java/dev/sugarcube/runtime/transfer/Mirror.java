package dev.sugarcube.runtime.transfer;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.abi.HostArrays;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.Use;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.LongAccumulator;
import org.jspecify.annotations.Nullable;

/**
 * Plain arrays of one length, the rows, with a lasting copy in one allocation. A third copy, the base, holds what the two
 * sides last agreed on, and so tells which side has changed an element. Ranges and positions count elements, row after
 * row. Nothing else may write the allocation during a call.
 */
public final class Mirror {
    /** Takes a run of elements in one row. Several threads may call it at once. */
    public interface Runs {
        void accept(int position, int count);
    }

    private interface RowPart {
        /** The offsets are in bytes: in the row, and in the base. */
        void run(Object row, long inRow, long start, long bytes);
    }

    private final Transfers transfers;
    private final Allocation allocation;
    private final List<Object> rows;
    private final Element element;
    private final int size;
    private final long rowBytes;
    private final MemorySegment base;

    /** Queues the upload of all rows. */
    public Mirror(Transfers transfers, TaskStream stream, Allocation allocation, Element element, List<Object> rows) {
        this.transfers = transfers;
        this.allocation = allocation;
        this.rows = rows;
        this.element = element;
        this.size = element.bytes();
        this.rowBytes = (long) Array.getLength(rows.getFirst()) * size;
        this.base = gather(0, allocation.bytes());
        transfers.write(stream, base, Use.overwriting(allocation, 0, allocation.bytes()));
    }

    private MemorySegment gather(long start, long bytes) {
        MemorySegment copy = MemorySegment.ofArray(new long[(int) Math.ceilDiv(bytes, Long.BYTES)])
                .asSlice(0, bytes);
        inParts(
                start,
                bytes,
                (row, inRow, at, length) -> copy.asSlice(at - start).copyFrom(HostArrays.read(row, inRow, length)));
        return copy;
    }

    private void inParts(long start, long bytes, RowPart action) {
        HostCopy.inPieces(bytes, (offset, length) -> {
                    for (long at = start + offset, end = at + length; at < end; ) {
                        long part = Math.min(end - at, rowBytes - at % rowBytes);
                        action.run(rows.get((int) (at / rowBytes)), at % rowBytes, at, part);
                        at += part;
                    }
                })
                .join();
    }

    /**
     * Gives the rows what has changed on the device. The base takes every such change, even one that a row refuses because
     * it has a change of its own there.
     *
     * @param spoilt the elements to leave alone
     * @return the reason if the device's copy could not be read
     */
    public @Nullable SugarcubeException download(TaskStream stream, int from, int to, BitSet spoilt, Runs conflicts) {
        Use range = Use.reading(allocation, (long) from * size, (long) to * size);
        Download.Sink sink = (chunk, offset) -> {
            long first = range.start() + offset;
            inParts(first, chunk.byteSize(), (row, inRow, start, bytes) -> {
                MemorySegment device = chunk.asSlice(start - first, bytes);
                Differences.forEachRun(device, base.asSlice(start, bytes), size, (at, length) -> {
                    int end = (int) ((start + at + length) / size);
                    for (int next = (int) ((start + at) / size); next < end; ) {
                        int stop = spoilt.isEmpty() ? end : runEnd(spoilt, next, end);
                        long skipped = (long) next * size - start;
                        if (!spoilt.get(next)) {
                            MemorySegment changed = device.asSlice(skipped, (long) (stop - next) * size);
                            take(changed, row, inRow + skipped, next, conflicts);
                        }
                        next = stop;
                    }
                });
            });
        };
        return transfers.read(stream, range, sink, true);
    }

    /** A {@link BitSet}'s own searches have no end, and so would take quadratic time here. */
    private static int runEnd(BitSet bits, int from, int limit) {
        int end = from + 1;
        while (end < limit && bits.get(end) == bits.get(from)) {
            end++;
        }
        return end;
    }

    private void take(MemorySegment changed, Object row, long inRow, int position, Runs conflicts) {
        MemorySegment agreed = base.asSlice((long) position * size, changed.byteSize());
        long[] done = {0};
        Differences.forEachRun(HostArrays.read(row, inRow, changed.byteSize()), agreed, size, (at, bytes) -> {
            conflicts.accept(position + (int) (at / size), (int) (bytes / size));
            HostArrays.write(changed.asSlice(done[0], at - done[0]), row, inRow + done[0]);
            done[0] = at + bytes;
        });
        HostArrays.write(changed.asSlice(done[0]), row, inRow + done[0]);
        agreed.copyFrom(changed);
    }

    /** Gives the device the rows' changes, and their values for the spoilt elements. It has no changes of its own left. */
    public void upload(TaskStream stream, int from, int to, BitSet spoilt) {
        int step = (int) (Transfers.CHUNK_BYTES / size);
        for (int first = from, count; first < to; first += count) {
            count = Math.min(step, to - first);
            LongAccumulator start = new LongAccumulator(Math::min, Long.MAX_VALUE);
            LongAccumulator end = new LongAccumulator(Math::max, 0);
            inParts((long) first * size, (long) count * size, (row, inRow, at, bytes) -> {
                if (HostArrays.read(row, inRow, bytes).mismatch(base.asSlice(at, bytes)) >= 0
                        || !spoilt.get((int) (at / size), (int) ((at + bytes) / size))
                                .isEmpty()) {
                    start.accumulate(at);
                    end.accumulate(at + bytes);
                }
            });
            if (end.get() > 0) {
                MemorySegment values = gather(start.get(), end.get() - start.get());
                transfers.write(stream, values, Use.overwriting(allocation, start.get(), end.get()));
                // Only now: if the write threw, the device's old values would pass for changes.
                HostCopy.copy(values, base.asSlice(start.get(), values.byteSize()));
            }
        }
    }

    /** A new array with a row's part of the base. */
    public Object copyOfBase(int row) {
        Object copy = Array.newInstance(element.javaType(), (int) (rowBytes / size));
        HostArrays.write(base.asSlice(row * rowBytes, rowBytes), copy, 0);
        return copy;
    }
}
