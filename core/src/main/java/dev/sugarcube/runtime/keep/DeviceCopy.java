package dev.sugarcube.runtime.keep;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.abi.HostArrays;
import dev.sugarcube.runtime.array.ArrayView;
import dev.sugarcube.runtime.array.DeviceArrays;
import dev.sugarcube.runtime.fault.ErrorQueue;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.Use;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Columns of one length on the device, which cache some slots of twins. Kernels that lay out the same slots in other ways
 * have copies of their own, and at most one of those is ahead of the twins. Its memory stays the same for as long as it is
 * open, so that graphs can hold it.
 */
abstract class DeviceCopy implements Kept.Dependent {
    /** One array on the device. */
    private static final class Column {
        final Element element;

        @Nullable
        ArrayView array;

        Column(Element element) {
            this.element = element;
        }

        ArrayView array() {
            return Objects.requireNonNull(array);
        }

        Use use(boolean overwrites) {
            Allocation allocation = (Allocation) array().storage();
            return new Use(allocation, 0, allocation.bytes(), !overwrites, overwrites, overwrites);
        }
    }

    final int length;

    private final DeviceArrays device;
    private final List<Column> columns;

    /** The others that hold one of its slots. */
    private final List<DeviceCopy> rivals = new ArrayList<>();

    private boolean isCurrent;
    private boolean isClosed;

    /** Whether it was given to a launch that writes, which a tuner may still hold back. */
    private boolean isWritten;

    private int writesSeen;

    DeviceCopy(DeviceArrays device, List<Element> elements, int length) {
        this.device = device;
        this.columns = elements.stream().map(Column::new).toList();
        this.length = length;
    }

    /** The twins' values, as an array for each column. The caller only reads them. */
    abstract Object[] gather();

    /** Gives the twins the columns' values, and takes over their arrays. */
    abstract void scatter(Object[] values);

    /** Whether it holds a field of its objects, or for null the elements of its arrays. */
    abstract boolean holds(@Nullable Field field);

    /** Called once it is made, for each field that it holds of these objects, or with null for these arrays. */
    final void cover(List<? extends @Nullable Kept> all, @Nullable Field field) {
        Set<DeviceCopy> found = new LinkedHashSet<>();
        for (Kept kept : all) {
            if (kept != null) {
                kept.forEachCopy(found::add);
            }
        }
        for (DeviceCopy other : found) {
            if (other != this && other.holds(field) && !rivals.contains(other)) {
                rivals.add(other);
                other.rivals.add(this);
            }
        }
        Kept.addDependent(all, this);
    }

    final boolean isRivalOf(DeviceCopy other) {
        return rivals.contains(other);
    }

    final KeptView whole(int column) {
        return new KeptView(this, column, 0, length);
    }

    final Element element(int column) {
        return columns.get(column).element;
    }

    final Object storage(int column) {
        return columns.get(column);
    }

    final ArrayView array(int column) {
        return columns.get(column).array();
    }

    /** Whether it can still hold what the twins have. */
    boolean isUsable() {
        return !isClosed;
    }

    /** Makes it fit for work that is about to be queued. */
    final void prepare(boolean writes) {
        for (int i = 0; i < rivals.size(); i++) {
            rivals.get(i).flushOrThrow();
        }
        if (!isCurrent) {
            isCurrent = device.scheduler().transactions().bypass(this::write);
        }
        isWritten |= writes;
    }

    private boolean write() {
        Object[] values = gather();
        for (int i = 0; i < values.length; i++) {
            Column column = columns.get(i);
            column.array = column.array != null ? column.array : device.allocateLasting(column.element, length);
            Use use = column.use(true);
            device.transfers().write(stream(), HostArrays.read(values[i], 0, use.bytes()), use);
        }
        writesSeen = writesQueued();
        return true;
    }

    /** A stream that records would not run the transfer. */
    private TaskStream stream() {
        TaskStream own = device.streams().current();
        return own.isRecording() ? new TaskStream() : own;
    }

    private int writesQueued() {
        return device.lock()
                .call(() -> columns.stream()
                        .mapToInt(column -> column.use(false).allocation().writesQueued())
                        .sum());
    }

    /** Whether a kernel may have written it since the twins were brought up to date. */
    final boolean isAhead() {
        return isCurrent && (isWritten || writesQueued() != writesSeen);
    }

    /** Brings the twins up to date, for a launch. Like any other, that cannot use what a failure has spoilt. */
    final void flushOrThrow() {
        SugarcubeException failure = flush(false);
        if (failure != null) {
            throw ErrorQueue.rethrowable(failure);
        }
    }

    /**
     * Brings the twins up to date, and returns the cause if any elements are spoilt.
     *
     * @param rollsBack whether those then go back to the twins' values. If not, nothing changes.
     */
    final @Nullable SugarcubeException flush(boolean rollsBack) {
        if (!isAhead()) {
            return null;
        }
        device.scheduler().transactions().commitEarly();
        device.scheduler().queue().awaitAll();
        int writes = writesQueued();
        BitSet spoilt = new BitSet();
        SugarcubeException failure = null;
        Object[] values = new Object[columns.size()];
        for (int i = 0; i < values.length; i++) {
            Column column = columns.get(i);
            SugarcubeException cause =
                    device.scheduler().errors().findMarked(column.use(false), column.element.bytes(), spoilt);
            values[i] = Array.newInstance(column.element.javaType(), length);
            SugarcubeException unreadable = device.transfers().readDespiteFault(stream(), column.use(false), values[i]);
            if (unreadable != null) {
                spoilt.set(0, length);
            }
            failure = failure != null ? failure : cause != null ? cause : unreadable;
        }
        if (failure != null && !rollsBack) {
            return failure;
        } else if (failure != null) {
            restore(spoilt, values);
        }
        rivals.forEach(rival -> rival.isCurrent = false);
        scatter(values);
        isCurrent = failure == null;
        isWritten = false;
        writesSeen = writes;
        return failure;
    }

    private void restore(BitSet spoilt, Object[] values) {
        Object[] good = gather();
        for (int from = spoilt.nextSetBit(0), to; from >= 0; from = spoilt.nextSetBit(to)) {
            to = spoilt.nextClearBit(from);
            for (int i = 0; i < values.length; i++) {
                System.arraycopy(good[i], from, values[i], from, to - from);
            }
        }
    }

    @Override
    public void invalidate(boolean inReferences) {
        isCurrent = false;
        isWritten = false;
    }

    @Override
    public final boolean isClosed() {
        return isClosed;
    }

    @Override
    public void close() {
        isClosed = true;
        isCurrent = false;
        rivals.forEach(rival -> rival.rivals.remove(this));
        rivals.clear();
        columns.stream()
                .filter(column -> column.array != null)
                .forEach(column -> column.array().close());
    }
}
