package dev.sugarcube.compiler.frontend.heap;

import dev.sugarcube.compiler.frontend.capture.SpeculationLog;
import dev.sugarcube.compiler.frontend.records.RecordLayout;
import dev.sugarcube.compiler.frontend.records.RecordLayout.Column;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Failure;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.build.DeadCode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Loads and stores of records that have a memory for each column, whose indices have been checked. Each access names all
 * columns, and {@link #trim} leaves those that the kernel uses or changes.
 */
public final class RecordColumns {
    private final Heap heap;
    private final Builder ir;
    private final SpeculationLog speculations;
    private final Set<List<Memory>> arrays = new LinkedHashSet<>();
    private final Set<Failure> ordinalChecks = Collections.newSetFromMap(new IdentityHashMap<>());

    RecordColumns(Heap heap, SpeculationLog speculations) {
        this.heap = heap;
        this.ir = heap.ir;
        this.speculations = speculations;
    }

    /** A group's array of records whose numbers are all zero. */
    public Instance allocateShared(State state, RecordLayout layout, int length) {
        List<Memory> columns = new ArrayList<>();
        for (Column column : layout.columns()) {
            String name =
                    "column " + column.name() + " of a shared " + layout.type().getSimpleName() + "[]";
            LocalArray array = LocalArray.shared(column.element(), length, name);
            ir.add(new Stmt.Allocate(array, ir.site()));
            columns.add(array);
        }
        // Java's array would keep their identity.
        speculations.packedTypes.addAll(layout.recordClasses());
        return heap.create(state, new Kind.SharedRecords(layout.type().arrayType(), length, columns), List.of());
    }

    public State load(State state, RecordLayout layout, List<Memory> columns, Value index) {
        arrays.add(columns);
        List<Value> numbers = new ArrayList<>();
        for (Column column : layout.columns()) {
            Memory memory = columns.get(column.index());
            numbers.add(ir.load(memory, index));
            if (column.type().isEnum() && memory instanceof Buffer) {
                checkOrdinal(column, numbers.getLast());
            }
        }
        state.push(heap.flatRecords.assemble(state, layout, numbers));
        return state;
    }

    /** A column that was lent may hold any int. */
    private void checkOrdinal(Column column, Value ordinal) {
        Failure failure = new Failure(
                List.of(column.describeBadOrdinal(), ""),
                List.of(Element.INT),
                ir.site(),
                column.fixForOrdinal(),
                Failure.Reason.OPTIONAL_CHECK,
                null);
        ordinalChecks.add(failure);
        Constant count = Constant.of(column.type().getEnumConstants().length);
        ir.when(
                ir.compare(Relation.UNSIGNED_GREATER_OR_EQUAL, ordinal, count),
                () -> ir.add(new Fail(failure, List.of(ordinal))));
    }

    public @Nullable State store(State state, RecordLayout layout, List<Memory> columns, Value index, Operand record) {
        arrays.add(columns);
        List<Value> numbers = heap.flatRecords.flatten(state, layout, record);
        for (int i = 0; numbers != null && i < numbers.size(); i++) {
            ir.store(columns.get(i), index, numbers.get(i));
        }
        return numbers == null ? null : state;
    }

    /** The columns of each array of records that the kernel has accessed. */
    public List<List<Memory>> arrays() {
        return List.copyOf(arrays);
    }

    /**
     * Takes the finished code, and removes the stores to columns that never change and the checks of those that are never used.
     * The loads stay until a variant is made, since a launch's effects count those whose results are dropped.
     */
    public Kernel trim(Kernel kernel) {
        if (arrays.isEmpty()) {
            return kernel;
        }
        Kernel stores = kernel.buffersOverlap() ? kernel : withoutIdleStores(kernel);
        Set<Value> used = new HashSet<>();
        Kernel unchecked = DeadCode.remove(without(stores, stmt -> checkedOrdinal(stmt) != null));
        Regions.forEach(unchecked.body(), stmt -> used.addAll(stmt.defined()));
        return without(stores, stmt -> {
            Value ordinal = checkedOrdinal(stmt);
            return ordinal != null && !used.contains(ordinal);
        });
    }

    /** Where every store puts back what was loaded from its element, the column never changes. */
    private Kernel withoutIdleStores(Kernel kernel) {
        Set<Memory> unchanged = new HashSet<>();
        arrays.forEach(unchanged::addAll);
        for (Access access : without(kernel, stmt -> stmt instanceof Store store && isIdle(store))
                .accesses()) {
            if (access.writes()) {
                unchanged.remove(access.memory());
            }
        }
        return without(kernel, stmt -> stmt instanceof Store store && unchanged.contains(store.memory()));
    }

    private static boolean isIdle(Store store) {
        return new Load(store.memory(), store.index()).equals(store.value().definition());
    }

    private @Nullable Value checkedOrdinal(Stmt stmt) {
        return stmt instanceof If(var _, var then, var otherwise)
                        && otherwise.isEmpty()
                        && then.size() == 1
                        && then.getFirst() instanceof Fail(var failure, var values)
                        && ordinalChecks.contains(failure)
                ? values.getFirst()
                : null;
    }

    private static Kernel without(Kernel kernel, Predicate<Stmt> removed) {
        return kernel.withBody(without(kernel.body(), removed));
    }

    private static List<Stmt> without(List<Stmt> region, Predicate<Stmt> removed) {
        return region.stream()
                .filter(removed.negate())
                .map(stmt -> Regions.map(stmt, inner -> without(inner, removed)))
                .toList();
    }
}
