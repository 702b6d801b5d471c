package dev.sugarcube.compiler.frontend.heap;

import dev.sugarcube.compiler.frontend.capture.Matrix;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows that lie in one array: a captured {@link Matrix}'s are of {@link Kind.Row}, and the kernel's own of {@link Kind.Flat}. */
final class MatrixRows {
    private MatrixRows() {}

    /** The matrix and depth of a row, or of a whole matrix at depth zero; null for any other array. */
    static Kind.@Nullable Row of(Heap heap, Ref array) {
        if (array instanceof Instance(var _, Kind.Row row)) {
            return row;
        }
        return array instanceof Captured matrix && heap.captures.arrays.isMatrix(matrix)
                ? new Kind.Row(matrix.type(), matrix, 0)
                : null;
    }

    static Value length(Heap heap, Kind.Row row) {
        return heap.captures.length(row.matrix(), row.depth());
    }

    /** The position of an element among all that have its depth. */
    static Value position(Heap heap, State state, Ref array, Value index) {
        if (!(array instanceof Instance instance && instance.kind() instanceof Kind.Row row)) {
            return index;
        }
        Value number = state.fields(instance).getFirst().value();
        Value start = heap.ir.binary(BinaryOp.MULTIPLY, number, length(heap, row));
        return heap.ir.binary(BinaryOp.ADD, start, index);
    }

    static Instance flatRowAt(Heap heap, State state, Instance outer, Value index) {
        List<Integer> lengths = ((Kind.Flat) outer.kind()).lengths();
        List<Integer> inner = lengths.subList(1, lengths.size());
        List<Operand> fields = state.fields(outer);
        Value offset = heap.ir.binary(BinaryOp.MULTIPLY, index, inner.stream().reduce(1, (a, b) -> a * b));
        Value start = heap.ir.binary(BinaryOp.ADD, fields.getLast().value(), offset);
        return heap.create(
                state,
                new Kind.Flat(outer.type().getComponentType(), inner),
                List.of(fields.getFirst(), new Primitive(start)));
    }

    static Instance rowAt(Heap heap, State state, Ref array, Kind.Row outer, Value index) {
        return heap.create(
                state,
                new Kind.Row(array.type().getComponentType(), outer.matrix(), outer.depth() + 1),
                List.of(new Primitive(position(heap, state, array, index))));
    }
}
