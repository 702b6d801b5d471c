package dev.sugarcube.compiler.frontend.pack;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.value.CapturePath;
import dev.sugarcube.compiler.frontend.value.LinkId;
import dev.sugarcube.compiler.frontend.value.TableId;
import dev.sugarcube.compiler.ir.Buffer;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjIntConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The captured data of one launch, in plain arrays of its own. */
public final class PackedData {
    /**
     * What a column was made of.
     *
     * @param owners the objects that have the field, or without one the arrays; empty if only references decide its values
     * @param layout that of the elements, if the one owner is a segment or a buffer
     */
    public record Source(
            Object values,
            List<@Nullable Object> owners,
            @Nullable Field field,
            @Nullable ValueLayout layout) {}

    final PackedLayout layout;
    final ObjectGraph graph;
    private boolean isSnapshot;
    private boolean isOnDevice;
    private final @Nullable Object[] captured;
    private final Map<Column, Object> columns = new HashMap<>();

    /** What the columns of the user's numbers held before the launch, if it writes them. */
    private final Map<Column, Object> originals = new HashMap<>();

    private final Map<Buffer, Object> buffers = new HashMap<>();

    private final boolean[] misfit = {false};

    /** By scalar. */
    private final Map<Integer, Integer> starts = new HashMap<>();

    private PackedData(PackedLayout layout, @Nullable Object[] captured, Holders holders) {
        this.layout = layout;
        this.captured = captured;
        this.graph = new ObjectGraph(layout, this::objectAt, holders);
    }

