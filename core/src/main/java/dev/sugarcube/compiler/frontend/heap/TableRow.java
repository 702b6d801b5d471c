package dev.sugarcube.compiler.frontend.heap;

import dev.sugarcube.compiler.frontend.capture.CapturedTables;
import dev.sugarcube.compiler.frontend.pack.Column;
import dev.sugarcube.compiler.frontend.pack.Link;
import dev.sugarcube.compiler.frontend.pack.ObjectGraph;
import dev.sugarcube.compiler.frontend.pack.Table;
import dev.sugarcube.compiler.frontend.value.Choices;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.LinkId;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Value;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One of the host's objects or arrays, where it lies packed. */
record TableRow(Heap heap, Table table, Value row) {
    static boolean is(Ref ref) {
        return ref instanceof Instance(var _, Kind.Stored _);
    }

    /** Whether the object's field is read from a column. */
    static boolean holds(Heap heap, Ref ref, Field field) {
        return is(ref)
                || (ref instanceof Captured object
                        && (heap.captures.packing.isPacked(object)
                                || (heap.captures.packing.isAliased(object.type())
                                        && !Modifier.isFinal(field.getModifiers()))));
    }

    /** Null for an array that is not packed. */
    static @Nullable TableRow ofArray(Heap heap, State state, Ref array) {
        return is(array) || (array instanceof Captured captured && heap.captures.packing.isPacked(captured))
                ? of(heap, state, array)
                : null;
    }

    /** Takes a packed object, or a captured one, which gets a row. */
    static TableRow of(Heap heap, State state, Ref ref) {
        CapturedTables tables = heap.captures.tables;
        if (ref instanceof Instance object && object.kind() instanceof Kind.Stored(var table)) {
            return new TableRow(
                    heap, tables.table(table), state.fields(object).getFirst().value());
        }
        Link root = tables.rootOf((Captured) ref);
        Table table = tables.table(((Link.Row) root.targets.getLast()).table());
        return new TableRow(heap, table, root.rows == null ? Constant.of(0) : load(heap, root.rows, Constant.of(0)));
    }

    /** The reference, with rows in place of the captured objects that are packed. */
    static Operand withRows(Heap heap, State state, Operand reference) {
        Map<Ref, Operand> rows = new HashMap<>();
        for (Ref option : reference.options()) {
            if (option instanceof Captured object && heap.captures.packing.isPacked(object)) {
                TableRow row = of(heap, state, object);
                rows.put(option, heap.create(state, new Kind.Stored(row.table.id), List.of(new Primitive(row.row))));
            }
        }
        return rows.isEmpty() ? reference : Choices.map(heap.ir, reference, ref -> rows.getOrDefault(ref, ref));
    }

    static Value indexIn(Heap heap, Column column, Value index) {
        return column.start == null ? index : heap.ir.binary(BinaryOp.ADD, column.start, index);
    }

    static Value load(Heap heap, Column column, Value index) {
        return heap.ir.load(column.buffer, indexIn(heap, column, index));
    }

    static void store(Heap heap, Column column, Value index, Value value) {
        column.isWritten = true;
        heap.ir.store(column.buffer, indexIn(heap, column, index), heap.ir.narrow(column.buffer.element(), value));
    }

    Operand read(State state, Field field) {
        return field.getType().isPrimitive()
                ? new Primitive(load(heap, heap.captures.tables.field(table, field), row))
                : heap.links.load(state, linkOf(field), row);
    }

    @Nullable
    State write(State state, Field field, Operand value) {
        table.needsIdentity = true;
        if (!field.getType().isPrimitive()) {
            return heap.links.store(state, linkOf(field), row, value);
        }
        store(heap, heap.captures.tables.field(table, field), row, value.value());
        return state;
    }

    private Link linkOf(Field field) {
        return heap.captures.tables.link(new LinkId.OfField(table.id, field));
    }

    Value length() {
        return load(heap, heap.captures.tables.lengths(table), row);
    }

    /** The position of an array's element among those of the whole table. */
    Value slot(Value index) {
        return ObjectGraph.isWholeRoot(table)
                ? index
                : heap.ir.binary(BinaryOp.ADD, load(heap, heap.captures.tables.starts(table), row), index);
    }

    /** For an array of references. */
    Link references() {
        return heap.captures.tables.link(new LinkId.Elements(table.id));
    }

    /** For an array of primitives. */
    Column elements(boolean writes) {
        Column elements = heap.captures.tables.elements(table);
        elements.isWritten |= writes;
        table.needsIdentity |= writes;
        return elements;
    }
}
