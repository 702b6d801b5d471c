package dev.sugarcube.compiler.frontend.heap;

import dev.sugarcube.compiler.frontend.pack.Column;
import dev.sugarcube.compiler.frontend.records.RecordLayout;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Local;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Lengths, loads and stores of every kind of array, with Java's checks. */
public final class ArrayAccess {
    private ArrayAccess() {}

    public static @Nullable State length(Heap heap, State state, Operand array) {
        return heap.dereference(state, array, (path, ref) -> {
            Value length = lengthOf(heap, path, ref);
            if (length.type() == Type.I64) {
                throw new Refusal(
                        "A kernel cannot take length() of an array of more than " + Integer.MAX_VALUE + " elements",
                        "call longLength().");
            }
            path.push(length);
            return path;
        });
    }

    public static @Nullable State longLength(Heap heap, State state, Operand array) {
        return heap.dereference(state, array, (path, ref) -> {
            path.push(heap.ir.convert(Type.I64, lengthOf(heap, path, ref)));
            return path;
        });
    }

    /** Takes the array and the index. */
    public static @Nullable State load(Heap heap, State state, List<Operand> operands) {
        return access(heap, state, operands, null);
    }

    /** Takes the array, the index and the value. */
    public static @Nullable State store(Heap heap, State state, List<Operand> operands) {
        return access(heap, state, operands, operands.getLast());
    }

    /** Takes the array and the index, and pushes what the update gives for that element. */
    public static @Nullable State update(
            Heap heap, State state, List<Operand> operands, BiFunction<Memory, Value, Value> update) {
        Value given = operands.get(1).value();
        return heap.dereference(state, operands.getFirst(), (path, array) -> {
            if (!checkIndex(heap, path, array, given)) {
                return null;
            }
            return atCell(
                    heap,
                    path,
                    array,
                    indexIn(heap, array, given),
                    true,
                    (inner, cell) -> inner.push(update.apply(cell.memory(), cell.index())));
        });
    }

    private static @Nullable State access(Heap heap, State state, List<Operand> operands, @Nullable Operand stored) {
        Builder ir = heap.ir;
        Value given = operands.get(1).value();
        return heap.dereference(state, operands.getFirst(), (path, array) -> {
            RecordLayout kept = heap.keptRecords.layoutOf(array);
            if (kept != null) {
                return checkIndex(heap, path, array, given)
                        ? heap.keptRecords.access(path, (Captured) array, kept, indexIn(heap, array, given), stored)
                        : null;
            }
            if (Object[].class.isAssignableFrom(array.type())) {
                ReferenceArrays.prepare(heap, array, given, stored != null);
            }
            if (!checkIndex(heap, path, array, given)) {
                return null;
            }
            Value index = indexIn(heap, array, given);
            if (array instanceof Instance made && made.kind() instanceof Kind.Packed && stored == null) {
                return heap.packed.load(path, made, index);
            }
            if (array instanceof Instance(var _, Kind.SharedRecords(var type, var _, var columns))) {
                RecordLayout layout = RecordLayout.of(type.getComponentType());
                return stored == null
                        ? heap.recordColumns.load(path, layout, columns, index)
                        : heap.recordColumns.store(path, layout, columns, index, stored);
            }
            if (Object[].class.isAssignableFrom(array.type())) {
                if (stored != null) {
                    return ReferenceArrays.store(heap, path, array, index, stored);
                }
                path.push(ReferenceArrays.load(heap, path, array, index));
                return path;
            }
            return atCell(heap, path, array, index, stored != null, (inner, cell) -> {
                Memory memory = cell.memory();
                if (memory instanceof LocalArray local && local.length() <= LocalArrays.MAX_UNROLLED) {
                    heap.constants.prefer(cell.index());
                }
                if (stored instanceof Primitive(var value)) {
                    Element element = array instanceof Local || array instanceof Instance(var _, Kind.Flat _)
                            ? Element.of(array.type().getComponentType())
                            : memory.element();
                    ir.store(memory, cell.index(), ir.narrow(element, value));
                } else {
                    inner.push(ir.load(memory, cell.index()));
                }
            });
        });
    }

    private record Cell(Memory memory, Value index) {}