    /**
     * Packs what a launch's captured objects lead to, and sets the scalars that tell where columns start. Returns null if the
     * data has other classes or aliases than the layout allows.
     */
    public static @Nullable PackedData of(
            PackedLayout layout, @Nullable Object[] captured, long[] scalars, Holders holders) {
        PackedData data = new PackedData(layout, captured, holders);
        if (!data.graph.complete().isEmpty()
                || Aliases.find(data.graph, captured) != null
                || Segment.findOverlap(data.graph, captured) != null) {
            data.recycle();
            return null;
        }
        layout.links.forEach(data::allocate);
        layout.tables.forEach(data::allocate);
        layout.links.forEach(data::gatherLeaf);
        layout.tables.forEach(data::pack);
        if (data.misfit[0]) {
            return null;
        }
        for (Segment segment : layout.segments) {
            segment.read(captured, holders, data.allocate(segment.column(), segment.length(captured)));
            data.keepOriginal(segment.column());
        }
        layout.buffers.forEach((buffer, parts) -> data.buffers.put(buffer, data.join(buffer, parts)));
        data.setStarts(scalars);
        data.isSnapshot = layout.isSnapshot() && !data.graph.hasKeptData;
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
        Object array = graph.scratch.array(column, column.buffer.element().javaType(), Math.max(length, 1));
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

    private void allocate(Table table) {
        table.fields.values().forEach(column -> allocate(column, graph.rowsOf(table).list.size));
    }

    private void pack(Table table) {
        ObjectGraph.Rows rows = graph.rowsOf(table);
        int size = rows.list.size;
        if (table.id instanceof TableId.Made) {
            return;
        }
        if (!(table.id instanceof TableId.Private(var _, var link)
                && graph.isLeaf(requireNonNull(layout.find(link))))) {
            gather(table);
        }
        table.fields.values().forEach(this::keepOriginal);
        put(table.starts, rows.starts, size);
        put(table.lengths, rows.lengths, size);
        if (table.elements != null) {
            Object elements = allocate(table.elements, rows.elements);
            forEachPackedArray(
                    table,
                    (array, start) ->
                            System.arraycopy(graph.toRead(array, false), 0, elements, start, Array.getLength(array)));
            keepOriginal(table.elements);
        }
    }

    private void gatherLeaf(Link link) {
        if (graph.isLeaf(link) && !graph.isInlined(link)) {
            ObjectList slots = graph.slotsOf(link).list;
            Gathers.ofLeaf(layout, link).spread(0, slots.size, slots.objects, this::arrayFor);
        }
    }

    private Object arrayFor(Object key) {
        return key instanceof Column column ? column(column) : misfit;
    }

    private void gather(Table table) {
        // A kept object has its final fields in one place, and its others in another.
        Map<Boolean, List<Field>> fields = table.fields.keySet().stream()
                .collect(Collectors.partitioningBy(field -> graph.holders.keepsAnything() && !isFinal(field)));
        List<Field> kept = requireNonNull(fields.get(true));
        gather(
                table,
                requireNonNull(fields.get(false)),
                layout.linksOf(table).stream().filter(graph::isInlined).toList(),
                graph.rowsOf(table).list.objects);
        if (!kept.isEmpty()) {
            gather(table, kept, List.of(), graph.holdersOf(table, kept.getFirst(), 0, false));
        }
    }

    private void gather(Table table, List<Field> fields, List<Link> inlined, @Nullable Object[] objects) {
        if (!fields.isEmpty() || !inlined.isEmpty()) {
            Gathers.ofNumbers(layout, table, fields, inlined)
                    .spread(0, graph.rowsOf(table).list.size, objects, this::arrayFor);
        }
    }

    private static boolean isFinal(Field field) {
        return Modifier.isFinal(field.getModifiers());
    }

    /** With where its elements start. An array that several rows share may come once only. */
    private void forEachPackedArray(Table table, ObjIntConsumer<Object> action) {
        ObjectGraph.Rows rows = graph.rowsOf(table);
        for (int row = 0, next = 0; row < rows.list.size; row++) {
            if (rows.lengths[row] > 0 && rows.starts[row] == next) {
                action.accept(requireNonNull(rows.list.objects[row]), next);
                next += rows.lengths[row];
            }
        }
    }

    private void keepOriginal(Column column) {
        if (column.isWritten) {
            int length = Array.getLength(column(column));
            Object copy = graph.scratch.array(
                    new Scatters.Original(column), column.buffer.element().javaType(), length);
            System.arraycopy(column(column), 0, copy, 0, length);
            originals.put(column, copy);
        }
    }

    private void allocate(Link link) {
        ObjectGraph.Slots slots = graph.slotsOf(link);
        if (graph.hasTags(link)) {
            put(link.tags, slots.tags, slots.list.size);
        } else {
            allocate(requireNonNull(link.tags), slots.list.size);
        }
        put(link.rows, slots.rows, slots.list.size);
        link.storedRows.values().forEach(column -> Arrays.fill((int[]) allocate(column, slots.list.size), 0));
    }

    private Object join(Buffer buffer, List<Column> parts) {
        if (parts.size() == 1) {
            return column(parts.getFirst());
        }
        long length =
                parts.stream().mapToLong(part -> Array.getLength(column(part))).sum();
        Object joined = graph.scratch.array(
                buffer,
                buffer.element().javaType(),
                ObjectList.requireFit(length, "the fields of its captured objects"));
        int start = 0;
        for (Column part : parts) {
            if (part.start != null) {
                starts.put(part.start.index(), start);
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

    /** Sets the scalars that tell where columns start. */
    public void setStarts(long[] scalars) {
        starts.forEach((scalar, start) -> scalars[scalar] = start);
    }

    /** Where the columns of each buffer come from, in order. */
    public Map<Buffer, List<Source>> sources() {
        Map<Column, Source> changing = new HashMap<>();
        for (Table table : layout.tables) {
            ObjectList rows = graph.rowsOf(table).list;
            List<@Nullable Object> objects = Arrays.stream(rows.objects, 0, rows.size)
                    .<@Nullable Object>map(row -> row != null && row.getClass() == table.type() ? row : null)
                    .toList();
            table.fields.forEach((field, column) -> {
                if (!isFinal(field) && table.type() != String.class) {
                    changing.put(column, new Source(column(column), objects, field, null));
                }
            });
            if (table.elements != null && !holdsText(table)) {
                List<@Nullable Object> arrays = new ArrayList<>();
                forEachPackedArray(table, (array, _) -> arrays.add(array));
                changing.put(table.elements, new Source(column(table.elements), arrays, null, null));
            }
        }
        for (Segment segment : layout.segments) {
            if (segment.length(captured) > 0) {
                changing.put(
                        segment.column(),
                        new Source(
                                column(segment.column()), List.of(segment.object(captured)), null, segment.layout()));
            }
        }
        Map<Buffer, List<Source>> sources = new HashMap<>();
        layout.buffers.forEach((buffer, parts) -> sources.put(
                buffer,
                parts.stream()
                        .map(part -> changing.getOrDefault(part, new Source(column(part), List.of(), null, null)))
                        .toList()));
        return sources;
    }

    private static boolean holdsText(Table arrays) {
        return arrays.id instanceof TableId.Private(var _, LinkId.OfField(var owner, var _))
                && owner.type() == String.class;
    }

    /** The same data with a device's view for each buffer, which launches neither copy nor store back. */
    public PackedData lyingIn(Map<Buffer, Object> views) {
        PackedData data = new PackedData(layout, new Object[0], graph.holders);
        data.buffers.putAll(views);
        data.starts.putAll(starts);
        data.isOnDevice = true;
        return data;
    }

    public boolean isOnDevice() {
        return isOnDevice;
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

    /** Lets the next launch use its arrays. No work may be queued on them. */
    public void recycle() {
        layout.scratch.put(graph.scratch);
    }

    /** Gives the user's objects what the launch has written to the arrays. */
    public void storeChanges() {
        if (isOnDevice) {
            return;
        }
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
                segment.storeChanges(captured, graph.holders, column(segment.column()), original(segment.column()));
            }
        }
    }
}
