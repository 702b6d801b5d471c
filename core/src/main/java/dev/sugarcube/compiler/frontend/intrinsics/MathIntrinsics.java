package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.compiler.frontend.heap.Checks;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;

/** Static methods on numbers that are operations of the IR. */
final class MathIntrinsics {
    private MathIntrinsics() {}

    static Intrinsic unary(UnaryOp op) {
        return call -> {
            Builder ir = call.ir();
            Value operand = call.value(0);
            // The IR has the absolute value only for floats.
            return call.returns(
                    op == UnaryOp.ABS && operand.type().isInteger()
                            ? ir.binary(BinaryOp.MAX, operand, ir.unary(UnaryOp.NEGATE, operand))
                            : ir.unary(op, operand));
        };
    }

    static Intrinsic binary(BinaryOp op) {
        return call -> Checks.divisor(call.ir(), call.state(), op, call.value(0), call.value(1))
                ? call.returns(call.ir().binary(op, call.value(0), call.value(1)))
                : null;
    }

    static Intrinsic bitcast(Type type) {
        return call -> call.returns(call.ir().bitcast(type, call.value(0)));
    }

    static Intrinsic function(MathFunction function) {
        return call -> {
            Value result = call.ir().emit(new Call(function, call.valuesFrom(0)));
            return call.returns(function == MathFunction.TO_HALF ? call.ir().narrow(Element.SHORT, result) : result);
        };
    }

    /** Fast math must see a function to replace it, and must not see the steps of one that it leaves exact. */
    static Intrinsic underFastMath(MathFunction function) {
        return call -> call.evaluator().allowsFastMath() && !call.ir().site().isExact()
                ? function(function).evaluate(call)
                : call.inline();
    }

    /** A test of the result's sign becomes one comparison. */
    static State compareUnsigned(Invocation call) {
        Builder ir = call.ir();
        Value left = call.value(0);
        Value right = call.value(1);
        Value unlessLess = ir.select(ir.compare(Relation.EQUAL, left, right), Constant.of(0), Constant.of(1));
        return call.returns(ir.select(ir.compare(Relation.UNSIGNED_LESS, left, right), Constant.of(-1), unlessLess));
    }
}
