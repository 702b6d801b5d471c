package dev.sugarcube.compiler.frontend.pack;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.value.LinkId;
import dev.sugarcube.compiler.frontend.value.TableId;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Stores in the user's objects what a launch has changed in their columns, and nothing else. */
final class WriteBack {
    private final PackedData data;
    private final PackedLayout layout;
    private final ObjectGraph graph;

    WriteBack(PackedData data) {
        this.data = data;
        this.layout = data.layout;
        this.graph = data.graph;
    }

    void run() {
        for (Table table : layout.tables) {
            if (!(table.id instanceof TableId.Made)) {
                storeFields(table);
                storeElements(table);
            }
        }
        List<Link> assigned = layout.links.stream()
                .filter(link -> !link.stored().isEmpty() && !(link.id.owner() instanceof TableId.Made))
                .toList();
        // Arrays come last, since the rows of their elements may be those very arrays.
        for (Link link : assigned) {
            if (link.id instanceof LinkId.OfField(var owner, var field)) {
                ObjectList owners = graph.rowsOf(layout.table(owner)).list;
                Scatters.ofReferences(layout, link)
                        .spread(0, owners.size, graph.holdersOf(layout.table(owner), field, 0, true), this::arrayFor);
            }
        }
        for (Link link : assigned) {
            if (link.id instanceof LinkId.Elements(var owner)) {
                storeReferences(link, layout.table(owner));
            }
        }
    }

    private void storeFields(Table table) {
        List<Field> fields = table.fields.entrySet().stream()
                .filter(field -> field.getValue().isWritten)
                .map(Map.Entry::getKey)
                .toList();
        if (!fields.isEmpty()) {
            Scatters.ofNumbers(layout, table, fields)
                    .spread(
                            0,
                            graph.rowsOf(table).list.size,
                            graph.holdersOf(table, fields.getFirst(), 0, true),
                            this::arrayFor);
        }
    }

    private void storeElements(Table table) {
        if (table.elements == null || !table.elements.isWritten) {
            return;
        }
        Object now = data.column(table.elements);
        IntPredicate changed = PlainArrays.differences(now, data.original(table.elements));
        ObjectGraph.Rows rows = graph.rowsOf(table);
        for (int row = 0; row < rows.list.size; row++) {
            if (rows.lengths[row] > 0) {
                PlainArrays.copyWhere(
                        changed,
                        now,
                        rows.starts[row],
                        graph.holders.toWrite(requireNonNull(rows.list.objects[row]), false));
            }
        }
    }

    private void storeReferences(Link link, Table owner) {
        ObjectGraph.Rows arrays = graph.rowsOf(owner);
        if (ObjectGraph.isWholeRoot(owner)) {
            resolve(link, (Object[]) graph.holders.toWrite(requireNonNull(arrays.list.objects[0]), true));
            return;
        }
        @Nullable Object[] values = new Object[arrays.elements];
        resolve(link, values);
        int[] tags = (int[]) data.column(requireNonNull(link.tags));
        IntPredicate isAssigned = slot -> (tags[slot] & Link.TAG_MASK) >= link.firstStored;
        for (int row = 0; row < arrays.list.size; row++) {
            if (arrays.lengths[row] > 0) {
                PlainArrays.copyWhere(
                        isAssigned,
                        values,
                        arrays.starts[row],
                        graph.holders.toWrite(requireNonNull(arrays.list.objects[row]), true));
            }
        }
    }

    /** Sets the element for each slot that the kernel has assigned. */
    private void resolve(Link link, @Nullable Object[] values) {
        Scatters.ofReferences(layout, link).spread(0, values.length, values, this::arrayFor);
    }

    private Object arrayFor(Object key) {
        return switch (key) {
            case Scatters.Original(var column) -> data.original(column);
            case Table table -> graph.rowsOf(table).list.objects;
            case Link link ->
                IntStream.range(0, link.targets.size())
                        .mapToObj(tag -> tag >= link.firstStored && link.targets.get(tag) instanceof Link.Host(var path)
                                ? data.objectAt(path)
                                : null)
                        .toArray();
            default -> data.column((Column) key);
        };
    }
}
