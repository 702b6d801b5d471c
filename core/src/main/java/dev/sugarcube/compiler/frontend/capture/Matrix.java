package dev.sugarcube.compiler.frontend.capture;

import dev.sugarcube.compiler.frontend.pack.PlainArrays;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A rectangular array of arrays of primitives, of any depth, which one launch sees as a single array with row after row.
 * A plain array of primitives counts as a matrix with one row.
 */
public final class Matrix {
    private final List<Object> rows;
    private final boolean written;
    private final Class<?> element;
    private @Nullable Object flat;
    private @Nullable Object before;

    Matrix(Object array, boolean written) {
        this.rows = rowsOf(array);
        this.written = written;
        this.element = elementOf(array.getClass());
    }

    public static Class<?> elementOf(Class<?> type) {
        return type.isArray() ? elementOf(type.getComponentType()) : type;
    }

    public static boolean isNested(Class<?> type) {
        return type.isArray()
                && type.getComponentType().isArray()
                && elementOf(type).isPrimitive();
    }

    /** The length of the first array at a depth, or zero if there is none. */
    static int length(Object array, int depth, DeviceViews views) {
        int length = Array.getLength(array);
        return depth == 0 || length == 0 ? length : length(views.elementsOf((Object[]) array)[0], depth - 1, views);
    }

    /** The number of elements, or -1 if a row is null or differs in length. */
    static long size(Object array) {
        if (!(array instanceof Object[] rows)) {
            return Array.getLength(array);
        }
        long size = 0;
        for (Object row : rows) {
            long more = row == null ? -1 : size(row);
            if (more < 0 || !haveSameLengths(row, rows[0])) {
                return -1;
            }
            size += more;
        }
        return size;
    }

    private static boolean haveSameLengths(Object first, Object second) {
        return Array.getLength(first) == Array.getLength(second)
                && !(first instanceof Object[] rows
                        && rows.length > 0
                        && !haveSameLengths(rows[0], ((Object[]) second)[0]));
    }

    /** Whether kernels have it in one piece, or a launch can pack it from the host's own rows. */
    static boolean isOneBuffer(Object matrix, DeviceViews views) {
        return views.of(matrix) != null || (fitsOneArray(matrix) && !hasKeptPart(matrix, views));
    }

    public static boolean hasKeptPart(@Nullable Object array, DeviceViews views) {
        return array != null
                && views.keepsAnything()
                && (views.isKept(array)
                        || (array instanceof Object[] rows
                                && isNested(rows.getClass())
                                && Arrays.stream(rows).anyMatch(row -> hasKeptPart(row, views))));
    }

    public static boolean fitsOneArray(Object array) {
        long size = size(array);
        return size >= 0 && size <= Integer.MAX_VALUE - Long.BYTES;
    }

    private static List<Object> rowsOf(Object array) {
        if (!(array instanceof Object[] outer)) {
            return List.of(array);
        }
        List<Object> rows = new ArrayList<>(outer.length);
        for (Object row : outer) {
            rows.addAll(rowsOf(row));
        }
        return rows;
    }

    public static boolean repeatsRow(Object array) {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        return rowsOf(array).stream().anyMatch(row -> !seen.add(row) && Array.getLength(row) > 0);
    }

    static boolean shareRow(Object first, Object second) {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        seen.addAll(rowsOf(first));
        return rowsOf(second).stream().anyMatch(seen::contains);
    }

    /** Like {@link Objects#deepEquals} for two arrays of one class, but it tells NaNs apart. */
    static boolean haveSameBits(@Nullable Object array, Object other) {
        if (array instanceof Object[] rows && other instanceof Object[] otherRows) {
            boolean same = rows.length == otherRows.length;
            for (int i = 0; same && i < rows.length; i++) {
                same = haveSameBits(rows[i], otherRows[i]);
            }
            return same;
        }
        return switch (array) {
            case float[] floats -> MemorySegment.ofArray(floats).mismatch(MemorySegment.ofArray((float[]) other)) < 0;
            case double[] doubles ->
                MemorySegment.ofArray(doubles).mismatch(MemorySegment.ofArray((double[]) other)) < 0;
            case null, default -> Objects.deepEquals(array, other);
        };
    }

    /** A copy that shares no row with the original. */
    static Object copyOf(Object array) {
        int length = Array.getLength(array);
        Object copy = Array.newInstance(array.getClass().getComponentType(), length);
        if (array instanceof Object[] rows) {
            Arrays.setAll((Object[]) copy, i -> copyOf(rows[i]));
        } else {
            System.arraycopy(array, 0, copy, 0, length);
        }
        return copy;
    }

    /** The array of all elements, made at the first call. */
    Object flat() {
        if (flat == null) {
            int columns = columns();
            flat = Array.newInstance(element, rows.size() * columns);
            for (int i = 0; i < rows.size(); i++) {
                System.arraycopy(rows.get(i), 0, flat, i * columns, columns);
            }
            before = written ? copyOf(flat) : null;
        }
        return flat;
    }

    private int columns() {
        return rows.isEmpty() ? 0 : Array.getLength(rows.getFirst());
    }

    /** Stores the elements that the launch has changed, so that other threads' changes to the rest survive. */
    void storeChanges() {
        if (flat == null || before == null) {
            return;
        }
        int columns = columns();
        IntPredicate changed = PlainArrays.differences(flat, before);
        for (int i = 0; i < rows.size(); i++) {
            PlainArrays.copyWhere(changed, flat, i * columns, rows.get(i));
        }
    }
}
