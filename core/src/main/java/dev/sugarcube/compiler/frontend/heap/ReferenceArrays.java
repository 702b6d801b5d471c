package dev.sugarcube.compiler.frontend.heap;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Choices;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Loads and stores of arrays of references, whose indices have been checked. */
public final class ReferenceArrays {
    /** Up to this length, the compiler knows each element of one that the kernel makes, and an index chooses among them. */
    public static final int MAX_LENGTH = 64;

    private ReferenceArrays() {}

    /** Comes before the check of the index, and settles whether one of the host's arrays is packed. */
    static void prepare(Heap heap, Ref array, Value index, boolean writes) {
        Kind.Row row = MatrixRows.of(heap, array);
        Ref whole = row == null ? array : row.matrix();
        if (writes && (whole instanceof Captured || TableRow.is(whole))) {
            heap.captures.packing.storesReference();
        }
        if (!(whole instanceof Captured captured) || heap.captures.packing.isPacked(captured)) {
            return;
        }
        if (writes) {
            heap.captures.packing.require(captured);
        }
        if (row == null && !heap.captures.counters.isRoot(captured)) {
            heap.captures.packing.indexed(captured, index);
            constantLength(heap, captured);
        }
    }

    static Operand load(Heap heap, State state, Ref array, Value index) {
        TableRow packed = TableRow.ofArray(heap, state, array);
        if (packed != null) {
            return heap.links.load(state, packed.references(), packed.slot(index));
        }
        if (array instanceof Instance made && made.kind() instanceof Kind.Flat) {
            return MatrixRows.flatRowAt(heap, state, made, index);
        }
        Kind.Row row = MatrixRows.of(heap, array);
        if (row != null) {
            return MatrixRows.rowAt(heap, state, array, row, index);
        }
        if (array instanceof Captured counters && heap.captures.counters.isRoot(counters)) {
            return CounterCells.element(heap, state, counters, index);
        }
        IntFunction<Operand> element = i -> array instanceof Captured captured
                ? heap.captures.element(captured, i)
                : state.fields((Instance) array).get(i);
        int length = array instanceof Captured captured
                ? constantLength(heap, captured)
                : state.fields((Instance) array).size();
        if (index instanceof Constant known) {
            return element.apply((int) known.bits());
        }
        heap.constants.prefer(index);
        Operand chosen = element.apply(0);
        for (int i = 1; i < length; i++) {
            chosen = Choices.either(
                    heap.ir, heap.ir.compare(Relation.EQUAL, index, Constant.of(i)), element.apply(i), chosen);
        }
        return chosen;
    }

    /** The length of a captured array that the kernel is specialized on. */
    private static int constantLength(Heap heap, Captured array) {
        return (int) requireNonNull(heap.constants.demand(heap.captures.length(array)))
                .bits();
    }

    static @Nullable State store(Heap heap, State state, Ref array, Value index, Operand stored) {
        Class<?> component = array.type().getComponentType();
        Value misfits = Choices.select(
                heap.ir, stored, ref -> Constant.of(!(ref instanceof Null) && !ref.isInstanceOf(component)));
        String message = "The object cannot be stored in a " + array.type().getTypeName();
        if (!Checks.failWhen(
                heap.ir,
                state,
                misfits,
                Checks.Thrown.of(ArrayStoreException.class),
                message,
                "create the array with a wider type.")) {
            return null;
        }
        TableRow packed = TableRow.ofArray(heap, state, array);
        if (packed != null) {
            return heap.links.store(state, packed.references(), packed.slot(index), fitting(stored, array));
        }
        Instance made = (Instance) array;
        if (made.kind() instanceof Kind.Packed) {
            return heap.packed.store(state, made, index, fitting(stored, array));
        }
        if (made.kind() instanceof Kind.Flat) {
            throw Refusal.ownCause(
                    "A kernel cannot replace a row of its own " + array.type().getSimpleName() + " with over "
                            + MAX_LENGTH + " rows",
                    "copy the row's elements, as System.arraycopy does.");
        }
        heap.constants.prefer(index);
        List<Operand> elements = new ArrayList<>(state.fields(made));
        for (int i = 0; i < elements.size(); i++) {
            elements.set(
                    i,
                    Choices.either(
                            heap.ir, heap.ir.compare(Relation.EQUAL, index, Constant.of(i)), stored, elements.get(i)));
        }
        state.setFields(made, elements);
        return state;
    }

    /** The operand without the objects that the array cannot hold. */
    static Operand fitting(Operand stored, Ref array) {
        Class<?> component = array.type().getComponentType();
        Set<Ref> options = new LinkedHashSet<>(stored.options());
        options.removeIf(ref -> !(ref instanceof Null) && !ref.isInstanceOf(component));
        return Operand.of(stored.value(), options);
    }
}
