package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.eval.Evaluation;
import dev.sugarcube.compiler.frontend.value.FormatString;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.routines.values.Axis;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Compiles {@link Axis#checkIndex} like an array's bounds check, which can be proved away or left out on request. */
final class AxisBounds {
    private AxisBounds() {}

    static @Nullable State evaluate(Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        List<Value> values = arguments.stream().map(Evaluation::valueOrSelector).toList();
        state.push(values.getFirst());
        boolean passes = evaluation.check(
                evaluation.ir.compare(Relation.UNSIGNED_GREATER_OR_EQUAL, values.get(0), values.get(1)),
                FormatString.of("Index ")
                        .then(FormatString.GAP_FOR_INT)
                        .then(" out of bounds for size ")
                        .then(FormatString.GAP_FOR_INT)
                        .then(" on axis ")
                        .then(FormatString.GAP_FOR_INT),
                values,
                "keep the index from 0 to the size - 1; check the launch's size against the tensor's shape.");
        return passes ? state : null;
    }
}
