package dev.sugarcube.compiler.frontend.heap;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.capture.CapturedTables;
import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.classfile.Jvmti;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.pack.Link;
import dev.sugarcube.compiler.frontend.pack.Table;
import dev.sugarcube.compiler.frontend.refusal.Libraries;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Choices;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.LinkId;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.frontend.value.TableId;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Loads and stores of the references in packed data. An object that the kernel has made is copied in, and out again. */
public final class LinkAccess {
    private static final int MAX_MADE_DEPTH = 8;

    private final Heap heap;
    private final Builder ir;
    private final CapturedTables tables;

    LinkAccess(Heap heap) {
        this.heap = heap;
        this.ir = heap.ir;
        this.tables = heap.captures.tables;
    }

    Operand load(State state, Link link, Value slot) {
        boolean isReread = tables.load(link);
        int count = isReread ? link.targets.size() : link.firstStored;
        Value word = TableRow.load(heap, requireNonNull(link.tags), slot);
        Value tag = isReread
                ? ir.binary(BinaryOp.AND, word, Link.TAG_MASK)
                : link.stored().isEmpty() ? word : earlierTag(word);
        Map<TableId, Value> rows = rowsAt(link, slot, tag, count);
        Map<TableId, Ref> objects = new HashMap<>();
        Set<Ref> options = new LinkedHashSet<>();
        Value selector = null;
        for (int i = link.targets.size() - 1; i >= 0; i--) {
            if (i >= count && link.targets.get(i) instanceof Link.Row) {
                continue;
            }
            Operand option = switch (link.targets.get(i)) {
                case Link.Absent _ -> new Null();
                case Link.Host(var path) -> heap.captures.at(path);
                case Link.Row(TableId.Made made) -> copyOut(state, tables.table(made), slot);
                case Link.Row(var table) ->
                    objects.computeIfAbsent(
                            table,
                            _ -> heap.create(
                                    state,
                                    new Kind.Stored(table),
                                    List.of(new Primitive(requireNonNull(rows.get(table))))));
            };
            options.addAll(option.options());
            selector = selector == null ? option.value() : ir.select(isTag(tag, i), option.value(), selector);
        }
        return Operand.of(requireNonNull(selector), options);
    }

    /** What a load finds that provides for no stored object. Only in a race is there one, and the older tag will do there. */
    private Value earlierTag(Value word) {
        Value upper = ir.binary(BinaryOp.SHIFT_RIGHT, word, Link.TAG_BITS);
        return ir.select(isTag(upper, 0), word, ir.plus(upper, -1));
    }

    private Value isTag(Value tag, int expected) {
        return ir.compare(Relation.EQUAL, tag, Constant.of(expected));
    }

    /** The row in each table. It lies within that table even where the tag names another, so a load from it is safe. */
    private Map<TableId, Value> rowsAt(Link link, Value slot, Value tag, int count) {
        long interned = link.targets.subList(0, link.firstStored).stream()
                .filter(target -> target instanceof Link.Row(TableId.Interned _))
                .count();
        Value shared = link.rows == null ? slot : TableRow.load(heap, link.rows, slot);
        Map<TableId, Value> rows = new LinkedHashMap<>();
        for (int i = 0; i < count; i++) {
            if (!(link.targets.get(i) instanceof Link.Row(var table)) || table instanceof TableId.Made) {
                continue;
            }
            if (i >= link.firstStored) {
                Value stored = TableRow.load(heap, requireNonNull(link.storedRows.get(table)), slot);
                rows.put(table, rows.containsKey(table) ? ir.select(isTag(tag, i), stored, rows.get(table)) : stored);
            } else if (table instanceof TableId.Private) {
                rows.put(table, slot);
            } else {
                rows.put(table, interned == 1 ? shared : ir.select(isTag(tag, i), shared, Constant.of(0)));
            }
        }
        return rows;
    }

    /** The slot may be assigned again while the kernel holds the object. */
    private Instance copyOut(State state, Table made, Value slot) {
        TableRow row = new TableRow(heap, made, slot);
        List<Operand> fields = new ArrayList<>();
        Linker.instanceFields(made.type()).forEach(field -> fields.add(row.read(state, field)));
        Instance copy = heap.create(state, new Kind.Plain(made.type()), fields);
        heap.published.loaded(copy);
        return copy;
    }

