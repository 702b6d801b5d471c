package dev.sugarcube.compiler.frontend.pack;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.value.CapturePath;
import dev.sugarcube.compiler.frontend.value.TableId;
import dev.sugarcube.compiler.ir.Buffer;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The captured data of one launch, in plain arrays of its own. */
public final class PackedData {
    final PackedLayout layout;
    final ObjectGraph graph;
    private final boolean isSnapshot;
    private final @Nullable Object[] captured;
    private final Map<Column, Object> columns = new HashMap<>();

    /** What the columns of the user's numbers held before the launch, if it writes them. */
    private final Map<Column, Object> originals = new HashMap<>();

    private final Map<Buffer, Object> buffers = new HashMap<>();

    private PackedData(PackedLayout layout, @Nullable Object[] captured) {
        this.layout = layout;
        this.isSnapshot = layout.isSnapshot();
        this.captured = captured;
        this.graph = new ObjectGraph(layout, this::objectAt);
    }

    /**
     * Packs what a launch's captured objects lead to, and sets the scalars that tell where columns start. Returns null if the
     * data has other classes or aliases than the layout allows.
     */
    public static @Nullable PackedData of(PackedLayout layout, @Nullable Object[] captured, long[] scalars) {
        PackedData data = new PackedData(layout, captured);
        if (!data.graph.complete().isEmpty()
                || Aliases.find(data.graph, captured) != null
                || Segment.findOverlap(data.graph, captured) != null) {
            return null;
        }
        layout.tables.forEach(data::pack);
        layout.links.forEach(data::pack);
        for (Segment segment : layout.segments) {
            segment.read(captured, data.allocate(segment.column(), segment.length(captured)));
            data.keepOriginal(segment.column());
        }
        layout.buffers.forEach((buffer, parts) -> data.buffers.put(buffer, data.join(buffer, parts, scalars)));
        return data;
    }

    @Nullable
    Object objectAt(CapturePath path) {
        return path instanceof CapturePath.Named(var object)
                ? object
                : captured[requireNonNull(layout.positions.get(path))];
    }

    /** A column has at least one element, which a kernel may load and ignore. */
    private Object allocate(Column column, int length) {
        Object array = Array.newInstance(column.buffer.element().javaType(), Math.max(length, 1));
        columns.put(column, array);
        return array;
    }

    private void put(@Nullable Column column, int[] numbers, int length) {
        if (column != null) {
            columns.put(
                    column,
                    numbers.length == length && length > 0 ? numbers : Arrays.copyOf(numbers, Math.max(length, 1)));
        }
    }

    private void pack(Table table) {
        ObjectGraph.Rows rows = graph.rowsOf(table);
        int size = rows.list.size;
        Object[] arrays = table.fields.values().stream()
                .map(column -> allocate(column, size))
                .toArray();
        if (table.id instanceof TableId.Made) {
            return;
        }
        if (arrays.length > 0) {
            List<Field> fields = List.copyOf(table.fields.keySet());
            FieldLoop.gathering(table.type(), fields).spread(0, size, rows.list.objects, arrays);
            table.fields.values().forEach(this::keepOriginal);
        }
        put(table.starts, rows.starts, size);
        put(table.lengths, rows.lengths, size);
        if (table.elements != null) {
            Object elements = allocate(table.elements, rows.elements);
            for (int row = 0, next = 0; row < size; row++) {
                if (rows.lengths[row] > 0 && rows.starts[row] == next) {
                    System.arraycopy(requireNonNull(rows.list.objects[row]), 0, elements, next, rows.lengths[row]);
                    next += rows.lengths[row];
                }
            }
            keepOriginal(table.elements);
        }
    }

    private void keepOriginal(Column column) {
        if (column.isWritten) {
            originals.put(column, PlainArrays.copyOf(column(column)));
        }
    }

    private void pack(Link link) {
        ObjectGraph.Slots slots = graph.slotsOf(link);
        put(link.tags, slots.tags, slots.list.size);
        put(link.rows, slots.rows, slots.list.size);
        link.storedRows.values().forEach(column -> allocate(column, slots.list.size));
    }

    private Object join(Buffer buffer, List<Column> parts, long[] scalars) {
        if (parts.size() == 1) {
            return column(parts.getFirst());
        }
        long length =
                parts.stream().mapToLong(part -> Array.getLength(column(part))).sum();
        Object joined = Array.newInstance(
                buffer.element().javaType(), ObjectList.requireFit(length, "the fields of its captured objects"));
        int start = 0;
        for (Column part : parts) {
            if (part.start != null) {
                scalars[part.start.index()] = start;
            }
            System.arraycopy(column(part), 0, joined, start, Array.getLength(column(part)));
            start += Array.getLength(column(part));
        }
        return joined;
    }

    Object column(Column column) {
        return requireNonNull(columns.get(column));
    }

    Object original(Column column) {
        return requireNonNull(originals.get(column));
    }

    /** See {@link PackedLayout#isSnapshot}. */
    public boolean isSnapshot() {
        return isSnapshot;
    }

    /** Whether the buffer holds columns that the launch only reads, of objects whose fields count as captured numbers. */
    public boolean isSnapshot(Buffer buffer) {
        return isSnapshot && buffers.containsKey(buffer);
    }

    /** Puts its arrays among those of the launch. */
    public void bind(Object[] arrays) {
        buffers.forEach((buffer, array) -> arrays[buffer.index()] = array);
    }

    /** Gives the user's objects what the launch has written to the arrays. */
    public void storeChanges() {
        layout.buffers.forEach((buffer, parts) -> {
            int start = 0;
            for (Column part : parts) {
                int length = Array.getLength(column(part));
                if (parts.size() > 1 && part.isWritten) {
                    System.arraycopy(requireNonNull(buffers.get(buffer)), start, column(part), 0, length);
                }
                start += length;
            }
        });
        new WriteBack(this).run();
        for (Segment segment : layout.segments) {
            if (segment.column().isWritten) {
                segment.storeChanges(captured, column(segment.column()), original(segment.column()));
            }
        }
    }
}