    /** Acts on an element of an array of primitives, on one path for each memory in which it may lie. */
    private static @Nullable State atCell(
            Heap heap, State state, Ref array, Value index, boolean writes, BiConsumer<State, Cell> action) {
        if (array instanceof Instance row && row.kind() instanceof Kind.Flat) {
            List<Operand> fields = state.fields(row);
            Value position = heap.ir.binary(BinaryOp.ADD, fields.getLast().value(), index);
            return heap.dereference(
                    state, fields.getFirst(), (path, whole) -> atCell(heap, path, whole, position, writes, action));
        }
        action.accept(state, cellOf(heap, state, array, index, writes));
        return state;
    }

    private static Cell cellOf(Heap heap, State state, Ref array, Value index, boolean writes) {
        TableRow packed = TableRow.ofArray(heap, state, array);
        if (packed == null) {
            return new Cell(memoryOf(heap, array, writes), MatrixRows.position(heap, state, array, index));
        }
        Column elements = packed.elements(writes);
        return new Cell(elements.buffer, TableRow.indexIn(heap, elements, packed.slot(index)));
    }

    /** A checked index, in the type of the array's length. */
    private static Value indexIn(Heap heap, Ref array, Value given) {
        return heap.ir.convert(
                array instanceof Captured captured
                        ? heap.captures.length(captured).type()
                        : Type.I32,
                given);
    }

    /** Where an array of primitives lies. {@link MatrixRows#position} says where in that an element is. */
    private static Memory memoryOf(Heap heap, Ref array, boolean writes) {
        if (array instanceof Local local) {
            return local.array();
        }
        Kind.Row row = MatrixRows.of(heap, array);
        Captured whole = row != null ? row.matrix() : (Captured) array;
        return writes ? heap.captures.buffer(whole) : heap.captures.arrays.source(whole);
    }

    private static boolean checkIndex(Heap heap, State state, Ref array, Value given) {
        boolean isShared = (array instanceof Local local && local.array().isShared())
                || array instanceof Instance(var _, Kind.SharedRecords _);
        Kind.Row row = MatrixRows.of(heap, array);
        Ref named = row != null ? row.matrix() : array;
        String name = named instanceof Captured captured
                ? (named.equals(array) ? "" : "a row of ") + heap.captures.describeArray(captured)
                : array instanceof Instance(var _, Kind.Stored(var table))
                        ? "a row of " + heap.captures.tables.holderOf(heap.captures.tables.table(table))
                        : (isShared ? "a shared " : "a local ") + array.type().getSimpleName();
        return checkIndex(heap, state, array, given, name);
    }

    /** The index as that of an access, or null if no item gets past its check. A fault gives the array this name. */
    public static @Nullable Value checkedIndex(Heap heap, State state, Ref array, Value given, String name) {
        return checkIndex(heap, state, array, given, name) ? indexIn(heap, array, given) : null;
    }

    private static boolean checkIndex(Heap heap, State state, Ref array, Value given, String name) {
        Value whole = lengthOf(heap, state, array);
        // An int that was only widened needs no longs to be checked.
        Value narrow = given.definition() instanceof Convert(var _, var operand) && operand.type() == Type.I32
                ? operand
                : given;
        Type type = whole.type() == Type.I64 ? Type.I64 : narrow.type();
        Value index = heap.ir.convert(type, narrow);
        Value length = heap.ir.convert(type, whole);
        Class<? extends Throwable> thrown =
                array.type().isArray() ? ArrayIndexOutOfBoundsException.class : IndexOutOfBoundsException.class;
        return Checks.index(heap.ir, state, index, length, thrown, name);
    }

    private static Value lengthOf(Heap heap, State state, Ref array) {
        return switch (array) {
            case Local local -> Constant.of(local.array().length());
            case Instance(var _, Kind.Row row) -> MatrixRows.length(heap, row);
            case Instance(var _, Kind.Stored _) ->
                TableRow.of(heap, state, array).length();
            case Instance(var _, Kind.Packed packed) -> Constant.of(packed.length());
            case Instance(var _, Kind.Flat flat) -> Constant.of(flat.lengths().getFirst());
            case Instance(var _, Kind.SharedRecords records) -> Constant.of(records.length());
            case Instance references -> Constant.of(((Kind.ReferenceArray) references.kind()).length());
            case Captured captured -> heap.captures.length(captured);
            case Null _ -> throw new IllegalArgumentException("A null has no length");
        };
    }
}