    @Nullable
    State store(State state, Link link, Value slot, Operand value) {
        return store(state, link, slot, value, 0);
    }

    private @Nullable State store(State state, Link link, Value slot, Operand value, int depth) {
        Operand stored = state.narrowed(value);
        Map<Ref, Link.Target> targets = new LinkedHashMap<>();
        stored.options().forEach(ref -> targets.put(ref, targetOf(link, ref)));
        tables.store(link, targets.values(), heap.isInLoop());
        targets.forEach((ref, target) -> {
            if (target instanceof Link.Row(var table)) {
                ir.when(Choices.is(ir, stored, ref), () -> storeRow(state, link, slot, (Instance) ref, table, depth));
            }
        });
        Value tag = Choices.select(
                ir, stored, ref -> Constant.of(link.firstStored + link.stored().indexOf(targets.get(ref))));
        if (depth == 0 && targets.values().stream().anyMatch(Link.Row.class::isInstance)) {
            // Two items' stores would mix their numbers. Reading the old tag makes that a race, which is found.
            Value old = TableRow.load(heap, requireNonNull(link.tags), slot);
            tag = ir.binary(
                    BinaryOp.OR, ir.binary(BinaryOp.SHIFT_LEFT, ir.plus(earlierTag(old), 1), Link.TAG_BITS), tag);
        }
        TableRow.store(heap, requireNonNull(link.tags), slot, tag);
        return state;
    }

    private void storeRow(State state, Link link, Value slot, Instance object, TableId table, int depth) {
        if (!(table instanceof TableId.Made)) {
            TableRow.store(
                    heap,
                    requireNonNull(link.storedRows.get(table)),
                    slot,
                    state.fields(object).getFirst().value());
            return;
        }
        if (depth(table) > MAX_MADE_DEPTH) {
            throw Refusal.ownCause(
                    "A kernel cannot store a chain or a cycle of objects that it has made in " + link.name,
                    "link the objects by indices, or make them on the host.");
        }
        heap.published.stored(object);
        List<Field> fields = Linker.instanceFields(object.type());
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            Operand value = state.fields(object).get(i);
            if (value instanceof Primitive(var number)) {
                TableRow.store(heap, tables.field(tables.table(table), field), slot, number);
            } else {
                store(state, tables.link(new LinkId.OfField(table, field)), slot, value, depth + 1);
            }
        }
    }

    private static int depth(@Nullable TableId table) {
        return table instanceof TableId.Made(var _, var link) ? 1 + depth(link.owner()) : 0;
    }

    private Link.Target targetOf(Link link, Ref ref) {
        Class<?> type = ref.type();
        switch (ref) {
            case Null _ -> {
                return new Link.Absent();
            }
            case Captured object -> {
                return new Link.Host(object.path());
            }
            case Instance(var _, Kind.Stored(var table)) -> {
                return new Link.Row(table);
            }
            case Instance(var _, Kind.Formatted(var format))
            when format.literal() != null && type == String.class -> {
                return new Link.Host(heap.captures
                        .named(requireNonNull(format.literal()).intern())
                        .path());
            }
            case Instance(var _, Kind.Row row) -> heap.captures.packing.require(row.matrix());
            case Instance(var _, Kind.Plain _)
            when canMake(type) -> {
                if (!type.isRecord() && !JdkTypes.isBox(type) && !Jvmti.isAvailable()) {
                    throw Refusal.withoutNativeAccess("store a new " + type.getSimpleName() + ", which is no record");
                }
                return new Link.Row(new TableId.Made(type, link.id));
            }
            default -> {}
        }
        throw Refusal.ownCause(
                "A kernel cannot store a new " + type.getSimpleName() + " in " + link.name,
                type.isArray()
                        ? "make the arrays on the host, and fill them in the kernel."
                        : "store a record or an object of your own, which holds numbers, enums and captured objects.");
    }

    private static boolean canMake(Class<?> type) {
        return JdkTypes.isBox(type)
                || type.getName().startsWith("java.time.")
                || (!Libraries.isJdk(type.getName())
                        && Linker.instanceFields(type).stream()
                                .noneMatch(field -> Libraries.isJdk(
                                        field.getDeclaringClass().getName())));
    }
}
