package dev.sugarcube.runtime.keep;

import dev.sugarcube.compiler.frontend.capture.DeviceView;
import dev.sugarcube.compiler.frontend.capture.DeviceViews;
import dev.sugarcube.compiler.frontend.capture.Matrix;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.runtime.array.ArrayView;
import dev.sugarcube.runtime.array.DeviceArrays;
import dev.sugarcube.runtime.stream.TaskStream;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** All that one device keeps, as its kernels see it. Any thread may look things up, and only an exchange changes them. */
final class KeptData implements DeviceViews {
    /** An object's own {@code equals} has no say. */
    private record Identity(Object object) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Identity that && object == that.object;
        }

        @Override
        public int hashCode() {
            return System.identityHashCode(object);
        }
    }

    private final DeviceArrays device;
    private final DeviceViews deviceArrays;
    private final long maxBlockBytes;
    private final Map<Object, Kept> byHost = new ConcurrentHashMap<>();
    private final Set<KeptObject> matrices = new HashSet<>();

    KeptData(DeviceArrays device, DeviceViews deviceArrays, long maxBlockBytes) {
        this.device = device;
        this.deviceArrays = deviceArrays;
        this.maxBlockBytes = maxBlockBytes;
    }

    private static Object keyOf(Object host) {
        return host.getClass().isArray() ? host : new Identity(host);
    }

    @Nullable
    Kept find(Object host) {
        return byHost.get(keyOf(host));
    }

    @Override
    public @Nullable DeviceView of(Object object) {
        if (!object.getClass().isArray()) {
            return deviceArrays.of(object);
        }
        Kept kept = byHost.get(object);
        return kept instanceof KeptBlock.Row row ? row.view : kept instanceof KeptObject matrix ? matrix.rows : null;
    }

    @Override
    public Object contentsOf(Object container) {
        return find(container) instanceof KeptObject kept ? kept.twin() : container;
    }

    @Override
    public Object holderOf(Field field, Object owner) {
        Object twin = Modifier.isFinal(field.getModifiers()) ? owner : contentsOf(owner);
        return twin.getClass() == owner.getClass() ? twin : owner;
    }

    /**
     * Holds each of the arrays and objects for a scope, and adds it to the set. Host and kernels agree on those that are
     * kept already.
     *
     * @param own what the scope has held so far, which may be laid out anew
     */
    void hold(TaskStream stream, List<Object> hosts, Set<Kept> own, Set<Kept> held) {
        Set<Object> placed = new HashSet<>();
        for (Object host : hosts) {
            if (Matrix.isNested(host.getClass())) {
                place(stream, host, own, placed, held);
            }
        }
        for (Object host : hosts) {
            Kept kept = find(host);
            if (kept == null) {
                Contents contents = Contents.of(host);
                kept = contents.isMutable()
                        ? new KeptObject(host, contents)
                        : new KeptBlock(device, stream, List.of(host)).rows.getFirst();
            }
            hold(kept, held);
        }
    }

    private void hold(Kept kept, Set<Kept> held) {
        if (held.add(kept) && kept.scopes++ == 0) {
            byHost.put(keyOf(kept.host), kept);
            if (kept instanceof KeptObject matrix && Matrix.isNested(kept.host.getClass())) {
                matrices.add(matrix);
            }
        }
    }

    /** Puts a matrix's rows in order in one block, unless another matrix, scope or graph counts on their places. */
    private void place(TaskStream stream, Object matrix, Set<Kept> own, Set<Object> placed, Set<Kept> held) {
        if (!Matrix.fitsOneArray(matrix) || Matrix.repeatsRow(matrix)) {
            return;
        }
        List<Object> rows = Matrix.rowsOf(matrix);
        boolean areFree = !rows.isEmpty() && bytesOf(rows) <= maxBlockBytes;
        for (Object row : rows) {
            areFree &= !placed.contains(row)
                    && (!(find(row) instanceof KeptBlock.Row kept)
                            || (kept.scopes == 1
                                    && own.contains(kept)
                                    && !kept.block().isInGraph()));
        }
        if (viewOf(rows) != null) {
            placed.addAll(rows);
        } else if (areFree) {
            placed.addAll(rows);
            new KeptBlock(device, stream, rows).rows.forEach(row -> hold(row, held));
        }
    }

    private static long bytesOf(List<Object> rows) {
        Object first = rows.getFirst();
        return (long) rows.size()
                * Array.getLength(first)
                * Element.of(first.getClass().getComponentType()).bytes();
    }

    /** Null unless the rows are kept, in order and side by side. */
    private @Nullable ArrayView viewOf(List<Object> rows) {
        if (rows.isEmpty() || !(find(rows.getFirst()) instanceof KeptBlock.Row first)) {
            return null;
        }
        List<KeptBlock.Row> there = first.block().rows;
        for (int i = 0; i < rows.size(); i++) {
            if (first.index + i == there.size() || find(rows.get(i)) != there.get(first.index + i)) {
                return null;
            }
        }
        return first.block().viewOf(first, rows.size());
    }

    void release(Set<Kept> held) {
        for (Kept kept : held) {
            if (--kept.scopes == 0) {
                byHost.remove(keyOf(kept.host), kept);
                matrices.remove(kept);
                kept.release();
            }
        }
    }

    /** Finds anew which matrices a kernel can take as one array. */
    void findRows() {
        for (KeptObject matrix : matrices) {
            Object seen = asKernelsSee(matrix.host);
            matrix.rows = Matrix.fitsOneArray(seen) ? viewOf(Matrix.rowsOf(seen)) : null;
        }
    }

    private Object asKernelsSee(Object matrix) {
        if (!(contentsOf(matrix) instanceof Object[] rows)) {
            return matrix;
        }
        Object[] copy = rows.clone();
        Arrays.setAll(copy, i -> rows[i] == null ? null : asKernelsSee(rows[i]));
        return copy;
    }
}
