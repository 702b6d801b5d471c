package dev.sugarcube.compiler.frontend.pack;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.value.LinkId;
import dev.sugarcube.compiler.frontend.value.TableId;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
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
                Object[] columns = {valuesOf(link), tagsOf(link), new int[] {link.firstStored}};
                FieldLoop.assigning(owner.type(), field)
                        .spread(0, owners.size, graph.holdersOf(layout.table(owner), field, 0, true), columns);
            }
        }
        for (Link link : assigned) {
            if (link.id instanceof LinkId.Elements(var owner)) {
                storeReferences(link, layout.table(owner));
            }
        }
    }

    private void storeFields(Table table) {
        List<Field> fields = new ArrayList<>();
        List<Object> columns = new ArrayList<>();
        table.fields.forEach((field, column) -> {
            if (column.isWritten) {
                fields.add(field);
                columns.addAll(List.of(data.column(column), data.original(column)));
            }
        });
        if (!fields.isEmpty()) {
            ObjectList rows = graph.rowsOf(table).list;
            FieldLoop.scattering(table.type(), fields)
                    .spread(0, rows.size, graph.holdersOf(table, fields.getFirst(), 0, true), columns.toArray());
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
        @Nullable Object[] values = valuesOf(link);
        int[] tags = tagsOf(link);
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

    private int[] tagsOf(Link link) {
        return (int[]) data.column(requireNonNull(link.tags));
    }

    private @Nullable Object[] valuesOf(Link link) {
        @Nullable Object[] values = new Object[graph.slotsOf(link).list.size];
        resolve(link, values);
        return values;
    }

    /** Sets the element for each slot that the kernel has assigned. */
    private void resolve(Link link, @Nullable Object[] values) {
        int[] tags = tagsOf(link);
        boolean hasOthers = false;
        for (int tag = link.firstStored; tag < link.targets.size(); tag++) {
            if (link.targets.get(tag) instanceof Link.Row(TableId.Made made)) {
                make(layout.table(made), tags, tag, values);
            } else {
                hasOthers = true;
            }
        }
        if (hasOthers) {
            resolveExisting(link, tags, values);
        }
    }

    private void make(Table table, int[] tags, int tag, @Nullable Object[] values) {
        List<Object> columns = new ArrayList<>();
        for (Field field : FieldLoop.fieldsOf(table.type())) {
            columns.add(
                    field.getType().isPrimitive()
                            ? data.column(requireNonNull(table.fields.get(field)))
                            : valuesOf(requireNonNull(layout.find(new LinkId.OfField(table.id, field)))));
        }
        columns.addAll(List.of(tags, new int[] {tag}));
        FieldLoop.making(table.type()).spread(0, values.length, values, columns.toArray());
    }

    private void resolveExisting(Link link, int[] tags, @Nullable Object[] values) {
        // By tag: the objects that it may stand for, and the column that tells which, if they are several.
        @Nullable Object[] @Nullable [] objects = new Object[link.targets.size()][];
        int[] @Nullable [] rows = new int[objects.length][];
        for (int tag = link.firstStored; tag < objects.length; tag++) {
            switch (link.targets.get(tag)) {
                case Link.Absent _ -> objects[tag] = new Object[1];
                case Link.Host(var path) -> objects[tag] = new Object[] {data.objectAt(path)};
                case Link.Row(TableId.Made _) -> {}
                case Link.Row(var table) -> {
                    objects[tag] = graph.rowsOf(layout.table(table)).list.objects;
                    rows[tag] = (int[]) data.column(requireNonNull(link.storedRows.get(table)));
                }
            }
        }
        Chunks.run(0, values.length, (from, to) -> {
            for (int slot = from; slot < to; slot++) {
                int tag = tags[slot] & Link.TAG_MASK;
                if (objects[tag] != null) {
                    values[slot] = objects[tag][rows[tag] == null ? 0 : rows[tag][slot]];
                }
            }
        });
    }
}
