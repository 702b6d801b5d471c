package dev.sugarcube.compiler.frontend.pack;

import dev.sugarcube.compiler.frontend.value.TableId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Checks the guess that each object which the kernel changes or compares is in one place only. Where that holds, items that
 * use different slots use different objects, and the proofs about races can tell.
 */
public final class Aliases {
    private final ObjectGraph graph;
    private final @Nullable Object[] captured;

    private Aliases(ObjectGraph graph, @Nullable Object[] captured) {
        this.graph = graph;
        this.captured = captured;
    }

    /** A class for which the guess is wrong, or null. Takes a complete graph, and the launch's captured objects. */
    public static @Nullable Class<?> find(ObjectGraph graph, @Nullable Object[] captured) {
        Map<Class<?>, List<Table>> byClass = new LinkedHashMap<>();
        for (Table table : graph.layout.tables) {
            if (!(table.id instanceof TableId.Made || table.id.equals(new TableId.Interned(table.type(), null)))) {
                byClass.computeIfAbsent(table.type(), _ -> new ArrayList<>()).add(table);
            }
        }
        Aliases aliases = new Aliases(graph, captured);
        return byClass.entrySet().stream()
                .filter(tables -> !aliases.areAbsent(tables.getKey(), tables.getValue()))
                .<Class<?>>map(Map.Entry::getKey)
                .findFirst()
                .orElse(null);
    }

    private boolean areAbsent(Class<?> type, List<Table> tables) {
        List<Table> alone = tables.stream().filter(table -> table.needsIdentity).toList();
        ObjectList rows = alone.size() == 1 ? graph.rowsOf(alone.getFirst()).list : new ObjectList();
        if (alone.size() > 1) {
            alone.forEach(table -> rows.addAll(graph.rowsOf(table).list));
        }
        DistinctObjects distinct = graph.scratch.distinct(type);
        if (rows.size > 0 && !distinct.areDistinct(rows)) {
            return false;
        }
        Predicate<Object> isAlone = object -> rows.size > 0 && distinct.contains(rows, object);
        // What unpacked objects may share among themselves is for other guards to say.
        IdentityIndex written = new IdentityIndex();
        for (PackedLayout.Unpacked other : graph.layout.unpacked) {
            List<Object> objects = new ArrayList<>();
            if (other.isWritten() || rows.size > 0) {
                collect(captured[other.position()], other.isMatrix(), type, objects);
            }
            if (objects.stream().anyMatch(isAlone)) {
                return false;
            }
            if (other.isWritten()) {
                objects.forEach(written::add);
            }
        }
        Predicate<Object> isFree = isAlone.or(written::contains).negate();
        return rows.size + written.numbered.size == 0
                || tables.stream().allMatch(table -> table.needsIdentity || all(table, isFree));
    }

    private static void collect(@Nullable Object object, boolean isMatrix, Class<?> type, List<Object> found) {
        if (object != null && object.getClass() == type) {
            found.add(object);
        } else if (isMatrix && object instanceof Object[] rows) {
            for (Object row : rows) {
                collect(row, true, type, found);
            }
        }
    }

    private boolean all(Table table, Predicate<Object> test) {
        ObjectList rows = graph.rowsOf(table).list;
        for (int i = 0; i < rows.size; i++) {
            Object row = rows.objects[i];
            if (row != null && row.getClass() == table.type() && !test.test(row)) {
                return false;
            }
        }
        return true;
    }
}
