package dev.sugarcube.runtime.keep;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.runtime.array.ArrayView;
import dev.sugarcube.runtime.array.DeviceArrays;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.Use;
import dev.sugarcube.runtime.transfer.Mirror;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** One allocation that holds a kept array of primitives, or the rows of a matrix. It lasts while any row is kept. */
final class KeptBlock {
    /** An array of primitives. */
    final class Row extends Kept {
        final int index;
        final ArrayView view;

        /** How many writes of the allocation had been queued when this was last exchanged. */
        private int writesSeen = writesQueued();

        private Row(Object array, int index) {
            super(array);
            this.index = index;
            this.view = whole.slice((long) index * length, length);
        }

        KeptBlock block() {
            return KeptBlock.this;
        }

        @Override
        void release() {
            if (--keptRows == 0) {
                whole.close();
            }
        }
    }

    final List<Row> rows = new ArrayList<>();

    private final DeviceArrays device;
    private final int length;
    private final ArrayView whole;
    private final Allocation allocation;
    private final Mirror mirror;
    private int keptRows;

    /** The arrays have one type and one length. */
    KeptBlock(DeviceArrays device, TaskStream stream, List<Object> arrays) {
        Element element = Element.of(arrays.getFirst().getClass().getComponentType());
        this.device = device;
        this.length = Array.getLength(arrays.getFirst());
        this.whole = device.allocateKept(element, (long) length * arrays.size());
        this.allocation = (Allocation) whole.storage();
        try {
            this.mirror = new Mirror(device.transfers(), stream, allocation, element, arrays);
            arrays.forEach(array -> rows.add(new Row(array, keptRows++)));
        } catch (RuntimeException | Error e) {
            whole.close();
            throw e;
        }
    }

    private int writesQueued() {
        return device.lock().call(allocation::writesQueued);
    }

    boolean isInGraph() {
        return !device.lock().call(allocation::canMove);
    }

    ArrayView viewOf(Row first, int count) {
        return whole.slice((long) first.index * length, (long) count * length);
    }

    /**
     * Exchanges a run of rows, whose queued work has finished.
     *
     * @param stays whether a row is still kept afterwards, and so needs the host's changes
     */
    void exchange(TaskStream stream, List<Row> run, Predicate<Kept> stays, Outcome outcome) {
        int from = run.getFirst().index * length;
        int to = from + run.size() * length;
        int size = whole.element().bytes();
        Use range = Use.reading(allocation, (long) from * size, (long) to * size);
        BitSet spoilt = new BitSet();
        outcome.fail(device.scheduler().errors().findMarked(range, size, spoilt));
        int writes = writesQueued();
        if (run.stream().anyMatch(row -> row.writesSeen != writes)) {
            Set<Row> conflicting = ConcurrentHashMap.newKeySet();
            SugarcubeException unreadable = mirror.download(stream, from, to, spoilt, (position, count) -> {
                Row row = rows.get(position / length);
                conflicting.add(row);
                outcome.noteConflict(row.host, position % length, count);
            });
            conflicting.forEach(row -> outcome.saveKernelsCopy(row.host, mirror.copyOfBase(row.index)));
            if (unreadable != null) {
                outcome.fail(unreadable);
                spoilt.set(from, to);
            }
        }
        if (run.stream().anyMatch(stays)) {
            mirror.upload(stream, from, to, spoilt);
        }
        int after = writesQueued();
        run.forEach(row -> row.writesSeen = after);
    }
}
