package dev.sugarcube.compiler.frontend.heap;

import dev.sugarcube.compiler.frontend.capture.Matrix;
import dev.sugarcube.compiler.frontend.eval.Evaluation;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a captured {@link Matrix}. Each is an object whose one field is its number among the rows of its depth. */
final class MatrixRows {
    /** The shape of the rows at a depth of one or more. */
    record Row(Captured matrix, int depth) {}

    private MatrixRows() {}

    /** The matrix and depth of a row, or of a whole matrix at depth zero; null for any other array. */
    static @Nullable Row of(Evaluation evaluation, Ref array) {
        if (array instanceof Instance instance && instance.shape() instanceof Row row) {
            return row;
        }
        return array instanceof Captured matrix && evaluation.captures.arrays.isMatrix(matrix)
                ? new Row(matrix, 0)
                : null;
    }

    static Value length(Evaluation evaluation, Row row) {
        return evaluation.captures.length(row.matrix(), row.depth());
    }

    /** The position of an element among all that have its depth. */
    static Value position(Evaluation evaluation, State state, Ref array, Value index) {
        if (!(array instanceof Instance instance && instance.shape() instanceof Row row)) {
            return index;
        }
        Value number = ((Primitive) state.fields(instance).getFirst()).value();
        Value start = evaluation.ir.binary(BinaryOp.MULTIPLY, number, length(evaluation, row));
        return evaluation.ir.binary(BinaryOp.ADD, start, index);
    }

    static Instance rowAt(Evaluation evaluation, State state, Ref array, Row outer, Value index) {
        return evaluation.instance(
                state,
                array.type().getComponentType(),
                new Row(outer.matrix(), outer.depth() + 1),
                List.of(new Primitive(position(evaluation, state, array, index))));
    }
}
